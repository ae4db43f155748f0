package sampling

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"runexp/data"
	"runexp/internal/lists"
)

// This file draws the samples of a strategy that has shapes. All of them take their questions in one order, and
// the budgets between the shapes lie on the curve through those.

// Shapes fix the samples of q2s and q2a at some budgets.
type Shapes map[string]map[Budget]Shape

func (s Shape) answers() int { return s.Questions * s.Each }

// Size returns the number of answers in a budget. One strategy's shape fixes that number for those that have
// none, so that they compare fairly.
func (s *Sampler) Size(strategy string, b Budget) (int, error) {
	for _, other := range []string{strategy, "q2s", "q2a"} {
		if shape, ok := s.shapes[other][b]; ok {
			return Count(shape.answers()).Answers(len(s.pool))
		}
	}
	n, err := b.Answers(len(s.pool))
	if err != nil || !b.percent {
		return n, err
	}
	// A shape rounds its share, so a share close by could otherwise pass it.
	least, most := 1, len(s.pool)
	for _, shapes := range s.shapes {
		for at, shape := range shapes {
			if at.percent && at.amount < b.amount {
				least = max(least, shape.answers())
			}
			if at.percent && at.amount > b.amount {
				most = min(most, shape.answers())
			}
		}
	}
	return min(max(n, least), most), nil
}

// Misses reports whether a strategy has a shape at a budget, and the pool has too few questions for it.
func (s *Sampler) Misses(strategy string, b Budget) bool {
	shape, ok := s.shapes[strategy][b]
	if !ok {
		return false
	}
	_, err := s.shaped(strategy, shape)
	return err != nil
}

// shaped returns a sample of exactly one shape.
func (s *Sampler) shaped(strategy string, want Shape) ([]data.Answer, error) {
	shapes := s.deepestFirst(strategy)
	chosen, _ := s.questionsFor(shapes[:slices.Index(shapes, want)+1])
	if len(chosen) < want.Questions {
		return nil, fmt.Errorf("needs %d questions with %d answers each, but only %d have that many; "+
			"lower the budget or set another shape", want.Questions, want.Each, len(chosen))
	}
	return roundRobin(chosen[:want.Questions], want.answers(), 1), nil
}

// onCurve returns n answers for a budget that has no shape. It spreads them over as many questions as the curve
// has there, and over further ones only if those have too few answers.
func (s *Sampler) onCurve(strategy string, n int) []data.Answer {
	shapes := s.deepestFirst(strategy)
	wanted, past := questionsAt(shapes, n)
	if past && strategy == "q2s" {
		return roundRobin(s.questions, n, 1)
	}
	chosen, rest := s.questionsFor(shapes)
	questions := append(chosen, rest...)
	if !past {
		if enough := evenlyHolding(questions, wanted, n); enough != nil {
			return roundRobin(enough, n, 1)
		}
	}
	count, held := 0, 0
	for count < len(questions) && (count < wanted || held < n) {
		held += len(questions[count].order)
		count++
	}
	return roundRobin(questions[:count], n, 1)
}

// evenlyHolding returns the first questions that can each give an equal part of n answers, as those of a shape do.
// It takes as few as it can, from least on, and returns nil if no number will do.
func evenlyHolding(questions []deck, least, n int) []deck {
	for count := max(1, least); count <= len(questions); count++ {
		large := lists.Filter(questions, func(q deck) bool { return len(q.order)*count >= n })
		if len(large) >= count {
			return large[:count]
		}
	}
	return nil
}

// questionsAt returns the number of questions for n answers, on the straight line between the shapes on either side.
// Past the largest shape it is that shape's.
func questionsAt(shapes []Shape, n int) (questions int, past bool) {
	smallestFirst := func(a, b Shape) int { return cmp.Or(a.answers()-b.answers(), a.Questions-b.Questions) }
	var below Shape
	for _, above := range slices.SortedFunc(slices.Values(shapes), smallestFirst) {
		if n <= above.answers() {
			way := float64(n-below.answers()) / float64(above.answers()-below.answers())
			return below.Questions + int(math.Round(way*float64(above.Questions-below.Questions))), false
		}
		below = above
	}
	return below.Questions, true
}

// deepestFirst orders a strategy's shapes by their answers to each question. The questions of a deeper shape serve
// a shallower one too, so the samples nest.
func (s *Sampler) deepestFirst(strategy string) []Shape {
	return slices.SortedFunc(maps.Values(s.shapes[strategy]), func(a, b Shape) int {
		return cmp.Or(b.Each-a.Each, a.Questions-b.Questions)
	})
}

// questionsFor chooses, for each shape in turn, the questions that it still lacks.
func (s *Sampler) questionsFor(shapes []Shape) (chosen, rest []deck) {
	rest = slices.Clone(s.questions)
	for _, shape := range shapes {
		left := rest[:0]
		for _, q := range rest {
			if len(chosen) < shape.Questions && len(q.order) >= shape.Each {
				chosen = append(chosen, q)
			} else {
				left = append(left, q)
			}
		}
		rest = left
	}
	return chosen, rest
}
