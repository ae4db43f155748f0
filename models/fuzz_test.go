package models

import (
	"path/filepath"
	"strings"
	"testing"

	"runexp/internal/nn"
	. "runexp/internal/testenv"
)

// A config that is accepted describes a model that can be declared, and indexed within its tables.
func FuzzConfig(f *testing.F) {
	for _, folder := range append(Must(filepath.Glob(Path("tiny-*")))(f), Path("model-v2")) {
		f.Add(Read(f, folder, configFile))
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
		if c.maxTokens < MinTokens || c.firstPosition < 0 {
			t.Errorf("%d tokens from position %d", c.maxTokens, c.firstPosition)
		}
		n := c.network(3, nil)
		for _, p := range n.List {
			if p.Len() < 1 || p.Offset < 0 || p.Offset+p.Len() > n.Len {
				t.Errorf("%s has %d elements at %d, of %d", p.Names, p.Len(), p.Offset, n.Len)
			}
		}
		for _, step := range n.tokens {
			checkTables(t, c.architecture, step)
		}
	})
}

func checkTables(t *testing.T, a architecture, step nn.Step) {
	checkRows := func(table *nn.Param, rowOf func(distance int) int) {
		for _, distance := range []int{-a.maxTokens, -1, 0, 1, a.maxTokens} {
			if row := rowOf(distance); row < 0 || row >= table.Rows {
				t.Errorf("the distance %d has row %d, of %d", distance, row, table.Rows)
			}
		}
	}
	switch step := step.(type) {
	case *nn.Embeddings:
		if step.Norm.Eps < 0 || step.Positions != nil && a.firstPosition+a.maxTokens > step.Positions.Rows {
			t.Errorf("%d tokens from position %d, in %+v", a.maxTokens, a.firstPosition, step)
		}
	case *nn.Distances:
		checkRows(step.Table, step.Row)
	case *nn.Attention:
		if step.Buckets != nil {
			checkRows(step.Buckets.Table, step.Buckets.Row)
		}
	}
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
