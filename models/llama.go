package models

import (
	"cmp"
	"encoding/json"
	"fmt"

	"runexp/internal/compute"
	"runexp/internal/nn"
)

// Llama (Touvron et al., 2023) is a decoder with rotary positions, grouped heads, RMSNorm before each block and a gated
// feed-forward. SmolLM2 is one. Qwen2 adds biases to Q, K and V, and Qwen3 norms each head's queries and keys.

type llamaConfig struct {
	Vocabulary int `json:"vocab_size"`
	Positions  int `json:"max_position_embeddings"`
	Hidden     int `json:"hidden_size"`
	Wide       int `json:"intermediate_size"`
	Layers     int `json:"num_hidden_layers"`
	Heads      int `json:"num_attention_heads"`
	KeyHeads   int `json:"num_key_value_heads"`
	HeadSize   int `json:"head_dim"`

	Activation       string  `json:"hidden_act"`
	Eps              float32 `json:"rms_norm_eps"`
	AttentionDropout float32 `json:"attention_dropout"`
	AttentionBias    bool    `json:"attention_bias"`
	FeedForwardBias  bool    `json:"mlp_bias"`
	Tied             bool    `json:"tie_word_embeddings"`
	Windowed         bool    `json:"use_sliding_window"`

	Theta   float64 `json:"rope_theta"`
	Rope    rope    `json:"rope_parameters"`
	OldRope rope    `json:"rope_scaling"`

	qkvBias, normedHeads bool
}

func llamaDefaults() llamaConfig {
	return llamaConfig{
		Vocabulary: 32000, Positions: 2048, Hidden: 4096, Wide: 11008, Layers: 32, Heads: 32,
		Activation: "silu", Eps: 1e-6, Theta: 10000,
	}
}

func qwenDefaults() llamaConfig {
	c := llamaDefaults()
	c.Vocabulary, c.Positions, c.Wide = 151936, 32768, 22016
	return c
}

func readLlama(text []byte) (architecture, error) { return llamaDefaults().read(text, "Llama") }

func readQwen2(text []byte) (architecture, error) {
	c := qwenDefaults()
	c.qkvBias = true
	return c.read(text, "Qwen2")
}

func readQwen3(text []byte) (architecture, error) {
	c := qwenDefaults()
	c.HeadSize = 128
	c.normedHeads = true
	return c.read(text, "Qwen3")
}

// read takes c for the defaults.
func (c llamaConfig) read(text []byte, class string) (architecture, error) {
	if err := json.Unmarshal(text, &c); err != nil {
		return architecture{}, err
	}
	c.KeyHeads = cmp.Or(c.KeyHeads, c.Heads)
	c.HeadSize = cmp.Or(c.HeadSize, c.Hidden/max(c.Heads, 1))
	c.Positions = min(c.Positions, mostRotated)
	c.Rope = cmp.Or(c.OldRope, c.Rope)
	c.Rope.Theta = cmp.Or(c.Rope.Theta, c.Theta)
	a := architecture{
		declare:    c.declare,
		class:      class + "ForCausalLM",
		prefix:     "model.",
		vocabulary: c.Vocabulary, hidden: c.Hidden, wide: c.Wide, heads: c.Heads,
		maxTokens: c.Positions,
		readsLast: true,
		writer:    &writer{continues: true, tied: c.Tied, scale: 1},
	}
	if c.Tied {
		a.wordTables = []string{wordHead}
	}
	return a, cmp.Or(
		checkSizes(c.Layers, c.Vocabulary, c.Hidden, c.Wide, c.Heads, c.KeyHeads, c.HeadSize, c.Heads*c.HeadSize),
		checkHeads("num_attention_heads", c.Heads, "num_key_value_heads", c.KeyHeads),
		unsupported(c.Windowed, "use_sliding_window"),
		c.Rope.check(c.HeadSize),
		checkEps("rms_norm_eps", c.Eps),
		checkRates(c.AttentionDropout),
		checkActivation("hidden_act", c.Activation),
	)
}

func (c llamaConfig) declare(n *network, outputs int) {
	words := n.Add(nn.Words, c.Vocabulary, c.Hidden, "model.embed_tokens.weight")
	n.add(&nn.Embeddings{Words: words, Dropout: nn.NoDropout})
	rotary := c.Rope.rotary(c.HeadSize, c.Positions)
	for i := range c.Layers {
		n.startLayer()
		prefix := fmt.Sprintf("model.layers.%d.", i)
		n.add(c.attention(n, prefix, rotary), &nn.FeedForward{
			In:       n.Linear(c.Hidden, c.Wide, c.FeedForwardBias, prefix+"mlp.gate_proj", prefix+"mlp.up_proj"),
			Out:      n.Linear(c.Wide, c.Hidden, c.FeedForwardBias, prefix+"mlp.down_proj"),
			F:        activations()[c.Activation],
			Gated:    true,
			Shortcut: c.shortcut(n, prefix+"post_attention_layernorm"),
		})
	}
	n.pickInLastLayer()
	n.add(&nn.FinalNorm{Norm: n.RMSNorm(c.Hidden, c.Eps, "model.norm"), Dropout: nn.NoDropout})
	n.addWordHead(c.Hidden, outputs)
}

func (c llamaConfig) attention(n *network, layer string, rotary *nn.Rotary) *nn.Attention {
	prefix := layer + "self_attn."
	biased := c.AttentionBias || c.qkvBias
	a := &nn.Attention{
		Q:                n.Linear(c.Hidden, c.Heads*c.HeadSize, biased, prefix+"q_proj"),
		KV:               n.Linear(c.Hidden, c.KeyHeads*c.HeadSize, biased, prefix+"k_proj", prefix+"v_proj"),
		Out:              n.Linear(c.Heads*c.HeadSize, c.Hidden, c.AttentionBias && !c.qkvBias, prefix+"o_proj"),
		Shortcut:         c.shortcut(n, layer+"input_layernorm"),
		Heads:            c.Heads,
		Reach:            compute.Reach{Causal: true},
		Rotary:           rotary,
		AttentionDropout: c.AttentionDropout,
	}
	if c.normedHeads {
		a.QNorm = n.RMSNorm(c.HeadSize, c.Eps, prefix+"q_norm")
		a.KNorm = n.RMSNorm(c.HeadSize, c.Eps, prefix+"k_norm")
	}
	return a
}

func (c llamaConfig) shortcut(n *network, norm string) nn.Shortcut {
	return nn.Shortcut{Norm: n.RMSNorm(c.Hidden, c.Eps, norm), Before: true, Dropout: nn.NoDropout}
}
