package class

import (
	"testing"

	test "runexp/internal/testenv"
)

func TestFlaggedAnswersComeFirstAndCopiesLast(t *testing.T) {
	c := openOne(t, twoWay(), "x > 3",
		"x > 3 => correct", unlike(0)+" => incorrect", "x > 3", unlike(1), "x < 3", "x < 3")
	q := c.Question("q0")
	test.Equal(t, "the queue", keysOf(c.Queue(9)), []string{"q0.4", "q0.3", "q0.2", "q0.5"})
	test.Equal(t, "the next", c.Next(q, nil, false).Key, "q0.4")
	skipped := []string{"q0.4", "q0.5"}
	test.Equal(t, "with those skipped", c.Next(q, skipped, false), nil)
	test.Equal(t, "and beyond", c.Next(q, skipped, true).Key, "q0.3")
}

func TestAnExportWithOnlySkippedQuestionsHasNoNextAnswer(t *testing.T) {
	skip := Entry{Setup: &Setup{Questions: map[string]QuestionSetup{"q0": {Skipped: true}}}}
	q, a := openSmall(t, skip).NextFrom(nil, nil, true)
	test.Equal(t, "the question and the answer", []bool{q == nil, a == nil}, []bool{true, true})
}

func TestASampleIsGradedAfreshAndWithNoHelp(t *testing.T) {
	c := openOne(t, nil, "", "a gap => 3", "a gap", "a gap", "it is red")
	test.Fails(t, openSmall(t).SetSample([]string{"nobody"}), `"nobody"`)
	test.Check(t, c.SetSample([]string{"q0.1", "q0.0"}))
	test.Equal(t, "its order", keysOf(c.Sample()), []string{"q0.0", "q0.1"})
	for _, a := range c.Sample() {
		test.Equal(t, "before its grade", c.outcomeOf(a), outcome{Nobody, "", Unread})
		test.Equal(t, "blind and alone", []any{c.IsBlind(a), c.groupOf(a)}, []any{true, [][]string{{a.Key}}})
		c.give(a, "1")
	}
	test.Equal(t, "at the end", c.total(), Counts{Hand: 2})
}

func TestAnImprovedQuestionGetsATaskAndHoldsUpOnlyAnAudit(t *testing.T) {
	c := openSmall(t)
	c.SetImproving(true)
	test.Fails(t, c.AuditObstacle(), "still reading")
	c.SetImproving(false)
	c.Improve([]string{"q0"})
	test.Equal(t, "behind, and improving", []bool{c.IsBehind(c.questions...), c.IsImproving()}, []bool{false, true})
	task := c.NextTask(nil)
	c.Improve(nil) // while that task runs
	test.Check(t, task.Run(t.Context(), c.model))
	c.Publish(task)
	test.Equal(t, "improving after a task that began too early", c.IsImproving(), true)
	for task = c.NextTask(nil); task != nil; task = c.NextTask(nil) {
		test.Check(t, task.Run(t.Context(), c.model))
		c.Publish(task)
	}
	test.Equal(t, "improving in the end", c.IsImproving(), false)
}
