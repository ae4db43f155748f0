package instant

import (
	"cmp"
	"slices"

	"runexp/grader"
)

// blockSize is the most graded answers that share a local kernel. A fit is cubic in it.
const blockSize = 256

// A questionKey names a question alike in a sample, a test set and a later sheet.
type questionKey struct{ id, text string }

func keyOf(q *grader.Question) questionKey { return questionKey{q.ID, q.Text} }

// A tree parts one question's graded answers into blocks of like spelling. Most questions need only its root.
type tree struct {
	block int // of a leaf

	direction []float32 // nil in a leaf
	threshold float64
	low, high *tree
}

// split halves some graded answers until each part is a block, and appends those to blocks.
func split(points []*point, members []int, blocks *[][]int) *tree {
	if len(members) <= blockSize {
		*blocks = append(*blocks, members)
		return &tree{block: len(*blocks) - 1}
	}
	farthest := func(from int) int {
		return slices.MinFunc(members, func(a, b int) int {
			return cmp.Compare(dot(points[a].spelling, points[from].spelling), dot(points[b].spelling, points[from].spelling))
		})
	}
	one := farthest(members[0])
	other := farthest(one)
	t := &tree{direction: slices.Clone(points[one].spelling)}
	for i, x := range points[other].spelling {
		t.direction[i] -= x
	}
	places := map[int]float64{}
	for _, m := range members {
		places[m] = dot(t.direction, points[m].spelling)
	}
	byPlace := func(a, b int) int { return cmp.Compare(places[a], places[b]) }
	sorted := slices.SortedStableFunc(slices.Values(members), byPlace)
	half := len(sorted) / 2
	t.threshold = places[sorted[half]]
	t.low = split(points, sorted[:half], blocks)
	t.high = split(points, sorted[half:], blocks)
	return t
}

func (t *tree) blockOf(p *point) int {
	switch {
	case t.direction == nil:
		return t.block
	case dot(t.direction, p.spelling) < t.threshold:
		return t.low.blockOf(p)
	}
	return t.high.blockOf(p)
}
