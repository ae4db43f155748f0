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
	// Plan is a sample by q2s, at least as large as Graded and Size together. Only its questions count:
	// they get an answer each in that order, which spreads the round over the questions as q2s would.
	Plan   []data.Answer
	Graded []data.Answer
	Size   int
	// Candidates is how many answers the model reads for each that is chosen.
	Candidates int
}

// Ask chooses, within each question, the candidates that a model is least sure of. predict gives
// each one's class probabilities. A text that is graded or chosen already comes last.
func (s *Sampler) Ask(r Round, predict func([]data.Answer) ([][]float64, error)) ([]data.Answer, error) {
	wanted := r.wanted()
	candidates := s.candidates(r, wanted)
	probabilities, err := predict(candidates)
	if err != nil {
		return nil, err
	}
	uncertainties := map[string]float64{}
	for i, a := range candidates {
		uncertainties[a.ID] = uncertainty(r.Strategy, probabilities[i])
	}
	mostUncertainFirst := func(a, b data.Answer) int { return cmp.Compare(uncertainties[b.ID], uncertainties[a.ID]) }
	return firstWanted(slices.SortedStableFunc(slices.Values(candidates), mostUncertainFirst), wanted), nil
}

// AtRandom is Ask for a round that has no model yet. It takes the candidates in the sampler's order.
func (s *Sampler) AtRandom(r Round) []data.Answer {
	wanted := r.wanted()
	return firstWanted(s.candidates(r, wanted), wanted)
}

// firstWanted takes each question's first candidates, and counts them off those that are wanted.
func firstWanted(candidates []data.Answer, wanted map[string]int) (chosen []data.Answer) {
	for _, a := range candidates {
		if wanted[a.Question] > 0 {
			wanted[a.Question]--
			chosen = append(chosen, a)
		}
	}
	return chosen
}

// candidates returns the answers for the model to read: r.Candidates for each that is wanted, all with
// new texts. Only a question with too few new texts gives answers that repeat one.
func (s *Sampler) candidates(r Round, wanted map[string]int) (candidates []data.Answer) {
	type content struct{ question, text string }
	graded := map[string]bool{}
	seen := map[content]bool{}
	for _, a := range r.Graded {
		graded[a.ID] = true
		seen[content{a.Question, normalize(a.Text)}] = true
	}
	for _, q := range s.questions {
		answers := q.all()
		n := wanted[answers[0].Question]
		var fresh, repeated []data.Answer
		for _, a := range answers {
			if len(fresh) >= n*r.Candidates {
				break
			}
			c := content{a.Question, normalize(a.Text)}
			if !seen[c] {
				seen[c] = true
				fresh = append(fresh, a)
			} else if !graded[a.ID] {
				repeated = append(repeated, a)
			}
		}
		candidates = append(candidates, fresh...)
		candidates = append(candidates, repeated[:max(0, n-len(fresh))]...)
	}
	return candidates
}

// wanted returns how many answers the round takes from each question. The graded answers fill their
// questions' first places in the plan, and the round takes the first r.Size places that are left.
func (r Round) wanted() map[string]int {
	graded := map[string]int{}
	for _, a := range r.Graded {
		graded[a.Question]++
	}
	wanted := map[string]int{}
	left := r.Size
	for _, a := range r.Plan {
		if graded[a.Question] > 0 {
			graded[a.Question]--
		} else if left > 0 {
			wanted[a.Question]++
			left--
		}
	}
	return wanted
}

// uncertainty returns the entropy of p or, for the margin strategy, minus the gap between its two largest values.
func uncertainty(strategy string, p []float64) float64 {
	if strategy == "entropy" {
		return stat.Entropy(p)
	}
	// The 0 is the second largest value if there is only one class.
	sorted := append([]float64{0}, slices.Sorted(slices.Values(p))...)
	return sorted[len(sorted)-2] - sorted[len(sorted)-1]
}
