package models

import "runexp/internal/nn"

// A Size is what a model's cost in time and memory follows from.
type Size struct {
	Layers, Hidden, Wide, Heads int
	Parameters, WordParameters  int
	// A layer's matrices have so many elements, and so many rows and columns together, on average.
	LayerWeights, LayerWidth int
	TokenWeights             int // the elements that each token is multiplied by
	MaxTokens                int
	Relative                 bool // its attention reads the distances between tokens
	// If layers share their weights, they are so many Groups, each of which applies the same weights
	// Repeats times. Otherwise both are 0.
	Groups, Repeats int
	// Decoder is set for a causal language model, and BF16 if its checkpoint is in bfloat16.
	Decoder, BF16 bool
}

// Size describes the model.
func (c *Checkpoint) Size() Size {
	a := c.config.architecture
	n := c.network(nil)
	return Size{
		Layers:         n.layers,
		Hidden:         a.hidden,
		Wide:           a.wide,
		Heads:          a.heads,
		Parameters:     n.Len,
		WordParameters: n.words().Len(),
		LayerWeights:   n.layerWeights(),
		LayerWidth:     n.meanOfLayers(func(p *nn.Param) int { return p.Rows + p.Cols }),
		TokenWeights:   n.layers*n.layerWeights() - n.pooledWeights,
		MaxTokens:      a.maxTokens,
		Relative:       a.relative,
		Groups:         a.groups,
		Repeats:        a.repeats,
		Decoder:        c.isDecoder(),
		BF16:           c.config.isBF16(),
	}
}

func (n *network) layerWeights() int { return n.meanOfLayers((*nn.Param).Len) }

// meanOfLayers sums something over each layer's matrices, and returns the mean of the layers that have their own.
func (n *network) meanOfLayers(of func(*nn.Param) int) int {
	sum := 0
	layers := map[int]bool{}
	for _, p := range n.List {
		if p.Kind == nn.Weight && p.Layer > 0 && p.Layer <= n.layers {
			sum += of(p)
			layers[p.Layer] = true
		}
	}
	return sum / len(layers)
}
