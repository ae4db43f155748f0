package grading

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"runexp/internal/devices"
	"runexp/internal/gradebook"
	"runexp/internal/scheme"
	"runexp/models"
)

// ErrFailed is wrapped when the input was good, and the grading did not end.
var ErrFailed = errors.New("grading failed")

// A Machine says what grades, and how much of the work is left to it.
type Machine struct {
	Source models.Source
	Device string
	NLI    map[string]string // see models.Task
	// Accuracy is wanted of the answers that are not flagged. Threshold, unless it is negative, is their least confidence instead.
	Accuracy, Threshold float64
	Progress            func(task string, share float64, left time.Duration)
}

// A grader is a model that has been fitted to a sheet.
type grader struct {
	*models.Checkpoint
	models.Grader
	book *gradebook.Book
	// These are by answer.
	grades    []scheme.Grade
	truncated []bool
}

// Grade writes the sheet with a grade, its probabilities and a flag for each answer.
func Grade(ctx context.Context, j Job, m Machine) error {
	book, err := j.open()
	if err != nil {
		return err
	}
	g, err := m.open(ctx, j, book)
	if err != nil {
		return err
	}
	if err := g.predict(ctx, j, m, func(*gradebook.Answer) bool { return true }); err != nil {
		return err
	}
	threshold := g.threshold(j, m)
	header, rows, tally := g.sheet(threshold)
	if err := j.Output.Write(header, rows); err != nil {
		return fmt.Errorf("%w: %w", ErrFailed, err)
	}
	j.note("%d answers are left to the machine, %d are flagged for review, %d were graded already and %d are blank.", tally.machine, tally.flagged, tally.given, tally.blank)
	if tally.truncated > 0 {
		j.note("%d answers are too long for the model to read whole, and are among the flagged.", tally.truncated)
	}
	return nil
}

func (m Machine) open(ctx context.Context, j Job, book *gradebook.Book) (*grader, error) {
	if err := devices.Valid(m.Device); err != nil {
		return nil, err
	}
	c, err := models.Open(ctx, m.Source)
	if err != nil {
		return nil, fmt.Errorf("--model: %w", err)
	}
	g := &grader{Checkpoint: c, book: book}
	if c.Grader != nil {
		err = g.useExported(j.Reading.Scheme)
	} else {
		err = g.useNLI(m)
	}
	if err == nil && g.Template.Reads("reference") {
		err = book.NeedReferences()
	}
	if err != nil {
		return nil, err
	}
	for _, note := range book.Notes {
		j.Note(note)
	}
	return g, nil
}

// useNLI takes the scheme from the options or the sheet. The sheet's grades are then validation data.
func (g *grader) useNLI(m Machine) (err error) {
	if g.NewHead {
		return fmt.Errorf("--model %s has no classifier; name an NLI model, or one that `runexp export` wrote", m.Source.Name)
	}
	task := models.Task{NLI: m.NLI, Frozen: true}
	if task.Labels, err = g.book.Interpret(); err != nil {
		return err
	} else if task.Labels == nil {
		task.Levels = models.LevelsFor(g.scales())
	} else if len(g.Checkpoint.Labels) == 2 && slices.Equal(task.Labels, scheme.Classes(scheme.ThreeWay)) && len(g.book.Graded()) == 0 {
		task.Labels = scheme.Classes(scheme.TwoWay)
	}
	if g.Checkpoint, err = g.For(task); err != nil {
		return fmt.Errorf("--nli: %w", err)
	} else if g.NewHead {
		return fmt.Errorf("a model that is not trained needs an NLI class for each of %q; give --nli CLASS=entailment, =neutral or =contradiction, or give --labels", task.Labels)
	}
	g.Template = models.Template{Premise: []string{"question", "answer"}, Hypothesis: []string{"reference"}, Separator: " ", MaxTokens: 512}
	return nil
}

// useExported gives a question with no scale the one that the model had for it, or had for all.
func (g *grader) useExported(spec scheme.Spec) error {
	g.Grader = *g.Checkpoint.Grader
	if spec.WantsScores() && !g.Scores || spec.Labels() != nil && (g.Scores || len(spec.Labels()) != len(g.Grader.Labels)) {
		return fmt.Errorf("an exported model gives the grades that it was trained on; leave out --labels and --scale")
	}
	var known []scheme.Scale
	for _, s := range g.Scales {
		if !slices.Contains(known, s) {
			known = append(known, s)
		}
	}
	slices.SortFunc(known, func(a, b scheme.Scale) int { return b.Steps() - a.Steps() })
	for _, q := range g.book.Questions {
		trained, wasTrained := g.Scales[q.ID]
		switch {
		case !g.Scores:
			q.Scale = nil
			continue
		case q.Scale != nil:
		case spec.Scale != nil:
			q.Scale = new(*spec.Scale)
		case wasTrained:
			q.Scale = &trained
		case len(known) == 1:
			q.Scale = new(known[0])
		default:
			return q.Errorf("question %s has no scale, and is new to the model; add a column named max_score, or give --scale", q.ID)
		}
		if i := slices.IndexFunc(known, func(s scheme.Scale) bool { return s.Min == q.Scale.Min && s.Max == q.Scale.Max }); i >= 0 && q.Scale.Step == 0 {
			q.Scale.Step = known[i].Step
		}
		*q.Scale = q.Scale.Fit(nil)
	}
	return nil
}

func (g *grader) scales() (all []scheme.Scale) {
	for _, q := range g.book.Questions {
		all = append(all, *q.Scale)
	}
	return all
}
