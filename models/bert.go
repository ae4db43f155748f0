package models

import (
	"cmp"
	"encoding/json"
	"fmt"

	"runexp/internal/compute"
	"runexp/internal/nn"
)

// This file has BERT (Devlin et al., 2019), and the parts that its relatives take from it.

type bertConfig struct {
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

// bertDefaults are those of Transformers.
func bertDefaults() bertConfig {
	return bertConfig{
		Vocabulary: 30522, Positions: 512, Segments: 2, Hidden: 768, Wide: 3072, Layers: 12, Heads: 12,
		Activation: "gelu", PositionType: "absolute",
		Eps: 1e-12, Deviation: 0.02, Dropout: 0.1, AttentionDropout: 0.1,
	}
}

func readBERT(text []byte) (architecture, error) {
	c := bertDefaults()
	if err := json.Unmarshal(text, &c); err != nil {
		return architecture{}, err
	}
	a := c.architecture("Bert", "bert.")
	a.declare = func(n *network, outputs int) {
		n.add(c.embeddings(n, a.prefix, c.Hidden))
		c.addLayers(n, a.prefix, bertNames(), nil)
		// Transformers has no dropout before this head. Stored runs with train.dropout had one, and keep their numbers.
		n.head = c.head(n, "bert.pooler.dense", "classifier", outputs)
	}
	return a, cmp.Or(c.check(), checkSizes(1, c.Segments))
}

func (c bertConfig) check() error {
	return cmp.Or(
		unsupported(c.PositionType != "absolute" || c.Decoder, "a decoder, or an encoder without absolute positions,"),
		checkSizes(c.Layers, c.Vocabulary, c.Positions, c.Hidden, c.Wide, c.Heads, c.Padding+1),
		checkHeads("hidden_size", c.Hidden, "num_attention_heads", c.Heads),
		checkEps("layer_norm_eps", c.Eps),
		checkRates(c.Dropout, c.AttentionDropout, c.headDropout()),
		checkActivation("hidden_act", c.Activation),
	)
}

func (c bertConfig) headDropout() float32 { return *cmp.Or(c.HeadDropout, &c.Dropout) }

// architecture returns all but declare.
func (c bertConfig) architecture(class, prefix string) architecture {
	return architecture{
		class:      class + classifierClass,
		prefix:     prefix,
		vocabulary: c.Vocabulary, hidden: c.Hidden, wide: c.Wide, heads: c.Heads,
		deviation:     c.Deviation,
		maxTokens:     c.Positions,
		segments:      min(c.Segments, 2),
		takesSegments: true,
	}
}

func (c bertConfig) embeddings(n *network, prefix string, width int) *nn.Embeddings {
	prefix += "embeddings."
	e := &nn.Embeddings{
		Words:   n.Add(nn.Words, c.Vocabulary, width, prefix+"word_embeddings.weight"),
		Norm:    n.LayerNorm(width, c.Eps, prefix+"LayerNorm"),
		Dropout: c.Dropout,
	}
	if c.Positions > 0 {
		e.Positions = n.Add(nn.Weight, c.Positions, width, prefix+"position_embeddings.weight")
	}
	if c.Segments > 0 {
		e.Segments = n.Add(nn.Weight, c.Segments, width, prefix+"token_type_embeddings.weight")
	}
	return e
}

// layerNames are the names of a layer's modules. The others follow prefix, a format for the layer's place.
type layerNames struct {
	prefix                      string
	query, key, value           string
	attentionOut, attentionNorm string
	in, out, outNorm            string
}

func bertNames() layerNames {
	return layerNames{
		prefix:        "encoder.layer.%d.",
		query:         "attention.self.query",
		key:           "attention.self.key",
		value:         "attention.self.value",
		attentionOut:  "attention.output.dense",
		attentionNorm: "attention.output.LayerNorm",
		in:            "intermediate.dense",
		out:           "output.dense",
		outNorm:       "output.LayerNorm",
	}
}

// addLayers adds them all, and starts the head. change, if given, makes each layer's attention a relative's.
func (c bertConfig) addLayers(n *network, prefix string, names layerNames, change func(*nn.Attention)) {
	for i := range c.Layers {
		n.startLayer()
		attention, feedForward := c.layer(n, prefix+fmt.Sprintf(names.prefix, i), names)
		if change != nil {
			change(&attention)
		}
		n.add(&attention, &feedForward)
	}
	n.pickInLastLayer()
	n.startHead()
}

func (c bertConfig) layer(n *network, prefix string, names layerNames) (nn.Attention, nn.FeedForward) {
	shortcut := func(norm string) nn.Shortcut {
		return nn.Shortcut{Norm: n.LayerNorm(c.Hidden, c.Eps, prefix+norm), Dropout: c.Dropout}
	}
	attention := nn.Attention{
		QKV:              n.Dense(c.Hidden, c.Hidden, prefix+names.query, prefix+names.key, prefix+names.value),
		Out:              n.Dense(c.Hidden, c.Hidden, prefix+names.attentionOut),
		Shortcut:         shortcut(names.attentionNorm),
		Heads:            c.Heads,
		AttentionDropout: c.AttentionDropout,
	}
	feedForward := nn.FeedForward{
		In:       n.Dense(c.Hidden, c.Wide, prefix+names.in),
		Out:      n.Dense(c.Wide, c.Hidden, prefix+names.out),
		F:        activations()[c.Activation],
		Shortcut: shortcut(names.outNorm),
	}
	return attention, feedForward
}

func (c bertConfig) head(n *network, pool, out string, outputs int) nn.Head {
	return nn.Head{
		Pool:    n.Dense(c.Hidden, c.Hidden, pool),
		Out:     n.Dense(c.Hidden, outputs, out),
		F:       compute.Tanh,
		Dropout: c.headDropout(),
	}
}
