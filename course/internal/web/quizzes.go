package web

import (
	"context"
	"errors"

	"runexp/course/internal/saved"
	"runexp/internal/lists"
)

// This file lists the teacher's quizzes, and tidies them.

type quizList struct {
	Saved   []saved.Summary `json:"saved"`
	Removed []saved.Summary `json:"removed"`
}

// listQuizzes leaves out a sheet that was only opened, such as one that was misread, unless it is still open.
func (a *App) listQuizzes(context.Context, struct{}) (quizList, error) {
	isListed := func(s saved.Summary) bool { return s.HasWork || s.Damaged || a.open != nil && a.open.ID() == s.ID }
	return quizList{Saved: lists.Filter(a.Folder.List(), isListed), Removed: a.Folder.Removed()}, nil
}

func (a *App) removeQuiz(_ context.Context, id string) (any, error) {
	if a.Sample != nil {
		return nil, errors.New("this page serves one sample, so it removes no quiz")
	}
	if a.open != nil && a.open.ID() == id {
		a.replace(nil)
	}
	a.waiting = nil // its matches may name that quiz
	return nil, a.Folder.Remove(id)
}

func (a *App) restoreQuiz(_ context.Context, id string) (any, error) {
	return a.Folder.Restore(id)
}

func (a *App) deleteQuiz(_ context.Context, id string) (any, error) { return nil, a.Folder.Delete(id) }
