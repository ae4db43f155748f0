package models

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"runexp/internal/nn"
)

// T5 (Raffel et al., 2020) is an encoder and a decoder with RMSNorm before each block, no biases, and a learned term
// for each bucket of distances. Version 1.1 and Flan-T5 gate their feed-forward blocks. A grade is the first word that
// it writes, so the decoder runs at one position.

type t5Config struct {
	Vocabulary    int `json:"vocab_size"`
	Positions     int `json:"n_positions"`
	Hidden        int `json:"d_model"`
	Wide          int `json:"d_ff"`
	Layers        int `json:"num_layers"`
	DecoderLayers int `json:"num_decoder_layers"`
	Heads         int `json:"num_heads"`
	HeadSize      int `json:"d_kv"`
	Buckets       int `json:"relative_attention_num_buckets"`
	Farthest      int `json:"relative_attention_max_distance"`
	Start         int `json:"decoder_start_token_id"`

	FeedForward string  `json:"feed_forward_proj"` // a function's name, perhaps after "gated-"
	Eps         float32 `json:"layer_norm_epsilon"`
	Dropout     float32 `json:"dropout_rate"`
	Tied        bool    `json:"tie_word_embeddings"`
	Scaled      *bool   `json:"scale_decoder_outputs"` // older configs scale if they are tied
}

func readT5(text []byte) (architecture, error) {
	c := t5Config{
		Vocabulary: 32128, Positions: 512, Hidden: 512, Wide: 2048, Layers: 6, Heads: 8, HeadSize: 64,
		Buckets: 32, Farthest: 128, FeedForward: "relu", Eps: 1e-6, Dropout: 0.1, Tied: true,
	}
	if err := json.Unmarshal(text, &c); err != nil {
		return architecture{}, err
	}
	c.DecoderLayers = cmp.Or(c.DecoderLayers, c.Layers)
	if c.Buckets < 4 || c.Farthest <= c.Buckets/4 {
		return architecture{}, errors.New("relative_attention_num_buckets is out of range")
	}
	a := architecture{
		declare:    c.declare,
		class:      "T5ForConditionalGeneration",
		wordTables: []string{"encoder.embed_tokens.weight", "decoder.embed_tokens.weight"},
		vocabulary: c.Vocabulary, hidden: c.Hidden, wide: c.Wide, heads: c.Heads,
		maxTokens: c.Positions,
		relative:  true,
		writer:    &writer{tied: c.Tied, scale: 1},
	}
	if *cmp.Or(c.Scaled, &c.Tied) {
		a.writer.scale = float32(1 / math.Sqrt(float64(c.Hidden)))
	}
	return a, cmp.Or(
		checkSizes(c.Layers, c.Vocabulary, c.Positions, c.Hidden, c.Wide, c.Heads, c.HeadSize, c.Heads*c.HeadSize),
		checkSizes(c.DecoderLayers, c.Buckets, c.Start+1, c.Vocabulary-c.Start),
		checkEps("layer_norm_epsilon", c.Eps),
		checkRates(c.Dropout),
		checkActivation("feed_forward_proj", c.activation()),
	)
}

func (c t5Config) activation() string {
	if c.FeedForward == "gated-gelu" {
		return "gelu_new"
	}
	return strings.TrimPrefix(c.FeedForward, "gated-")
}

func (c t5Config) declare(n *network, outputs int) {
	const table = ".block.0.layer.0.SelfAttention.relative_attention_bias.weight"
	embeddings := nn.Embeddings{Words: n.Add(nn.Words, c.Vocabulary, c.Hidden, "shared.weight"), Dropout: c.Dropout}
	buckets := &nn.Buckets{Row: c.bucket, Longest: c.Positions}
	buckets.Table = n.Add(nn.Weight, c.Buckets, c.Heads, "encoder"+table)
	n.Add(nn.Weight, c.Buckets, c.Heads, "decoder"+table) // with one key it changes nothing

	n.add(&embeddings)
	for i := range c.Layers {
		n.startLayer()
		prefix := fmt.Sprintf("encoder.block.%d.layer.", i)
		self := c.attention(n, prefix+"0.", false)
		self.Buckets = buckets
		n.add(self, c.feedForward(n, prefix+"1."))
	}
	n.add(c.finalNorm(n, "encoder"))

	n.pooling = []nn.Step{&nn.Decoder{Embeddings: embeddings, Start: int32(c.Start)}}
	for i := range c.DecoderLayers {
		n.startLayer()
		prefix := fmt.Sprintf("decoder.block.%d.layer.", i)
		self, cross := c.attention(n, prefix+"0.", false), c.attention(n, prefix+"1.", true)
		feedForward := c.feedForward(n, prefix+"2.")
		n.pooling = append(n.pooling, self, cross, feedForward)
		n.pooledWeights += 6*self.Out.W.Len() + feedForward.In.W.Len() + feedForward.Out.W.Len()
	}
	n.pooling = append(n.pooling, c.finalNorm(n, "decoder"))
	n.addWordHead(c.Hidden, outputs)
}

func (c t5Config) attention(n *network, layer string, cross bool) *nn.Attention {
	inner := c.Heads * c.HeadSize
	a := &nn.Attention{
		Shortcut:         c.shortcut(n, layer),
		Heads:            c.Heads,
		Unscaled:         true,
		AttentionDropout: c.Dropout,
		Cross:            cross,
	}
	prefix := layer + "SelfAttention."
	if cross {
		prefix = layer + "EncDecAttention."
		a.Q = n.Linear(c.Hidden, inner, false, prefix+"q")
		a.KV = n.Linear(c.Hidden, inner, false, prefix+"k", prefix+"v")
	} else {
		a.QKV = n.Linear(c.Hidden, inner, false, prefix+"q", prefix+"k", prefix+"v")
	}
	a.Out = n.Linear(inner, c.Hidden, false, prefix+"o")
	return a
}

func (c t5Config) feedForward(n *network, layer string) *nn.FeedForward {
	prefix := layer + "DenseReluDense."
	gated := strings.HasPrefix(c.FeedForward, "gated-")
	in := []string{prefix + "wi"}
	if gated {
		in = []string{prefix + "wi_0", prefix + "wi_1"}
	}
	return &nn.FeedForward{
		In:           n.Linear(c.Hidden, c.Wide, false, in...),
		Out:          n.Linear(c.Wide, c.Hidden, false, prefix+"wo"),
		F:            activations()[c.activation()],
		Gated:        gated,
		InnerDropout: &c.Dropout,
		Shortcut:     c.shortcut(n, layer),
	}
}

func (c t5Config) shortcut(n *network, layer string) nn.Shortcut {
	return nn.Shortcut{Norm: n.RMSNorm(c.Hidden, c.Eps, layer+"layer_norm"), Before: true, Dropout: c.Dropout}
}

func (c t5Config) finalNorm(n *network, stack string) *nn.FinalNorm {
	return &nn.FinalNorm{Norm: n.RMSNorm(c.Hidden, c.Eps, stack+".final_layer_norm"), Dropout: c.Dropout}
}

// bucket returns the row for a key that lies so far after its query. Each direction has half of the rows. Of those,
// near distances have a row each, and far ones share rows on a logarithmic scale.
func (c t5Config) bucket(distance int) int {
	rows := c.Buckets / 2
	near := rows / 2
	row := max(distance, -distance)
	if row >= near {
		// Transformers computes this in float32, which decides the distances that fall on a border.
		share := float32(math.Log(float64(float32(row)/float32(near)))) / float32(math.Log(float64(c.Farthest)/float64(near)))
		row = min(near+int(float32(share*float32(rows-near))), rows-1)
	}
	if distance > 0 {
		return rows + row
	}
	return row
}
