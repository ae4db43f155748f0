package chat

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/nikolalohinski/gonja/v2/builtins"
	"github.com/nikolalohinski/gonja/v2/exec"
)

// functions returns what a template may call. Of Jinja's own, lipsum is left out, since it draws random words.
func functions() *exec.Context {
	all := map[string]any{"raise_exception": raiseException, "strftime_now": strftimeNow, "range": boundedRange}
	for _, name := range []string{"cycler", "dict", "joiner", "namespace"} {
		all[name], _ = builtins.GlobalFunctions.Get(name)
	}
	return exec.NewContext(all)
}

// filters returns Jinja's filters, with Transformers' tojson and with none that draws at random.
func filters() *exec.FilterSet {
	random := func(*exec.Evaluator, *exec.Value, *exec.VarArgs) *exec.Value {
		panic(halt{errors.New("the filter random is not supported")})
	}
	ours := exec.NewFilterSet(map[string]exec.FilterFunction{"tojson": toJSON, "random": random})
	return exec.NewFilterSet(map[string]exec.FilterFunction{}).Update(builtins.Filters).Update(ours)
}

func raiseException(args *exec.VarArgs) *exec.Value {
	panic(halt{errors.New(args.First().String())})
}

// boundedRange is Python's range. That of gonja has no limit, and gives a channel, which has no length.
func boundedRange(args *exec.VarArgs) *exec.Value {
	bounds := []int{0, 0, 1} // start, stop and step
	for i, arg := range args.Args {
		if i >= len(bounds) || !arg.IsInteger() {
			panic(halt{errors.New("range takes at most three integers")})
		}
		bounds[i] = arg.Integer()
	}
	if len(args.Args) == 1 {
		bounds = []int{0, bounds[0], 1}
	}
	stop, by := bounds[1], bounds[2]
	numbers := []any{}
	for n := bounds[0]; by >= 0 && n < stop || by < 0 && n > stop; n += by {
		if len(numbers) == maxSteps {
			panic(halt{fmt.Errorf("a range does not end within %d numbers", maxSteps)})
		}
		numbers = append(numbers, n)
	}
	return exec.AsValue(numbers)
}

var dateDirective = regexp.MustCompile(`%-?.`)

// strftimeNow formats a fixed day, so that no result depends on the day of a run. It is the day that Llama 3's
// templates fall back on.
func strftimeNow(args *exec.VarArgs) *exec.Value {
	day := time.Date(2024, time.July, 26, 0, 0, 0, 0, time.UTC)
	layouts := map[string]string{
		"%Y": "2006", "%y": "06", "%m": "01", "%-m": "1", "%B": "January", "%b": "Jan", "%d": "02", "%-d": "2",
		"%A": "Monday", "%a": "Mon", "%H": "15", "%I": "03", "%p": "PM", "%M": "04", "%S": "05", "%%": "%",
	}
	return exec.AsValue(dateDirective.ReplaceAllStringFunc(args.First().String(), func(directive string) string {
		layout, ok := layouts[directive]
		if !ok {
			panic(halt{fmt.Errorf("strftime_now does not support %s", directive)})
		}
		return day.Format(layout)
	}))
}
