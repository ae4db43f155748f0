package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"runexp/data"
	"runexp/internal/hub"
	"runexp/internal/rng"
	"runexp/models"
)

const smallModel = "cross-encoder/nli-MiniLM2-L6-H768"

func hubIDs() map[string]string {
	return map[string]string{
		"small":      smallModel,
		"large":      "FacebookAI/roberta-large-mnli",
		"t5":         "google/flan-t5-base",
		"smollm2":    "HuggingFaceTB/SmolLM2-135M-Instruct",
		"modernbert": "answerdotai/ModernBERT-base",
		"bart":       "facebook/bart-large-mnli",
	}
}

// A standIn is a family's base size with random weights, and another model's tokenizer of the same kind.
type standIn struct{ tokenizer, sizes string }

func standIns() map[string]standIn {
	return map[string]standIn{
		"electra": {"google-bert/bert-base-uncased", `{"vocab_size": 30522, "embedding_size": 768, "hidden_size": 768,
			"intermediate_size": 3072, "num_hidden_layers": 12, "num_attention_heads": 12, "max_position_embeddings": 512}`},
		"xlnet": {"google/flan-t5-base", `{"vocab_size": 32128, "d_model": 768, "d_inner": 3072, "n_layer": 12,
			"n_head": 12, "d_head": 64}`},
	}
}

// A workload is a random sample of a training set, or a whole test set. It is tokenized as the thesis has it, or by the
// default prompt.
type workload struct {
	name, model, set string
	examples         []models.Example
	words            []int32 // of a model that writes text
	decoder          bool
	layers           int
	tokens           float64
	flops            float64 // of one forward pass, counting only products that we really compute
}

func (o options) workload(ctx context.Context, name, set string) (*workload, error) {
	w := &workload{name: name, set: set}
	w.model = cmp.Or(hubIDs()[name], name)
	if standIn, ok := standIns()[name]; ok {
		var err error
		w.model, err = o.randomModel(name, standIn)
		if err != nil {
			return nil, err
		}
	}
	c, err := models.Open(ctx, models.Source{Name: w.model})
	if err != nil {
		return nil, err
	}
	sets, err := data.Load(ctx, set, nil)
	if err != nil {
		return nil, err
	}
	d := sets[0]
	w.words, err = c.WordTokens()
	if err != nil {
		return nil, err
	}
	s := c.Size()
	w.layers = s.Layers
	template := models.Template{
		Premise:    []string{"question", "answer"},
		Hypothesis: []string{"reference"},
		Separator:  " ",
		MaxTokens:  512,
	}
	shuffled := rng.Order(d.Train, func(a data.Answer) string { return a.ID }, 1, "bench")
	answers := shuffled[:min(o.examples, len(shuffled))]
	if o.test != "" {
		answers = nil
		for test := range strings.SplitSeq(o.test, ",") {
			answers = append(answers, d.Tests[test]...)
		}
	}
	if len(answers) == 0 {
		return nil, fmt.Errorf("%s has no test set %s", set, o.test)
	}
	for _, a := range answers {
		q := d.Questions[a.Question]
		e, err := c.Encode(template, models.Texts{Question: q.Text, Answer: a.Text, Reference: q.References[0].Text}, a.Label)
		if err != nil {
			return nil, err
		}
		n := len(e.Tokens)
		w.examples = append(w.examples, e)
		w.tokens += float64(n)
		w.flops += float64(2 * n * (s.TokenWeights + (s.Layers-1)*2*n*s.Hidden))
	}
	w.decoder = s.Decoder
	return w, nil
}

// randomModel writes a stand-in's checkpoint, unless it is there.
func (o options) randomModel(family string, s standIn) (string, error) {
	dir := filepath.Join(hub.UserCache(), "runexp", "bench", family)
	if _, err := os.Stat(filepath.Join(dir, "model.safetensors")); err == nil {
		return dir, nil
	}
	tiny := filepath.Join("testdata", "tiny-"+family)
	write := exec.Command(o.python, o.script, "random", dir, tiny, s.sizes, s.tokenizer)
	write.Stderr = os.Stderr
	return dir, write.Run()
}

// isLaterFamily reports whether the model is one that the thesis's set-up and the ONNX export do not serve.
func (w *workload) isLaterFamily() bool {
	named := hubIDs()[w.name] != "" || standIns()[w.name] != standIn{}
	return named && w.name != "small" && w.name != "large" || len(w.words) > 0
}
