package chat

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/nikolalohinski/gonja/v2/exec"
)

// toJSON writes as Python's json.dumps does in Transformers: keys keep their order, a space follows a comma or a
// colon, and HTML is not escaped. The filter of gonja differs in all three.
func toJSON(_ *exec.Evaluator, in *exec.Value, args *exec.VarArgs) *exec.Value {
	if in.IsError() {
		return in
	}
	unsupported := len(args.Args) > 0
	for name, value := range args.KwArgs {
		unsupported = unsupported || name != "indent" && value.IsTrue()
	}
	if unsupported {
		panic(halt{errors.New("tojson supports only the option indent")})
	}
	style := jsonStyle{comma: ", "}
	if indent, ok := args.KwArgs["indent"]; ok && !indent.IsNil() {
		style = jsonStyle{comma: ",", newline: "\n", indent: strings.Repeat(" ", indent.Integer())}
	}
	return exec.AsValue(style.format(in))
}

// A jsonStyle lays out one level of nesting.
type jsonStyle struct {
	comma   string
	newline string // with this level's indentation; empty if all goes on one line
	indent  string // what the next level adds
}

func (s jsonStyle) format(value *exec.Value) string {
	value = exec.ToValue(value.Interface()) // a list holds its items wrapped
	switch {
	case value.IsNil():
		return "null"
	case value.IsString():
		return quote(value.String())
	case value.IsBool():
		return strings.ToLower(value.String())
	case value.IsNumber():
		return value.String()
	}
	inner := s
	inner.newline += s.indent
	var items []string
	brackets := "[]"
	if value.IsDict() {
		brackets = "{}"
		for _, pair := range pairs(value) {
			items = append(items, quote(pair.Key.String())+": "+inner.format(pair.Value))
		}
	} else {
		for i := range value.Len() {
			items = append(items, inner.format(value.Index(i)))
		}
	}
	if len(items) == 0 {
		return brackets
	}
	return brackets[:1] + inner.newline + strings.Join(items, s.comma+inner.newline) + s.newline + brackets[1:]
}

// pairs returns a dictionary's items, in the order in which the template wrote them if it did.
func pairs(dictionary *exec.Value) []*exec.Pair {
	if written, ok := dictionary.Interface().(*exec.Dict); ok {
		return written.Pairs
	}
	return dictionary.Items()
}

func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // cannot fail for a string
	return strings.TrimSuffix(quoted.String(), "\n")
}
