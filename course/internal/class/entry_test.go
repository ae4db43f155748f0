package class

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"runexp/grader"
	"runexp/internal/scheme"
	test "runexp/internal/testenv"
)

// mixedQuiz has copies, near misses, a sheet's grades and earlier flags.
func mixedQuiz() Quiz {
	first := sheetQuestion{"x > 3", []string{"x > 3 => 3", "x > 3", "x < 3", "x < 3", "x<3", "x <= 3", "no idea => 0"}}
	second := sheetQuestion{"", []string{"It is polar", "it is polar.", "It is not polar", "it is red => 1"}}
	for i := range 24 {
		first.answers = append(first.answers, unlike(i%16)+[]string{"", "."}[i/20])
		second.answers = append(second.answers, unlike(i%18)+[]string{"", "."}[i/20])
	}
	quiz := quizOf(nil, first, second)
	quiz.Questions[0].Answers[7].Flagged = true
	quiz.Questions[0].Answers[24].Flagged = true
	return quiz
}

// changeable returns a model whose every confidence depends on all that it has learned from.
func changeable() *fakeModel {
	return &fakeModel{change: func(a grader.Answer, set *TrainingSet, p *grader.Prediction) {
		learned := ""
		for _, g := range set.Answers {
			learned += g.ID + g.Label
		}
		p.Confidence = 1 - float64(hashOf(a.Text, learned)%100)/400
		if hashOf(learned, a.Text)%8 == 0 {
			p.Label = set.Labels[1]
		}
	}}
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// act does something that a teacher may try. The class may refuse it.
func (c *testClass) act(random *rand.Rand) error {
	q := pick(random, c.AllQuestions()...)
	items := c.Rubric(q)
	switch action := random.IntN(32); {
	case action < 12 && c.NextInAudit() != nil:
		c.gradeAudit(pick(random, 1, 2, 10), func(a *Answer) string {
			if random.IntN(6) == 0 {
				return c.Labels(q)[0]
			}
			return c.Opinion(a).Label
		})
		return nil
	case action < 5:
		return c.StartAudit()
	case action < 17:
		return c.gradeGroup(random, pick(random, q.Answers...))
	case action < 20 && c.LastStep() != nil:
		return test.Err(c.Undo(c.LastStep().Number - random.IntN(4)/3))
	case action < 21:
		return c.SetCountsUp(q.Key, !c.CountsUp(q))
	case action < 23 && items != nil:
		item := pick(random, items...)
		item.Points, item.Removed = float64(random.IntN(3)-1), random.IntN(4) == 0
		return test.Err(c.PutItem(item, c.ItemVersion(item.ID)))
	case action < 24:
		return test.Err(c.PutItem(Item{Question: q.Key, Text: "Say why", Points: -1}, 0))
	case action < 25:
		own := q.Setup()
		own.Scale = scheme.Scale{Max: pick(random, 3.0, 3, 4), Step: 1}
		own.Skipped = random.IntN(4) == 0
		classes := pick(random, nil, nil, nil, []string{"3", "0"})
		return c.confirm(Setup{Classes: classes, Questions: map[string]QuestionSetup{q.Key: own}})
	case action < 27:
		return c.SetTarget(pick(random, 0.5, 0.7, 0.9))
	case action < 29:
		return c.StopAudit()
	case action < 31:
		return c.StartAudit()
	}
	return c.Learn()
}

// gradeGroup now and then takes a text out of the group, or adds an item.
func (c *testClass) gradeGroup(random *rand.Rand, a *Answer) error {
	g := Grading{Grade: pick(random, c.Labels(a.Question())...), Seconds: 2}
	group := c.Group(a)
	if len(group) > 1 && random.IntN(3) == 0 {
		g.Apart = keysOf(group[1])
		group = group[:1]
	}
	members := slices.Concat(group...)
	for _, m := range members[:1+random.IntN(len(members))] {
		g.Answers = append(g.Answers, Seen{Key: m.Key, Version: c.Version(m)})
	}
	if random.IntN(3) == 0 {
		g.Items = IDs(c.Rubric(a.Question()))
	}
	return test.Err(c.Grade(g))
}

// state returns all that a front can show, a line for each thing.
func (c *testClass) state() []string {
	lines := []string{fmt.Sprintf("%+v, %v, %v, %d, %v",
		c.Finding(), c.AuditObstacle(), c.Target(), c.HeldOut(), keysOf(c.AuditQueue(99)))}
	for _, q := range c.Questions() {
		lines = append(lines, fmt.Sprint(q.Setup(), c.Rubric(q), c.CountsUp(q), c.Count(q)))
		for _, a := range q.Answers {
			r := c.Result(a)
			lines = append(lines, fmt.Sprintf("%s: %+v, %v, near %q, %+v, %s, blind %v, version %d, %v", a.Key,
				c.outcomeOf(a), r.Confidence, r.Near, a.Hand(), c.AuditOf(a), c.IsBlind(a), c.Version(a), c.groupOf(a)))
		}
	}
	return lines
}

func TestAClassThatIsRebuiltFromItsEntriesEqualsTheLiveOne(t *testing.T) {
	test.Slow(t)
	verdicts := map[Verdict]bool{}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := open(t, mixedQuiz(), changeable())
		for step := range 50 {
			before := len(c.entries)
			if err := c.act(random); err != nil {
				test.Equal(t, fmt.Sprint("entries after ", err), len(c.entries), before)
				continue
			}
			c.update()
			var stored []Entry
			test.Check(t, json.Unmarshal(test.Must(json.Marshal(c.entries))(t), &stored))
			rebuilt := open(t, mixedQuiz(), changeable(), stored...).state()
			for i, line := range c.state() {
				if rebuilt[i] != line {
					t.Fatalf("seed %d, step %d, after %+v:\n   live %s\nrebuilt %s", seed, step, stored[before:], line, rebuilt[i])
				}
			}
			if f := c.Finding(); f != nil {
				verdicts[f.Verdict] = true
			}
		}
	}
	test.Equal(t, "verdicts", verdicts, map[Verdict]bool{Undecided: true, Passed: true, Missed: true, Void: true})
}

func TestUndoTakesBackWhateverWasDoneLast(t *testing.T) {
	test.Slow(t)
	// An undo raises a grade's version, and leaves apart what was taken out of a group.
	withoutVersions := regexp.MustCompile(`version \d+`)
	stateOf := func(c *testClass) string { return withoutVersions.ReplaceAllString(strings.Join(c.state(), "\n"), "") }
	kinds := map[string]bool{}
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 1))
		c := open(t, mixedQuiz(), changeable())
		test.Check(t, c.confirm(Setup{}))
		for range 40 {
			before, entries := stateOf(c), len(c.entries)
			_ = c.act(random) // it may be refused
			c.update()
			last := c.LastStep()
			if len(c.entries) != entries+1 || last == nil || last.Number != entries+1 || last.Done.Apart != nil {
				continue
			}
			test.Must(c.Undo(last.Number))(t)
			c.update()
			test.Equal(t, fmt.Sprintf("seed %d, after undoing %+v", seed, last.Done), stateOf(c), before)
			kind, _, _ := strings.Cut(string(test.Must(json.Marshal(last.Done))(t)), ":")
			kinds[kind] = true
			test.Check(t, c.commit(last.Done))
			c.update()
		}
	}
	test.Equal(t, fmt.Sprint("kinds of entry ", kinds), len(kinds), 9)
}

func TestAnAuditsGradeOfATextThatTheMachineLearnsFromIsTheSameAfterARestart(t *testing.T) {
	quiz := func() Quiz {
		quiz := auditQuiz(9, "It is polar", "It is polar", "Because it is polar")
		quiz.Questions[0].Answers[12].Flagged = true
		return quiz
	}
	c := open(t, quiz(), new(fakeModel))
	test.Check(t, c.StartAudit())
	c.give(c.at(12), "3")
	c.give(c.at(11), "0")
	test.Equal(t, "held out", c.HeldOut(), 1)
	test.Equal(t, "the state", c.state(), open(t, quiz(), new(fakeModel), c.entries...).state())
}
