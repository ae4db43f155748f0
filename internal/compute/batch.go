package compute

// NoPrefix is the prefix of an example that has none.
const NoPrefix = -1

// A Batch holds the tokens of its examples end to end, with no padding.
type Batch struct {
	Words, Positions, Segments []int32 // for each token, its row in each embedding table

	Starts  []int32   // example i is tokens Starts[i] to Starts[i+1]
	Targets []float32 // for each example, as Loss reads it
	Weights []float32 // for each example, what its loss is multiplied by
	Keys    []uint32  // for each example, the key of its dropout masks

	Key uint32 // of the masks that all examples of a window share

	// Last says that the token picked to stand for an example is its last, and not its first.
	Last bool
	// Prefixes is empty, or has for each example another example or NoPrefix. Attention reads that one's tokens as if
	// they came before the example's own. A prefix has none itself. This is only for causal attention with no
	// relative terms, no dropout and no backward pass.
	Prefixes []int32
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	b.Words = b.Words[:0]
	b.Positions = b.Positions[:0]
	b.Segments = b.Segments[:0]
	b.Starts = append(b.Starts[:0], 0)
	b.Targets = b.Targets[:0]
	b.Weights = b.Weights[:0]
	b.Keys = b.Keys[:0]
	b.Prefixes = b.Prefixes[:0]
}

// Add appends an example of weight 1. Its positions count from firstPosition, and its
// tokens from index second on are in segment 1.
func (b *Batch) Add(words []int32, firstPosition, second int, target float32, key uint32) {
	b.Words = append(b.Words, words...)
	for i := range words {
		b.Positions = append(b.Positions, int32(firstPosition+i))
		segment := int32(0)
		if i >= second {
			segment = 1
		}
		b.Segments = append(b.Segments, segment)
	}
	b.Starts = append(b.Starts, int32(len(b.Words)))
	b.Targets = append(b.Targets, target)
	b.Weights = append(b.Weights, 1)
	b.Keys = append(b.Keys, key)
}

// Tokens returns the number of tokens.
func (b *Batch) Tokens() int { return len(b.Words) }

// Examples returns the number of examples.
func (b *Batch) Examples() int { return len(b.Targets) }

// Length returns the number of an example's own tokens.
func (b *Batch) Length(example int) int { return int(b.Starts[example+1] - b.Starts[example]) }

// Picked returns the token that stands for an example.
func (b *Batch) Picked(example int) int {
	if b.Last {
		return int(b.Starts[example+1]) - 1
	}
	return int(b.Starts[example])
}

// Prefix returns the tokens that attention reads before an example's own.
func (b *Batch) Prefix(example int) Span {
	if len(b.Prefixes) == 0 || b.Prefixes[example] == NoPrefix {
		return Span{}
	}
	prefix := b.Prefixes[example]
	return Span{Lo: int(b.Starts[prefix]), Hi: int(b.Starts[prefix+1])}
}

// Longest returns the number of tokens in the longest example.
func (b *Batch) Longest() (n int) {
	for e := range b.Examples() {
		n = max(n, b.Length(e))
	}
	return n
}
