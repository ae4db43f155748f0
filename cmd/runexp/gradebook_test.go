package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

const markedQuiz = `First name,Last name,Username,ID number,Email address,question,answer,score,max_score,feedback
Student,One,s1,901,s1@example.org,Why <b>?,a gap,2,2,"Good, but a < b"
Student,One,s1,901,s1@example.org,How?,so,1.5,3,
=Student,Two,s2,902,s2@example.org,Why <b>?,no idea,0,2,
=Student,Two,s2,902,s2@example.org,How?,,,3,
`

func TestEachPlatformGetsItsOwnFile(t *testing.T) {
	quiz := Write(t, filepath.Join(t.TempDir(), "Quiz 1.csv"), markedQuiz)
	const one = `"Why &lt;b&gt;? (2/2) Good, but a &lt; b<br>How? (1.5/3)"`
	const two = `Why &lt;b&gt;? (0/2)<br>How? (0/3) No answer.`
	for format, want := range map[string][]string{
		"moodle": {
			"Name,Username,ID number,Email address,Quiz 1,Quiz 1 (feedback)",
			"Student One,s1,901,s1@example.org,3.5," + one,
			"'=Student Two,s2,902,s2@example.org,0," + two,
		},
		"canvas": {
			"Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1",
			"Student One,,901,s1,,3.5",
			"'=Student Two,,902,s2,,0",
		},
		"blackboard": {
			`"Username","Quiz 1","Grading Notes","Notes Format","Feedback to Learner","Feedback Format"`,
			`"s1","3.5","","",` + one + `,"HTML"`,
			`"s2","0","","","` + two + `","HTML"`,
		},
		"d2l": {
			"OrgDefinedId,Username,Quiz 1 Points Grade,Quiz 1 Feedback Text Grade,End-of-Line Indicator",
			`901,s1,3.5,"Why <b>? (2/2) Good, but a < b | How? (1.5/3)",#`,
			"902,s2,0,Why <b>? (0/2) | How? (0/3) No answer.,#",
		},
	} {
		out := runexp(t, 0, "gradebook", quiz, "--format", format)
		Equal(t, format, strings.Split(strings.TrimSpace(out.stdout), "\n"), want)
		Has(t, out.stderr, "out of 5", "never been tried")
	}
}

// gradebookOf runs gradebook on a sheet.
func gradebookOf(t *testing.T, code int, text, format string, flags ...string) output {
	t.Helper()
	path := Write(t, filepath.Join(t.TempDir(), "quiz.csv"), text)
	return runexp(t, code, append([]string{"gradebook", path, "--format", format}, flags...)...)
}

func TestCanvasGetsNoItemThatItWouldDrop(t *testing.T) {
	for _, words := range []string{"Final Score", "Current Points", "Final Grade", "Override Score", "Override Status"} {
		out := gradebookOf(t, exitUsage, markedQuiz, "canvas", "--item", "Unit 2 "+words+"s")
		Has(t, out.stderr, fmt.Sprintf("has %q in its name", words), "--item")
		Lacks(t, out.stderr, "--id")
	}
	for _, item := range []string{"Final exam", "Unit 2 final score", "Override Points"} {
		Equal(t, item, cellsOf(t, gradebookOf(t, 0, markedQuiz, "canvas", "--item", item).stdout, item), []string{"3.5", "0"})
	}
}

func TestMoodleGetsOnlyIDsThatEveryStudentHas(t *testing.T) {
	const header = "name,username,email,question,answer,score\n"
	out := gradebookOf(t, 0, header+"Ann,s1,a@b.c,Why?,so,2\nBo,,b@b.c,Why?,no,0", "moodle")
	Equal(t, "file", out.stdout, "Name,Email address,quiz,quiz (feedback)\n"+
		"Ann,a@b.c,2,Why? (2/2)\nBo,b@b.c,0,Why? (0/2)\n")
	Has(t, out.stderr, `Map "Email address" to the user`)

	out = gradebookOf(t, exitUsage, header+"Ann,s1,,Why?,so,2\nBo,,b@b.c,Why?,no,0", "moodle")
	Has(t, out.stderr, "quiz.csv", "Bo has no username, and Ann has no email address", "fill in one kind")
}

func TestMoodlesAdviceHasTheRangeOfTheTotals(t *testing.T) {
	const text = "username,question,answer,grade\ns1,Why?,so,correct\ns2,Why?,no,incorrect"
	advice := gradebookOf(t, 0, text, "moodle", "--points", "correct=100,incorrect=-1").stderr
	Has(t, advice, "from -1 to 100", "outside the item's range")
	Lacks(t, advice, "unlimited")
	Has(t, gradebookOf(t, 0, text, "moodle", "--points", "correct=101").stderr, "from 0 to 101", "unlimited grades")
}

func TestFeedbackNeedsNoApostrophe(t *testing.T) {
	for format, column := range map[string]string{
		"moodle": "quiz (feedback)", "blackboard": "Feedback to Learner", "d2l": "quiz Feedback Text Grade",
	} {
		for _, question := range []string{"=A1 gives?", "-5", "+ or -?", "@home means?"} {
			out := gradebookOf(t, 0, "username,question,answer,grade\ns1,"+question+",so,correct", format)
			Equal(t, format, cellsOf(t, out.stdout, column), []string{"Question: " + question + " (1/1)"})
		}
	}
}

func TestBlackboardGetsOneQuotedLineForEachStudent(t *testing.T) {
	const text = "username,question,answer,grade,feedback\ns1,Caf\xe9?,so,correct,\"a\rb\nc\"\n"
	out := gradebookOf(t, 0, text, "blackboard", "--item", `The "A" quiz |12`, "--encoding", "latin1")
	Equal(t, "file", out.stdout,
		`"Username","The ""A"" quiz |12","Grading Notes","Notes Format","Feedback to Learner","Feedback Format"`+"\n"+
			`"s1","1","","","Café? (1/1) a<br>b<br>c","HTML"`+"\n")
}

func TestAGradebookWaitsForTheReview(t *testing.T) {
	const graded = `student,question,answer,grade,review,confidence,p_correct,p_incorrect,graded_by,machine_grade
s1,Why?,a gap,correct,no,,,,person,
s1,How?,so,correct,yes,0.6,0.6,0.4,machine,correct
s2,Why?,red,incorrect,no,0.9,0.1,0.9,machine,incorrect
s2,How?,thus,correct,no,0.9,0.9,0.1,machine,correct
`
	totals := func(text string, flags ...string) (all []string) {
		path := Write(t, filepath.Join(t.TempDir(), "quiz.csv"), text)
		out := runexp(t, 0, append([]string{"gradebook", path, "--format", "moodle"}, flags...)...)
		for _, row := range rows(t, out.stdout) {
			all = append(all, row["Username"]+" "+row["quiz"])
		}
		return all
	}
	path := Write(t, filepath.Join(t.TempDir(), "quiz.csv"), graded)
	Has(t, runexp(t, exitUsage, "gradebook", path, "--format", "moodle").stderr, "quiz.csv:3", "1 answers await review")
	Equal(t, "unreviewed", totals(graded, "--unreviewed"), []string{"s1 2", "s2 1"})
	corrected := strings.Replace(graded, "so,correct", "so,incorrect", 1)
	Equal(t, "corrected", totals(corrected), []string{"s1 1", "s2 1"})
	Equal(t, "points", totals(corrected, "--points", "correct=2.5"), []string{"s1 2.5", "s2 2.5"})

	const attempts = "student,Q1,Q1 score\ns1,a,1\ns1,b,3\ns1,c,2\ns2,d,0\n"
	for attempt, want := range map[string]string{"best": "s1 3", "first": "s1 1", "last": "s1 2"} {
		Equal(t, attempt, totals(attempts, "--attempt", attempt), []string{want, "s2 0"})
	}
}

func TestAGradebookNamesWhatItLacks(t *testing.T) {
	dir := t.TempDir()
	named := Write(t, filepath.Join(dir, "named.csv"),
		"name,Kennung,question,answer,grade\nStudent One,s1,Why?,so,good\nStudent Two,s2,Why?,no,poor\n")
	refuse := func(flags string) string {
		return runexp(t, exitUsage, append([]string{"gradebook", named}, strings.Fields(flags)...)...).stderr
	}
	const points = " --points good=2,poor=0"
	Has(t, refuse("--format moodle"), "the class good has no points")
	Has(t, refuse("--format blackboard"+points), "Student One has no username", "--id username=COLUMN")
	Has(t, refuse("--format sakai"), "blackboard, canvas, d2l, moodle")
	Has(t, refuse("--format d2l --id username=Login"+points), `has no column "Login"`)
	Has(t, refuse("--format d2l --points best=1"), "--points best=1")
	Has(t, refuse("--format d2l -o "+filepath.Join(dir, "a.xlsx")), "must end in .csv")
	out := runexp(t, 0, "gradebook", named, "--format", "d2l", "--id", "username=Kennung", "--points", "good=2,poor=0")
	Equal(t, "total", rows(t, out.stdout, "Username", "s1")[0]["named Points Grade"], "2")
}

func TestAPlatformsZerosWaitForAPerson(t *testing.T) {
	tiny := tinyInstant(t)
	for platform, text := range map[string]string{
		"Canvas": "username,7: Why?,5.0\ns1,it is light,4.0\ns2,it is wet,1.0\ns3,it expands,0.0",
		"D2L": "Username,Q #,Q Text,Answer,Score,Out Of\n" +
			"s1,7,Why?,it is light,4,5\ns2,7,Why?,it is wet,1,5\ns3,7,Why?,it expands,0,5",
		"Google": "Timestamp,Username,Why?,Why? [Score],Why? [Feedback]\n" +
			"x,s1,it is light,4 / 5,\nx,s2,it is wet,1 / 5,\nx,s3,it expands,0 / 5,",
		"Microsoft": "ID,Username,Why?,Points - Why?,Feedback - Why?\n" +
			"1,s1,it is light,4,\n2,s2,it is wet,1,\n3,s3,it expands,0,",
	} {
		dir := t.TempDir()
		export := Write(t, filepath.Join(dir, "export.csv"), text)
		graded := filepath.Join(dir, "g.csv")
		totalOfLast := func(path string, flags ...string) string {
			out := runexp(t, 0, append([]string{"gradebook", path, "--format", "moodle", "--item", "Quiz"}, flags...)...)
			return rows(t, out.stdout, "Username", "s3")[0]["Quiz"]
		}
		Has(t, runexp(t, exitUsage, "gradebook", export, "--format", "moodle").stderr, "1 have no grade", "--keep-zeros")
		Equal(t, platform+", kept", totalOfLast(export, "--keep-zeros"), "0")

		runexp(t, 0, append([]string{"grade", export, "-o", graded, "--threshold", "1"}, tiny...)...)
		Has(t, runexp(t, exitUsage, "gradebook", graded, "--format", "moodle").stderr, "1 answers await review")
		var machineGrade string
		for name, cell := range rows(t, Read(t, graded))[2] {
			if strings.HasSuffix(name, "machine_grade") {
				machineGrade = cell
			}
		}
		Equal(t, platform+", the machine's", totalOfLast(graded, "--unreviewed"), machineGrade)

		runexp(t, 0, append([]string{"grade", export, "-o", graded, "--keep-zeros"}, tiny...)...)
		Equal(t, platform+", kept and graded", totalOfLast(graded), "0")
	}
}

func TestAnExperimentIsToldOfDroppedZeros(t *testing.T) {
	p := newProject(t)
	export := "id,7: Why?,2.0\n"
	for i := range 60 {
		export += fmt.Sprintf("%d,since %[1]d,%d\n", i, i%3)
	}
	Write(t, filepath.Join(filepath.Dir(p.config), "export.csv"), export)
	Write(t, p.config, `
		name = "tiny"
		model.baseline = "majority"
		data = {sets = ["export.csv"], tests = ["ua"]}
		sampling.budgets = ["100%"]`)
	Has(t, p.do(0, "").stderr, "not graded: 20,", "data.keep_zeros", "biased")
	Lacks(t, p.do(0, "plan", "data.keep_zeros=true").stderr, "data.keep_zeros", "biased")
}
