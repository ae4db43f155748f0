package config

import (
	"cmp"
	"fmt"

	"runexp/internal/advice"
)

// Front words the hints of errors and notes as a config's keys.
func Front() advice.Front {
	return func(argument any) any {
		if hint, isHint := argument.(advice.Hint); isHint {
			return hintAsKey(hint)
		}
		return argument
	}
}

func hintAsKey(h advice.Hint) string {
	switch h.Option {
	case advice.Column:
		return fmt.Sprintf("set data.columns.%s to the column's name", h.Subject)
	case advice.AnswerColumns:
		return "list each question's column in data.columns.answers"
	case advice.Layout:
		return "set data.columns.answer and data.columns.question to the columns' names or, with no header row, to their " +
			"positions; if a row is a student's, list each question's column in data.columns.answers"
	case advice.Encoding:
		return "set data.encoding to its encoding's WHATWG name, such as shift_jis or gbk"
	case advice.OnlyQuestion, advice.Reference:
		return "give it in a sheet that data.questions names"
	case advice.Labels:
		return "list all the classes in data.labels"
	case advice.Scale:
		return `set data.scale, as in "0-5"`
	case advice.Step:
		return fmt.Sprintf(`change the step, by ending data.scale in "by %s"`, cmp.Or(h.Subject, "STEP"))
	case advice.Zeros:
		return "set data.keep_zeros = true"
	case advice.Classes:
		if h.Subject == "" {
			return "correct model.classes"
		}
		return "write it as in model.classes = " + h.Subject
	}
	return h.String() // it names no flag, or no config leads to it
}
