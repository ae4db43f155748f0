package sampling

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"runexp/data"
)

// DefaultCandidates is the usual Round.Candidates.
const DefaultCandidates = 10

func activeStrategies() []string { return []string{"margin", "entropy"} }

// IsActive reports whether a strategy asks a model, through Sampler.Ask.
func IsActive(strategy string) bool { return slices.Contains(activeStrategies(), strategy) }

// A Round is one step of active learning.
type Round struct {
	Strategy string
	// Plan is a sample by q2s, at least as large as Graded and Size together. Its questions,
	// in order, are those that get an answer, which spreads the round over them.
	Plan   []data.Answer
	Graded []data.Answer
	Size   int
	// Candidates is how many answers the model reads for each that is chosen.
	Candidates int
}

// Ask chooses, within each question, the candidates that a model is least sure of. predict gives
// each one's class probabilities. A text that is graded or chosen already comes last.
func (s *Sampler) Ask(r Round, predict func([]data.Answer) ([][]float64, error)) (chosen []data.Answer, err error) {
	type content struct{ question, text string }
	wanted, graded, seen := r.wanted(), map[string]bool{}, map[content]bool{}
	for _, a := range r.Graded {
		graded[a.ID], seen[content{a.Question, plain(a.Text)}] = true, true
	}
	var candidates []data.Answer
	for _, q := range s.questions {
		var fresh, repeated []data.Answer
		n := wanted[q[0].Question]
		for i := 0; i < len(q) && len(fresh) < n*r.Candidates; i++ {
			if a, c := q[i], (content{q[i].Question, plain(q[i].Text)}); !seen[c] {
				fresh, seen[c] = append(fresh, a), true
			} else if !graded[a.ID] {
				repeated = append(repeated, a)
			}
		}
		candidates = append(append(candidates, fresh...), repeated[:max(0, n-len(fresh))]...)
	}
	probabilities, err := predict(candidates)
	if err != nil {
		return nil, err
	}
	doubts := map[string]float64{}
	for i, a := range candidates {
		doubts[a.ID] = doubt(r.Strategy, probabilities[i])
	}
	for _, a := range slices.SortedStableFunc(slices.Values(candidates), func(a, b data.Answer) int { return cmp.Compare(doubts[b.ID], doubts[a.ID]) }) {
		if wanted[a.Question]--; wanted[a.Question] >= 0 {
			chosen = append(chosen, a)
		}
	}
	return chosen, nil
}

// wanted counts, by question, the first places of the plan that no graded answer fills.
func (r Round) wanted() map[string]int {
	filled, wanted, left := map[string]int{}, map[string]int{}, r.Size
	for _, a := range r.Graded {
		filled[a.Question]++
	}
	for _, a := range r.Plan {
		if filled[a.Question]--; filled[a.Question] < 0 && left > 0 {
			wanted[a.Question]++
			left--
		}
	}
	return wanted
}

// doubt is the entropy, or else the less the further apart the two likeliest classes are.
func doubt(strategy string, p []float64) float64 {
	if strategy == "entropy" {
		return stat.Entropy(p)
	}
	sorted := append([]float64{0}, slices.Sorted(slices.Values(p))...)
	return sorted[len(sorted)-2] - sorted[len(sorted)-1]
}
