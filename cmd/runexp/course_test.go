package main

import (
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"runexp/data"
	"runexp/internal/metrics"
	"runexp/internal/sheet"
	. "runexp/internal/testenv"
)

// A class is a teacher's folder, with the sample course's answers and no grades.
type class struct {
	project
	dir, answers string
	labels       map[string]string // by answer id
}

func newClass(t *testing.T, file string) class {
	c := class{project: newProject(t), dir: t.TempDir(), labels: map[string]string{}}
	course := Must(data.Load(t.Context(), "sample", nil))(t)[0]
	var records [][]string
	for _, a := range course.All() {
		q := course.Questions[a.Question]
		records = append(records, []string{a.ID, "=HYPERLINK(1)", q.ID, q.Text, q.References[0].Text, a.Text})
		c.labels[a.ID] = a.Label
	}
	records = append(records, []string{"007", "", records[0][2], "", "", " "})
	c.answers = c.path(file)
	header := []string{"ID", "Remark", "Question ID", "Question", "Model answer", "Response"}
	Check(t, sheet.Output{Path: c.answers}.Write(header, records))
	return c
}

func (c class) path(name string) string { return filepath.Join(c.dir, name) }

func open(t *testing.T, path string) *sheet.Sheet {
	return Must(sheet.Open(path, func([]string) error { return nil }))(t)
}

// round selects answers, grades them as marks says, and returns their ids.
func (c class) round(file string, marks map[string]string, args ...string) (ids []string) {
	runexp(c.t, 0, append([]string{"select", c.answers, "--budget", "60", "-o", c.path(file)}, args...)...)
	s := open(c.t, c.path(file))
	for i, row := range s.Rows {
		s.Rows[i] = append(row, "", "")[:len(s.Header)]
		s.Rows[i][slices.Index(s.Header, "grade")] = marks[c.labels[row[0]]]
		ids = append(ids, row[0])
	}
	Check(c.t, sheet.Output{Path: c.path(file)}.Write(s.Header, s.Rows))
	return ids
}

func (c class) sets(file string, more ...string) []string {
	sets := []string{
		fmt.Sprintf("data.sets=%q", c.path(file)),
		"data.tests=ua",
		`sampling.budgets=["0%", "100%"]`,
		"train.learning_rate=3e-3",
	}
	return append(sets, more...)
}

func number(t *testing.T, text string) float64 { return Must(strconv.ParseFloat(text, 64))(t) }

func TestFromAnUngradedWorkbookToGrades(t *testing.T) {
	Slow(t)
	c := newClass(t, "answers.xlsx")
	marks := map[string]string{"correct": "Good", "incorrect": "weak ", "contradictory": "Wrong"}
	before := Read(t, c.answers)
	first := c.round("1.xlsx", marks)
	second := c.round("2.csv", marks, "--graded", c.path("1.xlsx"))
	Equal(t, "different answers", len(slices.Compact(slices.Sorted(slices.Values(slices.Concat(first, second))))), 120)
	sets := c.sets("1.xlsx", fmt.Sprintf("data.graded=%q", c.path("2.csv")), "data.nli.good=entailment")
	Has(t, c.do(exitUsage, "export", sets...).stderr, "run the config first")
	Has(t, c.do(0, "", sets...).stderr, "the classes Good, weak, Wrong", "120 are graded", "starts from random weights")
	Has(t, Read(t, c.out, "tiny", "tables.txt"), "share of answers left to the machine")
	Equal(t, "val_uq", len(rows(t, c.do(0, "sample", sets...).stdout, "role", "val_uq")), 0)
	model := strings.TrimSpace(c.do(0, "export", sets...).stdout)
	Has(t, Read(t, model, "README.md"), "Good, weak, Wrong", `macro\_f1`, "validation answers")

	out := runexp(t, 0, "grade", c.answers, "--model", model)
	Has(t, out.stderr, "validation answers", "is not known", "1 are blank")
	header := "ID,Remark,Question ID,Question,Model answer,Response,grade,review,confidence,p_Good,p_weak,p_Wrong," +
		"graded_by,machine_grade\n"
	Has(t, out.stdout, header, "'=HYPERLINK(1)")
	graded := rows(t, out.stdout)
	given := map[string]string{}
	for i, row := range open(t, c.answers).Rows {
		Equal(t, "order", graded[i]["ID"], row[0])
		given[row[0]] = graded[i]["grade"]
	}
	Equal(t, "blank", given["007"], "blank")

	// The exported model is the one that was tested.
	tested := rows(t, c.do(0, "sample --text", sets...).stdout, "role", "ua")
	right := 0.0
	for _, row := range tested {
		if given[row["answer_id"]] == row["label"] {
			right++
		}
	}
	reported := rows(t, c.results(), "budget", "100%", "metric", "accuracy")[0]
	Equal(t, "accuracy", right/float64(len(tested)), number(t, reported["value"]))

	runexp(t, 0, "grade", c.answers, "--model", model,
		"--graded", c.path("1.xlsx"), "--threshold", "0.6", "-o", c.path("all.jsonl"))
	for _, row := range open(t, c.path("all.jsonl")).Rows {
		if slices.Contains(first, row[0]) {
			Equal(t, "the teacher's grade", row[6:9], []string{strings.TrimSpace(marks[c.labels[row[0]]]), "no", ""})
		} else if row[0] != "007" {
			Equal(t, "flag", row[7] == "yes", number(t, row[8]) < 0.6)
		}
	}
	for _, args := range [][]string{
		{"grade", c.answers, "--model", model, "-o", c.answers},
		{"select", c.answers, "--budget", "5", "-o", c.path("../" + filepath.Base(c.dir) + "/answers.xlsx")},
		{"select", c.answers, "--budget", "5", "--graded", c.path("2.csv"), "-o", c.path("2.csv")},
	} {
		Has(t, runexp(t, exitUsage, args...).stderr, "is an input file")
	}
	Has(t, runexp(t, exitUsage, "select", c.answers, "--budget", "5", "-o", c.path("2.csv")).stderr, "has grades in it")
	Has(t, runexp(t, exitUsage, "select", c.answers, "--budget", "217").stderr, "the 216 answers")
	Has(t, runexp(t, exitUsage, append(c.args("export", sets...), "-o", c.dir)...).stderr, "is no exported model")
	Equal(t, "input", Read(t, c.answers), before)
}

func TestScoresTrainEitherWay(t *testing.T) {
	Slow(t)
	for _, objective := range []string{"ordinal", "regression"} {
		c := newClass(t, "answers.csv")
		c.round("1.csv", map[string]string{"correct": "2", "incorrect": "0,5", "contradictory": "0"}, "--scale", "0-2")
		sets := c.sets("1.csv", "train.scores="+objective, "data.test_share=0.3")
		Has(t, c.do(0, "", sets...).stdout, "Table 7. Pearson's r × 100", "RMSE")
		results := c.results()
		model := strings.TrimSpace(c.do(0, "export", sets...).stdout)
		c.do(0, "report", sets...)
		Equal(t, "report", c.results(), results)
		estimates := map[string]float64{}
		for _, row := range rows(t, runexp(t, 0, "grade", c.answers, "--model", model).stdout)[:216] {
			total := 0.0
			for _, step := range []string{"0", "0.5", "1", "1.5", "2"} {
				total += number(t, row["p_"+step])
			}
			estimate := number(t, row["estimate"])
			estimates[row["ID"]] = estimate
			if math.Abs(total-1) > 1e-3 || math.Abs(estimate-number(t, row["grade"])) > 0.2501 {
				t.Errorf("%s: %v", objective, row)
			}
		}
		var truth, predicted []float64
		for _, row := range rows(t, c.do(0, "sample --text", sets...).stdout, "role", "ua") {
			truth = append(truth, number(t, row["label"]))
			predicted = append(predicted, estimates[row["answer_id"]])
		}
		for metric, want := range map[string]float64{
			"rmse":    metrics.RMSE(truth, predicted),
			"pearson": metrics.Pearson(truth, predicted),
		} {
			got := number(t, rows(t, results, "budget", "100%", "metric", metric)[0]["value"])
			if math.Abs(got-want) > 0.02 { // the sheet has four decimals
				t.Errorf("%s: the %s is %v, want %v", objective, metric, got, want)
			}
		}
	}
}

func TestZeroShotGradesFollowTheNLIHead(t *testing.T) {
	Slow(t)
	c := newClass(t, "answers.tsv")
	grade := func(args ...string) []map[string]string {
		args = append([]string{"grade", c.answers, "--model", Path("tiny-roberta")}, args...)
		return rows(t, runexp(t, 0, args...).stdout)[:216]
	}
	two := grade("--labels", "2-way")
	five := grade("--labels", "5-way")
	own := grade("--labels", "A,B,C", "--nli", "A=entailment,B=neutral,C=contradiction")
	for i, three := range grade() {
		Equal(t, "2-way", two[i]["p_correct"], three["p_correct"])
		Equal(t, "own", own[i]["p_C"], three["p_contradictory"])
		collapsed := strings.Replace(five[i]["grade"], "partially_correct_incomplete", "incorrect", 1)
		Equal(t, "5-way", collapsed, three["grade"])
	}
	unmapped := runexp(t, exitUsage, "grade", c.answers, "--model", Path("tiny-roberta"), "--labels", "A,B")
	Has(t, unmapped.stderr, "give --nli")
	bare := Write(t, c.path("bare.csv"), "question,answer\nWhy?,So.")
	refused := runexp(t, exitUsage, "grade", bare, "--model", Path("tiny-roberta"))
	Has(t, refused.stderr, "bare.csv:2: question Why? has no reference")
}

func TestAWideSheetGetsColumnsForEachQuestion(t *testing.T) {
	text := "Surname,Question 1,Response 1,Right answer 1,Question 2,Response 2,Right answer 2\n" +
		"A,Why?,So.,Because.,How?,-,Thus.\n" +
		"B,Why?,So.,Because.,How?," + strings.Repeat("long ", 200) + ",Thus.\n"
	path := Write(t, filepath.Join(t.TempDir(), "moodle.csv"), text)
	got := rows(t, runexp(t, 0, "grade", path, "--model", Path("tiny-roberta"), "--threshold", "0").stdout)
	a, b := got[0], got[1]
	cells := []string{
		a["Response 2"], a["Response 2 grade"], a["Response 1 review"], b["Response 2 review"], a["Response 1 p_correct"],
	}
	Equal(t, "cells", cells, []string{"-", "blank", "no", "yes", b["Response 1 p_correct"]})
}

func TestFoldsTestEachQuestionOnce(t *testing.T) {
	p := newProject(t)
	tested := map[string]int{}
	all := rows(t, p.do(0, "sample --text", "data.folds=3", "sampling.budgets=100%").stdout)
	for fold := range 3 {
		roles := map[string]bool{}
		for _, row := range all {
			if row["dataset"] != fmt.Sprint("sample-fold", fold+1) {
				continue
			}
			question := row["question_id"]
			isTest := row["role"] == "uq"
			if wasTest, seen := roles[question]; seen && wasTest != isTest {
				t.Fatalf("question %s is trained and tested on", question)
			}
			roles[question] = isTest
			if isTest {
				tested[row["answer_id"]]++
			}
		}
	}
	most := slices.Max(slices.Collect(maps.Values(tested)))
	Equal(t, "answers, and the most tests of one", []int{len(tested), most}, []int{216, 1})
}

func TestDataThatCannotBeTrainedOnIsRefused(t *testing.T) {
	c := class{project: newProject(t), dir: t.TempDir()}
	for text, want := range map[string]string{
		"question,reference,answer\nA,r,a":                                "no answer has a grade",
		"question,reference,answer,label\nA,r,a,correct\nB,r,b,incorrect": "too few graded answers",
		"question,answer,label\nA,a,correct":                              "question A has no reference answer",
	} {
		Write(t, c.path("f.csv"), text)
		Has(t, c.do(exitUsage, "", c.sets("f.csv")...).stderr, "f.csv", want)
	}
}

func TestAFileOfASAPsLayoutRuns(t *testing.T) {
	p := newProject(t)
	text := "Id\tEssaySet\tScore1\tScore2\tEssayText\r\n"
	for i := range 400 {
		prompt := i%4 + 1
		steps := 3
		if prompt <= 2 {
			steps = 4
		}
		score := i / 4 % steps
		text += fmt.Sprintf("%d\t%d\t%d\t0\t\"%s said \"so %d\r\n", i, prompt, score, strings.Repeat("light ", score*3), i)
	}
	sets := []string{
		fmt.Sprintf("data.sets=%q", Write(t, filepath.Join(t.TempDir(), "train.tsv"), text)),
		fmt.Sprintf("model.name=%q", Path("tiny-roberta")),
		"name=tiny", "sampling.budgets=100%", "train={epochs=6, learning_rate=1e-2, grad_accum=4}",
	}
	p.config = "asap"
	out := p.do(0, "", sets...)
	Has(t, out.stderr, `scales "0-3" "0-2"`, "400 are graded")
	Has(t, out.stdout, "QWK by question × 100")
	if qwk := number(t, rows(t, p.results(), "metric", "mean_qwk")[0]["value"]); qwk < 0.7 {
		t.Errorf("the mean QWK is %v, on scores that follow from the text", qwk)
	}
}

// testdata/model-v1 and testdata/store-v1-scores must stay as they are: they stand for what users have.
func TestAModelAndAStoreOfFormat1OpenWhole(t *testing.T) {
	dir := Copy(t, "store-v1-scores")
	p := project{t: t, config: filepath.Join(dir, "tiny.toml"), out: dir}
	p.do(0, "report")
	got := rows(t, p.results())
	for i, want := range rows(t, Read(t, dir, "expected.csv")) {
		if got[i]["run"] != want["run"] || math.Abs(number(t, got[i]["value"])-number(t, want["value"])) > 1e-9 {
			t.Errorf("got %v, want %v", got[i], want)
		}
	}
	out := runexp(t, 0, "grade", filepath.Join(dir, "graded.csv"), "--model", Path("model-v1"), "--device", "cpu")
	Has(t, out.stderr, "validation answers")
	header := Must(csv.NewReader(strings.NewReader(out.stdout)).Read())(t)
	Equal(t, "added", header[7:12], []string{"predicted_grade", "review", "confidence", "estimate", "p_0"})

	newer := Copy(t, "model-v1")
	Check(t, os.WriteFile(filepath.Join(newer, "runexp.json"), []byte(`{"version": 99}`), 0o666))
	Has(t, runexp(t, exitUsage, "grade", filepath.Join(dir, "graded.csv"), "--model", newer).stderr, "format version 99")
}
