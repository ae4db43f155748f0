package instant

import (
	"context"
	"math"
	"strings"
	"sync"

	"gonum.org/v1/gonum/blas/blas32"

	"runexp/grader"
	"runexp/grader/internal/frozen"
	"runexp/internal/lists"
)

// This file has the readings of a second NLI model, which is larger and slower than the first.

// A strong reader has the first four measures, and then bestEntailment.
const strongMeasureCount = 5

// A strongReading is what a strong reader adds to a point.
type strongReading struct {
	measures [strongMeasureCount]float64 // NaN if the question has no reference
	// These are the mean of its states over the references. They have the length 1, or are 0.
	forward, backward   []float32
	truncated, imitates bool
}

// newStrongReading takes a forward and a backward reading with each reference.
func newStrongReading(readings []frozen.Reading) *strongReading {
	var p point
	for measure := range p.measures {
		p.measures[measure] = math.NaN()
	}
	p.addReadings([][]frozen.Reading{readings})
	s := &strongReading{truncated: p.truncated, imitates: p.imitates}
	copy(s.measures[:], p.measures[:backwardContradiction+1])
	s.measures[strongMeasureCount-1] = p.measures[bestEntailment]
	s.forward, s.backward = make([]float32, frozen.StateWidth), make([]float32, frozen.StateWidth)
	for i := 0; i < len(readings); i += 2 {
		blas32.Axpy(1, vectorOf(readings[i].State), vectorOf(s.forward))
		blas32.Axpy(1, vectorOf(readings[i+1].State), vectorOf(s.backward))
	}
	frozen.Normalize(s.forward)
	frozen.Normalize(s.backward)
	return s
}

// A strongKey is all that decides a strong reading. Unlike a content, it outlasts a change to a question's scale.
type strongKey struct{ question, references, answer string }

func strongKeyOf(a grader.Answer) strongKey {
	return strongKey{a.Question.Text, strings.Join(referencesOf(a.Question), "\x00"), a.Text}
}

// strongReadings are those that have been made. One goroutine may add to them while others look.
type strongReadings struct {
	maxTokens int
	byKey     sync.Map
}

// unreferenced is the reading of every answer to a question that has no reference.
var unreferenced = sync.OnceValue(func() *strongReading { return newStrongReading(nil) })

// of returns nil for an answer that has yet to be read.
func (s *strongReadings) of(a grader.Answer) *strongReading {
	key := strongKeyOf(a)
	if key.references == "" {
		return unreferenced()
	}
	found, _ := s.byKey.Load(key)
	reading, _ := found.(*strongReading)
	return reading
}

func (s *strongReadings) lacks(a grader.Answer) bool { return s.of(a) == nil }

// add has a model read those of some answers that it has not.
func (s *strongReadings) add(ctx context.Context, model *frozen.NLI, answers []grader.Answer) error {
	answers = lists.Filter(answers, s.lacks)
	var pairs []frozen.Pair
	for _, a := range answers {
		pairs = append(pairs, pairsOf(content{a.Question, a.Text}, s.maxTokens)...)
	}
	readings, err := model.Read(ctx, pairs)
	if err != nil {
		return err
	}
	for _, a := range answers {
		n := 2 * len(referencesOf(a.Question))
		s.byKey.Store(strongKeyOf(a), newStrongReading(readings[:n]))
		readings = readings[n:]
	}
	return nil
}

// withStrong returns a copy of a point that has a strong reading too.
func (p *point) withStrong(s *strongReading) *point {
	both := *p
	both.strong = s
	both.truncated = p.truncated || s.truncated
	both.imitates = p.imitates || s.imitates
	return &both
}
