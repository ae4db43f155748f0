package tables

import (
	"math"
	"testing"
	"time"

	"runexp/internal/figure"
	"runexp/internal/lists"
	. "runexp/internal/testenv"
	"runexp/results/internal/input"
	"runexp/results/internal/scores"
	"runexp/sampling"
)

// priced returns a study in which Q2S's lead ends when a question costs 8/7 of an answer.
func priced(question time.Duration) *input.Experiment {
	e := shaped(4, -1.25)
	e.Config.Costs = &input.Costs{Costs: sampling.Costs{Question: question, Answer: 10 * time.Second}}
	return e
}

func TestTheCostsDecideWhoLeads(t *testing.T) {
	answer := func(e *input.Experiment) string { return spendingFindings(newExperiment(scores.New(e)))[0].Answer }
	Has(t, answer(priced(0)), "At the given costs, 0s for a new question and 10s for an answer, Q2S leads")
	Has(t, answer(priced(time.Minute)), "1m for a new question and 10s for an answer, Q2A leads")

	once := priced(time.Minute)
	once.Cells = lists.Filter(once.Cells, func(c *input.Cell) bool { return c.Budget == "32" })
	Has(t, answer(once), "An answer takes the scores of Q2S and Q2A at two budgets")
	for _, c := range once.Cells {
		c.Budget = "40m"
	}
	Has(t, answer(once), "Q2S leads: for equal time")
}

func TestAPointLiesAtItsMinutes(t *testing.T) {
	panel := timeFigures(newExperiment(scores.New(priced(time.Minute))))[0].Panels[0].(figure.Lines)
	Equal(t, "steps", panel.Steps, []string{"4", "8", "16", "32", "64", "128", "256", "512", "1024"})
	for i, questions := range []float64{32, 8, 2} {
		p := panel.Series[i].Points[0]
		minutes := 4 * math.Exp2(float64(p.Step)+p.Shift)
		if math.Abs(minutes-(questions+32.0/6)) > 1e-9 || p.Lo >= p.Hi {
			t.Errorf("%s starts at %g minutes, with %+v", panel.Series[i].Name, minutes, p)
		}
	}
}
