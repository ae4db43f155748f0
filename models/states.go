package models

import (
	"slices"
	"strings"

	"runexp/internal/compute"
	"runexp/internal/nn"
)

// This file reads a model's hidden states, for graders that leave its weights as they are.

// ForwardStates is Forward that also shows a function what the classifier reads: (examples, hidden).
func (m *Model) ForwardStates(g *nn.Graph, see func(compute.Matrix)) nn.Node {
	return m.network.head.Forward(g, nn.Observe(g, m.network.states(g), see))
}

// ForwardTokens adds the model to a graph without its classifier, and returns every token's state: (tokens, hidden).
func (m *Model) ForwardTokens(g *nn.Graph) nn.Node {
	g.KeepEveryToken()
	return nn.Chain(g, g.Start(), m.network.tokens)
}

// EncodeText makes the example for one text alone.
func (c *Checkpoint) EncodeText(text string, maxTokens int) Example {
	return c.exampleOf(c.tokenizer.Encode(strings.TrimSpace(text)), maxTokens)
}

// exampleOf cuts one text's tokens, and puts the special ones round them.
func (c *Checkpoint) exampleOf(tokens []int32, maxTokens int) Example {
	k := c.tokenizer
	room := min(maxTokens, c.config.maxTokens) - len(k.Start) - len(k.End)
	return Example{Tokens: slices.Concat(k.Start, tokens[:min(len(tokens), room)], k.End), Truncated: len(tokens) > room}
}
