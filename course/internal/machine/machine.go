// Package machine opens what grades for a class, and fits it again as the grades change: the instant grader, an
// exported model, or an NLI checkpoint as it comes.
package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"runexp/course/internal/class"
	"runexp/grader"
	"runexp/grader/kinds"
	"runexp/internal/advice"
	"runexp/internal/answersheet"
	"runexp/internal/compute"
	"runexp/internal/devices"
	"runexp/internal/scheme"
	"runexp/models"
	"runexp/train"
)

// Options say what grades.
type Options struct {
	// Source is an exported model, or an NLI checkpoint to grade with as it comes. If it has no name, the instant
	// grader learns from the sheet's grades.
	Source models.Source
	// Checkpoint and Embeddings are the instant grader's NLI model and sentence encoder, if not the usual ones.
	Checkpoint, Embeddings string
	// Strong is the NLI model that reads again what Checkpoint is unsure of, if not the usual one, or NoStrong.
	Strong string
	// Background says that no grade waits for it. The caller must then keep calling ReadBacklog.
	Background bool
	// StrongDownload is to it what Source.Progress is to the other models. It may be nil.
	StrongDownload func(name string, done, total int64)
	// ManyClasses says that the texts are those of many classes, so that their number is no reason to do without it.
	ManyClasses bool
	// ScoredOn are the corpora that the instant grader is measured on, which its prior must not have seen.
	ScoredOn []string

	Device    string                                               // "auto", "cpu" or "cuda[:N]"; "" is "auto"
	Precision train.Precision                                      // how answers are read; "" is "auto"
	NLI       map[string]string                                    // see models.Task
	Progress  func(task string, share float64, left time.Duration) // may be nil
}

// Check refuses options that do not go together.
func (o Options) Check() error {
	if o.Source.Name != "" && (o.Checkpoint != "" || o.Embeddings != "" || o.Strong != "" && o.Strong != NoStrong) {
		return errors.New(
			"--checkpoint, --strong and --embeddings are for the instant grader, so they do not go with --model")
	}
	if !slices.Contains(train.Precisions(), string(o.precision())) {
		return fmt.Errorf("--precision %s: must be auto, exact or int8", o.Precision)
	}
	return devices.Valid(cmp.Or(o.Device, "auto"))
}

func (o Options) precision() train.Precision {
	return cmp.Or(train.Precision(strings.ToLower(string(o.Precision))), train.Auto)
}

// Asks reports whether they name a grader that knows which grades would help it most.
func (o Options) Asks() bool { return o.Source.Name == "" || kinds.IsExport(o.Source.Name) }

// Reporter returns a function that adds the time left. It is nil if Progress is.
func (o Options) Reporter() func(task string, done, total int) {
	if o.Progress == nil {
		return nil
	}
	start := time.Now()
	return func(task string, done, total int) {
		left := time.Since(start) / time.Duration(done) * time.Duration(total-done)
		o.Progress(task, float64(done)/float64(total), left)
		if done == total {
			start = time.Now()
		}
	}
}

// A Note is told what the user should know. Its arguments are for advice.Notef.
type Note func(format string, args ...any)

// detail passes on another package's note, which is worded for a terminal.
func (note Note) detail(format string, args ...any) { note("%s", advice.Detailf(format, args...)) }

// An OpenError says that a model could not be downloaded or opened, or that its device could not be.
type OpenError struct{ Err error }

func (e *OpenError) Error() string { return e.Err.Error() }

func (e *OpenError) Unwrap() error { return e.Err }

// A Machine is a class.Model. Reads, Backlog and one ReadBacklog may run beside its other methods, but for Close.
type Machine struct {
	Rules class.Rules
	// Open sets these to the grades that it gives. Classes is nil for scores, and Scales for classes.
	Classes []string
	Scales  map[*answersheet.Question]*scheme.Scale
	// Examples are the graded answers that an export has with it.
	Examples []grader.Graded

	options   Options
	note      Note
	inputs    inputs
	languages *languages
	fit       func(ctx context.Context, set *class.TrainingSet) (grader.Grader, error)

	strong *kinds.StrongReader // may be nil

	device, background compute.Device // nil until the first fit; the second is the strong reader's own
	set                *class.TrainingSet
	grader             grader.Grader // that was fitted to set
}

// Open matches a machine to a sheet, and checks the sheet's grades against it. It builds on none but those in hand.
func Open(
	ctx context.Context, o Options, book *answersheet.Book, hand []*answersheet.Answer, note Note,
) (*Machine, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	if o.Source.Name == "" {
		m := Instant(o, TextsOf(book), note)
		if err := m.interpret(book); err != nil {
			return nil, err
		}
		return m, o.CheckNLI(m.Classes)
	}
	m := &Machine{options: o, note: note}
	if kinds.IsExport(o.Source.Name) {
		return m, m.openExport(book)
	}
	return m, m.openCheckpoint(ctx, book, hand)
}

// interpret takes the scheme from the options or the sheet.
func (m *Machine) interpret(book *answersheet.Book) (err error) {
	m.Classes, err = book.Interpret()
	if err != nil || m.Classes != nil {
		return err
	}
	m.Scales = map[*answersheet.Question]*scheme.Scale{}
	for _, q := range book.Questions {
		m.Scales[q] = q.Scale
	}
	return nil
}

// Fit returns the grader for a training set. It stays valid until the next call.
func (m *Machine) Fit(ctx context.Context, set *class.TrainingSet) (_ grader.Grader, err error) {
	if m.grader == nil || m.Rules.Learns && set != m.set {
		if m.device == nil {
			m.device, err = devices.Open(cmp.Or(m.options.Device, "auto"), compute.Auto, m.note.detail)
			if err != nil {
				return nil, &OpenError{Err: err}
			}
		}
		if err := m.openBackground(); err != nil {
			return nil, &OpenError{Err: err}
		}
		if err := m.options.precision().Check(m.device.Info()); err != nil {
			return nil, &OpenError{Err: fmt.Errorf("--precision: %w", err)}
		}
		if err := m.closeGrader(); err != nil {
			return nil, err
		}
		g, err := m.fit(ctx, set)
		if err != nil {
			return nil, err
		}
		m.grader, m.set = g, set
	}
	return m.inputs.adapt(m.grader), nil
}

// failed marks an error that is not the fault of the user's input.
func failed(g grader.Grader, err error) (grader.Grader, error) {
	if err != nil {
		return nil, fmt.Errorf("%w: %w", class.ErrFailed, err)
	}
	return g, nil
}

// Reads reports whether the models know an answer's language.
func (m *Machine) Reads(a grader.Answer) bool { return m.languages.reads(a) }

func (m *Machine) closeGrader() error {
	g := m.grader
	m.grader = nil
	if g == nil {
		return nil
	}
	return g.Close()
}

// Close frees the grader and the device.
func (m *Machine) Close() {
	_ = m.closeGrader() // all its grades have been given
	if m.strong != nil {
		m.strong.Unload()
	}
	for _, d := range []compute.Device{m.device, m.background} {
		if d != nil {
			d.Close()
		}
	}
}
