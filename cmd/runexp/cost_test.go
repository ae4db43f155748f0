package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "runexp/internal/testenv"
)

const givenCosts = "cost={question='20s', answer='5s'}"

// checkSpent checks that every sample of a report takes its 4 minutes, but for less than a question and an answer.
func (p project) checkSpent(strategy string) {
	p.t.Helper()
	found := rows(p.t, p.results(), "strategy", strategy)
	Equal(p.t, "has rows", len(found) > 0, true)
	for _, row := range found {
		seconds := number(p.t, row["cost_seconds"])
		Equal(p.t, "seconds", seconds, 20*number(p.t, row["questions"])+5*number(p.t, row["labels_used"]))
		if seconds > 240 || seconds <= 240-25 {
			p.t.Errorf("%s of %s takes %g seconds", strategy, row["variant"], seconds)
		}
	}
}

func TestACommandKeepsToItsTime(t *testing.T) {
	Slow(t)
	p := newChoosingProject(t, "last")
	sets := []string{givenCosts, "sampling={budgets='4m', strategies='mine'}"}
	p.do(0, "", sets...)
	p.checkSpent("mine")
	p.requests()
	p.do(0, "", sets...)
	Equal(t, "requests of a second run", len(p.requests()), 0)
	p.do(0, "", append(sets, "cost.question=19s")...)
	Equal(t, "asked again at other costs", len(p.requests()) > 0, true)
}

func TestActiveLearningKeepsToItsTime(t *testing.T) {
	Slow(t)
	p := newProject(t)
	p.do(0, "", instantSets(t, givenCosts, "sampling={budgets='4m', strategies=['doubt', 'margin']}",
		"train={epochs=1, learning_rate=1e-2}", "variants.instant={}", "variants.tuned.model.kind=crossencoder")...)
	p.checkSpent("doubt")
	p.checkSpent("margin")
}

func TestABundleKeepsItsFittedCostsAndTakesOthers(t *testing.T) {
	p := newProject(t)
	Write(t, p.config, `
		name = "tiny"
		seeds = "1-3"
		model.kind = "overlap"
		data.sets = "sample"
		sampling.budgets = ["2m", "4m"]
		cost.from = "hand.csv"`)
	times := "question_id,seconds,turn\n"
	for q := range 3 {
		times += fmt.Sprintf("q%d,5,%d\nq%[1]d,5,%[3]d\nq%[1]d,25,%[1]d\n", q, 10+q, 20+q)
	}
	Write(t, p.beside("hand.csv"), times)
	Has(t, p.do(0, "").stderr, "a new question takes 20s and an answer 5s, by 9 grades")
	written := files(t, filepath.Join(p.out, "tiny"))
	Has(t, written["report.html"], "fitted to the times of 9 grades", "At the fitted costs, 20s for a new question")
	Has(t, written["figures/minutes-default.svg"], "minutes of annotation")
	path := p.bundle("")
	Check(t, os.Remove(p.beside("hand.csv")))
	Equal(t, "the bundle's report", reportOf(t, path)["report.html"], written["report.html"])

	repriced := reportOf(t, path, "--set", "cost.question=0s")
	Has(t, repriced["report.html"], "These costs were given", "was spent at 20s for each question")
	row := rows(t, repriced["results.csv"])[0]
	Equal(t, "seconds", number(t, row["cost_seconds"]), 5*number(t, row["labels_used"]))
	Has(t, p.do(exitUsage, "plan").stderr, "cost.from", "hand.csv")
}

func TestCostsChangeNoRunOfACount(t *testing.T) {
	p := newProject(t)
	p.do(0, "", briefSweep()...)
	before := rows(t, p.results())[0]
	p.do(0, "report", briefSweep(givenCosts)...)
	after := rows(t, p.results())[0]
	Equal(t, "run", after["run"], before["run"])
	Equal(t, "priced", []bool{before["cost_seconds"] != "", after["cost_seconds"] != ""}, []bool{false, true})
}

func TestATimeIsRefusedWithoutCosts(t *testing.T) {
	p := newProject(t)
	for set, want := range map[string]string{
		"sampling.budgets=20m":                  "a budget of time needs costs",
		"cost.question=20s":                     "needs cost.answer too",
		"cost.answer=5s":                        "needs cost.question too",
		"cost={question='1s', answer='0s'}":     "cost.answer: must be a time from 1ms",
		"cost={question='1s', from='hand.csv'}": "either the file or those",
		"variants.a.cost.answer=5s":             "cost.answer",
		"sampling.shapes.sample.q2s.20m=4x1":    "a budget of time does not",
	} {
		Has(t, p.do(exitUsage, "plan", set).stderr, want)
	}
	for _, command := range []string{"select", "serve"} {
		out := runexp(t, exitUsage, command, numberedQuiz(t, 30), "--budget", "20m")
		Has(t, out.stderr, "--budget: 20m is a time")
	}
}
