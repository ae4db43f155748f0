package class

import (
	"slices"
	"strings"

	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/scheme"
	"runexp/internal/wording"
)

// This file works out a person's grades from their records.

// A HandGrade is a person's, with the rubric's points in it.
type HandGrade struct {
	Label   string // the class, or the score as text
	Score   float64
	Items   []Item
	Comment string
	// ByRubric says that the items alone give the score.
	ByRubric bool
	// Rival is another grade that a newer export has for the answer, and that the teacher has not seen here.
	Rival string
}

// Feedback returns what the student gets to read.
func (h *HandGrade) Feedback() string {
	var parts []string
	for _, item := range h.Items {
		parts = append(parts, item.Text)
	}
	if h.Comment != "" {
		parts = append(parts, h.Comment)
	}
	return strings.Join(parts, "; ")
}

// Fits reports whether a record is for an answer as it is written now. Keys do not tell indentation apart.
func (r GradeRecord) Fits(text string) bool {
	return r.Text == "" || r.Text == text || wording.Key(r.Text) == wording.Key(text)
}

// Record returns the grade that entries have given an answer, and the seconds that all its gradings took.
func (c *Class) Record(a *Answer) (r GradeRecord, seconds float64) {
	r = c.ledger.grades[a.Key]
	if !r.Fits(a.Text) {
		return GradeRecord{}, 0
	}
	return r, c.ledger.seconds[a.Key]
}

// Turn orders answers by when they were first graded. Those that were graded together have the same.
func (c *Class) Turn(a *Answer) int { return c.ledger.turns[a.Key] }

// Version returns that of an answer's grade.
func (c *Class) Version(a *Answer) int { return c.ledger.versions[a.Key] }

// AbsentGrades counts the grades of answers that the quiz lacks, or has with another text.
func (c *Class) AbsentGrades() (n int) {
	for key, r := range c.ledger.grades {
		if a := c.answers[key]; r.IsGrade() && (a == nil || !r.Fits(a.Text)) {
			n++
		}
	}
	return n
}

// resolve gives some questions' answers their hand grades, and shares those with their copies.
func (c *Class) resolve(questions ...*Question) {
	for _, q := range questions {
		s := c.schemeOf(q.Key)
		for _, a := range slices.Concat(q.Answers, q.Examples) {
			a.hand = c.handGrade(a, s)
		}
		for _, v := range q.variants {
			if v == v.group.variants[0] {
				v.group.share()
			}
		}
		q.findAuditMisses()
	}
}

// resolveGraded is resolve for the answers of one entry. It reports whether the machine learns from one of their
// texts, since the near misses of that then depend on the grades.
func (c *Class) resolveGraded(e Entry) (learned bool) {
	var answers []*Answer
	for _, r := range e.Grades {
		a := c.answers[r.Answer]
		a.hand = c.handGrade(a, c.schemeOf(a.question.Key))
		answers = append(answers, a)
	}
	for _, g := range lists.Distinct(answers, func(a *Answer) *group { return a.variant.group }) {
		g.share()
	}
	if c.audit != nil {
		for _, q := range lists.Distinct(answers, (*Answer).Question) {
			q.findAuditMisses()
		}
	}
	return slices.ContainsFunc(answers, func(a *Answer) bool { return a.variant.given.learned })
}

// handGrade returns the entries' grade, or else the sheet's.
func (c *Class) handGrade(a *Answer, s gradeScheme) *HandGrade {
	r, _ := c.Record(a)
	inSheet := GradeRecord{Class: a.Grade, Comment: a.Feedback}
	if score, isNumber := scheme.Number(a.Grade); isNumber {
		inSheet.Base = &score
	}
	own, sheets := c.interpret(r, s), c.interpret(inSheet, s)
	if !r.IsGrade() {
		return sheets
	}
	if own != nil && sheets != nil && sheets.Label != own.Label && scheme.Fold(a.Grade) != scheme.Fold(r.Replaces) {
		own.Rival = sheets.Label
	}
	return own
}

// A gradeScheme is what gives a question's records their meaning.
type gradeScheme struct {
	classes  []string
	scale    *scheme.Scale // nil with classes
	countsUp bool
}

func (c *Class) schemeOf(question string) gradeScheme {
	return gradeScheme{classes: c.Classes(), scale: c.scaleOf(question), countsUp: c.ledger.countsUp[question]}
}

// interpret returns nil for a record that does not fit the classes or the scale.
func (c *Class) interpret(r GradeRecord, s gradeScheme) *HandGrade {
	if !r.IsGrade() {
		return nil
	}
	h := &HandGrade{Items: c.ledger.itemsOf(r.Items), Comment: r.Comment}
	switch {
	case s.scale == nil && r.Class != "":
		h.Label = scheme.Coarsen(s.classes, r.Class)
	case s.scale == nil:
	case r.ByRubric:
		h.Score, h.ByRubric = s.rubricScore(h.Items), true
		h.Label = scheme.Text(h.Score)
	case r.Base != nil && s.reachesScoreOf(r):
		h.Score = s.clamp(*r.Base + pointsOf(h.Items))
		h.Label = scheme.Text(h.Score)
	}
	if h.Label == "" {
		return nil
	}
	return h
}

func (s gradeScheme) clamp(score float64) float64 { return min(max(score, s.scale.Min), s.scale.Max) }

// reachesScoreOf reports whether the score that the teacher gave lies within the scale. Items may have moved it since.
func (s gradeScheme) reachesScoreOf(r GradeRecord) bool {
	given := r.Given
	if len(r.Items) == 0 {
		given = r.Base
	}
	return given == nil || s.clamp(*given) == *given
}

// Step returns the class or, for a score, the nearest step of the scale.
func (h *HandGrade) Step(scale *scheme.Scale) string {
	if scale == nil {
		return h.Label
	}
	return scale.Label(h.Score)
}

func (a *Answer) asked() grader.Answer {
	return grader.Answer{ID: a.Key, Text: a.Text, Question: a.question.asked}
}

// graded needs a hand grade.
func (a *Answer) graded() grader.Graded {
	return grader.Graded{Answer: a.asked(), Label: a.hand.Step(a.question.Scale()), Score: a.hand.Score}
}
