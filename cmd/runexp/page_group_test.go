package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	. "runexp/internal/testenv"
)

// writeQuiz writes the lines of a CSV file into a new folder.
func writeQuiz(t *testing.T, lines ...string) string {
	return Write(t, filepath.Join(t.TempDir(), "quiz.csv"), strings.Join(lines, "\n")+"\n")
}

// answersTo returns a sheet of one question, with a row for each cell of answers.
func answersTo(t *testing.T, question, reference string, answers ...string) string {
	lines := []string{"question,reference,answer"}
	for _, answer := range answers {
		lines = append(lines, question+","+reference+","+answer)
	}
	return writeQuiz(t, lines...)
}

func TestThePageShowsEachTextOfAGroupOnce(t *testing.T) {
	pageTest(t)
	const plain, stop, lower, spaced = "There is a gap", "There is a gap.", "there is a gap", "There is  a gap"
	quiz := answersTo(t, "Why?", "It is open.", plain, stop, plain, lower, stop, plain, spaced, lower, stop)
	b := openBrowser(t, serve(t, "", quiz).address)
	b.startGrading()
	Equal(t, "texts", b.texts(".group .check .written"), []string{plain, stop, lower, spaced})
	Equal(t, "counts", b.texts(".group .tag"), []string{"3 answers", "3 answers", "2 answers", "1 answer"})
	Equal(t, "marks", b.texts(".group mark"), []string{".", "there", "  "})
	const scrolls = "((list) => list.scrollHeight > list.clientHeight)(document.querySelector('.group ul'))"
	Equal(t, "it scrolls", evaluate[bool](b, scrolls), false)

	b.click(".group li:nth-child(2) input")
	b.click(".group li:nth-child(3) input")
	Has(t, b.text(".group"), "goes to 4 answers")
	b.checkAccessible()
	b.click(".group li:nth-child(4) input")
	Equal(t, "the last box is fixed", evaluate[bool](b, "document.querySelector('.group input').disabled"), true)
	b.click(".group li:nth-child(4) input")
	b.reload()
	Has(t, b.text(".group"), "goes to 4 answers")
	b.score("2")
	b.advance("u")
	Equal(t, "after an undo they stay apart", b.texts(".group .check .written"), []string{plain, spaced})
	b.score("2")
	b.awaitStatus("status.total.hand === 4 && status.total.copies === 0")
	b.reload()

	// Each text that was taken out comes next, with all of its copies and nothing else.
	Equal(t, "next", b.texts(".answer .written"), []string{stop})
	Has(t, b.text(".answer"), "3 answers with exactly this text")
	b.score("1")
	Equal(t, "next", b.texts(".answer .written"), []string{lower})
	b.score("0")
	b.visit("review")
	Equal(t, "grades", strings.Join(b.texts("[aria-label=Answers] b.grade"), ""), "212012201")
}

func TestThePageGradesALongGroupOnlyOnceItsEndWasInView(t *testing.T) {
	pageTest(t)
	var texts []string
	for i := range 30 {
		texts = append(texts, "There is"+strings.Repeat(" ", 1+i/6)+"a"+strings.Repeat(" ", 1+i%6)+"gap")
	}
	b := openBrowser(t, serve(t, "", answersTo(t, "Why?", "It is open.", texts...)).address)
	b.startGrading()
	Equal(t, "texts", len(b.texts(".group li")), 30)
	b.enter("2" + kb.Enter)
	Has(t, b.text("body"), "Look at the rest of these answers first.", "0 by you")
	for b.text(".group") != "" {
		b.enter(kb.Escape + "2" + kb.Enter)
	}
	Has(t, b.text("footer"), "Saved the grade 2 for 30 answers")
}

func TestThePageShowsIndentation(t *testing.T) {
	pageTest(t)
	const program = "for x in xs:\n    n += x\n\tprint(n)"
	b := openBrowser(t, serve(t, "", answersTo(t, "Add them up.", "sum(xs)", `"`+program+`"`)).address)
	b.startGrading()
	Equal(t, "the text", b.texts(".said"), []string{program})
	Equal(t, "signs", b.texts(".said span"), []string{" ", " ", " ", " ", "\t"})
	b.checkAccessible()
}

func TestThePageTellsCopiesAndNearMissesFromTheMachinesGrades(t *testing.T) {
	pageTest(t)
	b := openBrowser(t, serve(t, "", writeQuiz(t,
		"question,reference,answer,grade",
		"Solve x + 7 = 2.,x = -5,x = -5,correct",
		"Solve x + 7 = 2.,x = -5,no idea,incorrect",
		"Solve x + 7 = 2.,x = -5,x = -5,",
		"Solve x + 7 = 2.,x = -5,x = 5,",
	)).address)
	b.startGrading()
	b.awaitText("The machine is not sure. Why: differs in a detail")
	Lacks(t, b.text(".suggestion"), "% sure")
	Equal(t, "the two texts", b.texts(".near p"), []string{"x = 5", "x = -5"})
	Equal(t, "marks", b.texts(".near mark"), []string{"", "-"})
	Has(t, b.text(".top"), "2 by you · 1 the same as those")
	b.checkAccessible()

	b.visit("review")
	Equal(t, "by", b.texts("td.by")[1:3], []string{"You", "You, for the same answer"})
	Equal(t, "spread", b.texts(".halves tbody tr:first-child .number"), []string{"1", "1", "1"})
	b.checkAccessible()
	b.click("[aria-label=Answers] tr:nth-child(3) a")
	b.awaitText("This is your own grade of the same answer.")
}

func TestThePageShowsWhatTheMachineSaysOfALanguage(t *testing.T) {
	pageTest(t)
	quiz := answersTo(t, "Warum leuchtet die Lampe nicht?", "Der Stromkreis ist unterbrochen.",
		"Der Schalter ist offen", "Es gibt eine Lücke im Stromkreis", "Die Batterie ist zu stark", "Weil es kalt ist")
	b := openBrowser(t, serve(t, "", quiz).address)
	b.startGrading()
	b.awaitText("Some answers are not in English")
	b.checkAccessible()
	b.click("#notes button")
	Lacks(t, b.text("#notes"), "English")
}
