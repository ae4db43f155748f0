package class

import (
	"runexp/grader"
	"runexp/internal/wording"
)

// This file lets a grade of a number reach the answers that write the same number another way.

// numbers are what is known of a question's numeric answers.
type numbers struct {
	wording.Numeric
	// toldApart says that the teacher has given two ways to write one value different grades.
	toldApart bool
	accepted  map[wording.Form]bool     // those that have had the best grade beside another way
	graded    map[string][]gradedNumber // by their Value
}

type gradedNumber struct {
	wording.Number
	*grader.Graded
	isBest bool
}

func (c *Class) numbersOf(q *Question) numbers {
	n := numbers{Numeric: q.numeric, graded: map[string][]gradedNumber{}}
	n.accepted = map[wording.Form]bool{wording.Plain: true}
	for _, v := range q.variants {
		number := v.wording.Number
		if number.Value == "" || !v.given.learned {
			continue
		}
		source := v.given.source.graded()
		isBest := IsBest(source.Label, c.Classes(), q.Scale())
		n.toldApart = n.toldApart || v.given.disputed || !isBest && n.IsInReference(number)
		for _, earlier := range n.graded[number.Value] {
			n.toldApart = n.toldApart || earlier.Label != source.Label || earlier.Score != source.Score
			if isBest && earlier.Digits != number.Digits {
				n.accepted[earlier.Form], n.accepted[number.Form] = true, true
			}
		}
		n.graded[number.Value] = append(n.graded[number.Value], gradedNumber{number, &source, isBest})
	}
	return n
}

// keyOf returns what is equal for the answers that one grade settles, or "" if an answer stands alone.
func (n numbers) keyOf(number wording.Number) string {
	switch {
	case number.Value == "", n.toldApart, n.IsUnclear(number):
		return ""
	case n.HeedsForm(number), !n.accepted[number.Form]:
		return number.Value + " " + number.Digits
	}
	return number.Value
}

// precedentOf returns a graded answer with the same value, or nil, and whether its grade settles the matter.
func (n numbers) precedentOf(number wording.Number) (source *grader.Graded, settles bool) {
	key := n.keyOf(number)
	for _, other := range n.graded[number.Value] {
		mayBeForItsForm := !other.isBest && !n.HasNumber && other.Digits != number.Digits
		if key != "" && key == n.keyOf(other.Number) && !mayBeForItsForm {
			return other.Graded, true
		}
		source = other.Graded
	}
	return source, false
}

// judgeNumber gives an answer the grade that the teacher gave to the same value, or flags it where that may not hold.
// The grade counts as the machine's, so that an audit checks it.
func (o *opinion) judgeNumber(n numbers, source *grader.Graded, settles bool) {
	if settles {
		*o = opinion{Prediction: following(source, source.Label), byValue: true}
		return
	}
	o.reason, o.near = Respelled, source.Text
	if !n.toldApart {
		o.Label, o.Score, o.Confidence = source.Label, source.Score, o.Probabilities[source.Label]
	}
}
