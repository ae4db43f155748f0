package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/internal/hub"
	. "runexp/internal/testenv"
)

// tinyInstant returns the flags for tiny models, and gives the test a cache of its own.
func tinyInstant(t *testing.T) []string {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	return []string{"--checkpoint", Path("tiny-roberta"), "--embeddings", Path("tiny-bert"), "--device", "cpu"}
}

func instantSets(t *testing.T, more ...string) []string {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	return append([]string{"model.kind=instant", "instant.embeddings=" + Path("tiny-bert")}, more...)
}

func TestATeacherGradesAClassWithNoConfigAndAuditsIt(t *testing.T) {
	Slow(t)
	tiny := tinyInstant(t)
	c := newClass(t, "answers.xlsx")
	marks := map[string]string{"correct": "2", "incorrect": "1", "contradictory": "0"}
	first := c.round("1.xlsx", marks, append(tiny, "--strategy", "doubt")...)
	questions := map[string]bool{}
	for _, id := range first {
		questions[strings.Split(id, ".")[0]] = true
	}
	Equal(t, "questions", len(questions), 12)
	graded := []string{"--graded", c.path("1.xlsx")}
	second := c.round("2.csv", marks, slices.Concat(tiny, graded, []string{"--strategy", "doubt"})...)
	graded = append(graded, "--graded", c.path("2.csv"))
	audited := c.round("audit.csv", marks, slices.Concat(tiny, graded, []string{"--strategy", "audit"})...)
	byHand := slices.Concat(first, second, audited)
	Equal(t, "different answers", len(slices.Compact(slices.Sorted(slices.Values(byHand)))), 120+len(audited))

	grade := slices.Concat([]string{"grade", c.answers}, tiny, graded)
	before := runexp(t, 0, grade...)
	Has(t, before.stderr, "120 were graded already", "is not known")
	Lacks(t, before.stderr, "% right")
	Has(t, before.stdout, ",grade,review,confidence,estimate,p_0,p_1,p_2,reason,evidence,graded_by,machine_grade\n")
	right := 0
	for _, id := range audited {
		row := rows(t, before.stdout, "ID", id)[0]
		Equal(t, "the flag of a drawn answer", []string{row["review"], row["reason"]}, []string{"no", ""})
		Has(t, row["evidence"], "] ")
		if row["grade"] == marks[c.labels[id]] {
			right++
		}
	}

	after := runexp(t, 0, append(grade, "--audit", c.path("audit.csv"))...)
	Has(t, after.stderr, fmt.Sprintf("found %d of %d right", right, len(audited)), "90% interval",
		fmt.Sprint(len(byHand), " were graded already"))
	for _, row := range rows(t, after.stdout) {
		if slices.Contains(byHand, row["ID"]) {
			Equal(t, "the teacher's grade", []string{row["grade"], row["review"]}, []string{marks[c.labels[row["ID"]]], "no"})
		} else {
			Equal(t, "the audited grade", row["grade"], rows(t, before.stdout, "ID", row["ID"])[0]["grade"])
		}
	}

	skipped := Write(t, c.path("skipped.csv"), strings.Replace(Read(t, c.path("audit.csv")), ",2,random", ",,random", 1))
	for want, flags := range map[string][]string{
		"that `runexp select --strategy audit` wrote": {"--audit", c.path("2.csv")},
		"an audit that skips answers":                 {"--audit", skipped},
		"leave it out of --graded":                    {"--audit", c.path("audit.csv"), "--graded", c.path("audit.csv")},
		"is an input file":                            {"--audit", c.path("audit.csv"), "-o", c.path("audit.csv")},
		"do not go with --model":                      {"--model", Path("tiny-roberta")},
		"--embeddings: ./nowhere":                     {"--embeddings", "./nowhere"},
		"--nli good=entailment":                       {"--nli", "good=entailment"},
	} {
		Has(t, runexp(t, exitUsage, slices.Concat(grade, flags)...).stderr, want)
	}
}

func TestTheInstantGraderNeedsNoGradeAndNoReference(t *testing.T) {
	sheet := Write(t, filepath.Join(t.TempDir(), "a.csv"), "question,answer\nWhy?,It is hot.\nWhy?,.\nWhy?,\n")
	got := rows(t, runexp(t, 0, append([]string{"grade", sheet}, tinyInstant(t)...)...).stdout)
	Equal(t, "reasons", []string{got[0]["reason"], got[1]["reason"], got[2]["grade"]},
		[]string{"unlike any graded answer", "has no words", "blank"})
}

func TestAnInstantExperimentIsExportedAsItWasTested(t *testing.T) {
	Slow(t)
	p := newProject(t)
	sets := instantSets(t, "sampling={budgets=['0%', '30%'], strategies='q2s'}", "train.precision=auto")
	Has(t, p.do(0, "", sets...).stderr, "2 runs, 0 done")
	Has(t, Read(t, p.out, "tiny", "tables.md"), "A Gaussian process was fitted", "not counted in a budget")
	Has(t, p.do(0, "plan", append(sets, "instant.decide=likeliest")...).stdout, "2 runs: 0 done")
	Has(t, p.do(exitUsage, "plan", append(sets, "instant.stack=1")...).stderr, "--set: instant.stack: must be")

	model := strings.TrimSpace(p.do(0, "export", sets...).stdout)
	p.do(0, "export", sets...)
	Has(t, Read(t, model, "README.md"), "holds the 30 graded answers")
	graded := runexp(t, 0, "grade", newClass(t, "answers.csv").answers, "--model", model).stdout
	want := p.probabilities(p.row("budget", "30%", "split", "ua"))
	for i, row := range rows(t, p.do(0, "sample --text", sets...).stdout, "role", "ua") {
		if got := number(t, rows(t, graded, "ID", row["answer_id"])[0]["p_correct"]); math.Abs(got-want[i][0]) > 1e-4 {
			t.Errorf("%v in the sheet, and %v in the test", got, want[i])
		}
	}
}

func TestDoubtChoosesOneSampleForEveryKindOfGrader(t *testing.T) {
	Slow(t)
	p := newProject(t)
	sets := instantSets(t, "sampling={budgets='30%', strategies=['q2s', 'doubt']}", "train={epochs=1, learning_rate=1e-2}",
		"variants.instant={}", "variants.tuned.model.kind=crossencoder")
	p.do(0, "", sets...)
	sample := p.do(0, "sample", sets...).stdout
	chosen := idsIn(t, sample, "variant", "instant", "strategy", "doubt")
	Equal(t, "the other kind's", idsIn(t, sample, "variant", "tuned", "strategy", "doubt", "role", "train"), chosen)
	drawn := idsIn(t, sample, "variant", "instant", "strategy", "q2s")
	Equal(t, "size, and q2s's", []any{len(slices.Compact(chosen)), slices.Equal(chosen, drawn)}, []any{30, false})
	Has(t, p.do(0, "", sets...).stderr, "all 4 runs are in the store")
}

func TestReplayWritesATableAndAFigure(t *testing.T) {
	Slow(t)
	out := t.TempDir()
	args := []string{"replay", "sample", "--labels", "2-way", "--audit-size", "10", "--out", out}
	args = append(args, tinyInstant(t)...)
	Has(t, runexp(t, 0, args...).stdout, "By hand for 95%", "Machine right there", "by sheets", "audits there")
	for _, row := range rows(t, Read(t, out, "replay-sample-2way", "replay.csv")) {
		if number(t, row["80%"]) < 80 || number(t, row["80%"]) <= number(t, row["10%"]) {
			t.Errorf("got %v", row)
		}
	}
	Has(t, Read(t, out, "replay-sample-2way", "replay.svg"), "doubt", "usual grade")
	Has(t, runexp(t, exitUsage, append(args, "--step", "0")...).stderr, "at least 1")
}

// These folders of testdata must stay as they are. They name their models from there.
func TestAnInstantExportOfEachFormatOpensWhole(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Chdir(Path())
	checkInstantExport(t, "instant-v1")
	checkInstantExport(t, "instant-v2")
}

func checkInstantExport(t *testing.T, folder string) {
	got := rows(t, runexp(t, 0, "grade", "instant-v1/answers.csv", "--model", folder, "--device", "cpu").stdout)
	for i, want := range rows(t, Read(t, folder, "expected.csv")) {
		Equal(t, "evidence", got[i]["evidence"], want["evidence"])
		if math.Abs(number(t, got[i]["p_correct"])-number(t, want["p_correct"])) > 5e-3 { // bf16, on a CPU that has it
			t.Errorf("got %v, want %v", got[i], want)
		}
	}
}

func TestAStrongModelThatIsNamedMustOpen(t *testing.T) {
	grade := append([]string{"grade", Path("instant-v1", "answers.csv")}, tinyInstant(t)...)
	small := runexp(t, 0, grade...).stdout
	Equal(t, "a strong model changes the grades",
		runexp(t, 0, append(grade, "--strong", Path("tiny-deberta"))...).stdout != small, true)
	Has(t, runexp(t, exitFailed, append(grade, "--strong", "./nowhere")...).stderr, "./nowhere")
}

// The small models are linked into a cache that lacks the strong one.
func TestTheUsualStrongModelIsDoneWithoutOffline(t *testing.T) {
	const encoder = "sentence-transformers/all-MiniLM-L6-v2"
	NeedHub(t, Small)
	NeedHub(t, encoder)
	grade := []string{"grade", Path("instant-v1", "answers.csv"), "--device", "cpu"}
	small := runexp(t, 0, append(grade, "--strong", "none")...).stdout
	cache := t.TempDir()
	for _, id := range []string{Small, encoder} {
		folder := "models--" + strings.ReplaceAll(id, "/", "--")
		Check(t, os.Symlink(filepath.Join(hub.FromEnv().Cache, folder), filepath.Join(cache, folder)))
	}
	t.Setenv("HF_HUB_CACHE", cache)
	t.Setenv("HF_HUB_OFFLINE", "1")
	without := runexp(t, 0, grade...)
	Equal(t, "grades", without.stdout, small)
	Has(t, without.stderr, "The stronger model could not be used", "DeBERTa-v3-large")
}

func TestRecordRunsByItsNameThoughThatIsNearACommands(t *testing.T) {
	Slow(t)
	args := []string{"record", "--out", t.TempDir(), "--device", "cpu"}
	for _, set := range instantSets(t, "model.name="+Path("tiny-roberta"), "instant.strong="+Path("tiny-deberta"),
		"data.sets=sample", "seeds='1-2'", "train.epochs=1") {
		args = append(args, "--set", set)
	}
	Has(t, runexp(t, 0, args...).stdout, "Table 11", "default ensemble", "tiny-roberta + tiny-deberta")
}
