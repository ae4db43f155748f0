package saved

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// This file lists the quizzes.

// A Summary tells a saved quiz from the others.
type Summary struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Grades int    `json:"grades"`

	// These are of its last sheet, without the questions that the teacher left out, and without blank answers.
	FirstQuestion string `json:"firstQuestion"`
	Questions     int    `json:"questions"`
	Answers       int    `json:"answers"`

	Begun   time.Time `json:"begun"`
	Changed time.Time `json:"changed"`
	// Damaged says that its journal cannot be read in full. The other fields go by what can be.
	Damaged bool `json:"damaged"`
	// HasWork says that the teacher has done more than open the sheet.
	HasWork bool `json:"hasWork"`
}

func (h *history) summary() Summary {
	s := Summary{ID: h.id, Name: h.id, Grades: len(h.grades), Damaged: h.err != nil, HasWork: h.hasWork}
	if len(h.lines) > 0 {
		s.Begun, s.Changed = h.lines[0].Time, h.lines[len(h.lines)-1].Time
	}
	if h.sheet == nil {
		return s
	}
	s.Name = filepath.Base(h.sheet.Path)
	s.Answers = len(h.sheet.Fingerprints) // which only version 1 has
	for _, q := range h.lastQuestions() {
		if setup := h.setup.Questions[q.Key]; !setup.Skipped {
			s.FirstQuestion = cmp.Or(s.FirstQuestion, setup.Text, q.Text)
			s.Questions++
			s.Answers += len(q.Answers)
		}
	}
	return s
}

// List returns the quizzes that have been begun, the last changed first. It has the damaged ones too, and Resume says
// what is wrong with them.
func (f Folder) List() []Summary {
	all := []Summary{}
	for _, h := range f.histories() {
		if len(h.lines) == 0 && h.err == nil {
			continue
		}
		s := h.summary()
		if info, err := os.Stat(f.journalPath(h.id)); err == nil && s.Changed.IsZero() {
			s.Begun, s.Changed = info.ModTime().UTC(), info.ModTime().UTC()
		}
		all = append(all, s)
	}
	sortByChange(all)
	return all
}

func sortByChange(all []Summary) {
	slices.SortStableFunc(all, func(a, b Summary) int { return b.Changed.Compare(a.Changed) })
}
