package class

import (
	"slices"

	"runexp/internal/wording"
)

// This file lets a person's grade reach the answers that are the same.

// A variant is one text, with all of a question's answers that are exact copies of it.
type variant struct {
	wording *wording.Wording
	answers []*Answer // the class's own, and then any examples
	count   int       // of the class's own
	group   *group
	// apart says that the teacher took it out of its group, so only exact copies share its grade.
	apart bool

	given     given
	opinion   *opinion // nil until the machine has read it
	nearAudit string   // the text of an audited answer of which it is a near miss
}

// A group is a question's variants with one wording.
type group struct{ variants []*variant }

// given is what a person has said of some answers that are the same.
type given struct {
	source   *Answer // the first that has a hand grade, or nil
	disputed bool    // another has another grade
	learned  bool    // the machine learns from one of them
}

func (g *given) add(a *Answer) {
	if a.hand == nil {
		return
	}
	if g.source == nil {
		g.source = a
	}
	g.disputed = g.disputed || a.hand.Label != g.source.hand.Label
	g.learned = g.learned || !a.heldOut
}

// settles reports whether there is one grade for them.
func (g given) settles() bool { return g.source != nil && !g.disputed }

func (q *Question) findCopies() {
	variants := map[string]*variant{}
	groups := map[string]*group{}
	for i, a := range slices.Concat(q.Answers, q.Examples) {
		text := wording.Exact(a.Text)
		v := variants[text]
		if v == nil {
			v = &variant{wording: wording.Of(a.Text)}
			variants[text] = v
			q.variants = append(q.variants, v)
			if groups[v.wording.Key] == nil {
				groups[v.wording.Key] = new(group)
			}
			v.group = groups[v.wording.Key]
			v.group.variants = append(v.group.variants, v)
		}
		a.question = q
		a.variant = v
		v.answers = append(v.answers, a)
		if i < len(q.Answers) {
			v.count++
		}
	}
}

// share gives each variant the grades of its exact copies or, if they have none, those of its wording.
func (g *group) share() {
	var ofWording given
	for _, v := range g.variants {
		v.given = given{}
		for _, a := range v.answers {
			v.given.add(a)
			if !v.apart {
				ofWording.add(a)
			}
		}
	}
	for _, v := range g.variants {
		if v.given.source == nil && !v.apart {
			v.given = ofWording
		}
	}
}

// mates returns a variant, and then the others that one grade would reach.
func (v *variant) mates() []*variant {
	mates := []*variant{v}
	for _, other := range v.group.variants {
		if other != v && !v.apart && !other.apart {
			mates = append(mates, other)
		}
	}
	return mates
}

// first is the same for all of a variant's mates.
func (v *variant) first() *variant {
	if v.apart {
		return v
	}
	return v.group.variants[slices.IndexFunc(v.group.variants, func(other *variant) bool { return !other.apart })]
}

// ungraded returns the class's own answers that have no hand grade.
func (v *variant) ungraded() (answers []*Answer) {
	for _, a := range v.answers[:v.count] {
		if a.hand == nil {
			answers = append(answers, a)
		}
	}
	return answers
}

// Group returns the answers that a teacher grades at once with one: a list for each different text, its own first.
// A graded answer, an audit's and a sample's stand alone.
func (c *Class) Group(a *Answer) [][]*Answer {
	if a.hand != nil || c.IsBlind(a) {
		return [][]*Answer{{a}}
	}
	var texts [][]*Answer
	for i, v := range a.variant.mates() {
		answers := slices.DeleteFunc(v.ungraded(), func(other *Answer) bool { return other == a || c.IsBlind(other) })
		if i == 0 {
			answers = slices.Insert(answers, 0, a)
		} else if v.given.source != nil && v.given.source.variant == v { // it has a grade of its own to follow
			continue
		}
		if len(answers) > 0 {
			texts = append(texts, answers)
		}
	}
	return texts
}
