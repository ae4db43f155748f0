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

// This file chooses the answers that are most worth a person's time.

func (m *model) spilloverOf(q *grader.Question) float64 {
	if q.Scale != nil {
		return m.Spillover.Scores
	}
	return m.Spillover.Classes
}

// A rank puts some answers before or after all others, whatever their gain.
type rank int

const (
	opening rank = iota // the best answer to a question that has no grade yet
	usual
	reworded // it says what an answer that is asked for before it says
	repeated // it has the wording of an answer that is graded, or is asked for before it
)

// A candidate is an answer that could be asked for.
type candidate struct {
	place  int // among the answers
	point  *point
	block  int
	risk   float64 // that the machine's grade is wrong
	copies float64 // answers with the same wording, itself included
	rank   rank
	gain   float64 // the mistakes that its grade is expected to remove
}

// Ask needs no grade to go on from one choice to the next: how much a grade will tell of other answers does not
// depend on which grade it is. So an answer that says the same as a chosen one in other words loses its worth.
func (m *model) Ask(ctx context.Context, answers []grader.Answer, n int) ([]int, error) {
	points, err := m.learner.read(ctx, answers)
	if err != nil {
		return nil, err
	}
	all := parallel.Map(lists.UpTo(len(answers)), func(i int) *candidate {
		q := answers[i].Question
		e := m.estimate(q, points[i])
		risk := 1 - m.outputs.decide(e.probabilities, q, false).Confidence
		return &candidate{place: i, point: points[i], block: e.block, risk: risk, gain: risk, rank: usual}
	})
	parallel.Map(m.groups(answers, all), func(group []*candidate) bool {
		m.weigh(answers[group[0].place].Question, group, n)
		return true
	})
	slices.SortStableFunc(all, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.gain, a.gain))
	})
	places := make([]int, n)
	for i := range places {
		places[i] = all[i].place
	}
	return places, nil
}

// groups marks the repeated candidates, and returns the others by question and block.
func (m *model) groups(answers []grader.Answer, all []*candidate) [][]*candidate {
	type wording struct {
		question questionKey
		key      string
	}
	type groupKey struct {
		question questionKey
		block    int
	}
	first := map[wording]*candidate{}
	for i, a := range m.graded {
		first[wording{keyOf(a.Question), m.points[i].wording}] = new(candidate)
	}
	var groups [][]*candidate
	places := map[groupKey]int{}
	for _, c := range all {
		question := keyOf(answers[c.place].Question)
		if original := first[wording{question, c.point.wording}]; original != nil {
			original.copies++
			c.rank = repeated
			continue
		}
		first[wording{question, c.point.wording}] = c
		c.copies = 1
		key := groupKey{question, c.block}
		if _, known := places[key]; !known {
			places[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], c)
	}
	return groups
}

// weigh gives the first n choices among a group their gains, each as it will be once the earlier ones are graded.
func (m *model) weigh(q *grader.Question, group []*candidate, n int) {
	const fewest = 48 // candidates whose covariances are worked out, if the group has them
	slices.SortStableFunc(group, func(a, b *candidate) int { return cmp.Compare(b.risk*b.copies, a.risk*a.copies) })
	group = group[:min(len(group), max(fewest, 2*n), blockSize)]
	covariance := m.covariance(q, group)
	atStake := make([]float64, len(group)) // the expected mistakes, for each unit of variance
	for i, c := range group {
		atStake[i] = c.risk * c.copies / covariance[i][i]
	}
	gainOf := func(i int, open []int) float64 {
		taught := 0.0
		for _, j := range open {
			if j != i {
				taught += atStake[j] * covariance[i][j] * covariance[i][j] / (covariance[i][i] + m.Noise)
			}
		}
		return atStake[i]*covariance[i][i] + m.spilloverOf(q)*taught
	}
	open := lists.UpTo(len(group))
	for chosen := 0; len(open) > 0; chosen++ {
		for _, i := range open {
			group[i].gain = gainOf(i, open)
		}
		if chosen == n {
			return
		}
		best := slices.MaxFunc(open, func(a, b int) int { return cmp.Compare(group[a].gain, group[b].gain) })
		if chosen == 0 && group[best].block == gp.NoBlock {
			group[best].rank = opening
		}
		open = lists.Filter(open, func(i int) bool { return i != best })
		for _, i := range open {
			if likenessOf(group[i].point, group[best].point).isParaphrase() {
				group[i].rank = reworded
			}
		}
		open = lists.Filter(open, func(i int) bool { return group[i].rank != reworded })
		for _, i := range open {
			floats.AddScaled(covariance[i], -covariance[i][best]/(covariance[best][best]+m.Noise), covariance[best])
		}
	}
}

func (m *model) covariance(q *grader.Question, group []*candidate) [][]float64 {
	posteriors := make([]gp.Posterior, len(group))
	covariance := make([][]float64, len(group))
	for i, c := range group {
		posteriors[i] = m.estimate(q, c.point).posterior
		covariance[i] = make([]float64, len(group))
		for j := range i + 1 {
			covariance[i][j] = gp.Covariance(posteriors[i], posteriors[j], m.kernel(likenessOf(c.point, group[j].point)))
			covariance[j][i] = covariance[i][j]
		}
	}
	return covariance
}
