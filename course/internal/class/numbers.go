package class

import (
	"runexp/grader"
	"runexp/internal/wording"
)

// This file lets a grade of a number reach the answers that write the same number another way.

// numbers are what is known of a question's numeric answers.
type numbers struct {
	heedsForm func(*wording.Wording) bool
	// toldApart says that the teacher has given two ways to write one value different grades, so that no grade reaches
	// another way.
	toldApart bool
	graded    map[string]*grader.Graded // by the wording's Value
}

func (c *Class) numbersOf(q *Question) numbers {
	n := numbers{heedsForm: wording.HeedsForm(q.setup.Text), graded: map[string]*grader.Graded{}}
	right := map[string]bool{}
	for _, reference := range q.references() {
		right[reference.Value] = true
	}
	for _, v := range q.variants {
		value := v.wording.Value
		if value == "" || !v.given.learned && !v.given.disputed {
			continue
		}
		if v.given.disputed {
			n.toldApart = true
			continue
		}
		source := v.given.source.graded()
		earlier := n.graded[value]
		if earlier == nil {
			n.graded[value] = &source
		}
		differs := earlier != nil && (earlier.Label != source.Label || earlier.Score != source.Score)
		n.toldApart = n.toldApart || differs || right[value] && !IsBest(source.Label, c.Classes(), q.Scale())
	}
	return n
}

// valueOf returns what is equal for the answers that are taken for one, or "" if an answer stands alone.
func (n numbers) valueOf(w *wording.Wording) string {
	if w.Value == "" || n.toldApart || n.heedsForm(w) {
		return ""
	}
	return w.Value
}

// opinionOf returns the grade that the teacher gave to the same value, or nil. It counts as the machine's, so that an
// audit checks it.
func (n numbers) opinionOf(w *wording.Wording) *opinion {
	source := n.graded[n.valueOf(w)]
	if source == nil {
		return nil
	}
	return &opinion{Prediction: following(source, source.Label)}
}
