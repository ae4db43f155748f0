package config

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/BurntSushi/toml"

	"runexp/experiments/internal/timing"
	"runexp/results"
	"runexp/sampling"
)

// Cost is what the keys of [cost] come to.
type Cost struct {
	Costs *results.Costs // nil if the config has none
	// From is the file that was fitted to, if any, and Note tells the user of that fit.
	From, Note string
}

// readCost reads the keys of [cost]. Of given costs and fitted ones, those that were set later hold.
func readCost(r *reader) Cost {
	costs := &results.Costs{FittedTo: one(r, "cost.fitted_to", whole(1, 1<<30))}
	costs.Question = one(r, "cost.question", costOf(0))
	costs.Answer = one(r, "cost.answer", costOf(time.Millisecond))
	from := readPath(r, "cost.from").Resolved
	layer := func(key string) int { return r.entries[key].origin.layer } // 0 for a key that is not set
	question, answer, file := layer("cost.question"), layer("cost.answer"), layer("cost.from")
	if max(question, answer) > layer("cost.fitted_to") {
		costs.FittedTo = 0
	}
	switch {
	case from == "" && question == 0 && answer == 0:
		return Cost{}
	case from == "" && question == 0:
		r.fail("cost.answer", `needs cost.question too, such as "30s", or "0s" if a new question takes no time`)
	case from == "" && answer == 0:
		r.fail("cost.question", `needs cost.answer too, such as "10s"`)
	case from == "" || min(question, answer) > file:
		return Cost{Costs: costs}
	case question == file || answer == file:
		r.fail("cost.from", "fits cost.question and cost.answer; give either the file or those")
	case max(question, answer) > file:
		r.fail("cost.from", "fits both costs; to replace them, give both cost.question and cost.answer")
	default:
		return fitCost(r, from)
	}
	return Cost{}
}

func fitCost(r *reader, path string) Cost {
	fit, err := timing.FitFile(path)
	if err != nil {
		r.fail("cost.from", "%w", err)
		return Cost{}
	}
	note := fmt.Sprintf("%s: a new question takes %s and an answer %s, by %d grades (left out: %d with no time, "+
		"%d with a break)", path, sampling.FormatTime(fit.Question), sampling.FormatTime(fit.Answer),
		fit.Grades, fit.Untimed, fit.Interrupted)
	return Cost{Costs: &results.Costs{Costs: fit.Costs, FittedTo: fit.Grades}, From: path, Note: note}
}

// costOf accepts a time from least to a day.
func costOf(least time.Duration) parser[time.Duration] {
	return func(value any) (time.Duration, error) {
		s, _ := value.(string)
		d, err := time.ParseDuration(s)
		if err != nil || d < least || d > 24*time.Hour {
			return 0, fmt.Errorf(`must be a time from %s to 24h, such as "10s" or "1m30s", not %s`, least, show(value))
		}
		return d, nil
	}
}

// checkTimeBudgets refuses a budget of time that has no costs to be spent at.
func checkTimeBudgets(c *Config) error {
	for _, v := range c.Variants {
		if c.Cost.Costs == nil && slices.ContainsFunc(v.Budgets, sampling.Budget.IsTime) {
			return v.ErrorAt("sampling.budgets", errors.New("a budget of time needs costs, and there is no default; "+
				`set cost.question and cost.answer, such as "30s" and "10s", or cost.from to a file of hand grades`))
		}
	}
	return nil
}

// resolve puts the costs that hold in the place of all keys of [cost], so that no file is needed.
func (c Cost) resolve(e entries) {
	e.remove("cost")
	set := func(name string, value any) { e["cost."+name] = entry{path: toml.Key{"cost", name}, value: value} }
	if c.Costs == nil {
		return
	}
	set("question", sampling.FormatTime(c.Costs.Question))
	set("answer", sampling.FormatTime(c.Costs.Answer))
	if c.Costs.FittedTo > 0 {
		set("fitted_to", c.Costs.FittedTo)
	}
}
