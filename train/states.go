package train

import (
	"cmp"
	"context"

	"runexp/internal/compute"
	"runexp/internal/nn"
	"runexp/models"
)

// States returns each example's logits, and the hidden state that they were read from.
// It ignores the examples' Others.
func (t *Trainer) States(ctx context.Context, examples []models.Example, inInt8 bool) ([]Logits, [][]float32, error) {
	logits := make([]Logits, len(examples))
	states := make([][]float32, len(examples))
	var seen [][]float32
	var readErr error
	see := func(pooled compute.Matrix) {
		rows, err := t.rows(pooled)
		seen = rows
		readErr = cmp.Or(readErr, err)
	}
	forward := func(g *nn.Graph) nn.Node { return t.model.ForwardStates(g, see) }
	err := t.readWith(ctx, forward, examples, inInt8, func(rows [][]float32, places []int) {
		spread(logits, rows, places)
		spread(states, seen, places)
	})
	return logits, states, cmp.Or(err, readErr)
}

// Embed returns a vector for each example, which pool makes of its tokens' states. No example has Shared.
func (t *Trainer) Embed(
	ctx context.Context, examples []models.Example, pool func(states [][]float32) []float32, inInt8 bool,
) ([][]float32, error) {
	vectors := make([][]float32, len(examples))
	return vectors, t.readWith(ctx, t.model.ForwardTokens, examples, inInt8, func(tokens [][]float32, places []int) {
		for _, place := range places {
			n := len(examples[place].Tokens)
			vectors[place] = pool(tokens[:n])
			tokens = tokens[n:]
		}
	})
}

// readWith is read with a graph of its own.
func (t *Trainer) readWith(
	ctx context.Context,
	forward func(*nn.Graph) nn.Node,
	examples []models.Example,
	inInt8 bool,
	take func([][]float32, []int),
) error {
	graph, err := t.buildPredictor(forward)
	if err != nil {
		return err
	}
	defer graph.Close()
	graph.Int8 = inInt8
	return t.read(ctx, graph, examples, take)
}
