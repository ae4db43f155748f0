package class

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/scheme"
)

// This file takes a person's grades. Each says which version of a grade its author has seen, so that one tab never
// undoes another's work unawares.

// A Seen is an answer's key, and the version of its grade.
type Seen struct {
	Key     string `json:"key"`
	Version int    `json:"version"`
}

// A Grading gives some answers one grade.
type Grading struct {
	Answers []Seen `json:"answers"`
	// Apart has the keys of answers that were shown with them, and must not get it.
	Apart []string `json:"apart"`
	// Grade is "" for the score that the items give.
	Grade   string `json:"grade"`
	Items   []int  `json:"items"`
	Comment string `json:"comment"`
	// Adds keeps the items and the comment that each answer has, and adds to them.
	Adds      bool    `json:"adds"`
	Seconds   float64 `json:"seconds"`
	Suggested bool    `json:"suggested"`
}

// Grade returns the number of its entry, which Undo takes.
func (c *Class) Grade(g Grading) (entry int, err error) {
	const longestLook = 24 * 60 * 60
	if len(g.Answers) == 0 || len(g.Comment) > maxText {
		return 0, fmt.Errorf("choose an answer, and keep the comment below %d bytes", maxText)
	}
	var e Entry
	for _, seen := range lists.Distinct(g.Answers, func(seen Seen) Seen { return seen }) {
		a := c.answers[seen.Key]
		if a == nil || c.Version(a) != seen.Version {
			return 0, fmt.Errorf("this answer was %w, and keeps the grade that it got there", ErrConflict)
		}
		r, err := c.recordOf(a, g.onTopOf(a.hand))
		if err != nil {
			return 0, err
		}
		r.Seconds = min(max(g.Seconds, 0), longestLook) / float64(len(g.Answers))
		r.Blind = c.awaitsAudit(a)
		e.Grades = append(e.Grades, r)
	}
	for _, key := range g.Apart {
		a := c.answers[key]
		if a == nil || a.question != c.answers[g.Answers[0].Key].question {
			return 0, errors.New("this group has no such answer; reload the page")
		}
		// Only one that this grade would reach must be set apart.
		isMate := func(r GradeRecord) bool { return c.answers[r.Answer].variant.group == a.variant.group }
		if slices.ContainsFunc(e.Grades, isMate) {
			e.Apart = append(e.Apart, key)
		}
	}
	err = c.commit(e)
	return c.ledger.entries, err
}

// onTopOf returns the grading with an answer's own items and comment, if it adds to those.
func (g Grading) onTopOf(hand *HandGrade) Grading {
	if !g.Adds || hand == nil {
		return g
	}
	g.Items = slices.Concat(IDs(hand.Items), g.Items)
	comment := strings.TrimSpace(g.Comment)
	g.Comment = cmp.Or(hand.Comment, comment)
	if comment != "" && !slices.Contains(strings.Split(g.Comment, "; "), comment) {
		g.Comment += "; " + comment
	}
	return g
}

func (c *Class) recordOf(a *Answer, g Grading) (GradeRecord, error) {
	r := GradeRecord{Answer: a.Key, Text: a.Text, Comment: strings.TrimSpace(g.Comment), Suggested: g.Suggested}
	r.Replaces = a.Grade
	items := lists.Filter(c.ledger.itemsOf(slices.Compact(slices.Sorted(slices.Values(g.Items)))),
		func(item Item) bool { return item.Question == a.question.Key })
	r.Items = IDs(items)
	s := c.schemeOf(a.question.Key)
	score, isNumber := scheme.Number(strings.TrimSpace(g.Grade))
	switch {
	case s.scale == nil:
		r.Class = scheme.Coarsen(s.classes, g.Grade)
	case g.Grade == "" && len(items) > 0:
		r.ByRubric = true
	case !isNumber || s.clamp(score) != score:
		return r, fmt.Errorf("%q is no score from %s to %s", g.Grade, scheme.Text(s.scale.Min), scheme.Text(s.scale.Max))
	case len(items) == 0:
		r.Base = &score
	case havePoints(items) && scheme.Text(score) == scheme.Text(s.rubricScore(items)):
		r.ByRubric = true
	default:
		r.Base, r.Given = new(score-pointsOf(items)), &score
	}
	if !r.IsGrade() {
		return r, fmt.Errorf("%q is none of %s", g.Grade, strings.Join(s.classes, ", "))
	}
	return r, nil
}
