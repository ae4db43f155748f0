package machine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"runexp/internal/answersheet"
	"runexp/internal/scheme"
)

// This file matches an exported model of any kind to a sheet.

// A trainedScheme is the grades that an exported model gives.
type trainedScheme struct {
	labels []string
	scales map[string]scheme.Scale // by question id; nil for classes
}

// matchExport refuses a grade that the model would learn from, or that would be written among its own, and that is
// not one of its grades.
func (m *Machine) matchExport(book *answersheet.Book, trained trainedScheme) error {
	m.Rules.Trained = true
	if err := m.takeScheme(book, trained); err != nil {
		return err
	}
	for _, a := range book.Graded() {
		scale := m.Scales[a.Question]
		score, isNumber := scheme.Number(a.Grade)
		switch {
		case !a.Joined && !m.Rules.Learns:
		case scale == nil && scheme.Coarsen(m.Classes, a.Grade) == "":
			return a.Errorf("the label %q is none of the model's, %s", a.Grade, strings.Join(m.Classes, ", "))
		case scale != nil && (!isNumber || score < scale.Min || score > scale.Max):
			return a.Errorf("the score %q is not on question %s's scale, %s", a.Grade, a.Question.ID, scale)
		}
	}
	return nil
}

func (m *Machine) takeScheme(book *answersheet.Book, trained trainedScheme) error {
	spec := book.Options().Scheme
	if err := trained.check(spec); err != nil {
		return err
	}
	if len(m.options.NLI)+len(m.options.Source.Classes) > 0 {
		m.note("An exported model has its own classes, so --nli and --classes have no effect.")
	}
	if trained.scales == nil {
		m.Classes = trained.labels
		return nil
	}
	m.Scales = map[*answersheet.Question]*scheme.Scale{}
	known := trained.distinctScales()
	for _, q := range book.Questions {
		scale, err := trained.scaleOf(q, spec, known)
		if err != nil {
			return err
		}
		sameEnds := func(s scheme.Scale) bool { return s.Min == scale.Min && s.Max == scale.Max }
		if i := slices.IndexFunc(known, sameEnds); i >= 0 && scale.Step == 0 {
			scale.Step = known[i].Step
		}
		if err := scale.CheckStep(); err != nil {
			return q.Errorf("question %s: %w", q.ID, err)
		}
		m.Scales[q] = new(scale.Fit(nil))
	}
	return nil
}

// check refuses --labels and --scale where they ask for other grades.
func (t trainedScheme) check(spec scheme.Spec) error {
	wanted := spec.Labels()
	unknown := func(label string) bool { return scheme.Find(t.labels, label) == "" }
	switch {
	case t.scales != nil && wanted != nil:
		return errors.New("this exported model gives scores; leave out --labels")
	case t.scales != nil:
		return nil
	case spec.WantsScores() || wanted != nil && (len(wanted) != len(t.labels) || slices.ContainsFunc(wanted, unknown)):
		return fmt.Errorf("this exported model gives the grades that it was trained on, %s; leave out --labels and --scale",
			strings.Join(t.labels, ", "))
	}
	return nil
}

// distinctScales returns each scale once, the finest first.
func (t trainedScheme) distinctScales() (all []scheme.Scale) {
	for _, s := range t.scales {
		if !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	slices.SortFunc(all, func(a, b scheme.Scale) int { return b.Steps() - a.Steps() })
	return all
}

// scaleOf gives a question with no scale the one that the model had for it, or had for all.
func (t trainedScheme) scaleOf(q *answersheet.Question, spec scheme.Spec, known []scheme.Scale) (scheme.Scale, error) {
	own, wasTrained := t.scales[q.ID]
	switch {
	case q.Scale != nil:
		return *q.Scale, nil
	case spec.Scale != nil:
		return *spec.Scale, nil
	case wasTrained:
		return own, nil
	case len(known) == 1:
		return known[0], nil
	}
	const advice = "add a column named max_score, or give --scale"
	return own, q.Errorf("question %s has no scale, and is new to the model; %s", q.ID, advice)
}
