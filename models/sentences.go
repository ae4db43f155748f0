package models

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"runexp/models/internal/tokenize"
)

// This file turns a text into a sentence encoder's input, and its tokens' states into one vector.

// plainTokens is how much of a text a checkpoint reads if it has no modules.json.
const plainTokens = 256

// A SentenceEncoder is a checkpoint, and the steps before and after it that give a text one vector.
type SentenceEncoder struct {
	Checkpoint *Checkpoint

	maxTokens int
	lowerCase bool
	prompt    string   // goes before every text
	unpooled  int      // tokens at the start that the pooling leaves out
	modes     []string // of the pooling, whose vectors are joined
	layers    []sentenceLayer
	width     int // the vector is cut to this
}

// OpenEncoder is Open for a checkpoint that sentence-transformers may have saved. It reads the modules that
// modules.json lists. Without that file the result is a PlainEncoder.
func OpenEncoder(ctx context.Context, s Source) (*SentenceEncoder, error) {
	c := &Checkpoint{sums: map[string]string{}}
	if err := c.locate(ctx, s); err != nil {
		return nil, err
	}
	// The list comes first, since a folder of other modules may hold no checkpoint at all.
	tokens, builtIn := builtInLengths()[c.Revision]
	var modules []module
	if !builtIn {
		var err error
		modules, err = c.listModules(ctx, s)
		if err != nil {
			return nil, err
		}
	}
	if err := c.inspect(ctx, s); err != nil {
		return nil, err
	}
	e := PlainEncoder(c)
	if builtIn {
		e.maxTokens = tokens
	}
	if modules == nil {
		return e, nil
	}
	return e, e.readModules(ctx, modules)
}

// builtInLengths has the max_seq_length of runexp's default encoders, by their commits. Their folders ask for nothing
// else but mean pooling, so they open from a cache that has only their checkpoints.
func builtInLengths() map[string]int {
	return map[string]int{
		"1110a243fdf4706b3f48f1d95db1a4f5529b4d41": 256, // all-MiniLM-L6-v2
		"e8f8c211226b894fcb81acc59f3b34ba3efd5f42": 128, // paraphrase-multilingual-MiniLM-L12-v2
	}
}

// PlainEncoder takes the mean of the states of a text's first tokens.
func PlainEncoder(c *Checkpoint) *SentenceEncoder {
	return &SentenceEncoder{
		Checkpoint: c,
		maxTokens:  min(plainTokens, c.config.maxTokens),
		modes:      []string{"mean"},
		width:      c.config.hidden,
	}
}

// Digest stands for all that decides a vector's direction, besides the checkpoint. It is "" if that is what
// a PlainEncoder does.
func (e *SentenceEncoder) Digest() string {
	steps := e.steps()
	if steps == PlainEncoder(e.Checkpoint).steps() {
		return ""
	}
	return fmt.Sprintf("%.10x", sha256.Sum256([]byte(steps)))
}

// steps is part of runs' names, so its format must not change.
func (e *SentenceEncoder) steps() string {
	text := fmt.Sprintf("%d %t %q %d %q %d", e.maxTokens, e.lowerCase, e.prompt, e.unpooled, e.modes, e.width)
	for _, l := range e.layers {
		text += ", " + l.identity()
	}
	return text
}

// Width is the size of a vector.
func (e *SentenceEncoder) Width() int { return e.width }

// Encode makes the example for a text.
func (e *SentenceEncoder) Encode(text string) Example {
	return e.Checkpoint.exampleOf(e.tokenize(e.prompt+strings.TrimSpace(text)), e.maxTokens)
}

func (e *SentenceEncoder) tokenize(text string) []int32 {
	if e.lowerCase {
		text = tokenize.Lowercase(text)
	}
	return e.Checkpoint.tokenizer.Encode(text)
}

// Pool returns an example's vector from its tokens' states. The caller gives it the length 1.
func (e *SentenceEncoder) Pool(states [][]float32) []float32 {
	from := min(e.unpooled, len(states)-1)
	var vector []float32
	for _, mode := range e.modes {
		vector = append(vector, poolings()[mode](states, from)...)
	}
	for _, l := range e.layers {
		vector = l.apply(vector)
	}
	return slices.Clip(vector[:e.width])
}
