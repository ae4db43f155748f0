// Package advice lets one error or note serve the command line, a config and the grading page.
//
// A Message keeps its arguments, and a Front gives its own words for some of them: a Hint at the option that mends the
// fault, a File, a Place or a Detail. With no Front, a message is worded for a command that takes flags.
package advice

import (
	"errors"
	"fmt"
	"strings"
)

// A Front returns its own text for one of a message's arguments, or else the argument as it is.
type Front func(argument any) any

// A Message is an error or a note.
type Message struct {
	format    string
	arguments []any
	plain     error // worded with no Front
}

// Notef is like fmt.Errorf. The arguments must not change afterwards.
func Notef(format string, arguments ...any) *Message {
	return &Message{format: format, arguments: arguments, plain: fmt.Errorf(format, arguments...)}
}

// Errorf is Notef for an error.
func Errorf(format string, arguments ...any) error { return Notef(format, arguments...) }

func (m *Message) Error() string { return m.plain.Error() }

func (m *Message) Unwrap() error { return m.plain }

// Text words an error or a note. What other errors add around a Message stays as it is.
func (f Front) Text(err error) string {
	switch err := err.(type) { //nolint:errorlint // each error of the chain is visited in turn
	case *Message:
		arguments := make([]any, len(err.arguments))
		for i, argument := range err.arguments {
			if inner, isError := argument.(error); isError {
				arguments[i] = errors.New(f.Text(inner))
			} else {
				arguments[i] = f(argument)
			}
		}
		return fmt.Errorf(err.format, arguments...).Error()
	case interface{ Unwrap() error }:
		return f.around(err.(error), err.Unwrap())
	case interface{ Unwrap() []error }:
		return f.around(err.(error), err.Unwrap()...)
	}
	return err.Error()
}

// around returns an error's text, with the front's words for the errors that it wraps.
func (f Front) around(outer error, wrapped ...error) string {
	text := outer.Error()
	for _, inner := range wrapped {
		if inner != nil {
			text = strings.Replace(text, inner.Error(), f.Text(inner), 1)
		}
	}
	return text
}

// Lines words some notes for a command that takes flags, each on a line of its own.
func Lines(notes []*Message) string {
	lines := make([]string, len(notes))
	for i, note := range notes {
		lines[i] = note.Error()
	}
	return strings.Join(lines, "\n")
}
