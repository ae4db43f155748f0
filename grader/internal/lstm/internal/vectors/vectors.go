// Package vectors turns a text into word vectors, from a GloVe-format file or a checkpoint's embedding table.
package vectors

import (
	"context"
	"math"
	"slices"

	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	"runexp/internal/nn"
	"runexp/models"
)

// A Table has vectors whose elements have a root mean square of 1, so that one learning rate suits any table.
// It is not safe for concurrent use.
type Table interface {
	// Width returns the length of a vector.
	Width() int
	// Encode returns a vector for each of a text's first tokens, and at least one. The caller must not change them.
	Encode(text string, maxTokens int) (vectors [][]float32, truncated bool)
}

// embeddings are a checkpoint's, which reads a text with its own tokenizer.
type embeddings struct {
	checkpoint *models.Checkpoint
	vectors    [][]float32 // by token id
}

// OfCheckpoint copies a checkpoint's table of word embeddings.
func OfCheckpoint(ctx context.Context, c *models.Checkpoint) (Table, error) {
	device := cpu.Open(cpu.Options{Precision: compute.FP32, Threads: 1})
	defer device.Close()
	model, err := c.Load(ctx, device, nil)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	if err := model.Reset(0); err != nil {
		return nil, err
	}
	params := model.Params()
	words := params.List[slices.IndexFunc(params.List, func(p *nn.Param) bool { return p.Kind == nn.Words })]
	values := make([]float32, words.Len())
	if err := device.Read(values, params.On(words).Value); err != nil {
		return nil, err
	}
	vectors := slices.Collect(slices.Chunk(values, words.Cols))
	rescale(vectors)
	return &embeddings{checkpoint: c, vectors: vectors}, nil
}

func (e *embeddings) Width() int { return len(e.vectors[0]) }

func (e *embeddings) Encode(text string, maxTokens int) (vectors [][]float32, truncated bool) {
	example := e.checkpoint.EncodeText(text, maxTokens)
	for _, id := range example.Tokens {
		vectors = append(vectors, e.vectors[id])
	}
	if len(vectors) == 0 {
		return blank(e.Width()), false
	}
	return vectors, example.Truncated
}

// blank stands for a text with no token.
func blank(width int) [][]float32 { return [][]float32{make([]float32, width)} }

// rescale divides all the elements by their root mean square, unless that is 0.
func rescale(vectors [][]float32) {
	squares := 0.0
	for _, vector := range vectors {
		for _, x := range vector {
			squares += float64(x) * float64(x)
		}
	}
	if squares == 0 {
		return
	}
	scale := math.Sqrt(float64(len(vectors)*len(vectors[0])) / squares)
	for _, vector := range vectors {
		for i, x := range vector {
			vector[i] = float32(float64(x) * scale)
		}
	}
}
