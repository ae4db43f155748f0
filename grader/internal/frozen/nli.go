package frozen

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"runexp/internal/lists"
	"runexp/internal/rng"
	"runexp/models"
	"runexp/train"
)

// StateWidth is the size to which a hidden state is reduced.
const StateWidth = 96

// A Pair is some texts, and how an NLI model gets them. Forward, the question and the answer are the premise, and the
// reference is the hypothesis. Backward, the reference is the premise, and the answer is the hypothesis.
type Pair struct {
	Texts     models.Texts
	Backward  bool
	MaxTokens int
}

// template gives a model that writes text its default prompt. Backward, the answer and the reference change places.
func (n *NLI) template(p Pair) models.Template {
	t := models.Template{Premise: []string{"question", "answer"}, Hypothesis: []string{"reference"}}
	t.Separator, t.MaxTokens = " ", p.MaxTokens
	t = n.checkpoint.WithPrompt(t)
	if p.Backward {
		t.Premise, t.Hypothesis = []string{"reference"}, []string{"answer"}
		t = t.Swapped()
	}
	return t
}

// A Reading is what an NLI model makes of a Pair.
type Reading struct {
	// The logits. A model with two classes has the same for Neutral and Contradiction.
	Entailment, Neutral, Contradiction float32
	// State is a random projection of the hidden state that the head read, of length 1.
	State     []float32
	Truncated bool
	Imitates  bool // see models.Example
}

// An NLI reads pairs with a checkpoint that has an NLI head, or that writes text.
type NLI struct{ model }

// A reading's vector is the three logits, 1 if it was truncated plus 2 if it imitates the prompt, and the state.
const stateStart = 4

// NewNLI refuses any other checkpoint.
func NewNLI(c *models.Checkpoint, host Host) (*NLI, error) {
	entailment := slices.Index(c.Labels, "correct")
	neutral := slices.Index(c.Labels, "incorrect")
	contradiction := slices.Index(c.Labels, "contradictory")
	if c.NewHead || entailment < 0 || neutral < 0 {
		return nil, errors.New("it is no NLI model: it has no classes for entailment and its absence")
	}
	if contradiction < 0 {
		contradiction = neutral
	}
	compute := func(ctx context.Context, t *train.Trainer, examples []models.Example, inInt8 bool) ([][]float32, error) {
		logits, states, err := t.States(ctx, examples, inInt8)
		if err != nil {
			return nil, err
		}
		projection := newProjection(len(states[0]))
		vectors := make([][]float32, len(examples))
		for i, l := range logits {
			var marks float32
			if examples[i].Truncated {
				marks = 1
			}
			if examples[i].Imitates {
				marks += 2
			}
			start := []float32{l[entailment], l[neutral], l[contradiction], marks}
			vectors[i] = append(start, project(projection, states[i])...)
		}
		return vectors, nil
	}
	n := &NLI{model{checkpoint: c, host: host, kind: "nli", width: stateStart + StateWidth, compute: compute}}
	n.request = func(texts models.Texts) request { return n.requestOf(Pair{Texts: texts, MaxTokens: 512}) }
	return n, nil
}

// newProjection returns random signs, the same for every model of a width. They keep cosines roughly as they are.
func newProjection(hidden int) blas32.General {
	random := rng.New(0, "projection")
	signs := make([]float32, StateWidth*hidden)
	for i := range signs {
		signs[i] = float32(2*random.IntN(2) - 1)
	}
	return blas32.General{Rows: StateWidth, Cols: hidden, Stride: hidden, Data: signs}
}

func project(projection blas32.General, state []float32) []float32 {
	projected := make([]float32, StateWidth)
	blas32.Gemv(blas.NoTrans, 1, projection, blas32.Vector{N: len(state), Inc: 1, Data: state},
		0, blas32.Vector{N: StateWidth, Inc: 1, Data: projected})
	Normalize(projected)
	return projected
}

func (n *NLI) requestOf(p Pair) request {
	t := n.template(p)
	layout := fmt.Sprint(t.Premise, t.Hypothesis, t.MaxTokens, t.Separator) + t.Prompt
	return request{
		shelf: keyOf(p.Texts.Question),
		key:   keyOf(layout, p.Texts.Answer, p.Texts.Reference),
		encode: func() models.Example {
			example, _ := n.checkpoint.Encode(t, p.Texts, "") // with no label there is no error
			return example
		},
	}
}

// Read returns a reading of each pair.
func (n *NLI) Read(ctx context.Context, pairs []Pair) ([]Reading, error) {
	vectors, err := n.vectors(ctx, lists.Map(pairs, n.requestOf))
	if err != nil {
		return nil, err
	}
	readings := make([]Reading, len(pairs))
	for i, v := range vectors {
		readings[i] = Reading{
			Entailment:    v[0],
			Neutral:       v[1],
			Contradiction: v[2],
			Truncated:     v[3] == 1 || v[3] == 3,
			Imitates:      v[3] >= 2,
			State:         v[stateStart:],
		}
	}
	return readings, nil
}
