package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runexp/internal/overwrite"
	. "runexp/internal/testenv"
)

const fourAnswers = "id,question,reference,answer\n1,Why?,So.,one\n2,Why?,So.,two\n3,Why?,So.,three\n4,Why?,So.,four\n"

func sheetIn(t *testing.T, text string) string {
	return Write(t, filepath.Join(t.TempDir(), "f.csv"), text)
}

func TestMachineGradesThatComeBackStayTheMachines(t *testing.T) {
	const two, three = "the wire has come loose", "some metal rusted away" // no near misses of the others
	unlike := strings.NewReplacer("two", two, "three", three)
	answers := sheetIn(t, unlike.Replace(fourAnswers))
	back := sheetIn(t, unlike.Replace(`id,question,reference,answer,grade,review,confidence,p_correct,p_incorrect
1,Why?,So.,one,correct,no,,,
2,Why?,So.,two,correct,yes,0.6,0.6,0.4
3,Why?,So.,three,correct,no,0.6,0.6,0.4
4,Why?,So.,four,incorrect,yes,0.6,0.6,0.4`))
	out := runexp(t, 0, "grade", answers, "--graded", back, "--model", Path("model-v2"), "--threshold", "0")
	Has(t, out.stderr, "2 grades are the machine's", "2 were graded already", "flagged before, and not reviewed: 1")
	var got []string
	for _, row := range rows(t, out.stdout) {
		got = append(got, row["graded_by"]+" "+row["review"])
	}
	Equal(t, "origins", got, []string{"person no", "machine yes", "machine no", "person no"})
	Has(t, runexp(t, 0, "grade", answers, "--graded", back, "--model", Path("tiny-roberta")).stderr, " 2 validation")
	left := rows(t, runexp(t, 0, "select", answers, "--graded", back, "--budget", "100%").stdout)
	Equal(t, "left", []string{left[0]["answer"], left[1]["answer"], fmt.Sprint(len(left))}, []string{two, three, "2"})
	Has(t, runexp(t, 0, "data", back).stdout, "2 are graded, 2 are not")
}

func TestAMisspeltGradeIsRefusedByEveryCommand(t *testing.T) {
	answers := sheetIn(t, fourAnswers)
	graded := sheetIn(t, "id,grade\n1,correct\n2,corect\n3,incorrect")
	for _, command := range [][]string{{"data"}, {"select", "--budget", "1"}, {"grade", "--model", Path("model-v2")}} {
		Has(t, runexp(t, exitUsage, append(command, answers, "--graded", graded)...).stderr, graded+":3", "corect")
	}
}

func TestOneClassIsNeitherTrainedOnNorTrusted(t *testing.T) {
	c := newClass(t, "answers.csv")
	c.round("1.csv", map[string]string{"correct": "correct", "incorrect": "correct", "contradictory": "correct"})
	Has(t, c.do(exitUsage, "", c.sets("1.csv")...).stderr, `every answer to train on has the grade "correct"`)
	Has(t, runexp(t, exitUsage, "replay", c.path("1.csv")).stderr, `every grade is "correct"`)
	args := []string{"grade", sheetIn(t, fourAnswers), "--graded", sheetIn(t, "id,grade\n1,correct\n2,correct")}
	for _, model := range [][]string{tinyInstant(t), {"--model", Path("tiny-roberta")}} {
		Has(t, runexp(t, 0, append(args, model...)...).stderr, "All your grades are", "0 answers are left to the machine")
	}
}

func TestATeachersErrorsNameFlagsAndNoKeys(t *testing.T) {
	answers := sheetIn(t, fourAnswers)
	unnamed := Copy(t, "tiny-roberta")
	names := strings.NewReplacer("ENTAILMENT", "A", "NEUTRAL", "B", "CONTRADICTION", "C")
	Write(t, filepath.Join(unnamed, "config.json"), names.Replace(Read(t, unnamed, "config.json")))
	for want, args := range map[string][]string{
		"such as --classes": {"grade", answers, "--model", unnamed},
		"=contradiction,":   {"grade", answers, "--checkpoint", unnamed, "--embeddings", "none"},
		"correct --classes": {"grade", answers, "--model", Path("tiny-roberta"), "--classes", "X=neutral"},
		"--column answer=":  {"select", sheetIn(t, "question,essay\nQ,a"), "--budget", "1"},
		"with --labels":     {"data", sheetIn(t, "question,answer,grade\nQ,a,x"), "--labels", "2-way"},
	} {
		stderr := runexp(t, exitUsage, args...).stderr
		Has(t, stderr, want)
		Lacks(t, stderr, "in a config", "model.classes")
	}
}

func TestEveryCommandKeepsAnEditedOutput(t *testing.T) {
	Slow(t)
	p := newProject(t)
	sets := []string{"sampling={budgets='100%', strategies='q2s'}", "train={epochs=1, learning_rate=1e-2}"}
	p.do(0, "", sets...)
	answers := sheetIn(t, fourAnswers)
	in := func(name string) string { return filepath.Join(p.out, "tiny", name) }
	for _, c := range []struct {
		args       []string
		file, kept string
	}{
		{[]string{"select", answers, "--budget", "1", "-o", in("s.csv")}, "s.csv", "s.kept-1.csv"},
		{[]string{"grade", answers, "--model", Path("model-v2"), "-o", in("g.xlsx")}, "g.xlsx", "g.kept-1.xlsx"},
		{p.args("predictions -o "+in("p.csv"), sets...), "p.csv", "p.kept-1.csv"},
		{p.args("bundle -o "+in("b.zip"), sets...), "b.zip", "b.kept-1.zip"},
		{p.args("report", sets...), "results.csv", "kept-1/results.csv"},
		{p.args("export", sets...), "model/README.md", "model/kept-1/README.md"},
	} {
		runexp(t, 0, c.args...)
		Lacks(t, runexp(t, 0, c.args...).stderr, "kept-")
		edited := Read(t, in(c.file)) + "\xe9 mine"
		Write(t, in(c.file), edited)
		Has(t, runexp(t, 0, c.args...).stderr, "kept-1")
		Equal(t, c.kept, Read(t, in(c.kept)), edited)
	}

	// An earlier release left no checksums, so only the files that differ are kept, and only once.
	Check(t, os.Remove(in(overwrite.RecordFile)))
	Write(t, in("tables.md"), "older tables")
	Has(t, p.do(0, "report", sets...).stderr, "kept-2: tables.md\n")
	Lacks(t, p.do(0, "report", sets...).stderr, "kept-")
}

func TestAReportNeverReplacesItsData(t *testing.T) {
	c := newClass(t, "answers.csv")
	c.round("1.csv", map[string]string{"correct": "correct", "incorrect": "incorrect"})
	Check(t, os.MkdirAll(filepath.Join(c.out, "tiny"), 0o777))
	path := Write(t, filepath.Join(c.out, "tiny", "results.csv"), Read(t, c.path("1.csv")))
	sets := []string{fmt.Sprintf("data.sets=%q", path), "sampling.budgets=0"}
	Has(t, c.do(exitFailed, "", sets...).stderr, "results.csv is an input file")
	Has(t, c.do(exitUsage, "predictions -o "+path, sets...).stderr, "is an input file")
	Equal(t, "the data", Read(t, path), Read(t, c.path("1.csv")))
}
