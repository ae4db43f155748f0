package models

import (
	"fmt"

	"runexp/internal/compute"
	"runexp/internal/nn"
)

// An encoder is BERT, RoBERTa or DeBERTa with a classifier on its first token.
type encoder struct {
	params     nn.Params
	embeddings nn.Embeddings
	distances  *nn.Distances // only in DeBERTa
	layers     []layer
	head       nn.Head
}

type layer struct {
	attention   nn.SelfAttention
	feedForward nn.FeedForward
}

// forward maps the batch to logits (examples, classes).
func (e *encoder) forward(g *nn.Graph) nn.Node {
	x, distances := e.embeddings.Forward(g), make([]*nn.Relative, len(e.layers))
	if e.distances != nil {
		x = e.distances.Forward(g, x, distances)
	}
	for i := range e.layers {
		x = e.layers[i].forward(g, x, distances[i])
	}
	return e.head.Forward(g, x)
}

// forward maps packed token states (tokens, hidden) to the next layer's.
func (l *layer) forward(g *nn.Graph, x nn.Node, distances *nn.Relative) nn.Node {
	x = l.attention.Forward(g, x, distances)
	return l.feedForward.Forward(g, x)
}

func newEncoder(c config, classes int) *encoder {
	e := new(encoder)
	p, at := &e.params, c.prefix+"embeddings."
	e.embeddings = nn.Embeddings{
		Words:   p.Add(nn.Words, c.Vocabulary, c.Hidden, at+"word_embeddings.weight"),
		Norm:    p.LayerNorm(c.Hidden, c.Eps, at+"LayerNorm"),
		Dropout: c.Dropout,
	}
	suffix := ""
	if c.relative {
		suffix, e.distances = "_proj", &nn.Distances{
			Table: p.Add(nn.Weight, 2*c.Buckets, c.Hidden, c.prefix+"encoder.rel_embeddings.weight"), Row: c.distanceRow,
			Norm: p.LayerNorm(c.Hidden, c.Eps, c.prefix+"encoder.LayerNorm"), Dropout: c.Dropout, Longest: c.maxTokens(),
		}
	} else {
		e.embeddings.Positions = p.Add(nn.Weight, c.Positions, c.Hidden, at+"position_embeddings.weight")
		e.embeddings.Segments = p.Add(nn.Weight, c.Segments, c.Hidden, at+"token_type_embeddings.weight")
	}
	for i := range c.Layers {
		p.NextLayer()
		at := fmt.Sprintf("%sencoder.layer.%d.", c.prefix, i)
		e.layers = append(e.layers, layer{
			attention: nn.SelfAttention{
				QKV:   p.Dense(c.Hidden, c.Hidden, at+"attention.self.query"+suffix, at+"attention.self.key"+suffix, at+"attention.self.value"+suffix),
				Out:   p.Dense(c.Hidden, c.Hidden, at+"attention.output.dense"),
				Norm:  p.LayerNorm(c.Hidden, c.Eps, at+"attention.output.LayerNorm"),
				Heads: c.Heads, AttentionDropout: c.AttentionDropout, Dropout: c.Dropout, FirstOnly: i == c.Layers-1,
			},
			feedForward: nn.FeedForward{
				In:      p.Dense(c.Hidden, c.Wide, at+"intermediate.dense"),
				Out:     p.Dense(c.Wide, c.Hidden, at+"output.dense"),
				Norm:    p.LayerNorm(c.Hidden, c.Eps, at+"output.LayerNorm"),
				Dropout: c.Dropout,
			},
		})
	}
	p.NextLayer()
	e.head = nn.Head{Pool: p.Dense(c.Hidden, c.Hidden, c.pool), Out: p.Dense(c.Hidden, classes, c.out), F: compute.Tanh, Dropout: *c.HeadDropout}
	if c.fairseq {
		e.head.InputDropout = e.head.Dropout
	} else if c.relative {
		e.head.F, e.head.InputDropout = compute.GELU, c.PoolDropout
	}
	p.Arrange()
	return e
}
