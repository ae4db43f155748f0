package tables

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"runexp/data"
	"runexp/internal/rng"
	"runexp/internal/store"
	. "runexp/internal/testenv"
	"runexp/results/internal/input"
	"runexp/results/internal/scores"
)

// shaped returns a study whose accuracy is 50%, plus 5 points for each doubling of the labels from 32, plus some points
// for each doubling of the answers per question. Q2S takes one answer from a question, and Q2A takes 16.
func shaped(seeds int, perDoubling float64) *input.Experiment {
	return withGains(seeds, [3]float64{0, 2 * perDoubling, 4 * perDoubling})
}

// withGains is shaped, with any points for Q2S, 4-each and Q2A.
func withGains(seeds int, gains [3]float64) *input.Experiment {
	const questions = 512
	d := &data.Dataset{Name: "a", Labels: []string{"correct", "incorrect"}}
	for i := range 16 * questions {
		d.Train = append(d.Train, data.Answer{ID: fmt.Sprint(i), Question: fmt.Sprint(i / 16), Label: d.Labels[i%2]})
	}
	corpus := &input.Corpus{Dataset: d, Scored: map[string][]data.Answer{"ua": d.Train[:3200]}}
	v := &input.Variant{Name: "default"}
	e := &input.Experiment{Config: &input.Config{Variants: []*input.Variant{v}}, Corpora: []*input.Corpus{corpus}}
	e.Config.Metric = "accuracy"
	for seed := range int64(seeds) {
		e.Config.Seeds = append(e.Config.Seeds, seed)
	}
	for _, size := range []int{32, 128, 512} {
		for i, strategy := range []string{"q2s", "4-each", "q2a"} {
			each := 1 << (2 * i)
			var sample []data.Answer
			for q := range size / each {
				sample = append(sample, d.Train[16*q:][:each]...)
			}
			accuracy := 50 + 5*math.Log2(float64(size)/32) + gains[i]
			for _, seed := range e.Config.Seeds {
				random := rng.New(seed, strategy, fmt.Sprint(size))
				evaluation := &store.Evaluation{Labels: d.Labels}
				for i := range corpus.Scored["ua"] {
					if 100*random.Float64() > accuracy {
						i++
					}
					evaluation.Predicted = append(evaluation.Predicted, i%2)
				}
				e.Cells = append(e.Cells, &input.Cell{
					Variant: v, Corpus: corpus, Strategy: strategy, Budget: fmt.Sprint(size), Share: float64(size) / 1e4,
					Seed: seed, Train: sample,
					Outcomes: []*input.Outcome{{Corpus: corpus, Split: "ua", Selection: "none", Evaluation: evaluation}},
				})
			}
		}
	}
	return e
}

func TestAKnownLeadTrendAndBreakEvenAreFound(t *testing.T) {
	Slow(t)
	e := scores.New(shaped(40, -1.25))
	g := e.Groups[0]
	wide, narrow := scores.CurveOf(g, "q2s"), scores.CurveOf(g, "q2a")
	holds := func(what string, lo, want, hi float64) {
		t.Helper()
		if lo > want || hi < want || hi-lo > 1 {
			t.Errorf("%s is from %.2f to %.2f, which should be close round %.2f", what, lo, hi, want)
		}
	}
	lo, hi := wide.Lead(narrow, g.TestSets, 0).Interval(0.95)
	holds("the lead", lo, 5, hi)
	lo, hi = wide.Area(g.TestSets).Interval(0.95)
	holds("the area", lo, 60, hi)
	lo, hi = scores.Trend(scores.Axes(g), g.TestSets).Interval(0.95)
	holds("the trend", lo, -1.25, hi)
	// Five points are one doubling of the labels: 1 + cost = 2 × (1 + cost / 16).
	b := wide.BreakEven(narrow, g.TestSets)
	holds("the break-even", b.Lo, 8.0/7, b.Hi)
	if lead := wide.Lead(narrow, g.TestSets, b.At); math.Abs(lead.Mean) > 0.005 {
		t.Errorf("at the break-even, %.3f, the lead is %.3f", b.At, lead.Mean)
	}
	if lo, _ := wide.Lead(narrow, g.TestSets, b.Lo).Interval(0.95); math.Abs(lo) > 0.005 {
		t.Errorf("the lead should be clear up to %.3f, but there its interval starts at %.3f", b.Lo, lo)
	}

	r := newReport(newExperiment(e))
	Has(t, r.findings[0].Answer, "Grade few answers to many questions", "a new question takes 1.", "Each doubling",
		"from 32 to 512 labels.")
	Has(t, r.findings[1].Answer, "Q2S wins every clear comparison that it is in.")
	Has(t, r.table(t, "shapes").Text(), "(1.0)", "(4.0)", "(16.0)")
	for _, path := range []string{"shapes-default", "shapes-change"} {
		Equal(t, path, slices.ContainsFunc(r.figures, func(f namedFigure) bool { return f.path() == path }), true)
	}
}

func TestTheAdviceFollowsTheEvidence(t *testing.T) {
	Slow(t)
	Has(t, reportOf(shaped(3, 1)).findings[0].Answer, "Grade many answers to few questions.")
	Has(t, reportOf(shaped(40, 0)).findings[0].Answer, "no difference greater than 1 point")
	strict := shaped(3, 0)
	strict.Config.Margin = 0.01
	Has(t, reportOf(strict).findings[0].Answer, "It is not settled.")
	twoSeeds := reportOf(shaped(2, 1))
	Has(t, twoSeeds.findings[0].Answer, "two budgets, with 3 seeds")
	Lacks(t, twoSeeds.text(true), "What would settle")
	Has(t, reportOf(withGains(3, [3]float64{0, 8, 0})).findings[0].Answer, "4-each beats both")
}

func TestAGraderThatLearnsNothingShowsNoEquivalence(t *testing.T) {
	Slow(t)
	e := shaped(3, 0)
	for _, c := range e.Cells {
		clear(c.Outcomes[0].Evaluation.Predicted)
	}
	answer := reportOf(e).findings[0].Answer
	Has(t, answer, "This study cannot tell")
	Lacks(t, answer, "no difference", "grade whole questions")
}

func TestNoSeedsMakeUpForTooFewTestQuestions(t *testing.T) {
	e := shaped(4, -5)
	corpus := e.Corpora[0]
	corpus.Scored["ua"] = corpus.Scored["ua"][:160]
	corpus.Questions = map[string]data.Question{}
	for _, a := range corpus.Train {
		corpus.Questions[a.Question] = data.Question{}
	}
	for _, c := range e.Cells {
		evaluation := c.Outcomes[0].Evaluation
		evaluation.Predicted = evaluation.Predicted[:160]
	}
	e.Cells[0].Outcomes[0].Evaluation = nil
	r := reportOf(e)
	Has(t, r.findings[0].Answer, "too thin", "this has 10.", "data.folds", "in the 3 of 4 seeds")
	Lacks(t, r.findings[0].Answer, "Each doubling")
	for _, row := range r.table(t, "design").Rows {
		Equal(t, "seeds to show a difference", row[len(row)-2].Text, "none")
	}
}

func TestALeadIsNotClaimedBeyondWhereItIsClear(t *testing.T) {
	never := math.Inf(1)
	Has(t, breakEvenSentence(&scores.BreakEven{Lo: 1.7, At: never, Hi: never, Limit: 9.8}),
		"clear until taking in a new question takes 1.7 times", "above 0 at 9.8 times")
	Has(t, breakEvenSentence(&scores.BreakEven{Lo: never, At: never, Hi: never, Limit: 9.8}), "still clear", "9.8 times")
}

func TestAnAxisHasOnlySamplesOfOneSize(t *testing.T) {
	e := shaped(1, 0)
	e.Cells[1].Train = e.Cells[1].Train[1:]
	axes := scores.Axes(scores.Outline(e).Groups[0])
	Equal(t, "strategies", scores.Strategies(axes[0].Systems), []string{"q2s", "q2a"})
	Equal(t, "at another budget", scores.Strategies(axes[1].Systems), []string{"q2s", "4-each", "q2a"})
}
