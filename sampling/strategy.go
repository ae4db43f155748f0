package sampling

import (
	"fmt"
	"slices"
	"strings"

	"runexp/data"
)

// Strategies returns the names that Sampler.Sample knows, besides "4-each" and its like.
func Strategies() []string { return []string{"q2s", "q2a", "random", "diverse"} }

// Doubt is the strategy in which a grader itself says which grades would help it most. A Sampler does not know it.
const Doubt = "doubt"

// ParseStrategy returns the name of a strategy for Sampler.Sample or Sampler.Ask, or Doubt.
func ParseStrategy(text string) (string, error) {
	name := strings.ToLower(text)
	known := slices.Concat(Strategies(), activeStrategies(), []string{Doubt})
	if !slices.Contains(known, name) && PerQuestion(name) == 0 {
		return "", fmt.Errorf("must be one of %s, or a number of answers to each question such as 4-each, not %q",
			strings.Join(known, ", "), text)
	}
	return name, nil
}

// PerQuestion returns the 4 of "4-each", and 0 for any other kind of name.
func PerQuestion(strategy string) int {
	n := parseCount(strings.TrimSuffix(strategy, "-each"))
	// Another spelling, such as "04-each", would give the same run a second name.
	if strategy != fmt.Sprintf("%d-each", n) {
		return 0
	}
	return n
}

// A Sampler draws from one pool with one seed. Its strategies share one order
// of the questions and one of the answers, so a smaller budget's sample lies
// inside a larger one's wherever their shapes allow.
type Sampler struct {
	shapes Shapes
	loose  bool // see Loosely
	pool   []data.Answer
	ids    []string // of the questions, sorted
	groups map[string][]data.Answer

	seed      int64
	questions []deck
}

// NewSampler shuffles a pool.
func NewSampler(pool []data.Answer, shapes Shapes, seed int64) *Sampler {
	s := &Sampler{shapes: shapes, pool: pool}
	s.ids, s.groups = data.ByQuestion(pool)
	return s.WithSeed(seed)
}

// WithSeed returns the sampler of the same pool for another seed. It is much quicker than NewSampler.
func (s *Sampler) WithSeed(seed int64) *Sampler {
	other := *s
	other.seed = seed
	other.questions = deal(s.ids, s.groups, seed, "sample")
	return &other
}

// Loosely returns a sampler that does not refuse a shape for which the pool has too few questions. It draws the
// shape's number of answers as it would for a budget between two shapes. All its other samples are the same.
func (s *Sampler) Loosely() *Sampler {
	other := *s
	other.loose = true
	return &other
}

// Sample chooses the answers to grade, without looking at a label.
func (s *Sampler) Sample(strategy string, b Budget) ([]data.Answer, error) {
	if strategy == "diverse" {
		plan, err := s.Sample("q2s", b)
		if err != nil {
			return nil, err
		}
		return s.diverse(plan), nil
	}
	if shape, ok := s.shapes[strategy][b]; ok {
		sample, err := s.shaped(strategy, shape)
		if err == nil || !s.loose {
			return sample, err
		}
	}
	n, err := s.Size(strategy, b)
	if err != nil {
		return nil, err
	}
	if len(s.shapes[strategy]) > 0 {
		return s.onCurve(strategy, n), nil
	}
	switch strategy {
	case "q2s":
		return roundRobin(s.questions, n, 1), nil
	case "q2a":
		return roundRobin(s.questions, n, n), nil
	case "random":
		return shuffleAnswers(s.pool, s.seed, "sample").first(n), nil
	}
	if each := PerQuestion(strategy); each > 0 {
		return roundRobin(s.questions, n, each), nil
	}
	return nil, fmt.Errorf("unknown strategy %q", strategy)
}

// roundRobin goes round the questions, taking up to each answers from every one, until it has n.
func roundRobin(questions []deck, n, each int) (sample []data.Answer) {
	sample = slices.Grow(sample, n)
	questions = slices.Clone(questions)
	for taken := 0; len(sample) < n; taken += each {
		questions = slices.DeleteFunc(questions, func(q deck) bool { return len(q.order) <= taken })
		for _, q := range questions {
			count := min(each, len(q.order)-taken, n-len(sample))
			for _, place := range q.order[taken : taken+count] {
				sample = append(sample, q.answers[place])
			}
		}
	}
	return sample
}
