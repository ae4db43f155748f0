package web

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"runexp/course/internal/class"
	"runexp/course/internal/quiz"
	"runexp/course/internal/saved"
	"runexp/course/internal/totals"
)

// This file writes the files that the teacher downloads.

// An exportForm has the teacher's choices for the totals, and what to know before a download.
type exportForm struct {
	Gradebook class.Gradebook `json:"gradebook"`
	Header    []string        `json:"header"`
	Omissions []string        `json:"omissions"`
	// Folder is the name of the one that has the grades.
	Folder string `json:"folder"`
}

func (z *openQuiz) exportForm(struct{}) (exportForm, error) {
	anyFile := z.totalsOptions()
	anyFile.Format = ""
	form := exportForm{Gradebook: z.gradebook(), Header: z.Book.Sheet.Header, Omissions: z.Omissions(z.Class, anyFile)}
	form.Omissions = append(form.Omissions, z.unfinished()...)
	form.Folder = filepath.Base(filepath.Dir(z.Journal()))
	return form, nil
}

// unfinished says so if the machine's grades may yet change by themselves.
func (z *openQuiz) unfinished() []string {
	if !z.Class.IsImproving() {
		return nil
	}
	return []string{"The stronger model is still reading, so some of the machine's grades and flags may yet change."}
}

// gradebook fills in what the teacher has not chosen, and drops what no longer fits the quiz.
func (z *openQuiz) gradebook() class.Gradebook {
	g := z.Class.Gradebook()
	platform, _, _ := strings.Cut(strings.ToLower(z.Book.Platform), " ")
	if !slices.Contains(totals.Formats(), platform) {
		platform = "moodle"
	}
	g.Format = cmp.Or(g.Format, platform)
	g.Item = cmp.Or(g.Item, z.Book.Name())
	g.Attempt = cmp.Or(g.Attempt, "best")
	if !slices.Contains(z.Book.Sheet.Header, g.Username) {
		g.Username = ""
	}
	points := quiz.DefaultPoints(z.Class.Classes())
	for label := range maps.Keys(points) {
		points[label] = cmp.Or(g.Points[label], points[label])
	}
	g.Points = points
	return g
}

// totalsOptions are those of every total that the page shows or writes.
func (z *openQuiz) totalsOptions() totals.Options {
	g := z.gradebook()
	o := totals.Options{Format: g.Format, Item: g.Item, Attempt: g.Attempt, Points: g.Points}
	if g.Username != "" {
		o.IDs = map[string]string{"username": g.Username}
	}
	return o
}

type exportCall struct {
	Kind       string `json:"kind"`
	Unreviewed bool   `json:"unreviewed"`
}

type exportedFile struct {
	Name  string   `json:"name"`
	Notes []string `json:"notes"`
}

// export waits for the machine to learn from the last grade, which may flag answers. It does not wait for it to read,
// since unread answers are flagged.
func (z *openQuiz) export(call exportCall) (exportedFile, error) {
	for z.isLearning() && z.Class.ShareRead() == 1 && z.lifetime.Err() == nil {
		z.await(z.lifetime, z.revision)
	}
	e := saved.Export{Kind: call.Kind, Totals: z.totalsOptions()}
	e.Totals.Unreviewed = call.Unreviewed
	path, notes, err := z.Export(e)
	if err != nil {
		return exportedFile{}, err
	}
	z.exports[filepath.Base(path)] = path
	return exportedFile{Name: filepath.Base(path), Notes: append(pageNotes(notes), z.unfinished()...)}, nil
}
