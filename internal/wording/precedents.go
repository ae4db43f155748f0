package wording

import (
	"slices"
	"strings"
)

// This file decides whether a near miss needs a person, given all that is known of its question.

// A Precedent is a text whose grade is known: a graded answer, or a reference.
type Precedent struct {
	*Wording
	// Grade is "" for a reference. Best says that it has the best grade, as a reference does.
	Grade string
	Best  bool
}

func (p Precedent) isReference() bool { return p.Grade == "" }

// level is the grade, or "" for all the best ones.
func (p Precedent) level() string {
	if p.Best {
		return ""
	}
	return p.Grade
}

// Precedents are those of one question.
type Precedents struct {
	question *Wording
	all      []Precedent
	keyWords map[string]bool // the stems in the references
	// anyCase says that a person has shown that the case of a letter which names a thing, as in "bulb A", does not count.
	anyCase bool
	// These have what is found in the texts of each level: neighbouring words, and all of a text's symbols.
	pairs, symbols map[finding]bool
}

type finding struct{ level, text string }

// NewPrecedents takes those of a question.
func NewPrecedents(question *Wording, all []Precedent) *Precedents {
	p := &Precedents{question: question, all: all, keyWords: map[string]bool{}}
	p.pairs, p.symbols = map[finding]bool{}, map[finding]bool{}
	for _, one := range all {
		for _, t := range one.content {
			p.keyWords[t.stem] = p.keyWords[t.stem] || one.isReference()
		}
	}
	p.anyCase = p.acceptsAnyCase()
	for _, one := range all {
		for _, pair := range p.pairsOf(one.Wording) {
			p.pairs[finding{one.level(), pair}] = true
		}
		p.symbols[finding{one.level(), p.symbolsOf(one.Wording)}] = true
	}
	return p
}

// acceptsAnyCase reports whether a best answer has a reference's letter in the other case, and the references
// themselves never tell the two apart.
func (p *Precedents) acceptsAnyCase() (accepts bool) {
	for _, one := range p.all {
		for _, t := range one.content {
			if !one.Best || !t.isLetter() || t.text == strings.ToUpper(t.text) || !p.keyWords[strings.ToUpper(t.text)] {
				continue
			}
			if one.isReference() {
				return false
			}
			accepts = true
		}
	}
	return accepts
}

func (p *Precedents) stemOf(t token) string {
	if p.anyCase && t.isLetter() {
		return strings.ToUpper(t.stem)
	}
	return t.stem
}

// pairsOf returns each two neighbours in a text's content. Its ends count as neighbours too.
func (p *Precedents) pairsOf(w *Wording) (pairs []string) {
	before := ""
	for _, t := range w.content {
		pairs = append(pairs, before+" "+p.stemOf(t))
		before = p.stemOf(t)
	}
	return append(pairs, before+" ")
}

func (p *Precedents) symbolsOf(w *Wording) (symbols string) {
	for _, t := range w.content {
		if t.kind == symbol {
			symbols += " " + p.stemOf(t)
		}
	}
	return symbols
}

// Unsettled takes an answer with a model's grade. It returns a precedent from which the answer differs in a detail
// that no grade settles, or "".
//
// Among formulas, only a grade of the same answer settles a near miss. In sentences there are three more ways:
//   - The model gave it another grade than the precedent, and so has seen the difference. This does not hold for an
//     answer of up to three words.
//   - Texts with its grade have each pair of neighbouring words that it has, or just its numbers and symbols.
//   - It is near a wrong answer, and differs by no negation, no order and no word of a reference.
func (p *Precedents) Unsettled(a Precedent) string {
	contradicted := ""
	for _, one := range p.all {
		switch {
		case !a.Means(one.Wording):
		case a.level() == one.level():
			return ""
		default:
			contradicted = one.Text
		}
	}
	if contradicted != "" {
		return contradicted
	}
	for _, one := range p.all {
		if d := a.differenceFrom(one.Wording); d != none && p.isOpen(a, one, d) && !p.settles(a, one, d) {
			return one.Text
		}
	}
	if !a.Best {
		return ""
	}
	for _, one := range p.all {
		if one.Best && p.departsFrom(a, one) {
			return one.Text
		}
	}
	return ""
}

// isOpen reports whether a model may have overlooked a difference that would change the grade.
func (p *Precedents) isOpen(a, from Precedent, d difference) bool {
	const brief, short = 3, 6 // see size
	hasKeyWord := func(w, other *Wording) bool {
		return slices.ContainsFunc(w.without(other), func(t token) bool { return p.keyWords[t.stem] && !isSmallWord(t.text) })
	}
	sharesContent := len(a.without(from.Wording)) < len(a.content)
	switch {
	case a.isFormula() && from.isFormula():
		return true
	case a.level() != from.level(): // the model has told them apart
		return a.size() <= brief && (a.Best || from.Best) && (sharesContent || !strings.Contains(a.Key, " "))
	case !slices.ContainsFunc(p.all, Precedent.isReference):
		return d != reworded || a.size() <= short
	case !a.Best: // only a step towards a reference can make a wrong answer right
		return sharesContent && (d == negated || d == reordered || hasKeyWord(a.Wording, from.Wording))
	case d != reworded || a.size() <= brief:
		return true
	}
	return (a.size() <= short || from.isReference()) && hasKeyWord(from.Wording, a.Wording)
}

// settles reports whether the texts with an answer's grade have what it has, and a precedent lacks.
func (p *Precedents) settles(a, from Precedent, d difference) bool {
	if a.level() != from.level() || a.isFormula() && from.isFormula() {
		return false
	}
	own := p.pairsOf(a.Wording)
	if d != resymbolled && slices.Equal(own, p.pairsOf(from.Wording)) { // it differs in a word's case or ending
		return false
	}
	isNew := func(pair string) bool { return !p.pairs[finding{a.level(), pair}] }
	return !slices.ContainsFunc(own, isNew) || d == resymbolled && p.knowsSymbols(a)
}

func (p *Precedents) knowsSymbols(a Precedent) bool {
	return p.symbols[finding{a.level(), p.symbolsOf(a.Wording)}]
}

// departsFrom reports whether an answer that passes for right departs from a right text, however it is worded: it has
// another formula or unit, two of its words the other way round, or all of a short reference and a little more.
func (p *Precedents) departsFrom(a, right Precedent) bool {
	if (right.isReference() || right.isFormula()) && !p.knowsSymbols(a) && a.hasOtherFormula(right.Wording, p.question) {
		return true
	}
	if !right.isReference() {
		return false
	}
	pairs := p.pairsOf(a.Wording)
	isNew := func(pair string) bool { return !p.pairs[finding{a.level(), pair}] }
	for i, t := range a.content[:max(0, len(a.content)-1)] {
		if right.hasUnitFor(t) && !slices.Contains(p.question.symbols, t.stem) && isNew(pairs[i+1]) {
			return true
		}
	}
	return (a.extends(right.Wording) || a.reverses(right.Wording)) && slices.ContainsFunc(pairs, isNew)
}
