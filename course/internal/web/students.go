package web

import (
	"slices"
	"strings"

	"runexp/course/internal/quiz"
	"runexp/internal/scheme"
)

// This file shows each student's answers, grades, feedback and total.

type studentsCall struct {
	// Search finds a student by name or id, even while names are hidden.
	Search string `json:"search"`
	Names  bool   `json:"names"`
	Page   int    `json:"page"`
	// Open has the numbers of those whose answers are wanted. A search that finds only a few gets theirs anyway.
	Open []int `json:"open"`
}

type studentRow struct {
	Number int    `json:"number"` // in the sheet's order
	Name   string `json:"name,omitempty"`
	// attemptRow is the one that counts.
	attemptRow
	Others []attemptRow `json:"others"`
}

type attemptRow struct {
	Attempt int `json:"attempt"`
	// Total is "" while an audit hides one of its grades.
	Total     string          `json:"total"`
	OutOf     string          `json:"outOf"`
	Remaining int             `json:"remaining"`
	Answers   []studentAnswer `json:"answers"`
}

// A studentAnswer has no key if it is blank.
type studentAnswer struct {
	reviewRow
	Title string `json:"title"` // the question's
	OutOf string `json:"outOf"` // "" with classes
}

func (z *openQuiz) students(call studentsCall) (listPage[studentRow], error) {
	const few = 3
	all, err := z.Students(z.Class, z.totalsOptions())
	if err != nil {
		return listPage[studentRow]{}, err
	}
	// A name's words may come in any order, as in "Díaz, José".
	words := strings.Fields(searchForm(strings.ReplaceAll(call.Search, ",", " ")))
	var found []int
	for i, s := range all {
		if !slices.ContainsFunc(words, func(word string) bool { return !z.finds(word, s.Identifiers...) }) {
			found = append(found, i)
		}
	}
	return pageOf(found, call.Page, func(i int) studentRow {
		row := z.studentRow(all[i], slices.Contains(call.Open, i+1) || len(words) > 0 && len(found) <= few)
		row.Number = i + 1
		if call.Names {
			row.Name = all[i].Name
		}
		return row
	}), nil
}

func (z *openQuiz) studentRow(s quiz.Student, withAnswers bool) (row studentRow) {
	for i, attempt := range s.Attempts {
		shown := attemptRow{Attempt: i + 1, Total: scheme.Text(attempt.Total), OutOf: scheme.Text(attempt.OutOf)}
		for _, own := range attempt.Answers {
			answer := studentAnswer{Title: titleOf(own.Question)}
			if own.Answer != nil {
				answer.reviewRow = z.reviewRow(own.Answer, false)
			}
			answer.Question = z.numberOf(own.Question)
			if scale := own.Question.Scale(); scale != nil {
				answer.OutOf = scheme.Text(scale.Max)
			}
			if answer.Hidden {
				shown.Total = ""
			}
			if answer.By == "remaining" {
				shown.Remaining++
			}
			if withAnswers {
				shown.Answers = append(shown.Answers, answer)
			}
		}
		if attempt.Counts {
			row.attemptRow = shown
		} else {
			row.Others = append(row.Others, shown)
		}
	}
	return row
}
