package machine

import (
	"runexp/internal/answersheet"
	"runexp/internal/lists"
	"runexp/internal/scheme"
)

// This file lets a person's best-graded answers stand in for the references that a question lacks.

// mostStandIns bounds the work of a model that reads every reference.
const mostStandIns = 4

// findStandIns chooses them among some hand grades.
func (m *Machine) findStandIns(book *answersheet.Book, hand []*answersheet.Answer) error {
	byQuestion := map[*answersheet.Question][]*answersheet.Answer{}
	for _, a := range hand {
		byQuestion[a.Question] = append(byQuestion[a.Question], a)
	}
	m.inputs.standIns = map[string][]string{}
	for _, q := range book.Questions {
		if len(q.References) > 0 {
			continue
		}
		best := lists.Distinct(m.bestOf(q, byQuestion[q]), func(a *answersheet.Answer) string { return a.Text })
		if len(best) == 0 {
			return q.Errorf("question %s has no reference answer; add a column named reference, give --questions FILE, "+
				"or grade one of its right answers", q.ID)
		}
		m.inputs.standIns[q.ID] = best[:min(len(best), mostStandIns)]
	}
	if len(m.inputs.standIns) > 0 {
		m.note("Your best-graded answers stand in for the references that %d of the questions lack.",
			len(m.inputs.standIns))
	}
	return nil
}

// bestOf returns a question's answers of a correct class or, if that is above the middle of the scale, with the highest
// score.
func (m *Machine) bestOf(q *answersheet.Question, graded []*answersheet.Answer) []*answersheet.Answer {
	entailed := map[string]bool{}
	for label, class := range m.options.NLI {
		entailed[scheme.Fold(label)] = scheme.ThreeWayOf(class) == "correct"
	}
	correct := lists.Filter(graded, func(a *answersheet.Answer) bool {
		return scheme.ThreeWayOf(a.Grade) == "correct" || entailed[scheme.Fold(a.Grade)]
	})
	if len(correct) > 0 {
		return correct
	}
	highest := 0.0
	if s := m.Scales[q]; s != nil {
		highest = (s.Min + s.Max) / 2
	}
	var best []*answersheet.Answer
	for _, a := range graded {
		score, isNumber := scheme.Number(a.Grade)
		switch {
		case isNumber && score > highest:
			highest = score
			best = []*answersheet.Answer{a}
		case isNumber && score == highest && best != nil:
			best = append(best, a)
		}
	}
	return best
}
