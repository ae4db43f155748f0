package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	. "runexp/internal/testenv"
)

const rightAnswer, wrongAnswer = "the wire has a gap", "my lamp looks red"

// twoKindsOfAnswers returns a quiz whose sheet grades 20 answers, so that the machine is sure of the other 30. Any two
// differ in two words or more, since neither a copy of a graded answer nor a near miss is left to the machine.
func twoKindsOfAnswers(t *testing.T) string {
	lines := []string{"email,question,reference,answer,grade"}
	animals := strings.Fields("ant bee cat dog eel fox goat hen ibis jay kiwi lion mole newt owl pig quail rat seal " +
		"toad viper wolf yak zebra camel")
	for _, kind := range [][2]string{{rightAnswer, "correct"}, {wrongAnswer, "incorrect"}} {
		for i, animal := range animals {
			answer, grade := fmt.Sprintf("%s says %s %[2]skin", kind[0], animal), kind[1]
			if i >= 10 {
				grade = ""
			}
			lines = append(lines, fmt.Sprintf("s%d@example.org,Why?,There is a gap.,%s,%s", len(lines), answer, grade))
		}
	}
	return writeQuiz(t, lines...)
}

// openForAudit shows Progress, with a target of 80% and no answer that needs a person.
func openForAudit(t *testing.T) (*served, *tab) {
	s := serve(t, "", twoKindsOfAnswers(t))
	b := openBrowser(t, s.address)
	b.startGrading()
	b.visit("progress")
	b.chooseTarget("0.8")
	b.awaitStatus("status.machine.task === ''")
	Equal(t, "counts", b.texts(".figure b"), []string{"20", "0", "30", "0"})
	return s, b
}

// chooseTarget sets the agreement that the teacher wants, and leaves the focus where it is.
func (b *tab) chooseTarget(share string) {
	b.t.Helper()
	b.choose("#target", share)
	b.awaitStatus("status.target === " + share)
}

func (b *tab) startAudit() {
	b.t.Helper()
	b.click(".start-audit")
	b.awaitScreen("grade")
}

// auditOne gives the answer on the screen the grade of its kind, or else the other grade.
func (b *tab) auditOne(agree bool) {
	b.t.Helper()
	Equal(b.t, "a suggestion", b.text(".suggestion")+b.text(".accept"), "")
	if strings.HasPrefix(b.text(".said"), rightAnswer) == agree {
		b.advance("1")
	} else {
		b.advance("2")
	}
}

// auditAll grades until the audit has decided, and returns what the page then says.
func (b *tab) auditAll(agree bool) (report string) {
	b.t.Helper()
	for b.text(".said") != "" {
		b.auditOne(agree)
	}
	b.until("Boolean(document.querySelector('.finding'))")
	return b.text(".audit")
}

func TestThePageLetsTheTeacherStopAfterAnAuditThatPassed(t *testing.T) {
	pageTest(t)
	_, b := openForAudit(t)
	b.checkKeeps(".start-audit", func() { b.chooseTarget("0.85") })
	b.chooseTarget("0.8")
	b.checkAccessible()
	b.startAudit()
	b.checkAccessible()
	report := b.auditAll(true)
	Has(t, report, "The audit passed", "at least 80%", "you can stop")
	b.checkAccessible()
	b.enter(kb.Enter)
	b.awaitScreen("export")
	Equal(t, "Export", b.text(".audit"), report)
	b.visit("progress")
	Equal(t, "Progress", b.text(".audit"), report)

	b.chooseTarget("0.98")
	Lacks(t, b.text(".audit"), "you can stop")
	b.chooseTarget("0.8")
	Has(t, b.text(".audit"), "you can stop")
	b.click(".learn")
	b.awaitStatus("status.audit.earlier && status.machine.task === ''")
	Has(t, b.text(".audit"), "an earlier figure")
	Lacks(t, b.text(".audit"), "you can stop")
	b.visit("questions")
	Has(t, b.text("main"), "voids your audit")
}

func TestThePageExportsNoGradebookAfterAnAuditThatMissed(t *testing.T) {
	pageTest(t)
	s, b := openForAudit(t)
	exporting := b.another(s.address + "#export")
	exporting.awaitText("no audit has checked it")
	Lacks(t, exporting.text("main"), "still need")
	b.startAudit()
	report := b.auditAll(false)
	Has(t, report, "The audit missed its target", "need a person again", "let the machine learn")
	Lacks(t, report, "you can stop")
	b.checkAccessible()
	b.visit("progress")
	Equal(t, "Progress", b.text(".audit"), report)
	b.checkAccessible()

	// Export has been open all along.
	left := fmt.Sprintf("%d answers still need", s.status().Total.Remaining)
	exporting.awaitText("Export although " + left)
	Equal(t, "Export", exporting.text(".audit"), report)
	exporting.click("#gradebook")
	exporting.awaitText("Nothing was exported. You have")
	exporting.click("#alert button")
	Equal(t, "the control that mends it", evaluate[string](exporting, "document.activeElement.id"), "unreviewed")
	exporting.checkAccessible()

	exporting.click(".audit a")
	exporting.awaitText("The machine is not sure. Why: an audit missed its target.")
}

func TestThePageStopsAndResumesAnAudit(t *testing.T) {
	pageTest(t)
	_, b := openForAudit(t)
	b.startAudit()
	b.auditOne(true)
	b.awaitText("Audit: 1 graded")
	b.click(".stop-audit")
	b.awaitText("The audit has not decided")
	Equal(t, "an answer", b.text(".said"), "")
	b.checkAccessible()

	b.click(".start-audit")
	b.awaitText("It goes on until it has decided")
	b.auditOne(true)
	b.awaitText("Audit: 2 graded")
	b.visit("review")
	Equal(t, "hidden", strings.Count(b.text("main"), "Hidden for the audit"), 28)
	b.checkAccessible()
	b.visit("grade")
	Equal(t, "Grade points to it", b.text(`.notice a[href="#grade?audit"]`), "Go on with the audit")
	b.checkAccessible()
	b.visit("progress")
	b.click(".stop-audit")
	b.awaitStatus("!status.audit.running")
	Has(t, b.text(".audit"), "It found 2 of 2 right", "Go on with the audit")
	Lacks(t, b.text(".audit"), "you can stop")
}
