package main

import (
	"encoding/xml"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"runexp/internal/overwrite"
	"runexp/internal/store"
	. "runexp/internal/testenv"
)

// stagedProject adds a second stage, and a retraining.
func stagedProject(t *testing.T) project {
	p := newProject(t)
	Write(t, p.config, Read(t, p.config)+`
		[variants.default]
		[variants.later]
		start = {variant = "default", budget = "100%"}
		sampling = {budgets = [0, 8], strategies = ["q2s"]}
		[variants.ft]
		start = {variant = "default", take = "settings"}
		sampling.budgets = ["100%"]`)
	return p
}

func (p project) row(having ...string) map[string]string {
	p.t.Helper()
	found := rows(p.t, p.results(), append(having, "metric", "macro_f1")...)
	if len(found) != 1 {
		p.t.Fatalf("%d rows have %q", len(found), having)
	}
	return found[0]
}

func (p project) record(row map[string]string) *store.Run {
	return Must(store.Store{Dir: p.out}.Run(row["run"]))(p.t)
}

func TestALaterStageStartsFromEachWinner(t *testing.T) {
	p := stagedProject(t)
	// With a rate this low, a stage stays where it started.
	out := p.do(0, "", "variants.later.train.learning_rate=1e-30")
	Lacks(t, out.stderr, "replaying")
	Equal(t, "weights left", p.glob("weights/*"), nil)
	for _, split := range []string{"ua", "uq"} {
		first := p.row("variant", "default", "budget", "100%", "split", split)
		zero := p.row("variant", "later", "budget", "0", "split", split)
		later := p.row("variant", "later", "budget", "8", "split", split)
		Equal(t, "at 0", zero["run"]+zero["epoch"], first["run"]+first["epoch"])
		Equal(t, "start", fmt.Sprint(*p.record(later).Start), "{"+first["run"]+" "+first["epoch"]+"}")
		Equal(t, "probabilities", p.probabilities(later), p.probabilities(first))

		ft := p.row("variant", "ft", "split", split)
		want := p.record(first).Settings
		want.Epochs = Must(strconv.Atoi(first["epoch"]))(t)
		Equal(t, "FT's settings", p.record(ft).Settings, want)
		got := []string{ft["epoch"], ft["train_answers"], ft["validation_answers"]}
		Equal(t, "FT", got, []string{first["epoch"], "126", "0"})
	}
}

func TestAStageAddedLaterReplaysItsParentUnlessWeightsWereKept(t *testing.T) {
	Slow(t)
	fresh := stagedProject(t)
	fresh.do(0, "")
	for _, keep := range []bool{false, true} {
		p := stagedProject(t)
		p.do(0, "", "variants.later=none", fmt.Sprint("store.keep_weights=", keep))
		Equal(t, "replayed", strings.Contains(p.do(0, "").stderr, "replaying"), !keep)
		Equal(t, "results", p.results(), fresh.results())
	}
}

func TestAStageFailsWithItsParent(t *testing.T) {
	p := stagedProject(t)
	diverged := p.do(exitFailed, "", "variants.default.train.learning_rate=1e30")
	Has(t, diverged.stderr, "every run of the stage before it failed")
	Has(t, Read(t, p.out, "tiny", "tables", "table10.txt"), "failed")
	noParent := p.do(exitUsage, "", "variants.later.start.budget=7")
	Has(t, noParent.stderr, "variants.later: start:", "default has no trained cell")
	ambiguous := p.do(exitUsage, "", "variants.later.start.budget=30%", "variants.later.sampling.strategies=random")
	Has(t, ambiguous.stderr, "give start.data, start.budget or start.strategy")
}

// files reads a folder, without the store's manifest.
func files(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	Check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path != "manifest.json" && path != overwrite.RecordFile {
			all[path] = Read(t, dir, path)
		}
		return err
	}))
	return all
}

const awkward = `50% R&D_#1 $x^2$ \end{table} [é電] <script>`

// awkwardReport has a variant, and answers, that markup would misread.
func awkwardReport(t *testing.T) (dir string) {
	p := stagedProject(t)
	corpus := filepath.Join(filepath.Dir(p.config), "a&b_#%")
	const questionStart = `<question id="q%d"><questionText>Why?</questionText>` +
		`<referenceAnswers><referenceAnswer>So.</referenceAnswer></referenceAnswers><studentAnswers>`
	const answer = `<studentAnswer id="%d.%d.%d" accuracy="%s">&lt;script>alert(1)&lt;/script></studentAnswer>`
	for folder, n := range map[string]int{"training/3way/beetle": 4, "test/3way/beetle/test-unseen-answers": 1} {
		for q := range n {
			text := fmt.Sprintf(questionStart, q)
			for i, label := range slices.Repeat([]string{"correct", "incorrect", "contradictory"}, 3) {
				text += fmt.Sprintf(answer, n, q, i, label)
			}
			Write(t, filepath.Join(corpus, folder, fmt.Sprint(q, ".xml")), text+"</studentAnswers></question>")
		}
	}
	p.do(0, "", "data.sets=["+strconv.Quote(corpus)+"]", "variants.'"+awkward+"'={}",
		"name=50% a&b_#", "report.tensorboard=true")
	return filepath.Join(p.out, "50% a&b_#")
}

func TestUsersTextStaysTextInAReport(t *testing.T) {
	all := files(t, awkwardReport(t))
	Has(t, all["report.html"], "&lt;script&gt;alert(1)", "50% R&amp;D_#1")
	Has(t, all[".written"], "tensorboard/default-a-b-beetle-q2s-30-seed-1-0.003-")
	for name, content := range all {
		if strings.HasSuffix(name, ".svg") {
			Check(t, xml.Unmarshal([]byte(content), new(struct{})))
		}
		if strings.HasSuffix(name, ".svg") || strings.HasSuffix(name, ".html") {
			Equal(t, "a script in "+name, strings.Contains(content, "<script"), false)
		}
	}
}

func TestTheLaTeXCompiles(t *testing.T) {
	NeedProgram(t, "pdflatex")
	c := exec.Command("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "tables.tex")
	c.Dir = awkwardReport(t)
	if out, err := c.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
}

// testdata/store-v1 must stay as it is: it stands for the stores that users have.
func TestAStoreOfFormat1OpensWhole(t *testing.T) {
	checkStore(t, "store-v1", "7 runs: 7 done")
	checkStore(t, "store-v1-recipes", "3 runs: 3 done")
	checkStore(t, "store-v1-graders", "2 runs: 2 done")
	checkStore(t, "store-v1-pruned", "4 runs: 4 done")
}

// testdata/store-v1-rules was made by rules that have been corrected since.
func TestAStoreReportsAsItWasUntilItRunsByCorrectedRules(t *testing.T) {
	checkStore(t, "store-v1-rules", "6 runs: 6 done")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir := Copy(t, "store-v1-rules")
	p := project{t, filepath.Join(dir, "tiny.toml"), dir}
	Has(t, p.do(0, "", "model.name="+Path("tiny-roberta")).stderr, "6 runs, 0 done")
	Has(t, p.do(0, "status", "model.name="+Path("tiny-roberta")).stdout, "6 runs: 6 done")
}

func checkStore(t *testing.T, name, status string) {
	dir := Copy(t, name)
	p := project{t, filepath.Join(dir, "tiny.toml"), dir}
	Has(t, p.do(0, "status").stdout, status, "0 test scores missing")
	p.do(0, "report")
	got := rows(t, p.results())
	want := rows(t, Read(t, dir, "expected.csv"))
	Equal(t, "rows", len(got), len(want))
	for i, row := range want {
		for column, value := range row {
			Equal(t, fmt.Sprint(column, " of row ", i), got[i][column], value)
		}
	}
}
