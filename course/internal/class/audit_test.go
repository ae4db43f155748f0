package class

import (
	"slices"
	"strings"
	"testing"

	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/scheme"
	test "runexp/internal/testenv"
)

// auditQuiz has two graded answers, then n that are left to the machine, and then some more. Scores go to 3.
func auditQuiz(n int, more ...string) Quiz {
	answers := []string{"the wire has broken => 3", "no idea at all => 0"}
	for i := range n {
		answers = append(answers, unlike(i))
	}
	return quizOf(nil, sheetQuestion{"", append(answers, more...)})
}

func alwaysRight(*Answer) string { return "3" }

func halfRight(a *Answer) string { return []string{"3", "0"}[hashOf(a.Text)%2] }

// gradeAudit grades the audit's next answers, up to n of them, and returns those.
func (c *testClass) gradeAudit(n int, truth func(*Answer) string) (graded []*Answer) {
	c.t.Helper()
	for a := c.NextInAudit(); a != nil && len(graded) < n; a = c.NextInAudit() {
		test.Equal(c.t, "blind and alone", []any{c.IsBlind(a), len(slices.Concat(c.Group(a)...))}, []any{true, 1})
		c.give(a, truth(a))
		graded = append(graded, a)
	}
	return graded
}

// runAudit starts one, and grades until it ends.
func (c *testClass) runAudit(truth func(*Answer) string) []*Answer {
	c.t.Helper()
	test.Check(c.t, c.StartAudit())
	return c.gradeAudit(1000, truth)
}

func (c *testClass) report() string { return strings.Join(c.Finding().Sentences(), " ") }

// lessSureOf makes the model's confidence 0.7 for about half of the answers.
func lessSureOf() *fakeModel {
	return &fakeModel{change: func(a grader.Answer, _ *TrainingSet, p *grader.Prediction) {
		if hashOf(a.Text)%2 == 1 {
			p.Confidence = 0.7
		}
	}}
}

func TestAnAuditGoesOnUntilItHasShownItsTarget(t *testing.T) {
	test.Slow(t)
	var sizes []int
	for _, target := range []float64{0.8, 0.95, 0.98} {
		c := open(t, auditQuiz(300), new(fakeModel), Entry{Target: target})
		sizes = append(sizes, len(c.runAudit(alwaysRight)))
		f := c.Finding()
		test.Equal(t, "the finding", []any{f.Verdict, f.Low >= target, f.Running}, []any{Passed, true, false})
		test.Equal(t, "what the machine learns from", []any{len(c.model.set.Answers), f.Earlier}, []any{2, false})
		test.Equal(t, "flags", c.total().Remaining, 0)
		test.Fails(t, c.StartAudit(), "nothing has changed")
	}
	if sizes[0] > 30 || sizes[1] <= 30 || sizes[2] <= sizes[1] || sizes[2] > 250 {
		t.Errorf("the audits took %v grades", sizes)
	}
}

func TestAfterAMissTheMachinesGradesNeedAPersonUntilAnAuditPasses(t *testing.T) {
	c := open(t, auditQuiz(106), new(fakeModel), Entry{Target: 0.95})
	n := len(c.runAudit(halfRight))
	test.Equal(t, "counts", c.total(), Counts{Hand: 2 + n, Remaining: 106 - n})
	test.Equal(t, "withheld", c.Finding().Withheld, 106-n)
	test.Has(t, c.report(), "missed its target", "less than 95%", "need a person again")
	next := c.Next(c.Question("q0"), nil, false)
	test.Equal(t, "the next", []any{c.Flag(next), c.AuditOf(next)}, []any{AuditMissed, Missed})

	for _, change := range []struct {
		name string
		do   func() error
	}{
		{"a lower target", func() error { return c.SetTarget(0.6) }},
		{"a grade", func() error { return test.Err(c.Grade(c.grading(next, "3"))) }},
		{"learning", c.Learn},
		{"another scale", func() error { return c.confirm(withScale(4)) }},
		{"the first scale", func() error { return c.confirm(withScale(3)) }},
		{"a new audit", c.StartAudit},
		{"stopping that", c.StopAudit},
	} {
		test.Check(t, change.do())
		c.update()
		test.Equal(t, "left to the machine after "+change.name, c.total().Machine, 0)
	}
	c.runAudit(alwaysRight)
	test.Equal(t, "after a pass", c.total().Remaining, 0)
	test.Has(t, c.report(), "The audit passed", "This is audit 2")
}

func withScale(most float64) Setup {
	return Setup{Questions: map[string]QuestionSetup{"q0": {Scale: scheme.Scale{Max: most, Step: 1}}}}
}

func TestAnAuditSpeaksOnlyOfTheAnswersThatItCouldHaveDrawn(t *testing.T) {
	c := open(t, auditQuiz(187), lessSureOf(), Entry{Target: 0.95})
	unsure := lists.Filter(c.Question("q0").Answers, func(a *Answer) bool { return c.Flag(a) == Unsure })
	c.runAudit(halfRight)
	test.Equal(t, "at 95%", []any{c.Finding().Verdict, c.Finding().Population}, []any{Passed, 187 - len(unsure)})
	test.Check(t, c.SetTarget(0.8))
	test.Equal(t, "at 80%", []int{c.total().Remaining, c.Finding().Uncovered}, []int{0, len(unsure)})
	test.Equal(t, "one that it could not have drawn", c.AuditOf(unsure[0]), NotAudited)
	test.Has(t, c.report(), "at least 95%", "It says nothing of")
	c.runAudit(halfRight)
	test.Equal(t, "an audit of all", c.Finding().Verdict, Missed)
}

func TestCopiesFollowAnAuditsGradeAndCountAsDrawn(t *testing.T) {
	c := open(t, auditQuiz(1, "Pop and push", "Pop and push", "pop and push.", "Pop and push", "Push and pop"),
		new(fakeModel), Entry{Target: 0.5})
	test.Check(t, c.StartAudit())
	test.Equal(t, "different answers to draw", len(c.AuditQueue(9)), 3)
	c.give(c.at(3), "2")
	for _, place := range []int{4, 5, 6} {
		test.Equal(t, "a copy", c.outcomeOf(c.at(place)), outcome{Copy, "2", ""})
	}
	test.Equal(t, "a near miss", c.Flag(c.at(7)), NearMiss)
	test.Equal(t, "the finding", []any{c.Finding().Verdict, c.Finding().Graded}, []any{Missed, 1})
}

func TestTheMachineLearnsFromAnAuditOnRequestWhichMakesItsFigureAnEarlierOne(t *testing.T) {
	c := open(t, auditQuiz(60), new(fakeModel))
	test.Fails(t, c.Learn(), "already")
	n := len(c.runAudit(alwaysRight))
	before := *c.Finding()
	test.Equal(t, "held out", c.HeldOut(), n)
	left := c.Next(c.Question("q0"), nil, true)
	c.model.change = func(a grader.Answer, _ *TrainingSet, p *grader.Prediction) {
		if a.Text == left.Text {
			p.Label = "2"
		}
	}
	test.Check(t, c.Learn())
	c.update()
	test.Equal(t, "learned from", []int{len(c.model.set.Answers), c.HeldOut()}, []int{2 + n, 0})
	before.Earlier, before.Uncovered = true, 1
	test.Equal(t, "the finding", *c.Finding(), before)
	test.Equal(t, "a grade that has changed since", c.AuditOf(left), NotAudited)
	test.Has(t, c.report(), "an earlier figure")
}

func TestAnAuditJudgesTheGradesThatTheMachineHadWhenItBegan(t *testing.T) {
	c := open(t, auditQuiz(60), new(fakeModel))
	test.Check(t, c.StartAudit())
	c.model.change = func(_ grader.Answer, _ *TrainingSet, p *grader.Prediction) { p.Label = "0" }
	c.give(c.at(1), "1")
	c.gradeAudit(60, func(*Answer) string { return "0" })
	test.Equal(t, "the finding", []any{c.Finding().Verdict, c.Finding().Right}, []any{Missed, 0})
}

func TestOtherClassesOrAnotherScaleVoidAnAudit(t *testing.T) {
	for _, s := range []Setup{{Classes: twoWay()}, withScale(5)} {
		c := open(t, auditQuiz(60), new(fakeModel))
		c.runAudit(alwaysRight)
		test.Check(t, c.confirm(withScale(3)))
		test.Equal(t, "after another text", c.Finding().Verdict, Passed)
		test.Check(t, c.confirm(s))
		test.Equal(t, "the report", c.report(), "The audit is void, since the classes or a scale have changed.")
		test.Check(t, c.confirm(withScale(3)))
		test.Equal(t, "with the first scale again", []any{c.Finding().Verdict, c.HeldOut()}, []any{Void, 0})
	}
}

func TestAStoppedAuditGoesOnWithItsGrades(t *testing.T) {
	c := open(t, auditQuiz(60), new(fakeModel))
	test.Fails(t, c.StopAudit(), "no audit")
	test.Check(t, c.StartAudit())
	test.Fails(t, c.StartAudit(), "under way")
	c.gradeAudit(10, alwaysRight)
	next := c.NextInAudit()
	test.Must(c.PutItem(Item{Question: "q0", Text: "Say where", Points: -1}, 0))(t) // which changes no grade
	test.Check(t, c.Confirm(Setup{}, 0))                                            // nor does this
	test.Check(t, c.StopAudit())
	test.Equal(t, "stopped", []any{c.NextInAudit() == nil, c.IsBlind(next), c.total().Remaining}, []any{true, false, 0})
	test.Has(t, c.report(), "has not decided", "10 of 10 right")
	test.Check(t, c.StartAudit())
	f := c.Finding()
	test.Equal(t, "resumed", []any{f.Number, f.Drawn, f.Earlier, c.NextInAudit().Key}, []any{1, 10, false, next.Key})
}

func TestAnAuditNeedsAMachineThatIsDoneAndSure(t *testing.T) {
	c := open(t, auditQuiz(5), new(fakeModel), Entry{Target: 1})
	test.Fails(t, c.StartAudit(), "no answer is left")
	test.Must(c.Grade(c.grading(c.at(2), "1")))(t)
	test.Fails(t, c.StartAudit(), "still at work")
}

func TestUndoingAnAuditsGradeDrawsTheAnswerAgain(t *testing.T) {
	c := open(t, auditQuiz(5), new(fakeModel))
	test.Check(t, c.StartAudit())
	a := c.NextInAudit()
	slip := c.give(a, "0")
	test.Equal(t, "after a slip", c.Finding().Verdict, Missed)
	test.Must(c.Undo(slip))(t)
	test.Equal(t, "undone", []any{c.Finding().Graded, c.NextInAudit().Key, c.total().Remaining}, []any{0, a.Key, 0})
}

func TestAnAuditStillDrawsAnAnswerWhoseCopyWasGradedOutsideIt(t *testing.T) {
	first := open(t, auditQuiz(100), new(fakeModel)).PlanAudit(1).Draws[0].Answer
	quiz := auditQuiz(100, "")
	q := quiz.Questions[0]
	outside := q.Answers[102]
	outside.Text = q.Answers[slices.Index(keysOf(q.Answers), first)].Text
	outside.Flagged = true
	c := open(t, quiz, new(fakeModel))
	test.Check(t, c.StartAudit())
	c.give(outside, "3")
	graded := c.gradeAudit(100, alwaysRight)
	test.Equal(t, "the finding", []any{c.Finding().Verdict, c.Finding().Drawn}, []any{Passed, len(graded)})
}

func TestAnAuditEndsAtADrawThatANewerExportLacks(t *testing.T) {
	c := open(t, auditQuiz(100), new(fakeModel))
	test.Check(t, c.StartAudit())
	absent := c.AuditQueue(4)[3].Key
	quiz := auditQuiz(100)
	q := quiz.Questions[0]
	q.Answers = lists.Filter(q.Answers, func(a *Answer) bool { return a.Key != absent })
	c = open(t, quiz, c.model, c.entries...)
	graded := c.gradeAudit(100, alwaysRight)
	test.Equal(t, "grades, and the verdict", []any{len(graded), c.Finding().Verdict}, []any{3, Undecided})
	c.runAudit(alwaysRight)
	test.Equal(t, "a new audit", []any{c.Finding().Number, c.Finding().Verdict}, []any{2, Passed})
}

func gradingsOf(answers []*Answer, truth func(*Answer) string) map[string]Grading {
	grades := map[string]Grading{}
	for _, a := range answers {
		grades[a.Key] = Grading{Grade: truth(a)}
	}
	return grades
}

func TestAnAuditThatWasGradedElsewhereFindsWhatThePageDoes(t *testing.T) {
	var copies []string // of answers that the machine gets right
	for i := range 200 {
		if text := unlike(i % 40); halfRight(&Answer{Text: text}) == "3" {
			copies = append(copies, text)
		}
	}
	for size := range 40 {
		page := open(t, auditQuiz(80, copies...), new(fakeModel), Entry{Target: 0.8})
		test.Check(t, page.StartAudit())
		graded := page.gradeAudit(size, halfRight)
		c := open(t, auditQuiz(80, copies...), new(fakeModel), Entry{Target: 0.8})
		test.Check(t, c.TakeAudit(1, gradingsOf(graded, halfRight)))
		test.Equal(t, "the finding", *c.Finding(), *page.Finding())
	}
}

func TestGradesThatAreNotAnAuditsFirstDrawsCanOnlyShowAMiss(t *testing.T) {
	take := func(truth func(*Answer) string) *testClass {
		c := open(t, auditQuiz(600), new(fakeModel))
		test.Check(t, c.TakeAudit(1, gradingsOf(c.Question("q0").Answers[2:62], truth)))
		return c
	}
	c := take(alwaysRight)
	test.Equal(t, "all right", c.Finding().Verdict, Undecided)
	c = take(halfRight)
	test.Equal(t, "half right", []any{c.Finding().Verdict, c.total().Machine}, []any{Missed, 0})
}
