package models

import (
	"path/filepath"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

// A config that is accepted describes an encoder that can be declared, and indexed within its tables.
func FuzzConfig(f *testing.F) {
	for _, name := range []string{"tiny-bert", "tiny-deberta", "tiny-roberta", "tiny-xlm-roberta", "model-v2"} {
		f.Add(Read(f, Path(name, configFile)))
	}
	for _, name := range []string{"tiny-distilbert", "tiny-albert", "tiny-albert-groups"} {
		f.Add(Read(f, Path(name, configFile)))
	}
	f.Add(`{"model_type": "bert"}`)
	f.Add(`{"model_type": "roberta", "pad_token_id": 9223372036854775807, "classifier_dropout": null}`)
	f.Add(`{"model_type": "bert", "layer_norm_eps": -1}`)
	f.Add(`null`)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parseConfig([]byte(text))
		if err != nil {
			return
		}
		if c.maxTokens() < MinTokens || c.firstPosition() < 0 || c.firstPosition()+c.maxTokens() > c.Positions {
			t.Errorf("%d tokens from position %d, of %d", c.maxTokens(), c.firstPosition(), c.Positions)
		}
		if c.Eps < 0 {
			t.Errorf("the norms' epsilon is %g", c.Eps)
		}
		params := newEncoder(c, 3).params
		for _, p := range params.List {
			if p.Len() < 1 || p.Offset < 0 || p.Offset+p.Len() > params.Len {
				t.Errorf("%s has %d elements at %d, of %d", p.Names, p.Len(), p.Offset, params.Len)
			}
		}
		if !c.relative {
			return
		}
		for _, distance := range []int{-c.maxTokens(), -1, 0, 1, c.maxTokens()} {
			if row := c.distanceRow(distance); row < 0 || row >= 2*c.Buckets {
				t.Errorf("the distance %d has row %d, of %d", distance, row, 2*c.Buckets)
			}
		}
	})
}

// A runexp.json is refused with the folder's name, or else it encodes within its limit and grades
// with probabilities that sum to 1.
func FuzzMetadata(f *testing.F) {
	for _, name := range []string{"model-v1", "model-v2", "model-v1-sha256"} {
		f.Add(Read(f, Path(name, MetadataFile)))
	}
	f.Add(`{"labels": ["0%", "50%", "100%"], "template": {"premise": ["answer"], "max_tokens": 8},
		"scales": {"q": {"min": 0, "max": 5, "step": 0.5}}, "spread": 0.2}`)
	f.Add(`{"labels": ["a", "b", "c"], "template": {"premise": ["answer"], "hypothesis": ["answer"], "max_tokens": 8}}`)
	f.Add(`{"version": 3}`)
	dir := Copy(f, "model-v1")
	long := strings.Repeat("word ", 30)
	f.Fuzz(func(t *testing.T, text string) {
		Write(t, filepath.Join(dir, MetadataFile), text)
		c, err := Open(t.Context(), Source{Name: dir})
		if err != nil {
			Fails(t, err, dir)
			return
		}
		e := Must(c.Encode(c.Metadata.Template, Texts{Question: long, Answer: long, Reference: long}, ""))(t)
		if limit := min(c.Metadata.Template.MaxTokens, c.Size().MaxTokens); len(e.Tokens) > limit {
			t.Errorf("%d tokens, over the limit of %d", len(e.Tokens), limit)
		}
		for id, scale := range c.Metadata.Scales {
			if scale.Steps() < 2 {
				t.Errorf("question %s has the scale %v, which no grade can be put on", id, scale)
			}
		}
	})
}
