package instant

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"runexp/grader"
	"runexp/grader/internal/instant/internal/gp"
	"runexp/internal/lists"
	"runexp/internal/parallel"
)

// evidence is how many of the nearest graded answers a prediction names.
const evidence = 3

// A model is a learner that has been fitted.
type model struct {
	*constants
	learner *learner
	graded  []grader.Graded
	outputs outputs
	others  stack[grader.Grader]

	points  []*point // of graded
	trees   map[questionKey]*tree
	blocks  [][]int // places in graded
	process *gp.Process
}

func (m *model) fit(ctx context.Context) (err error) {
	answers := make([]grader.Answer, len(m.graded))
	var keys []questionKey
	members := map[questionKey][]int{}
	for i, a := range m.graded {
		answers[i] = a.Answer
		key := keyOf(a.Question)
		if members[key] == nil {
			keys = append(keys, key)
		}
		members[key] = append(members[key], i)
	}
	m.points, err = m.learner.read(ctx, answers)
	if err != nil {
		return err
	}
	m.trees = map[questionKey]*tree{}
	for _, key := range keys {
		m.trees[key] = split(m.points, members[key], &m.blocks)
	}
	m.process, err = gp.Fit(parallel.Map(m.blocks, m.observe), m.globalWidth(), m.outputs.count(), m.Noise)
	return err
}

// observe returns how far the grades of a block are from the prior.
func (m *model) observe(members []int) gp.Block {
	kernel := func(i, j int) float64 { return m.kernel(likenessOf(m.points[members[i]], m.points[members[j]])) }
	b := gp.Block{Kernel: kernel}
	for _, i := range members {
		z := m.standardized(m.points[i])
		residual := m.outputs.target(m.graded[i])
		floats.Sub(residual, m.outputs.prior(m.belief(z), m.graded[i].Question))
		b.Features = append(b.Features, m.globalFeatures(m.points[i], z))
		b.Targets = append(b.Targets, residual)
	}
	return b
}

// An estimate is all that the process says of an answer.
type estimate struct {
	block         int
	posterior     gp.Posterior
	variance      float64
	probabilities map[string]float64
	nearest       []grader.Neighbour
}

func (m *model) blockOf(q *grader.Question, p *point) int {
	t := m.trees[keyOf(q)]
	if t == nil {
		return gp.NoBlock
	}
	return t.blockOf(p)
}

func (m *model) estimate(q *grader.Question, p *point) estimate {
	e := estimate{block: m.blockOf(q, p)}
	var kernel []float64
	var neighbours []grader.Neighbour
	if e.block != gp.NoBlock {
		for _, i := range m.blocks[e.block] {
			l := likenessOf(p, m.points[i])
			kernel = append(kernel, m.kernel(l))
			neighbours = append(neighbours, grader.Neighbour{Graded: &m.graded[i], Similarity: l.similarity()})
		}
	}
	slices.SortStableFunc(neighbours, func(a, b grader.Neighbour) int { return cmp.Compare(b.Similarity, a.Similarity) })
	e.nearest = slices.Clone(neighbours[:min(len(neighbours), evidence)])

	z := m.standardized(p)
	e.posterior = m.process.At(e.block, m.globalFeatures(p, z), kernel)
	e.variance = max(0, gp.Covariance(e.posterior, e.posterior, m.kernel(likenessOf(p, p))))
	mean := m.outputs.prior(m.belief(z), q)
	floats.Add(mean, e.posterior.Mean)
	e.probabilities = m.outputs.probabilities(m.calibrated(mean, e.variance), q)
	return e
}

func (m *model) Predict(ctx context.Context, answers []grader.Answer) ([]grader.Prediction, error) {
	points, err := m.learner.read(ctx, answers)
	if err != nil {
		return nil, err
	}
	votes, err := m.votes(ctx, answers)
	if err != nil {
		return nil, err
	}
	options := m.learner.options
	return parallel.Map(lists.UpTo(len(answers)), func(i int) grader.Prediction {
		q := answers[i].Question
		e := m.estimate(q, points[i])
		mix(e.probabilities, votes, i)
		isRounded := func(v vote) bool { return v.predictions[i].Int8 }
		return grader.Prediction{
			Grade:     m.outputs.decide(e.probabilities, q, options.Decide == "balanced"),
			Truncated: points[i].truncated,
			Imitates:  points[i].imitates,
			Int8:      m.learner.inInt8() || slices.ContainsFunc(votes, isRounded),
			Nearest:   e.nearest,
		}
	}), nil
}
