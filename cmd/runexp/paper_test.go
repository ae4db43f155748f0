package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

// typeset compiles paper.tex, and returns its text. It fails the test on an overfull box, a float that is higher than
// the page, a fault of a label, or any text under 8 pt.
func typeset(t *testing.T, dir string) string {
	t.Helper()
	command := func(name string, args ...string) []byte {
		c := exec.Command(name, args...)
		c.Dir = dir
		out, err := c.Output()
		if err != nil {
			t.Fatalf("%s: %v:\n%s", name, err, out)
		}
		return out
	}
	for range 2 {
		command("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex")
	}
	for line := range strings.Lines(Read(t, dir, "paper.log")) {
		for _, fault := range []string{"Overfull", "Float too large", "multiply defined", "undefined references"} {
			if strings.Contains(line, fault) {
				t.Error(line)
			}
		}
	}
	var pdf struct {
		Fonts []struct {
			Size float64 `xml:"size,attr"`
		} `xml:"page>fontspec"`
	}
	const zoom = 3 // sizes are rounded to whole numbers after it
	Check(t, xml.Unmarshal(command("pdftohtml", "-xml", "-i", "-stdout", "-zoom", fmt.Sprint(zoom), "paper.pdf"), &pdf))
	Equal(t, "it has text", len(pdf.Fonts) > 0, true)
	for _, font := range pdf.Fonts {
		if font.Size < 8*zoom {
			t.Errorf("some text is in %.1f pt", font.Size/zoom)
		}
	}
	return strings.Join(strings.Fields(string(command("pdftotext", "paper.pdf", "-"))), " ")
}

func needTypesetting(t *testing.T) {
	for _, program := range []string{"pdflatex", "pdftohtml", "pdftotext"} {
		NeedProgram(t, program)
	}
}

func TestTheExamplePaperFitsItsColumns(t *testing.T) {
	needTypesetting(t)
	NeedHub(t, "sentence-transformers/all-MiniLM-L6-v2")
	dir := t.TempDir()
	for _, name := range []string{"paper.toml", "paper.tex", "longest.csv"} {
		Write(t, filepath.Join(dir, name), Read(t, Path("..", "examples", "paper", name)))
	}
	p := project{t: t, config: filepath.Join(dir, "paper.toml"), out: filepath.Join(dir, "runs")}
	p.do(0, "")
	Has(t, typeset(t, dir), "Weighted F1", "Longest", "worse than Word overlap at the same budget", "Fewer labels")
}

// One report has tables for the page's width, and one for a column's. Their labels must not collide.
func TestEveryTableOfTwoReportsFitsOneTwoColumnPaper(t *testing.T) {
	Slow(t)
	needTypesetting(t)
	t.Setenv("RUNEXP_DATA", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
	dir := t.TempDir()
	report := func(out string, sets ...string) {
		args := []string{"report", Path("bundle-v1", "thesis.zip"), "--out", filepath.Join(dir, out)}
		for _, set := range sets {
			args = append(args, "--set", set)
		}
		runexp(t, 0, args...)
	}
	report("a", "report.labels=true", "report.seconds=true")
	report("b", "report.metric=accuracy", "report.latex={float='table', label='50% b', notes='apart'}",
		`report.names.variants.default='R&D_#1 \input{x}'`, "report.baseline.variant=majority",
		"report.compare.few={system={variant='default', budget='5%', strategy='q2s'}, against={variant='overlap'}}")

	paper, _, _ := strings.Cut(Read(t, Path("..", "examples", "paper", "paper.tex")), `\maketitle`)
	paper += `See \ref{tab:table7}, \ref{tab:thesis:table7} and \ref{tab:50+25+20b:table7}.` + "\n"
	names := Must(filepath.Glob(filepath.Join(dir, "a", "thesis", "tables", "*.csv")))(t)
	for _, name := range names {
		paper += fmt.Sprintf("\\input{a/thesis/tables/%s}\n", strings.TrimSuffix(filepath.Base(name), ".csv"))
	}
	paper += `\clearpage\input{b/thesis/tables/table7}\input{b/thesis/tables/table8}\input{b/thesis/tables/chosen}`
	Write(t, filepath.Join(dir, "paper.tex"), paper+`\end{document}`)
	Has(t, typeset(t, dir), "(continued)", "Accuracy", `R&D_#1`)

	Equal(t, "results.csv", Read(t, dir, "b", "thesis", "results.csv"), Read(t, dir, "a", "thesis", "results.csv"))
	Has(t, Read(t, dir, "b", "thesis", "tables", "table7-notes.tex"), "worse than majority")
	Lacks(t, Read(t, dir, "b", "thesis", "tables", "table7.tex"), "worse")
}

func TestAReportThatNamesNothingIsRefusedBeforeAnyWork(t *testing.T) {
	p := newProject(t)
	const against = "report.compare.x={against={budget=0}, system="
	for set, want := range map[string]string{
		"report.metric=rmse":                           `no metric "rmse"; choose one of macro_f1`,
		"report.names.variants.ft=FT":                  `report.names.variants: the experiment has no "ft"`,
		"report.names.strategies.q2s=Q2A":              `q2s and q2a would both be called "Q2A"`,
		"report.baseline.variant=llm":                  `no variant is called "llm"`,
		"report.compare.x.system.budget=0":             "needs both sides",
		against + "{budget='7%'}}":                     "system: names no cell",
		against + "{budget='30%'}}":                    `names 2 cells; write one of {variant = "default", budget = "30%"`,
		against + "{budget='0%'}}":                     "both sides are",
		against + "{budget='100%', strategie='none'}}": "did you mean strategy?",
	} {
		Has(t, p.do(exitUsage, "", set).stderr, want)
	}
	Has(t, p.do(exitUsage, "", "variants.a={}", "variants.b.data.max_test=9",
		"report.compare.x={system={variant='a', budget=0}, against={variant='b', budget=0}}").stderr, "cannot be paired")
	if _, err := os.Stat(p.out); err == nil {
		t.Error("a refused config made the store")
	}
}

func TestVariantsWithDifferentSamplesAreNamedInTheTablesOfData(t *testing.T) {
	p := newProject(t)
	p.do(0, "", "model.kind=overlap", "sampling={strategies='random', budgets=[20]}", "variants.a={}",
		"variants.b.sampling.budgets=[10]", "variants.c.data.max_train=15",
		"variants.d.validation.counts.sample.uq={questions=2,references=2,correct=10,incorrect=10,contradictory=8}")
	for name, keys := range map[string][]string{"table5": {"Data", "Strategy"}, "table6": {"Data", "Set"}} {
		seen := map[string]bool{}
		for _, row := range rows(t, Read(t, p.out, "tiny", "tables", name+".csv")) {
			label := fmt.Sprint(row[keys[0]], row[keys[1]], row["Variant"])
			Equal(t, name+" repeats "+label, seen[label], false)
			seen[label] = true
		}
	}
	capped := rows(t, Read(t, p.out, "tiny", "tables", "table5.csv"), "Variant", "c")
	Has(t, capped[0]["20"], "15 in ")
}
