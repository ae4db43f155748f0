package instant

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"runexp/data"
	"runexp/grader"
	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	"runexp/internal/lists"
	"runexp/internal/rng"
	. "runexp/internal/testenv"
	"runexp/train"
)

// This file fits the pooled priors. Each is chosen and fitted with no sight of the corpus that it leaves out: its
// form is the one that does best when each of the other corpora is left out in turn, and the kernel
// learns from how far those inner priors are off.

const strongModel = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"

func pooledCorpora() []string { return []string{scientsbank, beetle, "mohler", "saf"} }

// A form is the measures that a prior reads, and the penalty on their weights.
type form struct {
	name     string
	measures []int
	penalty  float64
}

// formsOf returns those that a prior may have.
func formsOf(strong bool) (forms []form) {
	all := lists.UpTo(measureCount + strongMeasureCount)
	ofStrong := all[measureCount : measureCount+4]
	sets := []form{{name: "six", measures: all[:semevalMeasures]}, {name: "all", measures: all[:measureCount]}}
	if strong {
		sets = []form{
			{name: "the strong model's", measures: append([]int{recall, cosineBeyondQuestion}, ofStrong...)},
			{name: "both models'", measures: slices.Concat(all[:semevalMeasures], ofStrong)},
			{name: "all", measures: all},
		}
	}
	for _, set := range sets {
		for _, set.penalty = range []float64{0.01, 0.1, 0.3} {
			forms = append(forms, set)
		}
	}
	return forms
}

func (c corpus) hasScores() bool { return c.graded[0].Question.Scale != nil }

// readCorpus returns a training set with each wording of a question once, as a class has it.
func readCorpus(t *testing.T, l *learner, name string) corpus {
	if name == "saf" {
		name = NeedData(t, "saf", "SAF2_0.zip")
	}
	d := Must(data.Load(t.Context(), name, nil))(t)[0]
	all := rng.Order(gradedOf(d, d.Train), func(a grader.Graded) string { return a.ID }, 1, "prior")
	points := Must(l.read(t.Context(), ungraded(all)))(t)
	seen := map[[2]string]bool{}
	places := lists.Filter(lists.UpTo(len(all)), func(i int) bool {
		key := [2]string{all[i].Question.ID, points[i].wording}
		defer func() { seen[key] = true }()
		return !seen[key]
	})
	return corpus{lists.At(all, places), lists.At(points, places)}
}

// An observation is one row of a logistic regression.
type observation struct {
	x      []float64
	yes    bool
	weight float64
}

// regress returns the weights by Newton's method, under a penalty for each.
func regress(rows []observation, penalties []float64) []float64 {
	n := len(penalties)
	weights := mat.NewVecDense(n, nil)
	for range 8 {
		gradient, hessian := mat.NewVecDense(n, nil), mat.NewSymDense(n, nil)
		for i, penalty := range penalties {
			gradient.SetVec(i, penalty*weights.AtVec(i))
			hessian.SetSym(i, i, penalty)
		}
		for _, row := range rows {
			x := mat.NewVecDense(n, row.x)
			p := 1 / (1 + math.Exp(-mat.Dot(weights, x)))
			gradient.AddScaledVec(gradient, row.weight*(p-indicator(row.yes)), x)
			hessian.SymRankOne(hessian, row.weight*p*(1-p), x)
		}
		var step mat.VecDense
		_ = step.SolveVec(hessian, gradient) // the penalties make it regular
		weights.SubVec(weights, &step)
	}
	return weights.RawVector().Data
}

func indicator(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

// startingConstants have the measures' means and deviations, in which each corpus counts the same, and a kernel with
// equal weights.
func startingConstants(corpora []corpus) *constants {
	c := &constants{AgainstRest: true, Noise: 0.05, Sharpening: 1, Spillover: spillover{1, 1}}
	for measure := range measuresOf(corpora[0].points[0]) {
		var values, weights []float64
		for _, corpus := range corpora {
			for _, p := range corpus.points {
				values = append(values, measuresOf(p)[measure])
				weights = append(weights, 1/float64(len(corpus.points)))
			}
		}
		mean, deviation := stat.PopMeanStdDev(values, weights)
		c.Means, c.Deviations = append(c.Means, mean), append(c.Deviations, deviation)
	}
	for _, weight := range c.kernelWeights() {
		*weight = 0.015
	}
	return c
}

// kernelWeights returns those that have a term.
func (c *constants) kernelWeights() (all []*float64) {
	global, local := strongStateGroup, 5
	if c.hasStrong() {
		global, local = len(c.Global), len(c.Local)
	}
	for i := range global {
		all = append(all, &c.Global[i])
	}
	for i := range local {
		all = append(all, &c.Local[i])
	}
	return all
}

// withPrior returns a copy with a prior of some form. Each corpus counts the same. Those of scores have a row for
// each cut, and every corpus has a bias of its own, which a new one does not get.
func withPrior(c constants, f form, corpora []corpus) *constants {
	const cuts, corpusPenalty = 4, 0.01
	measures := f.measures
	var correct, contradictory []observation
	for k, corpus := range corpora {
		for i, a := range corpus.graded {
			z := append(lists.At(c.standardized(corpus.points[i]), measures), 1)
			weight := 1 / float64(len(corpus.graded))
			add := func(cut int, yes bool, weight float64) {
				marks := make([]float64, cuts+1+len(corpora))
				marks[cut], marks[cuts+1+k] = 1, 1
				correct = append(correct, observation{slices.Concat(z, marks[:cuts], marks[cuts+1:]), yes, weight})
			}
			if !corpus.hasScores() {
				add(cuts, a.Label == "correct", weight)
			}
			if !corpus.hasScores() && a.Label != "correct" {
				contradictory = append(contradictory, observation{z, a.Label == "contradictory", weight})
			}
			for cut := 0; corpus.hasScores() && cut <= cuts; cut++ {
				add(cut, a.Question.Scale.Share(a.Score) >= float64(cut+1)/(cuts+1)-1e-9, weight/(cuts+1))
			}
		}
	}
	n := len(measures)
	penalties := slices.Concat(slices.Repeat([]float64{f.penalty}, n), slices.Repeat([]float64{1e-5}, 1+cuts),
		slices.Repeat([]float64{corpusPenalty}, len(corpora)))
	spread := func(weights []float64) []float64 {
		all := make([]float64, len(c.Means)+1)
		for i, measure := range measures {
			all[measure] = weights[i]
		}
		all[len(c.Means)] = weights[n]
		return all
	}
	weights := regress(correct, penalties)
	c.Correct, c.Contradictory = spread(weights), spread(regress(contradictory, penalties[:n+1]))
	if slices.ContainsFunc(corpora, corpus.hasScores) {
		c.Cuts = weights[n+1 : n+1+cuts]
	}
	return &c
}

// fitPooled returns the constants, their form, and the loss on the inner priors' episodes.
func fitPooled(corpora []corpus) (c *constants, chosen form, loss float64) {
	c = startingConstants(corpora)
	var episodes []episode
	for _, candidate := range formsOf(c.hasStrong()) {
		var own []episode
		for i, inner := range corpora {
			const each = 8
			without := withPrior(*c, candidate, slices.Delete(slices.Clone(corpora), i, i+1))
			own = slices.Concat(own, quizzesOf(without, inner, each), samplesOf(without, inner, each))
		}
		if episodes == nil || lossOf(c, own) < lossOf(c, episodes) {
			chosen, episodes = candidate, own
		}
	}
	free := append(c.kernelWeights(), &c.Noise, &c.Sharpening)
	start := lists.Map(free, func(x *float64) float64 { return math.Log(*x) })
	penalized := func(logs []float64) float64 {
		for i, x := range logs {
			*free[i] = math.Exp(x)
		}
		moved := floats.Distance(logs, start, 2)
		return 100*lossOf(c, episodes) + moved*moved/100
	}
	penalized(minimize(penalized, slices.Clone(start), 15))
	loss = lossOf(c, episodes)
	c = withPrior(*c, chosen, corpora)
	sharpen(c, corpora)
	return c, chosen, loss
}

// rounded keeps four digits of each constant.
func rounded(t *testing.T, c *constants) *constants {
	all := [][]float64{c.Means, c.Deviations, c.Correct, c.Contradictory, c.Cuts, c.Global[:], c.Local[:]}
	for _, values := range all {
		for i := range values {
			values[i] = math.Round(1e4*values[i]) / 1e4
		}
	}
	c.Noise, c.Sharpening = math.Round(1e4*c.Noise)/1e4, math.Round(1e4*c.Sharpening)/1e4
	Equal(t, "valid", c.valid(), true)
	return c
}

func TestFitThePooledPriors(t *testing.T) {
	if !*fitPriors {
		t.Skip("writes pooled.json, after reading four training sets with both models for an hour: give -fit")
	}
	NeedCorpus(t)
	NeedHub(t, strongModel)
	s := realSpec(t, nil)
	s.Precision = train.Auto
	device := cpu.Open(cpu.Options{}) // as the commands open it, so that they share their cache with this
	defer device.Close()
	r := resources(t)
	r.Device = func() compute.Device { return device }
	small := openWith(t, s, r)
	strong := *small
	strong.strong = &strongReadings{maxTokens: s.Template.MaxTokens}
	s.Model.Place = place(strongModel)
	strong.strongModel = openWith(t, s, r).reader.nli[0]
	text := "["
	for _, l := range []*learner{small, &strong} {
		corpora := lists.Map(pooledCorpora(), func(name string) corpus { return readCorpus(t, l, name) })
		for i, leftOut := range append(pooledCorpora(), "") {
			c, f, loss := fitPooled(slices.Concat(corpora[:i], corpora[min(i+1, len(corpora)):]))
			fmt.Printf("strong %t, without %q: %s measures, penalty %g, inner loss %.4f\n",
				c.hasStrong(), leftOut, f.name, f.penalty, loss)
			text += fmt.Sprintf("\n%s,", Must(json.Marshal(pooledPrior{leftOut, rounded(t, c)}))(t))
		}
	}
	Check(t, os.WriteFile("pooled.json", []byte(text[:len(text)-1]+"\n]\n"), 0o644))
}
