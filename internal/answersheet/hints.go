package answersheet

import "runexp/internal/advice"

// This file has the hints that several messages give.

// ColumnHint says to name the column of a role.
func ColumnHint(role, name string) advice.Hint {
	return advice.Column.Hint("give --column %s=%s", role, name).For(role)
}

func answersHint() advice.Hint {
	return advice.AnswerColumns.Hint("give --column answers=NAME for each question")
}

func labelsHint() advice.Hint { return advice.Labels.Hint("list your classes with --labels") }

func scaleHint() advice.Hint { return advice.Scale.Hint("give --scale") }
