package tables

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"runexp/data"
	"runexp/internal/rng"
	"runexp/internal/scheme"
	"runexp/internal/store"
	. "runexp/internal/testenv"
	"runexp/results/internal/input"
	"runexp/results/internal/scores"
)

func (r *report) table(t *testing.T, file string) namedTable {
	t.Helper()
	i := slices.IndexFunc(r.tables, func(table namedTable) bool { return table.file == file })
	if i < 0 {
		t.Fatalf("there is no table %s", file)
	}
	return r.tables[i]
}

// scoring returns two variants that predict scores from 0 to 5, one with less noise than the other.
func scoring(seeds int) *input.Experiment {
	scale := scheme.Scale{Min: 0, Max: 5, Step: 1}
	d := &data.Dataset{Name: "marks", Scores: true, Questions: map[string]data.Question{}}
	d.Labels = strings.Fields("0 1 2 3 4 5")
	for i := range 300 {
		a := data.Answer{ID: fmt.Sprint(i), Question: fmt.Sprint(i % 25), Label: d.Labels[i%6], Score: float64(i % 6)}
		d.Questions[a.Question] = data.Question{ID: a.Question, Scale: &scale}
		d.Train = append(d.Train, a)
	}
	corpus := &input.Corpus{Dataset: d, Scored: map[string][]data.Answer{"ua": d.Train}}
	config := &input.Config{Seeds: []int64{1, 2, 3}[:seeds]}
	e := &input.Experiment{Config: config, Corpora: []*input.Corpus{corpus}}
	for i, name := range []string{"rough", "close"} {
		v := &input.Variant{Name: name}
		e.Config.Variants = append(e.Config.Variants, v)
		for _, seed := range e.Config.Seeds {
			random := rng.New(seed, name)
			evaluation := &store.Evaluation{Labels: d.Labels}
			for _, a := range d.Train {
				score := min(max(a.Score+(random.Float64()-0.5)*float64(6-4*i), 0), 5)
				evaluation.Scores = append(evaluation.Scores, score)
				evaluation.Predicted = append(evaluation.Predicted, scale.Nearest(score))
			}
			e.Cells = append(e.Cells, &input.Cell{
				Variant:  v,
				Corpus:   corpus,
				Strategy: "none",
				Budget:   "100%",
				Seed:     seed,
				Train:    d.Train,
				Outcomes: []*input.Outcome{{Corpus: corpus, Split: "ua", Selection: "none", Evaluation: evaluation}},
			})
		}
	}
	return e
}

func TestEveryMetricOfTheLongTableIsShownAndResampled(t *testing.T) {
	classes := func() *input.Experiment { return simulated("a", 1, nil) }
	for _, experiment := range []func() *input.Experiment{classes, func() *input.Experiment { return scoring(1) }} {
		e := experiment()
		e.Config.Metric = "unknown"
		_, offered, _ := strings.Cut(scores.CheckMetric(scores.Outline(e)).Error(), "choose one of ")
		for metric := range strings.SplitSeq(offered, ", ") {
			e.Config.Metric = metric
			scored := scores.New(e)
			Check(t, scores.CheckMetric(scored))
			s := scored.Systems()[1]
			set := s.TestSets[0]
			long := s.Cells[0].ScoresOf(s.On(set)[0])
			want := long[slices.IndexFunc(long, func(s scores.Score) bool { return s.Metric == metric })].Value
			if metric != "rmse" {
				want *= 100
			}
			value := s.Summarize(set).Mean()
			if math.Abs(value-want) > 1e-12 {
				t.Errorf("%s is shown as %v, and results.csv has %v", metric, value, long)
			}
			lo, hi := s.Interval(set)
			if math.Abs((lo+hi)/2-value) > (hi-lo)/5 || lo == hi {
				t.Errorf("%s is %v, and its interval is %v to %v", metric, value, lo, hi)
			}
			Equal(t, metric+" has a title", metricTitle(metric) != "", true)
		}
	}
}

func TestAReportLeavesItsInputAsItWas(t *testing.T) {
	e := scoring(3)
	e.Config.Ensemble = true
	first := reportOf(e).markdown()
	Has(t, first, "rough ensemble")
	Equal(t, "cells", len(e.Cells), 6)
	Equal(t, "a second report", reportOf(e).markdown(), first)
}

func TestALowerRMSEIsBetter(t *testing.T) {
	e := scoring(3)
	e.Config.Metric = "rmse"
	e.Config.Baseline = input.Selector{Variant: "rough"}
	r := reportOf(e)
	systems := r.table(t, "table11")
	rough, better := systems.Rows[0][3], systems.Rows[1][3]
	Equal(t, "bold", []bool{rough.Bold, better.Bold}, []bool{false, true})
	Equal(t, "marks", []string{rough.Aside, better.Aside}, []string{"", "*"})
	Has(t, systems.Text(), "RMSE by system", " 0.5", "worse than rough at 100%")
	Has(t, r.markdown(), "close at 100% is better than rough at 100%", "against rough at 100%, -0.", " in RMSE")
}

func TestAChosenComparisonCrossesVariantsAndBudgets(t *testing.T) {
	e := simulated("a", 3, map[string]float64{"default5%q2s": 0.2, "beetle-first0%none": -0.2})
	e.Config.Names = input.Names{
		Variants:   map[string]string{"default": "Ours"},
		Strategies: map[string]string{"q2s": "Spread"},
		Data:       map[string]string{"a": "Physics"},
	}
	e.Config.Comparisons = []input.Comparison{{
		Name:    "Few_labels",
		System:  input.Selector{Variant: "default", Budget: "5%"},
		Against: input.Selector{Variant: "beetle-first", Budget: "0"},
	}}
	scored := scores.New(e)
	Check(t, errors.Join(CheckNames(scored), scores.CheckComparisons(scored)))
	r := reportOf(e)
	row := r.table(t, "chosen").Rows[0]
	a, b := scored.Groups[0].Systems[1], scored.Groups[1].Systems[0]
	want := a.Summarize(a.TestSets...).Mean() - b.Summarize(b.TestSets...).Mean()
	Equal(t, "row", fmt.Sprint(row[:5], row[7]),
		fmt.Sprintf("[Few_labels Ours at 5%% Spread beetle-first at 0%% Physics UA %+.1f] clear", want))
	largest := r.findings[len(r.findings)-1].Answer
	Equal(t, largest, strings.HasPrefix(largest, "From the largest: Ours at 5% Spread against beetle-first at 0%"), true)
	Has(t, r.latex(), `\paragraph{Few\_labels:}`)
	Lacks(t, longTable(scored).CSV(), "Ours")
	for _, f := range r.figures {
		Equal(t, f.path()+" names a variant", strings.Contains(f.SVG(), "Ours"), false)
	}
}

func TestMarksSayWhatTheyAreAgainst(t *testing.T) {
	e := simulated("a", 3, map[string]float64{"default10%q2s": -0.2})
	e.Config.Baseline = input.Selector{Variant: "default", Budget: "0%"}
	curves := reportOf(e).table(t, "table7")
	var marks []string
	for _, cell := range curves.Rows[0][2:] {
		marks = append(marks, cell.Aside)
	}
	Equal(t, "marks", marks, []string{"", "", "‡", ""})
	Has(t, curves.Text(), "worse than default at 0%: p < 0.05")
}

func TestAMetricThatACellLacksIsNotShownAsZero(t *testing.T) {
	e := simulated("a", 3, nil)
	e.Config.Metric = "macro_f1_seen"
	Equal(t, "zero-shot", reportOf(e).table(t, "table7").Rows[0][2].Text, "undefined")
}
