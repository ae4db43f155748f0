package plan

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"runexp/data"
	"runexp/internal/lists"
	"runexp/internal/rng"
	. "runexp/internal/testenv"
	"runexp/sampling"
)

// gradedFor returns a cell's sample and validation sets.
func gradedFor(c *Cell) []data.Answer {
	all := slices.Clone(c.Train.Answers)
	for _, set := range c.Validation {
		all = append(all, set.Answers...)
	}
	return all
}

func timeFor(c *Cell, costs sampling.Costs) time.Duration {
	questions, _ := data.ByQuestion(gradedFor(c))
	return costs.Of(len(questions), len(gradedFor(c)))
}

func TestATimeBuysTheLargestCountThatItPaysFor(t *testing.T) {
	d := course("a", lists.UpTo(30)...)
	uses := []string{"", "validation.select = 'none'", "validation.select = 'last'"}
	for seed := range int64(6) {
		random := rng.New(seed, "costs")
		costs := sampling.Costs{
			Question: time.Duration(random.IntN(40)) * time.Second,
			Answer:   time.Duration(5+random.IntN(10)) * time.Second,
		}
		base := fmt.Sprintf("data.sets = 'a'\nseeds = %d\n%s\n", seed, uses[seed%3])
		timed := Must(drawConfig(t, CurrentRules, base+fmt.Sprintf("cost = {question = '%s', answer = '%s'}\n"+
			"sampling.budgets = ['3m', '7m30s', '15m']\n"+
			"sampling.strategies = ['q2s', 'q2a', '4-each', 'random', 'diverse', 'margin', 'entropy']",
			costs.Question, costs.Answer), d))(t)
		Equal(t, "cells", len(timed.Cells), 21)
		smaller := map[string][]data.Answer{}
		for _, c := range timed.Cells {
			n := len(c.Train.Answers)
			counted := Must(drawConfig(t, CurrentRules,
				base+fmt.Sprintf("sampling = {budgets = [%d, %d], strategies = %q}", n, n+1, c.Strategy), d))(t).Cells
			Equal(t, c.String()+": the sample of its count", c.Train.ID, counted[0].Train.ID)
			if spent, next := timeFor(c, costs), timeFor(counted[1], costs); spent > c.Budget.Time() || next <= c.Budget.Time() {
				t.Errorf("%s at %v: takes %s, and with one more answer %s", c, costs, spent, next)
			}
			ids := idsOf(gradedFor(c))
			lost := lists.Filter(smaller[c.Strategy], func(a data.Answer) bool { return !ids[a.ID] })
			Equal(t, c.String()+": answers lost from the smaller budget", len(lost), 0)
			smaller[c.Strategy] = gradedFor(c)
		}
	}
}

const timedBase = "data.sets = 'a'\ncost = {question = '30s', answer = '10s'}\n"

func TestValidationSetsThatAGraderDoesNotUseTakeNoTime(t *testing.T) {
	text := timedBase + "sampling = {budgets = '2m', strategies = 'q2s'}\n" +
		"[variants.majority]\nmodel.kind = 'majority'\n[variants.tuned]"
	p := Must(drawConfig(t, CurrentRules, text, course("a", lists.UpTo(30)...)))(t)
	Equal(t, "answers", len(p.Cells[0].Train.Answers), 3)
	Equal(t, "answers beside two validation labels", len(p.Cells[1].Train.Answers) < 3, true)
}

func TestATimeThatCannotBeSpentIsRefused(t *testing.T) {
	d := course("a", lists.UpTo(30)...)
	draw := func(text string) error { return Err(drawConfig(t, CurrentRules, timedBase+text, d)) }
	Fails(t, draw("sampling.budgets = '39s'\nvalidation.select = 'none'"), "39s", "the smallest sample takes 40s")
	Fails(t, draw("sampling.budgets = '9h'"), "9h", "take only", `"100%"`)

	unselected := timedBase + "validation.select = 'none'\nsampling = {budgets = '1m', strategies = 'q2a'}"
	answers := Must(drawConfig(t, CurrentRules, unselected, d))(t).Cells[0].Train.Answers
	list := func(budget string) error {
		rows := "answer_id,role,strategy,budget\n"
		for _, a := range answers {
			rows += a.ID + ",train,mine," + budget + "\n"
		}
		path := Write(t, filepath.Join(t.TempDir(), "list.csv"), rows)
		return draw(fmt.Sprintf("data.splits = %q\nvalidation.select = 'none'\n"+
			"sampling = {budgets = %q, strategies = 'mine'}", path, budget))
	}
	Check(t, list("60s"))
	Fails(t, list("59s"), "list.csv lists take 1m", "the budget is 59s")
	Fails(t, list("5m"), "list.csv lists take 1m", "the budget is 5m")
}
