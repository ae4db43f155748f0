package conformance

import (
	"slices"

	"runexp/internal/compute"
)

// prefixes checks that sharing a prefix changes no bit of causal attention. The first example is the prefix of some
// of those after it, and the last of the others.
func prefixes(c *trial) {
	lengths := slices.Concat([]int{1 + c.In%40, 3, 2}, c.Lengths, []int{1 + c.Out%40})
	last := len(lengths) - 1
	prefixOf := slices.Repeat([]int32{compute.NoPrefix}, len(lengths))
	for e := 2; e < last; e++ {
		prefixOf[e] = int32(e % 2 * last)
	}
	sharing := batchOf(lengths)
	sharing.Prefixes = prefixOf

	// In the whole batch each example has a copy of its prefix. origin has each token's place in the other batch.
	var origin, wholeLengths []int
	for e := range lengths {
		prefix := sharing.Prefix(e)
		origin = slices.Concat(origin, count(prefix.Lo, prefix.Hi), count(int(sharing.Starts[e]), int(sharing.Starts[e+1])))
		wholeLengths = append(wholeLengths, prefix.Hi-prefix.Lo+lengths[e])
	}
	whole := batchOf(wholeLengths)

	width := c.Heads * c.Head
	kv := c.activation(sharing.Tokens(), 2*width)
	q := c.activation(sharing.Tokens(), 2*width)
	for _, reach := range []compute.Reach{{Causal: true}, {Causal: true, Window: 1 + c.Out%9}} {
		want := c.causal(whole, c.rowsOf(q, origin), c.rowsOf(kv, origin), reach)
		wantOf := func(token int) []float32 { return want[token*q.Cols:][:q.Cols] }
		got := c.causal(sharing, q, kv, reach)
		for token, from := range origin {
			if !slices.Equal(got[from*q.Cols:][:q.Cols], wantOf(token)) {
				c.Fatalf("%+v, %+v: sharing a prefix changes token %d", c.Size, reach, from)
			}
		}

		var lastTokens, inWhole []int
		for e := range lengths {
			lastTokens = append(lastTokens, sharing.Picked(e))
			inWhole = append(inWhole, whole.Picked(e))
		}
		want = c.causal(whole, c.rowsOf(c.rowsOf(q, origin), inWhole), c.rowsOf(kv, origin), reach)
		if !slices.Equal(c.causal(sharing, c.rowsOf(q, lastTokens), kv, reach), want) {
			c.Fatalf("%+v, %+v: sharing a prefix changes the results of the last tokens alone", c.Size, reach)
		}
	}
}

// batchOf returns a batch whose picked tokens are the last.
func batchOf(lengths []int) *compute.Batch {
	b := &compute.Batch{Last: true}
	b.Reset()
	for _, n := range lengths {
		b.Add(make([]int32, n), 0, n, 0, 0)
	}
	return b
}

// count returns the numbers from lo up to hi.
func count(lo, hi int) (all []int) {
	for i := lo; i < hi; i++ {
		all = append(all, i)
	}
	return all
}

// rowsOf returns a new activation with some rows of another.
func (c *trial) rowsOf(a array, rows []int) array {
	return c.upload(compute.Activation, fill(len(rows), a.Cols, func(i, j int) float64 { return a.at[rows[i]][j] }))
}

// causal returns the result of attention on a batch, with two heads of q in a group.
func (c *trial) causal(b *compute.Batch, q, kv array, reach compute.Reach) []float32 {
	y := c.activation(q.Rows, q.Cols)
	c.d.Load(b)
	c.d.Attention(compute.Attention{
		Y:     y.Matrix,
		Q:     q.Matrix,
		K:     left(kv),
		V:     right(kv),
		Heads: 2 * c.Heads,
		Reach: reach,
		Stats: c.array(compute.Float, q.Rows, 4*c.Heads, 1).Buffer,
	})
	return c.read(y.Buffer)
}
