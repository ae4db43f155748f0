package class

import (
	"cmp"
	"math"
	"slices"

	"runexp/grader"
	"runexp/internal/scheme"
)

// This file says which grade an answer has now, and whether a person must still see to it.

// A Source is where a grade comes from.
type Source int

// The sources.
const (
	Nobody  Source = iota // the machine has not read the answer
	Hand                  // a person graded this very answer
	Copy                  // a person graded one that is the same
	Machine               // a model did
)

// A Result is an answer's grade.
type Result struct {
	By Source
	// Prediction has only the grade if that is by hand. A copy's has a confidence of 1, and its source as the nearest.
	grader.Prediction
	// Flag is why it needs a person, or "".
	Flag Reason
	// Near is the graded answer or the reference of which it is a near miss.
	Near string
}

// Result returns an answer's.
func (c *Class) Result(a *Answer) Result {
	r := Result{By: c.sourceOf(a), Flag: c.Flag(a)}
	v := a.variant
	switch r.By {
	case Hand:
		r.Label, r.Score = a.hand.Label, a.hand.Score
	case Copy:
		source := v.given.source.graded()
		r.Prediction = following(&source, v.given.source.hand.Label)
	case Machine:
		r.Prediction = v.opinion.Prediction
		r.Near = cmp.Or(v.opinion.near, v.nearAudit)
	}
	return r
}

// following returns the prediction for an answer that gets a graded one's grade, under some label.
func following(source *grader.Graded, label string) (p grader.Prediction) {
	p.Label, p.Score, p.Confidence = label, source.Score, 1
	p.Probabilities = map[string]float64{source.Label: 1}
	p.Nearest = []grader.Neighbour{{Graded: source, Similarity: 1}}
	return p
}

// Opinion returns what the machine makes of an answer, even if a person has graded it.
func (c *Class) Opinion(a *Answer) Result {
	o := a.variant.opinion
	if o == nil {
		return Result{Flag: Unread}
	}
	return Result{By: Machine, Prediction: o.Prediction, Flag: c.doubtOf(o)}
}

// Like returns the hand-graded answers whose similarity to one is at least so high. A near miss is not like it.
func (c *Class) Like(a *Answer, least float64) (like []*Answer) {
	for _, n := range c.Opinion(a).Nearest {
		other := c.answers[n.ID]
		if other == nil || other.hand == nil { // it is another class's, or its grade has been undone
			continue
		}
		if n.Similarity >= least && !a.variant.wording.IsNearMiss(other.variant.wording) {
			like = append(like, other)
		}
	}
	return like
}

func (c *Class) sourceOf(a *Answer) Source {
	switch {
	case a.hand != nil:
		return Hand
	case c.sample != nil:
		return Nobody
	case a.variant.given.settles():
		return Copy
	case a.variant.opinion != nil:
		return Machine
	}
	return Nobody
}

// Flag returns why an answer needs a person, or "".
func (c *Class) Flag(a *Answer) Reason {
	reason := c.flagBeforeAudit(a)
	if reason == "" && c.missed > 0 && c.sourceOf(a) == Machine && c.AuditOf(a) != Passed {
		return AuditMissed
	}
	return reason
}

func (c *Class) flagBeforeAudit(a *Answer) Reason {
	v := a.variant
	switch source := c.sourceOf(a); {
	case source == Hand && a.hand.Rival != "":
		return Regraded
	case source == Hand || source == Copy:
		return ""
	case v.given.disputed:
		return Disputed
	case v.apart:
		return SetApart
	case source == Nobody:
		return Unread
	case v.opinion.reason == "" && v.nearAudit != "":
		return NearMiss
	case a.Flagged:
		return cmp.Or(c.doubtOf(v.opinion), Unreviewed)
	}
	return c.doubtOf(v.opinion)
}

func (c *Class) doubtOf(o *opinion) Reason {
	if o.reason == "" && !o.byValue && o.Confidence < c.threshold.least {
		return Unsure
	}
	return o.reason
}

// SettledBy returns where an answer's grade comes from, or Nobody if it still needs a person.
func (c *Class) SettledBy(a *Answer) Source {
	if c.Flag(a) != "" {
		return Nobody
	}
	return c.sourceOf(a)
}

// Counts parts some answers by who grades them.
type Counts struct {
	Hand      int `json:"hand"`
	Copies    int `json:"copies"`
	Machine   int `json:"machine"`
	Remaining int `json:"remaining"` // that still need a person, for now
}

// Add counts some more answers.
func (n *Counts) Add(more Counts) {
	n.Hand += more.Hand
	n.Copies += more.Copies
	n.Machine += more.Machine
	n.Remaining += more.Remaining
}

// Count takes the answers to some questions or, in a sample, those that it has.
func (c *Class) Count(questions ...*Question) (n Counts) {
	for _, q := range questions {
		for _, a := range q.Answers {
			if c.sample != nil && !slices.Contains(c.sample, a) {
				continue
			}
			switch c.SettledBy(a) {
			case Hand:
				n.Hand++
			case Copy:
				n.Copies++
			case Machine:
				n.Machine++
			case Nobody:
				n.Remaining++
			}
		}
	}
	return n
}

// Agrees reports whether the machine's grade is a person's or, for scores, within a tenth of the scale of it.
func Agrees(machine grader.Grade, person HandGrade, scale *scheme.Scale) bool {
	if isSame := machine.Label == person.Step(scale); isSame || scale == nil {
		return isSame
	}
	const rounding = 1e-9
	given, _ := scheme.Number(machine.Label)
	return math.Abs(scale.Share(given)-scale.Share(person.Score)) <= 0.1+rounding
}

// IsBest reports whether a grade is the best class, or near full marks. Among a teacher's own classes, the best is
// the first.
func IsBest(grade string, classes []string, scale *scheme.Scale) bool {
	if scale != nil {
		score, _ := scheme.Number(grade)
		return scale.Agree(score, scale.Max)
	}
	correct := slices.IndexFunc(classes, func(class string) bool { return scheme.ThreeWayOf(class) == "correct" })
	return grade == classes[max(correct, 0)]
}
