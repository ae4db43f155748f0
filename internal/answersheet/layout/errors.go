package layout

import (
	"runexp/internal/advice"
	"runexp/internal/sheet"
)

// This file has the errors and hints that several steps give.

// ColumnHint says to name the column of a role.
func ColumnHint(role, name string) advice.Hint {
	return advice.Column.Hint("give --column %s=%s", role, name).For(role)
}

func answersHint() advice.Hint {
	return advice.AnswerColumns.Hint("give --column answers=NAME for each question")
}

func noQuestionColumn() error {
	return advice.Errorf("%w question or question_id (to name another, %s)",
		sheet.ErrNoColumn, ColumnHint("question", "NAME"))
}

func noWrittenAnswers(l *Layout) error {
	return advice.Errorf("%s has only multiple-choice questions and the like, and no written answers", l.file())
}

// NoQuestionMatches is the error for a sheet of questions that has none of those that a sheet answers.
func NoQuestionMatches(questions, answers string) error {
	return advice.Errorf("%s: none of its questions is in %s; make the ids or the texts the same in both%s",
		advice.File(questions), advice.File(answers), advice.Detail(", or leave out --questions"))
}
