package models

import (
	"cmp"
	"encoding/json"

	"runexp/internal/compute"
	"runexp/internal/nn"
)

// DistilBERT (Sanh et al., 2019) is BERT with no segments, no dropout after attention's last product, and a ReLU in
// its head.

// distilBERTConfig leaves out sinusoidal_pos_embds, which only says how the table of positions began: Transformers
// saves that table with the weights, and trains it like any other.
type distilBERTConfig struct {
	Vocabulary int `json:"vocab_size"`
	Positions  int `json:"max_position_embeddings"`
	Hidden     int `json:"dim"`
	Wide       int `json:"hidden_dim"`
	Layers     int `json:"n_layers"`
	Heads      int `json:"n_heads"`

	// Transformers takes these three of BERT's keys too, and prefers them.
	BERTHidden int `json:"hidden_size"`
	BERTLayers int `json:"num_hidden_layers"`
	BERTHeads  int `json:"num_attention_heads"`

	Activation       string  `json:"activation"`
	Deviation        float64 `json:"initializer_range"`
	Dropout          float32 `json:"dropout"`
	AttentionDropout float32 `json:"attention_dropout"`
	HeadDropout      float32 `json:"seq_classif_dropout"`
}

func distilBERTNames() layerNames {
	return layerNames{
		prefix:        "transformer.layer.%d.",
		query:         "attention.q_lin",
		key:           "attention.k_lin",
		value:         "attention.v_lin",
		attentionOut:  "attention.out_lin",
		attentionNorm: "sa_layer_norm",
		in:            "ffn.lin1",
		out:           "ffn.lin2",
		outNorm:       "output_layer_norm",
	}
}

func readDistilBERT(text []byte) (architecture, error) {
	own := distilBERTConfig{
		Vocabulary: 30522, Positions: 512, Hidden: 768, Wide: 3072, Layers: 6, Heads: 12,
		Activation: "gelu", Deviation: 0.02, Dropout: 0.1, AttentionDropout: 0.1, HeadDropout: 0.2,
	}
	if err := json.Unmarshal(text, &own); err != nil {
		return architecture{}, err
	}
	c := own.asBERT()
	a := c.architecture("DistilBert", "distilbert.")
	a.takesSegments = false
	a.declare = func(n *network, outputs int) {
		n.add(c.embeddings(n, a.prefix, c.Hidden))
		c.addLayers(n, a.prefix, distilBERTNames(), func(a *nn.Attention) { a.Dropout = nn.NoDropout })
		n.head = c.head(n, "pre_classifier", "classifier", outputs)
		n.head.F = compute.ReLU
		n.head.InputDropout = nn.NoDropout
	}
	return a, cmp.Or(
		checkHeads("dim", c.Hidden, "n_heads", c.Heads),
		checkActivation("activation", c.Activation),
		c.check(),
	)
}

func (own distilBERTConfig) asBERT() bertConfig {
	c := bertDefaults()
	c.Vocabulary = own.Vocabulary
	c.Positions = own.Positions
	c.Segments = 0
	c.Hidden = cmp.Or(own.BERTHidden, own.Hidden)
	c.Layers = cmp.Or(own.BERTLayers, own.Layers)
	c.Heads = cmp.Or(own.BERTHeads, own.Heads)
	c.Wide = own.Wide
	c.Activation = own.Activation
	c.Deviation = own.Deviation
	c.Dropout = own.Dropout
	c.AttentionDropout = own.AttentionDropout
	c.HeadDropout = &own.HeadDropout
	return c
}
