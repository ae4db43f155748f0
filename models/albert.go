package models

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"runexp/internal/nn"
)

// ALBERT (Lan et al., 2020) is BERT with narrow embeddings, layers that share their weights, and no dropout in its
// feed-forward block. It takes num_hidden_layers steps, which are divided evenly among the groups. A step applies each
// of its group's inner layers in turn.

type albertConfig struct {
	bertConfig
	Embedding  int     `json:"embedding_size"`
	Groups     int     `json:"num_hidden_groups"`
	Inner      int     `json:"inner_group_num"`
	OutDropout float32 `json:"classifier_dropout_prob"`
}

func albertNames() layerNames {
	return layerNames{
		prefix:        "albert.encoder.albert_layer_groups.%d.albert_layers.%d.",
		query:         "attention.query",
		key:           "attention.key",
		value:         "attention.value",
		attentionOut:  "attention.dense",
		attentionNorm: "attention.LayerNorm",
		in:            "ffn",
		out:           "ffn_output",
		outNorm:       "full_layer_layer_norm",
	}
}

func readALBERT(text []byte) (architecture, error) {
	c := albertConfig{bertConfig: bertDefaults(), Embedding: 128, Groups: 1, Inner: 1, OutDropout: 0.1}
	c.Vocabulary, c.Hidden, c.Wide, c.Heads = 30000, 4096, 16384, 64
	c.Activation = "gelu_new"
	c.Dropout, c.AttentionDropout = 0, 0
	if err := json.Unmarshal(text, &c); err != nil {
		return architecture{}, err
	}
	c.HeadDropout = &c.OutDropout
	if err := cmp.Or(c.checkSharing(), c.check(), checkSizes(c.Layers*c.Inner, c.Segments)); err != nil {
		return architecture{}, err
	}
	a := c.architecture("Albert", "albert.")
	if c.Layers > c.Groups {
		a.groups, a.repeats = c.Groups, c.Layers/c.Groups
	}
	a.declare = c.declare
	return a, nil
}

func (c albertConfig) checkSharing() error {
	switch {
	case c.Embedding < 1 || c.Embedding > maxSize:
		return errors.New("embedding_size is out of range")
	case c.Inner < 1 || c.Inner > maxLayers:
		return errors.New("inner_group_num is out of range")
	case c.Groups < 1 || c.Layers%c.Groups != 0:
		return fmt.Errorf("num_hidden_groups %d does not divide num_hidden_layers %d; only equal groups are supported",
			c.Groups, c.Layers)
	}
	return nil
}

// declare gives the weights that layers share to the lowest of them.
func (c albertConfig) declare(n *network, outputs int) {
	n.add(c.embeddings(n, "albert.", c.Embedding))
	n.add(&nn.Projection{Dense: n.Dense(c.Embedding, c.Hidden, "albert.encoder.embedding_hidden_mapping_in")})
	names := albertNames()
	attentions := make([]nn.Attention, c.Inner)
	feedForwards := make([]nn.FeedForward, c.Inner)
	repeats := c.Layers / c.Groups
	for step := range c.Layers {
		for i := range c.Inner {
			n.startLayer()
			if step%repeats == 0 {
				attentions[i], feedForwards[i] = c.layer(n, fmt.Sprintf(names.prefix, step/repeats, i), names)
				feedForwards[i].Dropout = nn.NoDropout
			}
			n.add(new(attentions[i]), new(feedForwards[i]))
		}
	}
	n.pickInLastLayer()
	n.startHead()
	n.head = c.head(n, "albert.pooler", "classifier", outputs)
	n.head.InputDropout = nn.NoDropout
}
