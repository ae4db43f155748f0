package instant

import (
	"math"

	"runexp/grader"
	"runexp/grader/internal/frozen"
	"runexp/grader/internal/grams"
	"runexp/internal/scheme"
	"runexp/internal/wording"

	"gonum.org/v1/gonum/blas/blas32"
)

// This file compares texts by their words and by the character n-grams of those, in any language.

// spellingWidth is the size of a hashed vector of n-grams. Collisions move a cosine by about 0.03.
const spellingWidth = 1024

// spellingOf returns a vector of length 1, or 0 for no n-grams. Those of the question count less, since every
// answer may repeat them.
func spellingOf(answer, question grams.Set) []float32 {
	const demoted = 0.4
	v := make([]float32, spellingWidth)
	for _, gram := range answer {
		weight := float32(1)
		if question.Has(gram) {
			weight = demoted
		}
		mixed := gram * 0x9e3779b1 // the high bits of this depend on all of the hash's
		if mixed&(1<<21) != 0 {
			weight = -weight
		}
		v[mixed>>22] += weight
	}
	frozen.Normalize(v)
	return v
}

// questionGrams has the n-grams of a question and of its references.
type questionGrams struct {
	question   grams.Set
	references []grams.Set
	anyOfThem  grams.Set // of the references
	logLength  float64   // the references' mean
}

func newQuestionGrams(q *grader.Question) *questionGrams {
	g := &questionGrams{question: grams.Of(scheme.Words(q.Text))}
	references := referencesOf(q)
	for _, text := range references {
		words := scheme.Words(text)
		g.references = append(g.references, grams.Of(words))
		g.logLength += math.Log1p(float64(len(words))) / float64(len(references))
	}
	g.anyOfThem = grams.Union(g.references...)
	return g
}

// pointOf returns a point with all that needs no model.
func (g *questionGrams) pointOf(text string) *point {
	words := scheme.Words(text)
	answer := grams.Of(words)
	p := &point{spelling: spellingOf(answer, g.question), wording: wording.Key(text)}
	for measure := range p.measures {
		p.measures[measure] = math.NaN()
	}
	p.measures[shareOfQuestion] = answer.ShareIn(g.question)
	if len(g.references) == 0 {
		return p
	}
	var whole, beyond float64
	for _, reference := range g.references {
		whole = max(whole, reference.ShareIn(answer))
		beyond = max(beyond, reference.Without(g.question).ShareIn(answer))
	}
	p.measures[recall] = whole
	p.measures[recallBeyondQuestion] = beyond
	p.measures[precisionBeyondQuestion] = answer.Without(g.question).ShareIn(g.anyOfThem)
	p.measures[relativeLength] = math.Log1p(float64(len(words))) - g.logLength
	return p
}

func vectorOf(v []float32) blas32.Vector { return blas32.Vector{N: len(v), Inc: 1, Data: v} }

func dot(a, b []float32) float64 { return float64(blas32.Dot(vectorOf(a), vectorOf(b))) }
