package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "runexp/internal/testenv"
)

// A request is what a strategy's command reads.
type request struct {
	Round, Count int
	Questions    map[string]any
	Pool, Graded []map[string]any
}

// TestAsAStrategy is the test program in the part of a user's command. Its script holds one word, which says what
// to do. It appends each request to requests.jsonl.
func TestAsAStrategy(t *testing.T) {
	if flag.Arg(0) != "script.txt" {
		t.Skip("other tests run this as a command")
	}
	input := Must(io.ReadAll(os.Stdin))(t)
	log := Must(os.OpenFile("requests.jsonl", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))(t)
	Must(fmt.Fprintf(log, "%s\n", input))(t)
	var r request
	Check(t, json.Unmarshal(input, &r))
	var ids []any
	for _, a := range r.Pool[:r.Count] {
		ids = append(ids, a["id"])
	}
	switch Read(t, "script.txt") {
	case "last":
		ids[0] = r.Pool[len(r.Pool)-1]["id"]
	case "few":
		ids = ids[1:]
	case "many":
		ids = append(ids, r.Pool[r.Count]["id"])
	case "twice":
		ids[0] = ids[1]
	case "unknown":
		ids[0] = "nobody"
	case "again":
		if r.Round > 1 {
			ids[0] = r.Graded[0]["id"]
		}
	case "chatty":
		fmt.Println("loading")
	case "crash":
		fmt.Fprintln(os.Stderr, "KeyError: 'text'")
		os.Exit(3)
	case "hang":
		time.Sleep(time.Hour)
	case "rewrite":
		Write(t, "script.txt", "rewritten")
	case "second round fails":
		if _, err := os.Stat("mended"); err != nil && r.Round == 2 {
			os.Exit(1)
		}
	}
	Check(t, json.NewEncoder(os.Stdout).Encode(ids))
	os.Exit(0)
}

// newChoosingProject has a strategy named mine, whose command follows a script.
func newChoosingProject(t *testing.T, script string) project {
	t.Setenv("RUNEXP_TEST_MAIN", "") // else the test program would act as runexp
	p := newProject(t)
	Write(t, p.config, fmt.Sprintf(`
		name = "tiny"
		model.name = %q
		data.sets = ["sample"]
		train = {epochs = 1, learning_rate = 3e-3, grad_accum = 2, precision = "fp32"}
		[sampling]
		budgets = 12
		rounds = 3
		strategies = ["q2s", "mine"]
		commands.mine = [%q, "-test.run=^TestAsAStrategy$", "script.txt", "; $(no shell)"]
		[variants.tuned]
		[variants.unselected]
		validation.select = "none"
		[variants.majority]
		model.kind = "majority"`, Path("tiny-roberta"), Must(os.Executable())(t)))
	Write(t, p.beside("script.txt"), script)
	return p
}

func (p project) beside(name string) string { return filepath.Join(filepath.Dir(p.config), name) }

// requests returns those that the command has had since the last call.
func (p project) requests() (all []request) {
	text, _ := os.ReadFile(p.beside("requests.jsonl"))
	_ = os.Remove(p.beside("requests.jsonl")) // there may have been none
	for line := range strings.Lines(string(text)) {
		var r request
		Check(p.t, json.Unmarshal([]byte(line), &r))
		all = append(all, r)
	}
	return all
}

func TestACommandSeesOnlyThePoolAndTheGradesOfItsChoices(t *testing.T) {
	Slow(t)
	p := newChoosingProject(t, "first")
	pool := rows(t, p.do(0, "sample", "sampling.budgets=100%").stdout, "variant", "tuned", "role", "train")
	Has(t, p.do(0, "").stdout, "mine")
	requests := p.requests()
	Equal(t, "rounds, which the variants share", len(requests), 3)
	for i, r := range requests {
		Equal(t, "sizes", []int{r.Round, r.Count, len(r.Graded), len(r.Pool)}, []int{i + 1, 4, 4 * i, len(pool) - 4*i})
		questions := map[string]bool{}
		for j, a := range slices.Concat(r.Graded, r.Pool) {
			Equal(t, "id", a["id"], any(pool[j]["answer_id"]))
			questions[pool[j]["question_id"]] = true
			if j < len(r.Graded) {
				Equal(t, "label", a["label"], any(pool[j]["label"]))
			} else {
				Equal(t, "fields: an id, a question and a text", len(a), 3)
			}
		}
		Equal(t, "questions", len(r.Questions), len(questions))
	}
	sample := p.do(0, "sample").stdout
	for _, variant := range []string{"tuned", "unselected", "majority"} {
		got := rows(t, sample, "variant", variant, "strategy", "mine", "role", "train")
		Equal(t, "the last answer of "+variant, got[len(got)-1]["answer_id"], pool[11]["answer_id"])
		Equal(t, "size", rows(t, p.results(), "variant", variant, "strategy", "mine")[0]["train_answers"], "12")
	}
	Has(t, Read(t, p.out, "tiny", "report.html"), "The samples of mine were chosen by the command")
}

func TestOnlyARunWithAnUnchosenSampleStartsACommand(t *testing.T) {
	Slow(t)
	p := newChoosingProject(t, "first")
	p.do(0, "", "sampling.strategies=q2s")
	for _, command := range []string{"plan", "sample", "status", "report", "bundle"} {
		p.do(0, command)
	}
	Equal(t, "requests before a run", len(p.requests()), 0)

	var workers sync.WaitGroup
	for range 2 {
		workers.Go(func() { p.do(0, "") })
	}
	workers.Wait()
	Equal(t, "requests of two workers", len(p.requests()), 3)
	want := p.results()

	Check(t, os.Remove(p.beside("script.txt")))
	for _, command := range []string{"", "status", "report", "bundle"} {
		p.do(0, command)
	}
	Equal(t, "results without the script", p.results(), want)
	bundle := filepath.Join(p.out, "tiny.zip")
	other := t.TempDir()
	runexp(t, 0, "report", bundle, "--out", other)
	Equal(t, "a bundle's results", Read(t, other, "tiny", "results.csv"), want)
	Has(t, runexp(t, 0, "bundle", "--restore", bundle, "--out", other).stderr, "may run the command", "script.txt")
	runexp(t, 0, "report", filepath.Join(other, "tiny", "restored.toml"), "--out", other)
	Equal(t, "restored results", Read(t, other, "tiny", "results.csv"), want)
	Equal(t, "requests after a run", len(p.requests()), 0)

	Write(t, p.beside("script.txt"), "last")
	p.do(0, "")
	Equal(t, "requests after a change", len(p.requests()), 3)
	runOf := func(results string) string { return rows(t, results, "strategy", "mine")[0]["run"] }
	Equal(t, "the same run", runOf(p.results()) == runOf(want), false)
}

func TestACommandResumesAfterItsLastRound(t *testing.T) {
	Slow(t)
	p := newChoosingProject(t, "second round fails")
	Has(t, p.do(exitFailed, "").stderr, "in round 2")
	p.requests()
	Write(t, p.beside("mended"), "")
	p.do(0, "")
	Equal(t, "the first round after resuming", p.requests()[0].Round, 2)
}

func TestACommandsFaultIsNamed(t *testing.T) {
	Slow(t)
	for script, want := range map[string]string{
		"few":     `it chose 3 answers, and "count" asks for 4`,
		"many":    `it chose 5 answers, and "count" asks for 4`,
		"twice":   `" twice`,
		"unknown": `it chose "nobody", which is the id of no answer`,
		"again":   "which an earlier round chose",
		"chatty":  `it printed "loading\n`,
		"crash":   "exit status 3; its stderr ends with:\nKeyError: 'text'",
		"rewrite": "script.txt has changed",
	} {
		Has(t, newChoosingProject(t, script).do(exitFailed, "").stderr, "sample, mine, 12, seed 1", want)
	}
	p := newChoosingProject(t, "hang")
	Has(t, p.do(exitFailed, "", "sampling.timeout=1s").stderr, "no answer within 1s", "sampling.timeout")
	Has(t, p.do(exitFailed, "", `sampling.commands.mine=["./nothing"]`).stderr, "it cannot start")
	Has(t, p.do(exitUsage, "", "sampling.commands.mine=python3 choose.py").stderr, "must be a list")
	Has(t, p.do(exitUsage, "", `sampling.commands.q2s=["a"]`).stderr, "q2s is built in")
}
