package instant

import (
	"flag"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"

	"runexp/data"
	"runexp/grader"
	"runexp/internal/lists"
	. "runexp/internal/testenv"
	"runexp/sampling"
)

var fitPriors = flag.Bool("fit", false, "fit the priors again")

// A corpus is a training set that has been read.
type corpus struct {
	graded []grader.Graded
	points []*point
}

func gradedOf(d *data.Dataset, answers []data.Answer) (all []grader.Graded) {
	questions := map[string]*grader.Question{}
	for id, q := range d.Questions {
		references := sampling.References(q, new(int64(1)), true)
		questions[id] = &grader.Question{ID: id, Text: q.Text, References: references, Scale: q.Scale}
	}
	for _, a := range answers {
		answer := grader.Answer{ID: a.ID, Text: a.Text, Question: questions[a.Question]}
		all = append(all, grader.Graded{Answer: answer, Label: a.Label, Score: a.Score})
	}
	return all
}

func ungraded(graded []grader.Graded) (all []grader.Answer) {
	for _, a := range graded {
		all = append(all, a.Answer)
	}
	return all
}

// fitPrior minimizes the cross-entropy, in which each corpus counts the same.
func fitPrior(corpora ...corpus) (correct, contradictory []float64) {
	c := semevalConstants(unfitted)
	var z [][]float64
	for _, corpus := range corpora {
		z = append(z, lists.Map(corpus.points, c.standardized)...)
	}
	loss := func(x []float64) float64 {
		c.Correct, c.Contradictory = widened(x[:semevalMeasures+1]), widened(x[semevalMeasures+1:])
		total, i := floats.Dot(x, x)/200, 0
		for _, corpus := range corpora {
			for _, a := range corpus.graded {
				b := c.belief(z[i])
				p := map[string]float64{"correct": b.correct, "incorrect": b.incorrect, "contradictory": b.contradictory}
				total -= math.Log(p[a.Label]) / float64(len(corpus.graded))
				i++
			}
		}
		return total
	}
	loss(minimize(loss, make([]float64, 2*semevalMeasures+2), 200))
	return c.Correct, c.Contradictory
}

// minimize takes up to so many steps from a start.
func minimize(loss func([]float64) float64, start []float64, steps int) []float64 {
	problem := optimize.Problem{Func: loss, Grad: func(gradient, x []float64) { fd.Gradient(gradient, loss, x, nil) }}
	settings := &optimize.Settings{GradientThreshold: 1e-4, MajorIterations: steps}
	result, _ := optimize.Minimize(problem, start, settings, nil)
	return result.X
}

func TestSemEvalsPriorsAreWhatTheirTrainingSetsGive(t *testing.T) {
	if !*fitPriors {
		t.Skip("reads both training sets with the small model, for ten minutes: give -fit")
	}
	NeedCorpus(t)
	l := open(t, realSpec(t, nil))
	corpora := map[string]corpus{}
	var all []*point
	for _, name := range []string{"scientsbank", "beetle"} {
		d := Must(data.Load(t.Context(), name, nil))(t)[0]
		graded := gradedOf(d, d.Train)
		corpora[name] = corpus{graded, Must(l.reader.read(t.Context(), ungraded(graded)))(t)}
		all = append(all, corpora[name].points...)
	}
	var means, deviations [measureCount]float64
	for measure := range means {
		var values []float64
		for _, p := range all {
			values = append(values, p.measures[measure])
		}
		means[measure], deviations[measure] = stat.MeanStdDev(values, nil)
	}
	fmt.Printf("means %.2f\ndeviations %.2f\n", means, deviations)
	for dataset, others := range map[string][]corpus{
		"beetle":      {corpora["scientsbank"]},
		"scientsbank": {corpora["beetle"]},
		"any other":   {corpora["scientsbank"], corpora["beetle"]},
	} {
		correct, contradictory := fitPrior(others...)
		fmt.Printf("for %s %.2f %.2f\n", dataset, correct, contradictory)
		own := semevalConstants(fittedTo(heldOut, dataset))
		if !floats.EqualApprox(own.Correct, correct, 0.02) || !floats.EqualApprox(own.Contradictory, contradictory, 0.02) {
			t.Errorf("the prior for %s is %v, %v", dataset, own.Correct, own.Contradictory)
		}
	}
}
