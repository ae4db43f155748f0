package models

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"runexp/internal/compute"
	"runexp/internal/nn"
)

// DeBERTa-v3 (He et al., 2023) is BERT that embeds the distances between tokens, and not their positions. It has the
// model_type of version 2.

type debertaConfig struct {
	bertConfig
	Relative    bool   `json:"relative_attention"`
	Terms       any    `json:"pos_att_type"` // a list, or "p2c|c2p"
	SharedKeys  bool   `json:"share_att_key"`
	Absolute    bool   `json:"position_biased_input"`
	Norm        string `json:"norm_rel_ebd"`
	Convolution int    `json:"conv_kernel_size"`
	Buckets     int    `json:"position_buckets"`
	Farthest    int    `json:"max_relative_positions"`

	PoolActivation string   `json:"pooler_hidden_act"`
	PoolDropout    float32  `json:"pooler_dropout"`
	OutDropout     *float32 `json:"cls_dropout"`
}

func readDeBERTa(text []byte) (architecture, error) {
	c := debertaConfig{bertConfig: bertDefaults(), Absolute: true, PoolActivation: "gelu"}
	c.Vocabulary, c.Segments, c.Eps = 128100, 0, 1e-7
	if err := json.Unmarshal(text, &c); err != nil {
		return architecture{}, err
	}
	c.HeadDropout = c.OutDropout
	if c.Farthest < 1 {
		c.Farthest = c.Positions
	}
	if !c.isVersion3() {
		return architecture{}, errors.New("of the DeBERTa models only version 3 is supported: " +
			"c2p and p2c attention with shared keys and normed distances, " +
			"and no absolute positions, token types or convolution")
	}
	if c.Buckets < 4 || c.Buckets > maxSize || c.Farthest <= c.Buckets/2+1 {
		return architecture{}, errors.New("position_buckets is out of range")
	}
	a := c.architecture("DebertaV2", "deberta.")
	a.relative = true
	a.declare = c.declare
	return a, cmp.Or(c.check(), checkRates(c.PoolDropout))
}

func (c debertaConfig) isVersion3() bool {
	terms := strings.ToLower(fmt.Sprint(c.Terms))
	disentangled := c.Relative && strings.Contains(terms, "c2p") && strings.Contains(terms, "p2c")
	hasExtras := c.Absolute || c.Convolution > 0 || c.Segments != 0
	return disentangled && c.SharedKeys && c.Norm == "layer_norm" && c.PoolActivation == "gelu" && !hasExtras
}

func (c debertaConfig) declare(n *network, outputs int) {
	const prefix = "deberta."
	unpositioned := c.bertConfig
	unpositioned.Positions = 0
	n.add(unpositioned.embeddings(n, prefix, c.Hidden))
	n.add(&nn.Distances{
		Table:   n.Add(nn.Weight, 2*c.Buckets, c.Hidden, prefix+"encoder.rel_embeddings.weight"),
		Row:     c.distanceRow,
		Norm:    n.LayerNorm(c.Hidden, c.Eps, prefix+"encoder.LayerNorm"),
		Dropout: c.Dropout,
		Longest: c.Positions,
		Layers:  c.Layers,
	})
	names := bertNames()
	names.query += "_proj"
	names.key += "_proj"
	names.value += "_proj"
	c.addLayers(n, prefix, names, func(a *nn.Attention) { a.Disentangled = true })
	n.head = c.head(n, "pooler.dense", "classifier", outputs)
	n.head.F = compute.GELU
	n.head.InputDropout = c.PoolDropout
}

// distanceRow returns the row of the table for a key that lies so far after its query.
// Near distances have a row each, and far ones share rows on a logarithmic scale.
func (c debertaConfig) distanceRow(distance int) int {
	near := c.Buckets / 2
	bucket := max(distance, -distance)
	if bucket > near {
		share := math.Log(float64(bucket)/float64(near)) / math.Log(float64(c.Farthest-1)/float64(near))
		bucket = near + int(math.Ceil(share*float64(near-1)))
	}
	sign := cmp.Compare(distance, 0)
	return min(max(c.Buckets-sign*bucket, 0), 2*c.Buckets-1)
}
