package saved

import (
	"fmt"

	"runexp/course/internal/class"
	"runexp/course/internal/totals"
)

// This file adds to a quiz's omissions what only its journal knows.

// Omissions also tells of answers that an earlier export had, whether or not the teacher graded them.
func (z *Quiz) Omissions(c *class.Class, o totals.Options) []string {
	sentences := z.Quiz.Omissions(c, o)
	now, most := 0, 0
	for _, r := range z.history.sheets() {
		now = 0
		for _, asked := range r.Asked {
			if q := c.Question(asked.Key); q != nil && !q.Setup().Skipped {
				now += len(asked.Answers)
			}
		}
		most = max(most, now)
	}
	if most > now {
		sentences = append(sentences, fmt.Sprintf("An earlier file of this quiz had %d answers to these questions, and "+
			"this one has %d. Students may be missing from it.", most, now))
	}
	return sentences
}
