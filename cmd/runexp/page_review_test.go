package main

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"

	. "runexp/internal/testenv"
)

// This file tests Review, Students and Export.

func namedQuiz(t *testing.T) string {
	return writeQuiz(t,
		"name,email,question,reference,answer,max_score,grade,feedback",
		"José Díaz,jd@example.org,How long?,4 m,3.5 m,10,6,Close",
		"José Díaz,jd@example.org,Why?,A gap,,10,,",
		"Ann Lee,al@example.org,How long?,4 m,I don’t know,10,0,See me",
		"Ann Lee,al@example.org,Why?,A gap,the wire is cut,10,9,",
		"Bo Chen,bc@example.org,How long?,4 m,i don’t know.,10,,",
		"Bo Chen,bc@example.org,Why?,A gap,the bulb is red,10,2,",
	)
}

func (b *tab) search(text string, answers int) {
	b.t.Helper()
	b.fill("#search", text)
	b.until(fmt.Sprintf("document.querySelectorAll('[aria-label=Answers] > table tbody tr').length === %d", answers))
}

func TestThePageFindsAStudentWhileNamesAreHidden(t *testing.T) {
	pageTest(t)
	b := openBrowser(t, serve(t, "", namedQuiz(t)).address)
	b.startGrading()
	b.visit("review")
	b.choose("#question", "")
	b.search("don't", 2)
	b.search("3,5", 1)
	b.search("diaz jose", 0)
	Has(t, b.text(".student"), "Student 1", "6 of 20", "3.5 m", "Close", "No answer")
	Lacks(t, b.text("main"), "José", "No answer matches")
	b.checkAccessible()

	b.visit("students")
	Equal(t, "totals", b.texts(".total"), []string{"6 of 20", "9 of 20", "2 of 20"})
	b.click(".student:nth-of-type(3) button")
	b.click(".student table a")
	b.awaitScreen("grade")
	b.enter("10" + kb.Enter)
	b.awaitScreen("students")
	b.click(".check")
	b.awaitText("Ann Lee")
	Equal(t, "totals", b.texts(".total")[1], "19 of 20")
	b.checkAccessible()
}

func TestThePageComesBackToTheSameList(t *testing.T) {
	pageTest(t)
	b := openBrowser(t, serve(t, "", namedQuiz(t)).address)
	b.startGrading()
	b.visit("review")
	b.choose("#question", "")
	b.search("is", 2)
	b.click("[aria-label=Answers] > table tbody tr:last-child a")
	b.awaitScreen("grade")
	b.enter("3" + kb.Enter)
	b.awaitScreen("review")
	Equal(t, "the list", []string{b.value("#question"), b.value("#search")}, []string{"", "is"})
	Equal(t, "its grades", b.texts("[aria-label=Answers] > table b.grade"), []string{"9", "3"})
	Has(t, b.text("footer"), "Saved the grade 3 for")
	Equal(t, "the focus", evaluate[string](b, "document.activeElement.innerText"), "Change")
}

func TestThePageOpensACommonWrongAnswerToItsMembers(t *testing.T) {
	pageTest(t)
	s := serve(t, "", namedQuiz(t))
	b := openBrowser(t, s.address)
	b.startGrading()
	b.visit("review")
	b.click(".common a")
	b.awaitScreen("grade")
	Equal(t, "members", b.texts(".group .check .written"), []string{"I don’t know", "i don’t know."})
	b.checkAccessible()
	b.enter("cRead page 7" + kb.Enter)
	b.enter(kb.Enter)
	b.awaitScreen("review")
	grades := s.handGrades()
	Equal(t, "grades", []string{grades["I don’t know"], grades["i don’t know."]},
		[]string{"0 See me; Read page 7", "0 Read page 7"})
	b.enter("u")
	b.click(".common a")
	b.awaitScreen("grade")
	Equal(t, "the comment after an undo", b.value("#comment"), "Read page 7")
}

func TestThePageShowsReviewBeforeAnyAnswerHasAGrade(t *testing.T) {
	pageTest(t)
	b := openBrowser(t, startServing(t, "", nil, scoredQuiz(t, "10,1"), "--checkpoint", "./nowhere").address)
	b.startGrading()
	b.awaitText("The machine cannot help")
	b.visit("review")
	Has(t, b.text("main"), "No answer has a grade yet.", "5 answers")
	Equal(t, "the alert", b.text("#alert"), "")
	Lacks(t, b.text("body"), "--", "./")
}

func TestThePageKeepsTheChoicesForTheGradebook(t *testing.T) {
	pageTest(t)
	quiz := writeQuiz(t, "username,question,reference,answer,grade",
		"ann,Why?,A gap,the wire is cut,correct", "ann,How?,So,no idea,incorrect",
		"bo,Why?,A gap,it is red,incorrect", "bo,How?,So,like so,correct")
	s := serve(t, "", quiz)
	b := openBrowser(t, s.address)
	b.click("#graded-2")
	b.startGrading()
	b.visit("export")
	Has(t, b.text(".warnings"), "How?")
	b.choose("#format", "blackboard")
	b.fill("#points-0", "2,5")
	b.visit("review")
	Equal(t, "the alert", b.text("#alert"), "")
	b.visit("export")
	first := b.download("#gradebook")
	Has(t, first, "2.5")

	s.kill()
	b = b.another(serve(t, "", quiz).address + "#export")
	b.awaitStatus("status.machine.task === ''")
	Lacks(t, b.text("main"), "still need")
	Equal(t, "after a restart", b.download("#gradebook"), first)
	b.visit("students")
	Equal(t, "totals", b.texts(".total"), []string{"2.5 of 2.5", "0 of 2.5"})
}

func TestThePageCountsWhatIsLeftWhileExportIsOpen(t *testing.T) {
	pageTest(t)
	s := serve(t, "", numberedQuiz(t, 2))
	b := openBrowser(t, s.address)
	b.startGrading()
	b.visit("export")
	Has(t, b.text(".warnings"), "2 answers still need you")
	b.click("#unreviewed")
	b.click("#gradebook")
	b.awaitText("Nothing was exported.")
	Lacks(t, b.text("#alert"), "--", "/")
	s.status()
	s.gradeNext()
	s.gradeNext()
	b.until("!document.querySelector('main').innerText.includes('still need')")
}
