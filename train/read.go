package train

import (
	"context"
	"iter"
	"slices"

	"runexp/internal/compute"
	"runexp/internal/lists"
	"runexp/internal/nn"
	"runexp/internal/nn/batching"
	"runexp/models"
)

// This file runs a graph for prediction. The tokens that a decoder's examples begin with are in a batch only once, as
// an example of their own: a prefix.

// isPrefix is the place among the examples of a row that stands for a prefix.
const isPrefix = -1

func (t *Trainer) predictionCapacity() int {
	return batching.Size(t.size).PredictionCapacity(t.device.Info(), t.frozen != nil)
}

func (t *Trainer) buildPredictor(forward func(*nn.Graph) nn.Node) (*nn.Graph, error) {
	return nn.Build(t.device, t.model.Params(), t.predictionCapacity(), nil, forward)
}

// read hands over the rows of each batch's output, and the places of the batch's examples.
func (t *Trainer) read(
	ctx context.Context, graph *nn.Graph, examples []models.Example, take func(rows [][]float32, places []int),
) error {
	cost := 1.0
	if graph.Int8 {
		cost = Int8Cost(t.device.Info())
	}
	for places := range t.sharingBatches(ctx, examples) {
		output, err := graph.Predict(&t.batch)
		if err != nil {
			return err
		}
		rows, err := t.rows(output)
		if err != nil {
			return err
		}
		take(rows, places)
		t.report(cost * Cost(0, t.batch.Tokens()))
	}
	return context.Cause(ctx)
}

// spread puts each example's row in its place.
func spread[Row ~[]float32](into []Row, rows [][]float32, places []int) {
	for i, place := range places {
		if place != isPrefix {
			into[place] = rows[i]
		}
	}
}

func (t *Trainer) rows(m compute.Matrix) ([][]float32, error) {
	values := make([]float32, m.Len)
	err := t.device.Read(values, m.Buffer)
	return slices.Collect(slices.Chunk(values, m.Cols)), err
}

// sharingBatches fills t.batch, and yields the places of its examples. It stops early when ctx ends.
func (t *Trainer) sharingBatches(ctx context.Context, examples []models.Example) iter.Seq[[]int] {
	prefixOf := func(i int) []int32 { return examples[i].Tokens[:examples[i].Shared] }
	order := lists.UpTo(len(examples))
	slices.SortStableFunc(order, func(a, b int) int { return slices.Compare(prefixOf(a), prefixOf(b)) })
	capacity := t.predictionCapacity()
	return func(yield func([]int) bool) {
		for len(order) > 0 && ctx.Err() == nil {
			t.startBatch()
			var places []int
			var prefix []int32
			row := int32(compute.NoPrefix) // of that prefix
			add := func(place int, e models.Example, from int, prefix int32) {
				t.model.Append(&t.batch, e, from, 0)
				places = append(places, place)
				if t.size.Decoder {
					t.batch.Prefixes = append(t.batch.Prefixes, prefix)
				}
			}
			for ; len(order) > 0; order = order[1:] {
				e := examples[order[0]]
				if !slices.Equal(prefix, prefixOf(order[0])) {
					if !t.fits(len(e.Tokens), capacity) {
						break
					}
					prefix, row = prefixOf(order[0]), int32(len(places))
					add(isPrefix, models.Example{Tokens: prefix}, 0, compute.NoPrefix)
				} else if !t.fits(len(e.Tokens)-e.Shared, capacity) {
					break
				}
				add(order[0], e, e.Shared, row)
			}
			if !yield(places) {
				return
			}
		}
	}
}
