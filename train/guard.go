package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"runexp/internal/lists"
	"runexp/models"
)

// ChunkSize is how many answers are read at a time, and so have one guard. It bounds memory, and still fills a GPU.
const ChunkSize = 512

// A PredictFunc gives a model's outputs, as Trainer.Predict does.
type PredictFunc func(ctx context.Context, examples []models.Example) ([]Logits, error)

// A Guard reads examples in int8, and reads those whose grade is close again, exactly.
//
// It goes from the closest grade outwards. Each example that it reads twice shows how far int8 moves a grade's lead,
// and it stops at a margin of some times the root mean square of those moves. So the margin is measured on the very
// weights and on answers near a tie, and measuring it takes hardly a reading that the guard did not need anyway.
type Guard struct {
	Exact PredictFunc
	// Int8 is nil if every example is to be read exactly.
	Int8 PredictFunc
	// Lead returns by how much the grade that some logits give an example leads under other logits. It is negative if
	// those give another grade.
	Lead func(example int, graded, under Logits) float64
	// Insist keeps to int8 even where reading everything exactly would be faster.
	Insist bool
}

const (
	// With the small model's moves on training answers of SciEntsBank and Beetle, this leaves at most one grade in
	// 10,000 unmended. A factor of 2.5 leaves two, and reads 1.4% fewer of the answers again.
	marginFactor = 3
	// A trial on so many examples, spread over all, shows whether the guard holds for a model: whether at most half
	// of the grades are close.
	trialSize = 48
	// The margin rests on at least so many examples, and on half of that in the trial.
	leastRereads = 16
)

// ClassLead is a Guard's Lead where each logit is a class.
func ClassLead(_ int, graded, under Logits) float64 {
	best := graded.Best()
	return float64(under[best] - slices.Max(lists.Without(under, []int{best})))
}

// A guarded reading is a Guard's work on some examples.
type guarded struct {
	Guard
	examples []models.Example
	logits   []Logits
	rounded  []bool // the logits are int8's
	leads    []float64
	moves    []float64
}

// Predict returns each example's logits, and whether they are int8's. The same examples give the same result.
func (g Guard) Predict(ctx context.Context, examples []models.Example) ([]Logits, []bool, error) {
	n := len(examples)
	r := &guarded{Guard: g, examples: examples, logits: make([]Logits, n), rounded: make([]bool, n)}
	r.leads = make([]float64, n)
	return r.logits, r.rounded, r.read(ctx)
}

func (r *guarded) read(ctx context.Context) error {
	all := lists.UpTo(len(r.examples))
	if r.Int8 == nil || !r.Insist && len(all) < trialSize {
		return r.readExactly(ctx, all)
	}
	rest := all
	if !r.Insist {
		trial := lists.Map(all[:trialSize], func(i int) int { return i * len(all) / trialSize })
		rest = lists.Without(all, trial)
		if err := r.readInInt8(ctx, trial, leastRereads/2); err != nil {
			return err
		}
		if len(r.moves) > trialSize/2 {
			return r.readExactly(ctx, all)
		}
	}
	return r.readInInt8(ctx, rest, leastRereads)
}

// readInInt8 reads some examples, and then rereads at least so many of all that have been read.
func (r *guarded) readInInt8(ctx context.Context, places []int, least int) error {
	logits, err := r.Int8(ctx, lists.At(r.examples, places))
	if err != nil {
		return err
	}
	for i, place := range places {
		r.logits[place], r.rounded[place] = logits[i], true
		r.leads[place] = r.Lead(place, logits[i], logits[i])
	}
	open := lists.Filter(lists.UpTo(len(r.examples)), func(i int) bool { return r.rounded[i] })
	slices.SortStableFunc(open, func(a, b int) int { return cmp.Compare(r.leads[a], r.leads[b]) }) // a NaN is first
	for {
		margin := r.margin()
		isClear := func(i int) bool { return r.leads[i] > margin }
		n := max(len(open)-len(lists.Filter(open, isClear)), min(least-len(r.moves), len(open)))
		if n <= 0 {
			return nil
		}
		if err := r.readExactly(ctx, open[:n]); err != nil {
			return err
		}
		open = open[n:]
	}
}

// margin is NaN if a move is, and then no grade is clear.
func (r *guarded) margin() float64 {
	var squares float64
	for _, move := range r.moves {
		squares += move * move
	}
	return marginFactor * math.Sqrt(squares/float64(max(1, len(r.moves))))
}

// readExactly passes over the examples that it has read before.
func (r *guarded) readExactly(ctx context.Context, places []int) error {
	places = lists.Filter(places, func(i int) bool { return r.logits[i] == nil || r.rounded[i] })
	logits, err := r.Exact(ctx, lists.At(r.examples, places))
	if err != nil {
		return err
	}
	for i, place := range places {
		if r.rounded[place] {
			r.moves = append(r.moves, r.Lead(place, r.logits[place], logits[i])-r.leads[place])
		}
		r.logits[place], r.rounded[place] = logits[i], false
	}
	return nil
}
