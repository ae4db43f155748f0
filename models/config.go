package models

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"runexp/internal/compute"
)

// These limits are far above any real encoder's sizes, and catch a damaged config.
const (
	maxSize   = 1 << 21
	maxLayers = 256
)

// config is what we read of config.json.
type config struct {
	architecture
	deberta
	sharing *sharing // only in ALBERT

	Type          string            `json:"model_type"`
	Architectures []string          `json:"architectures"`
	Classes       map[string]string `json:"id2label"`
	MetadataFile  string            `json:"runexp_grader"`

	TokenizerClass string `json:"tokenizer_class"`

	Vocabulary int `json:"vocab_size"`
	Positions  int `json:"max_position_embeddings"`
	Segments   int `json:"type_vocab_size"`
	Hidden     int `json:"hidden_size"`
	Wide       int `json:"intermediate_size"`
	Layers     int `json:"num_hidden_layers"`
	Heads      int `json:"num_attention_heads"`
	Padding    int `json:"pad_token_id"`

	Activation   string `json:"hidden_act"`
	PositionType string `json:"position_embedding_type"`
	Decoder      bool   `json:"is_decoder"`

	Eps              float32  `json:"layer_norm_eps"`
	Deviation        float64  `json:"initializer_range"`
	Dropout          float32  `json:"hidden_dropout_prob"`
	AttentionDropout float32  `json:"attention_probs_dropout_prob"`
	HeadDropout      *float32 `json:"classifier_dropout"`
}

// parseConfig reads a config.json over the defaults of Transformers, and checks it.
func parseConfig(text []byte) (config, error) {
	const unset = math.MinInt // the default depends on the architecture
	c := config{
		Vocabulary:       unset,
		Positions:        512,
		Segments:         2,
		Hidden:           768,
		Wide:             3072,
		Layers:           12,
		Heads:            12,
		Padding:          unset,
		Activation:       "gelu",
		PositionType:     "absolute",
		Eps:              1e-12,
		Deviation:        0.02,
		Dropout:          0.1,
		AttentionDropout: 0.1,
	}
	if err := json.Unmarshal(text, &c); err != nil {
		return c, err
	}
	c.architecture = architectures()[c.Type]
	if c.Vocabulary == unset {
		c.Vocabulary = c.vocabulary
	}
	if c.Padding == unset {
		c.Padding = c.padding
	}
	c.HeadDropout = cmp.Or(c.HeadDropout, &c.Dropout)
	if c.read != nil {
		if err := c.read(&c, text); err != nil {
			return c, err
		}
	}
	return c, c.check()
}

func (c config) check() error {
	sizes := []int{c.Vocabulary, c.Positions, c.Hidden, c.Wide, c.Layers, c.Heads}
	if !c.relative && !c.unsegmented {
		sizes = append(sizes, c.Segments)
	}
	rates := []float32{c.Dropout, c.AttentionDropout, *c.HeadDropout, c.PoolDropout}
	switch {
	case c.prefix == "":
		supported := slices.Sorted(maps.Keys(architectures()))
		return fmt.Errorf("model_type %q is not supported, only %s", c.Type, strings.Join(supported, ", "))
	case c.PositionType != "absolute" || c.Decoder:
		return errors.New("only encoders with absolute positions are supported")
	case slices.Min(sizes) < 1 || slices.Max(sizes) > maxSize || c.depth() > maxLayers,
		c.Padding < 0 || c.maxTokens() < MinTokens:
		return errors.New("a size of the model is out of range")
	case c.Hidden%c.Heads != 0:
		return fmt.Errorf("hidden_size %d is not a multiple of num_attention_heads %d", c.Hidden, c.Heads)
	case c.Eps < 0:
		return errors.New("layer_norm_eps is negative")
	case slices.Min(rates) < 0 || slices.Max(rates) >= 1:
		return errors.New("a dropout rate is not between 0 and 1")
	}
	return checkActivation("hidden_act", c.Activation)
}

// activations returns the feed-forward block's functions by their names in Transformers.
func activations() map[string]compute.Function {
	return map[string]compute.Function{
		"gelu":              compute.GELU,
		"gelu_new":          compute.TanhGELU,
		"gelu_pytorch_tanh": compute.TanhGELU,
		"relu":              compute.ReLU,
	}
}

func checkActivation(key, name string) error {
	if _, ok := activations()[name]; ok {
		return nil
	}
	supported := slices.Sorted(maps.Keys(activations()))
	return fmt.Errorf("%s %q is not supported, only %s", key, name, strings.Join(supported, ", "))
}

func (c config) declaresHead() bool {
	return slices.ContainsFunc(c.Architectures, func(class string) bool {
		return strings.HasSuffix(class, "ForSequenceClassification")
	})
}

func (c config) firstPosition() int {
	if c.fairseq {
		return c.Padding + 1
	}
	return 0
}

func (c config) maxTokens() int { return c.Positions - c.firstPosition() }
