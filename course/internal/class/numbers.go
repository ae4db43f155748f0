package class

import (
	"runexp/grader"
	"runexp/internal/wording"
)

// This file lets a grade of a number reach the answers that write the same number another way.

// numbers are what is known of a question's numeric answers.
type numbers struct {
	heedsForm func(wording.Number) bool
	// isNumeric says that a reference has one number and no other, so that 2,5 is hardly a list.
	isNumeric bool
	// toldApart says that the teacher has given two ways to write one value different grades. anyForm says that a way
	// which is not plain has had the same grade as another.
	toldApart, anyForm bool
	graded             map[string][]gradedNumber // by their Value
}

type gradedNumber struct {
	wording.Number
	*grader.Graded
}

func (c *Class) numbersOf(q *Question) numbers {
	n := numbers{heedsForm: wording.HeedsForm(q.setup.Text), graded: map[string][]gradedNumber{}}
	right := map[string]bool{}
	for _, reference := range q.references() {
		right[reference.Number.Value] = true
		n.isNumeric = n.isNumeric || reference.Number.IsAlone
	}
	for _, v := range q.variants {
		number := v.wording.Number
		if number.Value == "" || !v.given.learned {
			continue
		}
		source := v.given.source.graded()
		isMarkedDown := right[number.Value] && !IsBest(source.Label, c.Classes(), q.Scale())
		n.toldApart = n.toldApart || v.given.disputed || isMarkedDown
		for _, earlier := range n.graded[number.Value] {
			n.toldApart = n.toldApart || earlier.Label != source.Label || earlier.Score != source.Score
			n.anyForm = n.anyForm || earlier.Digits != number.Digits && !(earlier.IsPlain && number.IsPlain)
		}
		n.graded[number.Value] = append(n.graded[number.Value], gradedNumber{number, &source})
	}
	return n
}

// keyOf returns what is equal for the answers that one grade settles, or "" if an answer stands alone.
func (n numbers) keyOf(number wording.Number) string {
	switch {
	case number.Value == "", n.toldApart, number.MayBeList && !n.isNumeric:
		return ""
	case n.heedsForm(number), !number.IsPlain && !n.anyForm:
		return number.Value + " " + number.Digits
	}
	return number.Value
}

// precedentOf returns a graded answer with the same value, or nil, and whether its grade settles the matter.
func (n numbers) precedentOf(number wording.Number) (source *grader.Graded, settles bool) {
	key := n.keyOf(number)
	for _, other := range n.graded[number.Value] {
		if key != "" && key == n.keyOf(other.Number) {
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
	o.reason, o.near = NearMiss, source.Text
	if !n.toldApart {
		o.Label, o.Score, o.Confidence = source.Label, source.Score, o.Probabilities[source.Label]
	}
}
