package llm

import (
	"cmp"
	"slices"
	"strings"

	"runexp/grader"
	"runexp/internal/scheme"
)

// An example is a graded answer that a prompt may show.
type example struct {
	*grader.Graded
	trigrams []uint64
}

// newExamples sorts by id, so that the same answers in another order give the same prompts, whose replies are stored.
func newExamples(sample []grader.Graded) []example {
	examples := make([]example, len(sample))
	for i := range sample {
		examples[i] = example{&sample[i], trigramsOf(sample[i].Text)}
	}
	slices.SortStableFunc(examples, func(a, b example) int { return cmp.Compare(a.ID, b.ID) })
	return examples
}

// nearest returns up to n examples for an answer: those to its question, and then others, each the most alike first.
func nearest(examples []example, a grader.Answer, n int) []*grader.Graded {
	var same, others []example
	for _, e := range examples {
		switch {
		case e.Question.ID != a.Question.ID || e.Question.Dataset != a.Question.Dataset:
			others = append(others, e)
		case e.ID != a.ID: // an answer is never shown its own grade
			same = append(same, e)
		}
	}
	trigrams := trigramsOf(a.Text)
	chosen := mostAlike(same, trigrams, n)
	return append(chosen, mostAlike(others, trigrams, n-len(chosen))...)
}

func mostAlike(examples []example, trigrams []uint64, n int) []*grader.Graded {
	if n == 0 {
		return nil
	}
	neighbours := make([]grader.Neighbour, len(examples))
	for i, e := range examples {
		neighbours[i] = grader.Neighbour{Graded: e.Graded, Similarity: jaccard(e.trigrams, trigrams)}
	}
	slices.SortStableFunc(neighbours, func(a, b grader.Neighbour) int { return cmp.Compare(b.Similarity, a.Similarity) })
	var chosen []*grader.Graded
	for _, neighbour := range neighbours[:min(n, len(neighbours))] {
		chosen = append(chosen, neighbour.Graded)
	}
	return chosen
}

// trigramsOf returns the distinct runs of three characters in a text's words, sorted. A character takes 21 bits.
func trigramsOf(text string) []uint64 {
	c := []rune(" " + strings.Join(scheme.Words(text), " ") + " ")
	var trigrams []uint64
	for i := range len(c) - 2 {
		trigrams = append(trigrams, uint64(c[i])<<42|uint64(c[i+1])<<21|uint64(c[i+2]))
	}
	slices.Sort(trigrams)
	return slices.Compact(trigrams)
}

// jaccard returns the size of two sorted sets' intersection over that of their union, or 1 if both are empty.
func jaccard(a, b []uint64) float64 {
	if len(a)+len(b) == 0 {
		return 1
	}
	shared := 0
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			shared++
			i++
			j++
		}
	}
	return float64(shared) / float64(len(a)+len(b)-shared)
}
