package tables

import (
	"fmt"
	"testing"

	"runexp/data"
	"runexp/internal/rng"
	"runexp/internal/store"
	. "runexp/internal/testenv"
	"runexp/results/internal/input"
	"runexp/results/internal/scores"
)

// simulated returns an experiment on 40 questions whose systems are right as often as skill says.
func simulated(name string, seeds int, skill map[string]float64) *input.Experiment {
	first := &input.Variant{Name: "default"}
	later := &input.Variant{Name: "beetle-first", Start: &input.Start{Variant: first}, CrossTested: true}
	c := &input.Config{Name: "crossdomain", Seeds: []int64{1, 2, 3}[:seeds], Variants: []*input.Variant{first, later}}
	e := &input.Experiment{Config: c}
	for _, name := range []string{name, "other"} {
		labels := []string{"correct", "incorrect", "contradictory"}
		d := &data.Dataset{Name: name, Labels: labels, Questions: map[string]data.Question{}}
		for i := range 1200 {
			d.Train = append(d.Train, data.Answer{ID: fmt.Sprint(i), Question: fmt.Sprint(i % 40), Label: d.Labels[i%3]})
		}
		e.Corpora = append(e.Corpora, &input.Corpus{Dataset: d, Scored: map[string][]data.Answer{"ua": d.Train}})
	}
	corpus := e.Corpora[0]
	add := func(v *input.Variant, budget, strategy string, size int, seed int64, parent *input.Cell) {
		evaluation := &store.Evaluation{Labels: corpus.Labels}
		random := rng.New(seed, v.Name, budget, strategy)
		for i := range corpus.Train {
			evaluation.Predicted = append(evaluation.Predicted, i%3)
			if random.Float64() > skill[v.Name+budget+strategy]+0.5 {
				evaluation.Predicted[i] = (i + 1) % 3
			}
		}
		e.Cells = append(e.Cells, &input.Cell{
			Variant:  v,
			Corpus:   corpus,
			Budget:   budget,
			Strategy: strategy,
			Seed:     seed,
			Share:    float64(size) / 100,
			Train:    corpus.Train[:size],
			Parent:   parent,
			Outcomes: []*input.Outcome{{Corpus: corpus, Split: "ua", Selection: "none", Evaluation: evaluation}},
		})
	}
	for _, seed := range c.Seeds {
		first := &input.Cell{Variant: c.Variants[0], Corpus: e.Corpora[1], Budget: "100%"}
		add(c.Variants[0], "0%", "none", 0, seed, nil)
		add(c.Variants[0], "5%", "q2s", 5, seed, nil)
		add(c.Variants[0], "10%", "q2s", 10, seed, nil)
		add(c.Variants[0], "10%", "q2a", 10, seed, nil)
		add(c.Variants[1], "0%", "none", 0, seed, first)
		add(c.Variants[1], "10%", "q2s", 10, seed, first)
	}
	return e
}

func reportOf(e *input.Experiment) *report { return newReport(newExperiment(scores.New(e))) }

func TestFindingsFollowTheEvidence(t *testing.T) {
	skill := map[string]float64{"default10%q2s": 0.2, "beetle-first0%none": -0.1, "beetle-first10%q2s": 0.2}
	r := reportOf(simulated("a", 3, skill))
	for i, want := range []string{
		"Q2S is better", "gain over zero-shot is default at 10% Q2S.", "no, it does harm", "No difference stands out",
	} {
		Has(t, r.findings[i].Answer, want)
	}
	Has(t, r.text(false), "other + p a → a", "↓ (", "Mean ± standard deviation over 3 seeds")
	for _, f := range reportOf(simulated("a", 1, skill)).findings {
		Has(t, f.Answer, "too thin to say", "rest on 1 and 40")
	}
}

func TestPublishedFiguresStandBesideOurs(t *testing.T) {
	e := simulated("beetle", 1, map[string]float64{"default10%q2s": 1})
	e.Config.Published = true
	Has(t, reportOf(e).markdown(), `**100.0** \[56.6, +43.4\]`, "published by Egaña Azpiazu")
	figures, papers := readPublished()
	Equal(t, "figures, papers", []int{len(figures), len(papers)}, []int{127, 4})
}
