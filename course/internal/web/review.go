package web

import (
	"runexp/course/internal/class"
	"runexp/internal/scheme"
)

// This file lists a class's grades.

type reviewCall struct {
	Question string `json:"question"`
	// By is "hand", "copy", "machine" or "remaining", or "" for all.
	By     string `json:"by"`
	Grade  string `json:"grade"`
	Search string `json:"search"`
	Names  bool   `json:"names"`
	Page   int    `json:"page"`
}

// A listPage is one page of a list.
type listPage[Row any] struct {
	Matches int   `json:"matches"`
	Page    int   `json:"page"`
	Pages   int   `json:"pages"`
	Rows    []Row `json:"rows"`
}

// pageOf takes the last page in place of one that the list no longer has.
func pageOf[Match, Row any](matches []Match, page int, rowOf func(Match) Row) listPage[Row] {
	const size = 50
	p := listPage[Row]{Matches: len(matches), Pages: (len(matches) + size - 1) / size, Rows: []Row{}}
	p.Page = max(min(page, p.Pages-1), 0)
	for _, m := range matches[p.Page*size : min((p.Page+1)*size, len(matches))] {
		p.Rows = append(p.Rows, rowOf(m))
	}
	return p
}

type reviewRow struct {
	evidence
	Question int          `json:"question"` // its number
	Student  string       `json:"student,omitempty"`
	By       string       `json:"by"`
	Flag     class.Reason `json:"flag"`
	// Hidden says that it has no grade here, because an audit may yet draw it.
	Hidden bool `json:"hidden"`
}

func (z *openQuiz) review(call reviewCall) (listPage[reviewRow], error) {
	search := searchForm(call.Search)
	if score, isNumber := scheme.Number(searchForm(call.Grade)); isNumber && z.Class.Classes() == nil {
		call.Grade = scheme.Text(score)
	}
	var matches []reviewRow
	for _, q := range z.Class.Questions() {
		if call.Question != "" && call.Question != q.Key {
			continue
		}
		number := z.numberOf(q)
		for _, a := range q.Answers {
			row := z.reviewRow(a, call.Names)
			row.Question = number
			isWanted := (call.By == "" || call.By == row.By) && (call.Grade == "" || call.Grade == row.Grade)
			if isWanted && z.finds(search, row.Text, row.Feedback, row.Student) {
				matches = append(matches, row)
			}
		}
	}
	return pageOf(matches, call.Page, func(row reviewRow) reviewRow { return row }), nil
}

// shownGrade is "" if an answer has none, or the teacher must not see it yet.
func (z *openQuiz) shownGrade(a *class.Answer) string {
	if a.Hand() == nil && z.Class.IsBlind(a) {
		return ""
	}
	return z.Class.Result(a).Label
}

func (z *openQuiz) reviewRow(a *class.Answer, names bool) reviewRow {
	r := z.Class.Result(a)
	row := reviewRow{evidence: evidence{Key: a.Key, Text: a.Text, Grade: z.shownGrade(a)}, Flag: r.Flag}
	row.Hidden = row.Grade != r.Label
	switch z.Class.SettledBy(a) {
	case class.Hand:
		row.By = "hand"
		row.Feedback = a.Hand().Feedback()
	case class.Copy:
		row.By = "copy"
	case class.Machine:
		row.By = "machine"
	case class.Nobody:
		row.By = "remaining"
	}
	if names {
		row.Student = a.Student
	}
	return row
}
