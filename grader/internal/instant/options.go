package instant

import (
	"errors"
	"slices"

	"runexp/grader"
)

// Options are the keys of a config's [instant] table. Models are named by their digests, and not by these.
type Options struct {
	// Embeddings is the sentence encoder, or "none".
	Embeddings grader.Place `toml:"embeddings" json:"-"`
	// Also are NLI checkpoints whose logits are averaged with those of model.name.
	Also []grader.Place `toml:"also" json:"-"`
	// Strong is a larger NLI checkpoint, whose readings get weights of their own, or "none".
	Strong grader.Place `toml:"strong" json:"-"`
	// Prior says which weights it starts from. For settles it, and sets LeftOut to the corpus that a pooled one lacks.
	Prior   string `toml:"prior" json:"prior"`
	LeftOut string `json:"left_out,omitempty"`
	// Decide is "balanced", for macro-F1 and correlations, or "likeliest", for the most right grades.
	Decide string `toml:"decide" json:"decide"`
	// Stack is the weight of a fine-tuned model's probabilities, and Features that of the grader of that name.
	Stack    float64 `toml:"stack" json:"stack"`
	Features float64 `toml:"features" json:"features,omitempty"`
}

func (o Options) hasStrong() bool { return o.Strong.Written != "none" }

// Reads returns the keys that it heeds outside its own table; see grader.Kind.
func (o Options) Reads() []string {
	keys := []string{"model.name", "model.revision", "model.classes", "data.nli", "input.max_tokens", "predict"}
	if o.Stack > 0 {
		return append(keys, "input", "train")
	}
	return keys
}

func (o Options) check() error {
	fault := func(key, text string) error {
		return &grader.KeyError{Key: kindName + "." + key, Err: errors.New(text)}
	}
	isWeight := func(x float64) bool { return x >= 0 && x < 1 }
	switch {
	case !slices.Contains([]string{automatic, pooled, heldOut, both, scientsbank, beetle, unfitted}, o.Prior):
		return fault("prior", `must be "auto", "pooled", "held-out", "semeval", "scientsbank", "beetle" or "nli"`)
	case o.Decide != "balanced" && o.Decide != "likeliest":
		return fault("decide", `must be "balanced" or "likeliest"`)
	case !isWeight(o.Stack):
		return fault("stack", "must be a number from 0 to below 1")
	case !isWeight(o.Features) || !isWeight(o.Stack+o.Features):
		return fault("features", "must be a number from 0, and below 1 together with instant.stack")
	}
	return nil
}
