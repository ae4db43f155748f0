package tokenize

import (
	"container/heap"
	"slices"

	"github.com/sugarme/tokenizer/model/bpe"
)

// merge applies one merge at a time: that of the lowest rank, and among equals the leftmost. The library's own loop
// takes equal pairs in any order, which cuts "xxxxx" or "1000000" wrongly.
func merge(ids []int32, merges bpe.Merges) []int32 {
	const gone = -1 // the id of a pair's second half, once it is merged
	// The ids that are left form a linked list.
	previous := make([]int, len(ids))
	next := make([]int, len(ids))
	for i := range ids {
		previous[i] = i - 1
		next[i] = i + 1
	}
	lookUp := func(at int) (candidate, bool) {
		if at < 0 || next[at] == len(ids) {
			return candidate{}, false
		}
		to, ok := merges[bpe.Pair{C1: int(ids[at]), C2: int(ids[next[at]])}]
		return candidate{PairVal: to, at: at}, ok
	}
	var queue candidates
	offer := func(at int) {
		if c, ok := lookUp(at); ok {
			heap.Push(&queue, c)
		}
	}
	for i := range ids {
		offer(i)
	}
	for len(queue) > 0 {
		best := heap.Pop(&queue).(candidate)
		now, ok := lookUp(best.at)
		if !ok || now != best {
			continue // another merge took one of its halves
		}
		second := next[best.at]
		ids[best.at] = int32(best.NewId)
		ids[second] = gone
		next[best.at] = next[second]
		if next[second] < len(ids) {
			previous[next[second]] = best.at
		}
		offer(previous[best.at])
		offer(best.at)
	}
	return slices.DeleteFunc(ids, func(id int32) bool { return id == gone })
}

// A candidate is the merge of the id at a position with the next.
type candidate struct {
	bpe.PairVal
	at int
}

// candidates is a heap.
type candidates []candidate

func (c candidates) Len() int      { return len(c) }
func (c candidates) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c *candidates) Push(x any)   { *c = append(*c, x.(candidate)) }

func (c candidates) Less(i, j int) bool {
	if c[i].Rank != c[j].Rank {
		return c[i].Rank < c[j].Rank
	}
	return c[i].at < c[j].at
}

func (c *candidates) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}
