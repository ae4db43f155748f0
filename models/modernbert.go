package models

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"runexp/internal/nn"
)

// ModernBERT (Warner et al., 2024) is an encoder with rotary positions, a norm before each block and a gated
// feed-forward. Most of its layers attend only within a window.

type modernBERTConfig struct {
	Vocabulary int `json:"vocab_size"`
	Positions  int `json:"max_position_embeddings"`
	Hidden     int `json:"hidden_size"`
	Wide       int `json:"intermediate_size"`
	Layers     int `json:"num_hidden_layers"`
	Heads      int `json:"num_attention_heads"`

	Window      int             `json:"local_attention"` // both sides together
	LayerTypes  []string        `json:"layer_types"`
	Ropes       map[string]rope `json:"rope_parameters"` // by the layer's type
	GlobalEvery int             `json:"global_attn_every_n_layers"`
	GlobalTheta float64         `json:"global_rope_theta"`
	LocalTheta  float64         `json:"local_rope_theta"`
	OldRope     rope            `json:"rope_scaling"`

	Activation     string  `json:"hidden_activation"`
	HeadActivation string  `json:"classifier_activation"`
	Pooling        string  `json:"classifier_pooling"`
	Eps            float32 `json:"norm_eps"`

	NormBias        bool `json:"norm_bias"`
	AttentionBias   bool `json:"attention_bias"`
	FeedForwardBias bool `json:"mlp_bias"`
	HeadBias        bool `json:"classifier_bias"`

	EmbeddingDropout   float32 `json:"embedding_dropout"`
	AttentionDropout   float32 `json:"attention_dropout"`
	FeedForwardDropout float32 `json:"mlp_dropout"`
	HeadDropout        float32 `json:"classifier_dropout"`
}

// The types of layer.
const globalLayer, localLayer = "full_attention", "sliding_attention"

func readModernBERT(text []byte) (architecture, error) {
	c := modernBERTConfig{
		Vocabulary: 50368, Positions: 8192, Hidden: 768, Wide: 1152, Layers: 22, Heads: 12,
		Window: 128, GlobalEvery: 3, GlobalTheta: 160000, LocalTheta: 10000,
		Activation: "gelu", HeadActivation: "gelu", Pooling: "cls", Eps: 1e-5,
	}
	if err := json.Unmarshal(text, &c); err != nil {
		return architecture{}, err
	}
	c.Positions = min(c.Positions, mostRotated)
	return architecture{
		declare:    c.declare,
		class:      "ModernBert" + classifierClass,
		prefix:     "model.",
		vocabulary: c.Vocabulary, hidden: c.Hidden, wide: c.Wide, heads: c.Heads,
		deviation: 1 / math.Sqrt(float64(c.Hidden)),
		maxTokens: c.Positions,
	}, c.check()
}

func (c modernBERTConfig) check() error {
	if err := checkSizes(c.Layers, c.Vocabulary, c.Hidden, c.Wide, c.Heads, c.Window/2, c.GlobalEvery); err != nil {
		return err
	}
	unknown := func(kind string) bool { return kind != globalLayer && kind != localLayer }
	if c.LayerTypes != nil && len(c.LayerTypes) != c.Layers || slices.ContainsFunc(c.LayerTypes, unknown) {
		return errors.New("layer_types must have " + globalLayer + " or " + localLayer + " for each layer")
	}
	return cmp.Or(
		checkHeads("hidden_size", c.Hidden, "num_attention_heads", c.Heads),
		unsupported(c.Pooling != "cls" && c.Pooling != "mean", fmt.Sprintf("classifier_pooling %q", c.Pooling)),
		unsupported(c.OldRope != rope{}, "rope_scaling"),
		c.rope(globalLayer).check(c.Hidden/c.Heads),
		c.rope(localLayer).check(c.Hidden/c.Heads),
		checkEps("norm_eps", c.Eps),
		checkRates(c.EmbeddingDropout, c.AttentionDropout, c.FeedForwardDropout, c.HeadDropout),
		checkActivation("hidden_activation", c.Activation),
		checkActivation("classifier_activation", c.HeadActivation),
	)
}

func (c modernBERTConfig) rope(layerType string) rope {
	r := c.Ropes[layerType]
	r.Theta = cmp.Or(r.Theta, map[string]float64{globalLayer: c.GlobalTheta, localLayer: c.LocalTheta}[layerType])
	return r
}

func (c modernBERTConfig) isLocal(layer int) bool {
	if c.LayerTypes == nil {
		return layer%c.GlobalEvery != 0
	}
	return c.LayerTypes[layer] == localLayer
}

func (c modernBERTConfig) declare(n *network, outputs int) {
	n.add(&nn.Embeddings{
		Words:   n.Add(nn.Words, c.Vocabulary, c.Hidden, "model.embeddings.tok_embeddings.weight"),
		Norm:    c.norm(n, "model.embeddings.norm"),
		Dropout: c.EmbeddingDropout,
	})
	global := c.rope(globalLayer).rotary(c.Hidden/c.Heads, c.Positions)
	local := c.rope(localLayer).rotary(c.Hidden/c.Heads, c.Positions)
	for i := range c.Layers {
		n.startLayer()
		prefix := fmt.Sprintf("model.layers.%d.", i)
		attention := &nn.Attention{
			QKV:              n.Linear(c.Hidden, 3*c.Hidden, c.AttentionBias, prefix+"attn.Wqkv"),
			Out:              n.Linear(c.Hidden, c.Hidden, c.AttentionBias, prefix+"attn.Wo"),
			Shortcut:         nn.Shortcut{Before: true, Dropout: c.AttentionDropout},
			Heads:            c.Heads,
			Rotary:           global,
			AttentionDropout: c.AttentionDropout,
		}
		if i > 0 { // the embeddings have just been normed
			attention.Norm = c.norm(n, prefix+"attn_norm")
		}
		if c.isLocal(i) {
			attention.Rotary = local
			attention.Window = c.Window / 2
		}
		n.add(attention, &nn.FeedForward{
			In:           n.Linear(c.Hidden, 2*c.Wide, c.FeedForwardBias, prefix+"mlp.Wi"),
			Out:          n.Linear(c.Wide, c.Hidden, c.FeedForwardBias, prefix+"mlp.Wo"),
			F:            activations()[c.Activation],
			Gated:        true,
			InnerDropout: &c.FeedForwardDropout,
			Shortcut:     nn.Shortcut{Norm: c.norm(n, prefix+"mlp_norm"), Before: true, Dropout: nn.NoDropout},
		})
	}
	n.add(&nn.FinalNorm{Norm: c.norm(n, "model.final_norm"), Dropout: nn.NoDropout})
	n.pooling = []nn.Step{&nn.Pool{Hidden: c.Hidden, Mean: c.Pooling == "mean"}}
	n.startHead()
	n.head = nn.Head{
		Pool:         n.Linear(c.Hidden, c.Hidden, c.HeadBias, "head.dense"),
		F:            activations()[c.HeadActivation],
		Norm:         c.norm(n, "head.norm"),
		Out:          n.Dense(c.Hidden, outputs, "classifier"),
		InputDropout: nn.NoDropout,
		Dropout:      c.HeadDropout,
	}
}

func (c modernBERTConfig) norm(n *network, name string) nn.Norm {
	if c.NormBias {
		return n.LayerNorm(c.Hidden, c.Eps, name)
	}
	return n.UnbiasedNorm(c.Hidden, c.Eps, name)
}
