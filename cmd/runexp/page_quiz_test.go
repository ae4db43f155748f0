package main

import (
	"fmt"
	"net/http"
	"testing"

	. "runexp/internal/testenv"
)

// twoQuestions returns a quiz that two students have answered. The second question is given as its text, reference and
// highest score.
func twoQuestions(t *testing.T, student, second string) string {
	return writeQuiz(t,
		"student,answer,question,reference,max_score",
		student+"1,a gap,Why is the bulb off?,There is a gap.,2",
		student+"2,no battery,Why is the bulb off?,There is a gap.,2",
		student+"1,yes,"+second,
		student+"2,no,"+second,
	)
}

const copper = "Is copper a conductor?,yes,1"

// gradedFolder returns a folder in which the quiz on copper has all of its 4 grades.
func gradedFolder(t *testing.T) string {
	out := t.TempDir()
	s := serve(t, "", twoQuestions(t, "s", copper), "--out", out)
	s.status()
	var setup any
	s.call("setup", struct{}{}, &setup)
	Equal(t, "confirmed", s.call("confirm", setup, new(any)), http.StatusOK)
	for range 4 {
		Equal(t, "graded", s.gradeNext(), http.StatusOK)
	}
	s.kill()
	return out
}

// awaitHand waits for the Questions screen of a quiz with so many hand grades.
func (b *tab) awaitHand(n int) {
	b.t.Helper()
	b.awaitScreen("questions")
	b.awaitStatus(fmt.Sprint("status.total.hand === ", n))
}

func TestThePageAsksWhetherAReplacedQuestionIsTheSame(t *testing.T) {
	pageTest(t)
	rubber := twoQuestions(t, "s", "Is rubber a conductor?,no,5")
	b := openBrowser(t, serve(t, "", rubber, "--out", gradedFolder(t)).address)
	b.awaitScreen("match")
	Equal(t, "texts", b.texts(".doubt .written"), []string{"Is copper a conductor?", "Is rubber a conductor?"})
	Has(t, b.text(".carried"), "2 of your 4 grades")
	b.checkAccessible()
	b.click(".doubt input")
	b.reload()
	Has(t, b.text(".carried"), "4 of your 4 grades")
	b.click(".doubt input")
	b.click(".same")
	b.awaitHand(2)
	Equal(t, "its own text", b.value("#text-2"), "Is rubber a conductor?")
}

func TestThePageAsksWhetherRenamedStudentsAreTheSame(t *testing.T) {
	pageTest(t)
	renamed := twoQuestions(t, "pupil", copper)
	for choice, hand := range map[string]int{".same": 4, ".another": 0} {
		b := openBrowser(t, serve(t, "", "--out", gradedFolder(t)).address)
		b.awaitScreen("start")
		b.upload(renamed)
		b.awaitScreen("match")
		Equal(t, "names", b.texts(".students .written"), []string{"s1\ns2", "pupil1\npupil2"})
		b.click(".students input")
		Has(t, b.text(".carried"), "0 of your 4 grades")
		b.click(".students input")
		Has(t, b.text(".carried"), "4 of your 4 grades")
		b.checkAccessible()
		b.click(choice)
		b.awaitHand(hand)
	}
}

func TestThePageHasTheTeacherChooseOnACorrectedReference(t *testing.T) {
	pageTest(t)
	corrected := twoQuestions(t, "s", "Is copper a conductor?,Yes it is.,3")
	b := openBrowser(t, serve(t, "", corrected, "--out", gradedFolder(t)).address)
	b.awaitHand(4)
	Equal(t, "values", b.texts(".changes .written"),
		[]string{"yes", "Yes it is.", "0 to 1, in steps of 1", "0 to 3, in steps of 1"})
	Equal(t, "chosen already", len(b.texts(".changes :checked")), 0)
	b.checkAccessible()
	b.click("label:last-child [name=change-0]")
	b.reload()
	b.click("#confirm")
	Equal(t, "it asks for the other", evaluate[string](b, "document.activeElement.name"), "change-1")
	b.click("label:first-child [name=change-1]")
	b.startGrading()
	b.press("]")
	b.awaitText("Yes it is.")
	b.visit("questions")
	Equal(t, "asked again", b.text(".changes"), "")
	Equal(t, "highest", b.value("#max-2"), "1")
}

func TestThePageOffersToCountAPlatformsZeros(t *testing.T) {
	pageTest(t)
	quiz := writeQuiz(t,
		"name,id,section,submitted,attempt,4101: Why does ice float?,5.0,n correct,n incorrect,score",
		"Ann,501,Science,2026-03-02 09:20:00 UTC,1,it is less dense,4.0,1,0,4.0",
		"Bo,502,Science,2026-03-02 09:20:00 UTC,1,it is cold,0.0,0,1,0.0",
		"Cy,503,Science,2026-03-02 09:20:00 UTC,1,no idea,0.0,0,1,0.0",
	)
	s := serve(t, "", quiz)
	b := openBrowser(t, s.address)
	b.awaitHand(1)
	Has(t, b.text("main"), "0 points for 2 answers")
	b.checkAccessible()
	b.click(".zeros")
	b.awaitText("zeros count as your grades")
	b.awaitHand(3)
	b.startGrading()

	s.kill()
	b = b.another(serve(t, "", quiz).address + "#questions")
	b.awaitHand(3)
	b.click(".zeros")
	b.awaitHand(1)
}
