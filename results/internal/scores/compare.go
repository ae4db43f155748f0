package scores

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"runexp/data"
	"runexp/internal/lists"
	"runexp/results/internal/stats"
)

const (
	// Alpha is the level of significance.
	Alpha = 0.05
	// With fewer seeds or questions, a bootstrap's intervals are too narrow to trust.
	EnoughSeeds     = 3
	EnoughQuestions = 20
)

// A Topic is a family of comparisons.
type Topic string

const (
	StrategyTopic Topic = "strategy"
	BudgetTopic   Topic = "budget"
	TransferTopic Topic = "transfer"
	SavingTopic   Topic = "saving"
	VariantTopic  Topic = "variant"
	ChosenTopic   Topic = "chosen"
	BaselineTopic Topic = "baseline"
)

// A PairedTest is A's score minus B's, paired by question and seed.
type PairedTest struct {
	Topic    Topic
	Name     string // that the config gives it
	A, B     *System
	TestSets []TestSet
	Main     bool // it covers all the test sets that they share

	Seeds, Questions       int
	Difference, Lo, Hi     float64
	PValue, AdjustedPValue float64
}

// Thin reports whether there are too few questions or seeds for a verdict.
func (c *PairedTest) Thin() bool {
	needsSeeds := variesBySeed(c.A) || variesBySeed(c.B)
	return c.Questions < EnoughQuestions || (needsSeeds && c.Seeds < EnoughSeeds)
}

// variesBySeed is false only for a checkpoint as it comes, with its own head.
func variesBySeed(s *System) bool {
	runs := s.Cells[0].Runs
	return len(runs) != 1 || runs[0].Train != "" || runs[0].Model.NewHead
}

// Clear reports whether there is enough evidence, and the difference is significant after Holm's correction.
func (c *PairedTest) Clear() bool { return !c.Thin() && c.AdjustedPValue < Alpha }

// Gain is the difference, with the sign that makes it positive if A is better.
func (c *PairedTest) Gain() float64 { return Sign(c.A.experiment.Config.Metric) * c.Difference }

// run fills in a test from the seeds for which both systems have scores. There may be none.
func (c *PairedTest) run() {
	a, b := c.A.Summarize(c.TestSets...), c.B.Summarize(c.TestSets...)
	var seeds []int
	var total float64
	for i, seed := range a.Seeds {
		if j := slices.Index(b.Seeds, seed); j >= 0 {
			seeds = append(seeds, seed)
			total = total + a.Values[i] - b.Values[j]
		}
	}
	if len(seeds) == 0 {
		return
	}
	c.Seeds = len(seeds)
	for _, set := range c.TestSets {
		c.Questions += len(c.A.On(set)[seeds[0]].Questions)
	}
	c.Difference = total / float64(c.Seeds)
	differences := c.A.resample(seeds, c.TestSets...)
	floats.Sub(differences, c.B.resample(seeds, c.TestSets...))
	c.Lo, c.Hi = stats.Interval(differences)
	c.PValue = stats.P(differences)
}

// Compare tests each planned or chosen pair over all the test sets that it shares and, if there are several, on each
// alone. The experiment must have passed CheckComparisons.
func Compare(e *Experiment) (all []*PairedTest) {
	chosen, _ := chosenComparisons(e)
	for _, c := range append(plannedComparisons(e), chosen...) {
		add := func(sets []TestSet, main bool) {
			tested := &PairedTest{Topic: c.Topic, Name: c.Name, A: c.A, B: c.B, TestSets: sets, Main: main}
			tested.run()
			if tested.Seeds > 0 {
				all = append(all, tested)
			}
		}
		shared := sharedTestSets(c.A, c.B, c.TestSets)
		add(shared, true)
		if len(shared) > 1 {
			for _, set := range shared {
				add([]TestSet{set}, false)
			}
		}
	}
	adjustPValues(all)
	return all
}

// Plans reports whether the experiment's design has a pair of systems on a topic, with or without scores.
func Plans(e *Experiment, topic Topic) bool {
	return slices.ContainsFunc(plannedComparisons(e), func(c PairedTest) bool { return c.Topic == topic })
}

// plannedComparisons returns the pairs of systems that the experiment's design sets against each other, untested.
func plannedComparisons(e *Experiment) (all []PairedTest) {
	add := func(t Topic, a, b *System, sets []TestSet) {
		if b != nil && a != b {
			all = append(all, PairedTest{Topic: t, A: a, B: b, TestSets: sets})
		}
	}
	for _, g := range e.Groups {
		for i, a := range g.Systems {
			for _, b := range g.Systems[i+1:] {
				if a.Budget == b.Budget && len(a.Cells[0].Train) > 0 {
					add(StrategyTopic, a, b, g.TestSets)
				}
			}
			if !g.IsStage() {
				add(BudgetTopic, a, g.ZeroShot(), g.TestSets)
				if g != e.Groups[0] {
					add(VariantTopic, a, e.Groups[0].nearest(a), g.TestSets)
				}
				continue
			}
			sets := lists.Filter(g.TestSets, a.IsNew)
			if len(sets) == 0 {
				continue
			}
			t := SavingTopic
			if a == g.ZeroShot() {
				t = TransferTopic
			}
			add(t, a, e.InDomain(a, sets[0]), sets)
		}
	}
	return all
}

// sharedTestSets returns the test sets on which two systems were tested with the same answers, as a paired test needs.
func sharedTestSets(a, b *System, sets []TestSet) []TestSet {
	same := func(x, y data.Answer) bool { return x.ID == y.ID && x.Label == y.Label }
	return lists.Filter(Plain(sets), func(set TestSet) bool {
		return a.On(set) != nil && b.On(set) != nil && slices.EqualFunc(a.On(set)[0].Answers(), b.On(set)[0].Answers(), same)
	})
}

// adjustPValues applies Holm's correction to each topic's main comparisons together,
// and to its comparisons on single test sets together.
func adjustPValues(all []*PairedTest) {
	type key struct {
		topic Topic
		main  bool
	}
	families := map[key][]*PairedTest{}
	for _, c := range all {
		k := key{c.Topic, c.Main}
		families[k] = append(families[k], c)
	}
	for _, family := range families {
		var p []float64
		for _, c := range family {
			p = append(p, c.PValue)
		}
		for i, adjusted := range stats.Holm(p) {
			family[i].AdjustedPValue = adjusted
		}
	}
}
