// Package course has a function for each command that works on one class's sheet: choosing the answers to grade
// first, and having a model grade the rest. All of them are fronts over the package class.
package course

import (
	"errors"
	"fmt"
	"io"

	"runexp/course/internal/class"
	"runexp/course/internal/machine"
	"runexp/data"
	"runexp/internal/answersheet"
	"runexp/internal/atomicfile"
	"runexp/internal/sheet"
)

// ErrFailed is wrapped when the input was good, and the work did not end.
var ErrFailed = class.ErrFailed

// A Machine says what grades.
type Machine = machine.Options

// A Job is a sheet of answers, and where the result goes.
type Job struct {
	Path    string
	Reading data.Options
	// Output is a file, whose extension gives its format. If it is "", CSV goes to Results.
	Output  string
	Results io.Writer
	Note    func(text string) // may be nil
}

func (j Job) note(format string, args ...any) {
	if j.Note != nil {
		j.Note(fmt.Sprintf(format, args...))
	}
}

// noteReading tells how a sheet was understood.
func (j Job) noteReading(book *answersheet.Book) {
	for _, note := range book.Notes {
		j.note("%s", note)
	}
}

func (j Job) output() sheet.Output {
	sources := answersheet.Options(j.Reading).Inputs(j.Path)
	return sheet.Output{Path: j.Output, Stream: j.Results, Sources: sources, Note: j.Note}
}

// open checks the output before it reads the sheet.
func (j Job) open() (*answersheet.Book, error) {
	if j.Output == "" && j.Results == nil {
		return nil, errors.New("the job has neither an Output nor Results")
	}
	reading := answersheet.Options(j.Reading)
	if err := j.output().Check(reading.Inputs(j.Path)...); err != nil {
		return nil, err
	}
	return answersheet.Open(j.Path, reading)
}

func (j Job) write(header []string, rows [][]string) error { return writeTo(j.output(), header, rows) }

func writeTo(output sheet.Output, header []string, rows [][]string) error {
	err := output.Write(header, rows)
	if errors.Is(err, atomicfile.ErrWrite) {
		return err
	}
	return atomicfile.Failed("the output", err)
}
