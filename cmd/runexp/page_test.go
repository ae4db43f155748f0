package main

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	. "runexp/internal/testenv"
)

const markup = `<img src=x onerror="document.title='broken'"><script>document.title='broken'</script> {{x}} &amp;`

// moodleExport has two questions, of which the second has no reference.
func moodleExport(t *testing.T) string {
	var text strings.Builder
	w := csv.NewWriter(&text)
	Check(t, w.Write([]string{
		"Last name", "First name", "Email address", "Grade/4.00",
		"Question 1", "Response 1", "Right answer 1", "Question 2", "Response 2",
	}))
	first := []string{"There is a gap.", "there is a gap", "There is a gap!", markup, "الدائرة مفتوحة.", "-"}
	for i, answer := range first {
		Check(t, w.Write([]string{
			"Student", fmt.Sprint(i), fmt.Sprintf("s%d@example.org", i), "Not yet graded",
			"Why is the bulb off? " + markup, answer, "The path is open.", "Why does ice float?", "it is light",
		}))
	}
	w.Flush()
	return Write(t, filepath.Join(t.TempDir(), "Quiz 1.csv"), text.String())
}

// startGrading confirms the questions as they were understood.
func (b *tab) startGrading() {
	b.t.Helper()
	b.awaitScreen("questions")
	b.click("#confirm")
	b.awaitScreen("grade")
}

func TestThePageLeadsFromAMoodleExportToAGradebookFile(t *testing.T) {
	pageTest(t)
	gradeMoodleExport(t, openBrowser(t, serve(t, "", "--out", t.TempDir()).address))
}

func TestThePageLeadsThereInFirefoxToo(t *testing.T) {
	pageTest(t)
	gradeMoodleExport(t, openFirefox(t, serve(t, "", "--out", t.TempDir()).address))
}

func gradeMoodleExport(t *testing.T, b *tab) {
	b.awaitScreen("start")
	b.checkAccessible()
	b.upload(Write(t, filepath.Join(t.TempDir(), "notes.csv"), "a,b\n1,2\n"))
	b.awaitText("That file could not be read")
	b.checkAccessible()
	b.upload(moodleExport(t))
	b.awaitText("2 questions and 11 answers in this export from Moodle")
	b.checkAccessible()
	b.startGrading()

	// The group comes first. One of it is taken out, and comes next.
	b.awaitText("goes to 3 answers")
	Lacks(t, b.text("body"), "@example.org")
	b.checkAccessible()
	b.press("x\t ")
	b.score("2")
	Has(t, b.text("footer"), "Saved the grade 2 for 2 answers")
	Equal(t, "the one taken out", b.text(".said"), "there is a gap")
	b.enter("rNo <b>full</b> stop\t-0.5" + kb.Enter)
	b.awaitText("Give 1.5 by the rubric")
	b.checkAccessible()
	b.advance(kb.Enter)

	b.score("0")
	b.advance("u")
	Has(t, b.text("footer"), "Took back the grade 0")
	for b.text(".said") != "" {
		switch said := b.text(".said"); said {
		case markup:
			b.enter("cSee me" + kb.Enter)
			b.reload()
			b.score("0")
		default:
			Equal(t, said, evaluate[string](b, "getComputedStyle(document.querySelector('.said')).direction"), "rtl")
			b.score("1")
		}
	}
	b.checkAccessible()
	b.advance(kb.Enter)
	b.score("1")

	b.visit("progress")
	b.awaitText("there is a gap") // it was graded unlike the others of its group
	b.until("document.querySelector('.figure.hand b').innerText === '11'")
	b.checkAccessible()
	b.visit("review")
	Has(t, b.text("main"), markup, "No <b>full</b> stop")
	b.checkAccessible()
	b.click("#search")
	b.press("see me")
	b.until("document.querySelector('.matches').innerText === '1 answer'")
	Equal(t, "markup", evaluate[int](b, "document.querySelectorAll('main img, main script').length"), 0)
	Equal(t, "title", evaluate[string](b, "document.title"), "Review · runexp")

	b.visit("students")
	Equal(t, "totals", b.texts(".total"), []string{"3 of 4", "2.5 of 4", "3 of 4", "1 of 4", "2 of 4", "1 of 4"})
	b.checkAccessible()

	b.visit("export")
	file := b.download("#gradebook")
	b.checkAccessible()
	var totals []string
	for _, row := range rows(t, file) {
		totals = append(totals, row["Email address"][:2]+" "+row["Quiz 1"])
	}
	Equal(t, "totals", totals, []string{"s0 3", "s1 2.5", "s2 3", "s3 1", "s4 2", "s5 1"})
	Has(t, file, "No &lt;b&gt;full&lt;/b&gt; stop", "See me")
}

func TestThePageLosesNothingToTwoTabsAReloadOrARestart(t *testing.T) {
	pageTest(t)
	export := moodleExport(t)
	s := serve(t, "", export)
	one := openBrowser(t, s.address)
	one.startGrading()
	two := one.another(s.address)
	two.awaitScreen("grade")
	Equal(t, "both show", two.text(".said"), one.text(".said"))
	two.score("2")
	one.enter("0" + kb.Enter)
	Has(t, one.text("#alert"), "That grade is not saved.", "changed in another tab")
	Equal(t, "the other tab's grade", one.text(".choice.own"), "2")
	one.advance("n")
	one.score("1")

	two.reload()
	two.awaitText("4 by you")
	Has(t, two.text("#undo"), "Undo the grade 1")
	two.advance("u")
	two.awaitText("3 by you")
	two.score("1")

	s.kill()
	said := two.text(".said")
	two.look()
	two.press("1" + kb.Enter)
	two.awaitText("It is not known yet whether that was saved")
	Equal(t, "it stays", two.text(".said"), said)
	Lacks(t, two.text("footer"), "Saved")

	three := one.another(serve(t, "", export).address + "#review")
	three.awaitScreen("review")
	const grades = "[...document.querySelectorAll('tr')].filter((row) => row.innerText.includes('Change'))" +
		".map((row) => row.querySelector('.grade').innerText).join('')"
	Equal(t, "grades", evaluate[string](three, grades), "2221")
}

func TestThePageKeepsItsControlsWhileTheMachineLearns(t *testing.T) {
	pageTest(t)
	s := serve(t, "", numberedQuiz(t, 30))
	b := openBrowser(t, s.address)
	b.startGrading()
	// learn gives a grade as another tab would, and waits until the page shows what the machine made of it.
	learn := func() {
		hand := s.status().Total.Hand + 1
		Equal(t, "status", s.gradeNext(), http.StatusOK)
		b.awaitStatus(fmt.Sprintf("status.total.hand === %d && status.machine.task === ''", hand))
	}

	b.visit("progress")
	b.checkKeeps("tbody a", learn)
	Equal(t, "graded", b.text("tbody .number"), "1")

	b.visit("review")
	b.checkKeeps("[aria-label=Answers] tbody a", learn)
	Equal(t, "graded", strings.Count(b.text("[aria-label=Answers] tbody"), "Change"), 2)

	b.visit("grade")
	b.advance("n") // the other tab grades the answer that this one skips
	before := b.text(".suggestion")
	b.checkKeeps(".accept button", learn)
	Equal(t, "the suggestion is new", b.text(".suggestion") != before, true)
	b.checkKeeps("#comment", learn)
}

func TestThePageTurnsTheReviewsPages(t *testing.T) {
	pageTest(t)
	b := openBrowser(t, serve(t, "", numberedQuiz(t, 101)).address)
	b.startGrading()
	b.visit("review")
	for page := 2; page <= 3; page++ {
		b.click(".pager button:last-child")
		b.awaitText(fmt.Sprintf("Page %d of 3", page))
	}
	last := b.text("[aria-label=Answers] tbody")
	Has(t, last, "because of gap 100")
	Equal(t, "answers", strings.Count(last, "because"), 1)

	// Grading the only row of the last page leads to the page before.
	b.choose("#question", "")
	b.choose("#by", "remaining")
	b.awaitStatus("status.machine.task === ''")
	for page := 2; page <= 3; page++ {
		b.click(".pager button:last-child")
		b.awaitText(fmt.Sprintf("Page %d of 3", page))
	}
	b.click("[aria-label=Answers] tbody a")
	b.awaitScreen("grade")
	b.enter("1" + kb.Enter)
	b.awaitText("Page 2 of 2")
}

func TestThePageOffersTheSampleCourse(t *testing.T) {
	pageTest(t)
	b := openBrowser(t, serve(t, "", "--out", t.TempDir()).address)
	b.awaitScreen("start")
	b.click(".sample button")
	b.startGrading()
	b.awaitText("This is a first guess")
	b.advance(kb.Enter)
	b.awaitText("The nearest that you have graded")
	b.click(".options input")
	Equal(t, "hidden", b.text(".suggestion")+b.text(".accept"), "")
}
