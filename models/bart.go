package models

import (
	"cmp"
	"encoding/json"
	"fmt"

	"runexp/internal/compute"
	"runexp/internal/nn"
)

// BART (Lewis et al., 2020) is an encoder like BERT's, and a decoder of such layers with cross-attention. To classify,
// the decoder reads the same tokens one place later, and the head reads its last state.

type bartConfig struct {
	Vocabulary    int `json:"vocab_size"`
	Positions     int `json:"max_position_embeddings"`
	Hidden        int `json:"d_model"`
	Layers        int `json:"encoder_layers"`
	Wide          int `json:"encoder_ffn_dim"`
	Heads         int `json:"encoder_attention_heads"`
	DecoderLayers int `json:"decoder_layers"`
	DecoderWide   int `json:"decoder_ffn_dim"`
	DecoderHeads  int `json:"decoder_attention_heads"`
	Start         int `json:"decoder_start_token_id"`

	Activation string  `json:"activation_function"`
	Scaled     bool    `json:"scale_embedding"`
	Tied       bool    `json:"tie_word_embeddings"`
	Deviation  float64 `json:"init_std"`

	Dropout          float32 `json:"dropout"`
	AttentionDropout float32 `json:"attention_dropout"`
	InnerDropout     float32 `json:"activation_dropout"`
	HeadDropout      float32 `json:"classifier_dropout"`
}

const (
	bartEps           = 1e-5
	bartFirstPosition = 2
)

func readBART(text []byte) (architecture, error) {
	c := bartConfig{
		Vocabulary: 50265, Positions: 1024, Hidden: 1024, Layers: 12, Wide: 4096, Heads: 16,
		DecoderLayers: 12, DecoderWide: 4096, DecoderHeads: 16, Start: 2,
		Activation: "gelu", Tied: true, Deviation: 0.02, Dropout: 0.1,
	}
	if err := json.Unmarshal(text, &c); err != nil {
		return architecture{}, err
	}
	a := architecture{
		declare:    c.declare,
		class:      "Bart" + classifierClass,
		prefix:     "model.",
		wordTables: []string{"model.encoder.embed_tokens.weight", "model.decoder.embed_tokens.weight"},
		vocabulary: c.Vocabulary, hidden: c.Hidden, wide: c.Wide, heads: c.Heads,
		deviation:     c.Deviation,
		maxTokens:     c.Positions,
		firstPosition: bartFirstPosition,
		readsLast:     true,
	}
	return a, cmp.Or(
		checkSizes(c.Layers, c.Vocabulary, c.Positions, c.Hidden, c.Wide, c.Heads),
		checkSizes(c.DecoderLayers, c.DecoderWide, c.DecoderHeads, c.Start+1, c.Vocabulary-c.Start),
		checkHeads("d_model", c.Hidden, "encoder_attention_heads", c.Heads),
		checkHeads("d_model", c.Hidden, "decoder_attention_heads", c.DecoderHeads),
		unsupported(c.Scaled, "scale_embedding"),
		unsupported(!c.Tied, "a BART whose embeddings are not tied"),
		checkRates(c.Dropout, c.AttentionDropout, c.InnerDropout, c.HeadDropout),
		checkActivation("activation_function", c.Activation),
	)
}

func (c bartConfig) declare(n *network, outputs int) {
	words := n.Add(nn.Words, c.Vocabulary, c.Hidden, "model.shared.weight")
	embeddings := func(stack string) nn.Embeddings {
		return nn.Embeddings{
			Words:     words,
			Positions: n.Add(nn.Weight, bartFirstPosition+c.Positions, c.Hidden, stack+".embed_positions.weight"),
			Norm:      n.LayerNorm(c.Hidden, bartEps, stack+".layernorm_embedding"),
			Dropout:   c.Dropout,
		}
	}
	n.add(new(embeddings("model.encoder")))
	decoder := &nn.Decoder{Embeddings: embeddings("model.decoder"), Start: int32(c.Start), Shifted: true}
	for i := range c.Layers {
		n.startLayer()
		prefix := fmt.Sprintf("model.encoder.layers.%d.", i)
		n.add(c.attention(n, prefix+"self_attn", c.Heads, false), c.feedForward(n, prefix, c.Wide))
	}
	n.add(decoder)
	for i := range c.DecoderLayers {
		n.startLayer()
		prefix := fmt.Sprintf("model.decoder.layers.%d.", i)
		self := c.attention(n, prefix+"self_attn", c.DecoderHeads, false)
		self.Causal = true
		n.add(self, c.attention(n, prefix+"encoder_attn", c.DecoderHeads, true), c.feedForward(n, prefix, c.DecoderWide))
	}
	n.pickInLastLayer()
	n.startHead()
	n.head = nn.Head{
		Pool:         n.Dense(c.Hidden, c.Hidden, "classification_head.dense"),
		Out:          n.Dense(c.Hidden, outputs, "classification_head.out_proj"),
		F:            compute.Tanh,
		InputDropout: c.HeadDropout,
		Dropout:      c.HeadDropout,
	}
}

func (c bartConfig) attention(n *network, name string, heads int, cross bool) *nn.Attention {
	a := &nn.Attention{Shortcut: c.shortcut(n, name), Heads: heads, AttentionDropout: c.AttentionDropout, Cross: cross}
	if cross {
		a.Q = n.Dense(c.Hidden, c.Hidden, name+".q_proj")
		a.KV = n.Dense(c.Hidden, c.Hidden, name+".k_proj", name+".v_proj")
	} else {
		a.QKV = n.Dense(c.Hidden, c.Hidden, name+".q_proj", name+".k_proj", name+".v_proj")
	}
	a.Out = n.Dense(c.Hidden, c.Hidden, name+".out_proj")
	return a
}

func (c bartConfig) feedForward(n *network, prefix string, wide int) *nn.FeedForward {
	return &nn.FeedForward{
		In:           n.Dense(c.Hidden, wide, prefix+"fc1"),
		Out:          n.Dense(wide, c.Hidden, prefix+"fc2"),
		F:            activations()[c.Activation],
		InnerDropout: &c.InnerDropout,
		Shortcut:     c.shortcut(n, prefix+"final"),
	}
}

func (c bartConfig) shortcut(n *network, block string) nn.Shortcut {
	return nn.Shortcut{Norm: n.LayerNorm(c.Hidden, bartEps, block+"_layer_norm"), Dropout: c.Dropout}
}
