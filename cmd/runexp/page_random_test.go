package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	. "runexp/internal/testenv"
)

// This file has a teacher click, type, reload and undo at random, beside a model of what was meant.

// A meantGrade is by the rubric if it has items, and else has a score.
type meantGrade struct {
	score   int
	items   []int // places in the rubric
	comment string
}

// A meantQuiz has one question, out of 10. Its maps and slices are never changed in place.
type meantQuiz struct {
	points   []int // of the rubric's items
	countsUp bool
	grades   map[string]meantGrade // by the answer's text
}

func (m meantQuiz) handGrades() map[string]string {
	all := map[string]string{}
	for text, g := range m.grades {
		var feedback []string
		if len(g.items) > 0 && !m.countsUp {
			g.score = 10
		}
		for _, place := range g.items {
			g.score += m.points[place]
			feedback = append(feedback, fmt.Sprint("Item ", place))
		}
		if g.comment != "" {
			feedback = append(feedback, g.comment)
		}
		all[text] = strings.TrimSpace(fmt.Sprint(min(max(g.score, 0), 10), " ", strings.Join(feedback, "; ")))
	}
	return all
}

type randomTeacher struct {
	*tab
	random *rand.Rand
	quiz   meantQuiz
	past   []meantQuiz
	drafts map[string]meantGrade // by the answer's text
}

func (r *randomTeacher) change(change func(*meantQuiz)) {
	r.past = append(r.past, r.quiz)
	r.quiz.grades, r.quiz.points = maps.Clone(r.quiz.grades), slices.Clone(r.quiz.points)
	change(&r.quiz)
}

// hit clicks a control, and now and then twice.
func (r *randomTeacher) hit(selector string) {
	r.look()
	x, y := r.middleOf(selector)
	for count := range 1 + r.random.IntN(2) {
		r.check(selector, r.browser.click(x, y, count+1))
	}
}

// strike presses keys, and now and then holds the last.
func (r *randomTeacher) strike(keys string) {
	r.look()
	r.press(keys)
	if r.random.IntN(2) == 0 {
		r.check(keys, r.browser.(chromium).repeat(keys[len(keys)-1:]))
	}
}

func (r *randomTeacher) grade(said string) {
	g := r.drafts[said]
	score := r.random.IntN(11)
	switch {
	case len(g.items) > 0 && r.random.IntN(2) == 0:
		r.hit(".accept button")
	case len(g.items) > 0:
		r.strike(kb.Enter)
	case r.random.IntN(2) == 0:
		g.score = score
		r.hit(fmt.Sprintf(".choice:nth-child(%d)", score+1))
	default:
		g.score = score
		r.strike(fmt.Sprint(score, kb.Enter))
	}
	delete(r.drafts, said)
	r.change(func(m *meantQuiz) { m.grades[said] = g })
}

func (r *randomTeacher) toggleItem(said string) {
	place := r.random.IntN(len(r.quiz.points))
	if r.random.IntN(2) == 0 {
		r.hit(fmt.Sprintf(".items li:nth-child(%d) .item", place+1))
	} else {
		r.strike("asd"[place : place+1])
	}
	r.toggleInDraft(said, place)
}

func (r *randomTeacher) toggleInDraft(said string, place int) {
	g := r.drafts[said]
	items := slices.DeleteFunc(slices.Clone(g.items), func(other int) bool { return other == place })
	if len(items) == len(g.items) {
		items = append(items, place)
	}
	g.items = slices.Sorted(slices.Values(items))
	r.drafts[said] = g
}

// editItem adds one or changes one's points, which are never 0.
func (r *randomTeacher) editItem(said string) {
	place, points := r.random.IntN(3), []int{-3, -1, 2, 4}[r.random.IntN(4)]
	if place >= len(r.quiz.points) {
		place = len(r.quiz.points)
		r.strike(fmt.Sprint("rItem ", place, "\t", points, kb.Enter))
		r.look()
		if r.text(".editor .primary") == "Save it anyway" {
			r.strike(kb.Enter)
		}
		r.change(func(m *meantQuiz) { m.points = append(m.points, points) })
		r.toggleInDraft(said, place)
		return
	}
	r.click(fmt.Sprintf(".items li:nth-child(%d) .edit", place+1))
	r.fill("#item-points", fmt.Sprint(points))
	r.hit(".editor .primary")
	r.change(func(m *meantQuiz) { m.points[place] = points })
}

func (r *randomTeacher) undo() {
	if r.random.IntN(2) == 0 {
		r.hit("#undo")
	} else {
		r.strike("u")
	}
	undone := r.quiz
	r.quiz, r.past = r.past[len(r.past)-1], r.past[:len(r.past)-1]
	for text, g := range undone.grades {
		if _, stays := r.quiz.grades[text]; !stays {
			r.drafts[text] = meantGrade{items: g.items, comment: g.comment}
		}
	}
	for text, g := range r.drafts {
		g.items = slices.DeleteFunc(slices.Clone(g.items), func(place int) bool { return place >= len(r.quiz.points) })
		r.drafts[text] = g
	}
	r.look()
	if r.text(".editor") != "" { // which has the undone item
		r.click(".editor .primary + button")
	}
}

func (r *randomTeacher) act() {
	r.look()
	said := r.text(".said")
	switch action := r.random.IntN(14); {
	case action < 3 && len(r.past) > 0:
		r.undo()
	case action == 3:
		r.reload()
	case action == 4:
		r.visit([]string{"questions", "progress", "review", "students", "export", "start"}[r.random.IntN(6)])
		r.visit("grade")
	case action == 5:
		r.choose("#direction", evaluate[string](r.tab, "document.querySelector('#direction :not(:checked)').value"))
		r.change(func(m *meantQuiz) { m.countsUp = !m.countsUp })
	case said == "":
		r.click(".beyond")
	case action == 6:
		g := r.drafts[said]
		g.comment = fmt.Sprint("See page ", r.random.IntN(100))
		r.drafts[said] = g
		r.fill("#comment", g.comment+kb.Escape)
	case action == 7:
		r.editItem(said)
	case action < 10 && len(r.quiz.points) > 0:
		r.toggleItem(said)
	default:
		r.grade(said)
	}
	r.look()
}

func TestThePageDoesWhatARandomTeacherMeant(t *testing.T) {
	pageTest(t)
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			lines := []string{"student,question,reference,answer,max_score"}
			for i := range 40 {
				word := string([]rune{'k', 'a' + rune(i/26), 'o', 'a' + rune(i%26)})
				lines = append(lines, fmt.Sprintf("s%d,Why?,There is a gap.,%sam with %[2]sul and %[2]sor,10", i, word))
			}
			quiz := writeQuiz(t, lines...)
			s := serve(t, "", quiz)
			r := &randomTeacher{tab: openBrowser(t, s.address), random: rand.New(rand.NewPCG(seed, 0))}
			r.quiz.grades, r.drafts = map[string]meantGrade{}, map[string]meantGrade{}
			r.startGrading()
			for step := 0; step < 50 && !t.Failed(); step++ {
				r.act()
				Equal(t, fmt.Sprint("the alert at step ", step), r.text("#alert"), "")
				Equal(t, fmt.Sprint("grades at step ", step), s.handGrades(), r.quiz.handGrades())
				if said := r.text(".said"); said != "" {
					Equal(t, fmt.Sprint("the comment at step ", step), r.value("#comment"), r.drafts[said].comment)
				}
			}
			s.kill()
			Equal(t, "the journal's grades", serve(t, "", quiz).handGrades(), r.quiz.handGrades())
		})
	}
}
