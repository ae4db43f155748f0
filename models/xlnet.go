package models

import (
	"cmp"
	"encoding/json"
	"fmt"

	"runexp/internal/compute"
	"runexp/internal/nn"
)

// XLNet (Yang et al., 2019), as it is fine-tuned, is an encoder whose attention has terms for the distance between two
// tokens, and for whether they are in one segment. Its head reads the last token.

type xlnetConfig struct {
	Vocabulary int `json:"vocab_size"`
	Hidden     int `json:"d_model"`
	Wide       int `json:"d_inner"`
	Layers     int `json:"n_layer"`
	Heads      int `json:"n_head"`
	Farthest   int `json:"clamp_len"`

	Activation string `json:"ff_activation"`
	Attention  string `json:"attn_type"`
	BothWays   bool   `json:"bi_data"`

	Pooling        string `json:"summary_type"`
	Projected      bool   `json:"summary_use_proj"`
	HeadActivation string `json:"summary_activation"`

	Eps         float32 `json:"layer_norm_eps"`
	Deviation   float64 `json:"initializer_range"`
	Dropout     float32 `json:"dropout"`
	HeadDropout float32 `json:"summary_last_dropout"`
}

// xlnetTokens is the length that it was trained on. Its config has none.
const xlnetTokens = 512

func readXLNet(text []byte) (architecture, error) {
	c := xlnetConfig{
		Vocabulary: 32000, Hidden: 1024, Wide: 4096, Layers: 24, Heads: 16,
		Activation: "gelu", Attention: "bi", Pooling: "last", Projected: true, HeadActivation: "tanh",
		Eps: 1e-12, Deviation: 0.02, Dropout: 0.1, HeadDropout: 0.1,
	}
	if err := json.Unmarshal(text, &c); err != nil {
		return architecture{}, err
	}
	a := architecture{
		declare:    c.declare,
		class:      "XLNet" + classifierClass,
		prefix:     "transformer.",
		vocabulary: c.Vocabulary, hidden: c.Hidden, wide: c.Wide, heads: c.Heads,
		deviation:     c.Deviation,
		maxTokens:     xlnetTokens,
		segments:      3,
		takesSegments: true,
		readsLast:     true,
		relative:      true,
		tokenizerSettings: map[string]any{
			"cls_token": "<cls>", "sep_token": "<sep>", "pad_token": "<pad>", "unk_token": "<unk>", "padding_side": "left",
		},
	}
	return a, cmp.Or(
		checkSizes(c.Layers, c.Vocabulary, c.Hidden, c.Wide, c.Heads),
		checkHeads("d_model", c.Hidden, "n_head", c.Heads),
		unsupported(c.Attention != "bi" || c.BothWays || c.Hidden%2 != 0, "attn_type uni, bi_data or an odd d_model"),
		unsupported(c.Pooling != "last" || !c.Projected || c.HeadActivation != "tanh",
			"a summary other than the tanh of the last token's projection"),
		checkEps("layer_norm_eps", c.Eps),
		checkRates(c.Dropout, c.HeadDropout),
		checkActivation("ff_activation", c.Activation),
	)
}

func (c xlnetConfig) declare(n *network, outputs int) {
	words := n.Add(nn.Words, c.Vocabulary, c.Hidden, "transformer.word_embedding.weight")
	n.add(
		&nn.Embeddings{Words: words, Dropout: c.Dropout},
		&nn.Sinusoids{Hidden: c.Hidden, Farthest: max(c.Farthest, 0), Dropout: c.Dropout, Longest: xlnetTokens},
	)
	// Only pretraining reads it, but an export must have it.
	n.Add(nn.Fixed, c.Hidden, 1, "transformer.mask_emb").Layout = &nn.Layout{Shape: []int{1, 1, c.Hidden}}
	for i := range c.Layers {
		n.startLayer()
		prefix := fmt.Sprintf("transformer.layer.%d.", i)
		n.add(c.attention(n, prefix+"rel_attn."), &nn.FeedForward{
			In:           n.Dense(c.Hidden, c.Wide, prefix+"ff.layer_1"),
			Out:          n.Dense(c.Wide, c.Hidden, prefix+"ff.layer_2"),
			F:            activations()[c.Activation],
			InnerDropout: &c.Dropout,
			Shortcut:     nn.Shortcut{Norm: n.LayerNorm(c.Hidden, c.Eps, prefix+"ff.layer_norm"), Dropout: c.Dropout},
		})
	}
	n.pickInLastLayer()
	n.startHead()
	n.head = nn.Head{
		Pool:         n.Dense(c.Hidden, c.Hidden, "sequence_summary.summary"),
		Out:          n.Dense(c.Hidden, outputs, "logits_proj"),
		F:            compute.Tanh,
		InputDropout: c.Dropout,
		Dropout:      c.HeadDropout,
	}
}

// attention's tensors have a dimension for the heads, and those that give Q, K and V are (in, out).
func (c xlnetConfig) attention(n *network, prefix string) *nn.Attention {
	size := c.Hidden / c.Heads
	matrix := func(transposed bool, names ...string) *nn.Param {
		p := n.Add(nn.Weight, c.Hidden, c.Hidden, names...)
		p.Layout = &nn.Layout{Shape: []int{c.Hidden, c.Heads, size}, Transposed: transposed}
		return p
	}
	bias := func(name string) *nn.Param {
		p := n.Add(nn.Bias, c.Hidden, 1, prefix+name)
		p.Layout = &nn.Layout{Shape: []int{c.Heads, size}}
		return p
	}
	segments := n.Add(nn.Weight, 2, c.Hidden, prefix+"seg_embed")
	segments.Layout = &nn.Layout{Shape: []int{2, c.Heads, size}}
	return &nn.Attention{
		Q:   nn.Dense{W: matrix(true, prefix+"q"), B: bias("r_w_bias")},
		KV:  nn.Dense{W: matrix(true, prefix+"k", prefix+"v")},
		Out: nn.Dense{W: matrix(false, prefix+"o")},
		XL: &nn.XL{
			Distances:    nn.Dense{W: matrix(true, prefix+"r")},
			Segments:     segments,
			PositionBias: bias("r_r_bias"),
			SegmentBias:  bias("r_s_bias"),
		},
		Shortcut:         nn.Shortcut{Norm: n.LayerNorm(c.Hidden, c.Eps, prefix+"layer_norm"), Dropout: c.Dropout},
		Heads:            c.Heads,
		AttentionDropout: c.Dropout,
	}
}
