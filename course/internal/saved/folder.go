// Package saved keeps a teacher's quizzes in a folder: for each, a journal of what was done, and a copy of its sheet.
// It also tells which of them a sheet belongs to, or that only the teacher can tell.
package saved

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"runexp/course/internal/journal"
	"runexp/internal/advice"
	"runexp/internal/lists"
	"runexp/internal/parallel"
)

// A Folder has the quizzes. It need not exist yet.
type Folder struct {
	Dir  string
	Note func(text string)
}

func (f Folder) journalPath(id string) string { return filepath.Join(f.Dir, id+journalSuffix) }

// idsWith returns those of the folder's files that have a suffix.
func (f Folder) idsWith(suffix string) (ids []string) {
	files, _ := os.ReadDir(f.Dir) // there may be none yet
	for _, file := range files {
		if id, found := strings.CutSuffix(file.Name(), suffix); found {
			ids = append(ids, id)
		}
	}
	return ids
}

func (f Folder) history(id string) *history {
	lines, err := journal.Read[line](f.journalPath(id), version)
	return newHistory(id, lines, err)
}

func (f Folder) histories() []*history { return parallel.Map(f.idsWith(journalSuffix), f.history) }

// Read reads a sheet, and compares it with the saved quizzes. It refuses one whose journal may be a damaged one.
func (f Folder) Read(source Source) (*Arrival, error) {
	a, err := read(source)
	if err != nil {
		return nil, err
	}
	a.newID = f.unusedID(a.book.Name())
	histories := f.histories()
	var matches []*Match
	for i, m := range parallel.Map(histories, func(h *history) *Match { return f.compare(h, a) }) {
		switch h := histories[i]; {
		case h.err != nil && (m != nil || strings.EqualFold(h.id, a.book.Name())):
			return nil, h.err
		case h.err != nil:
			a.book.Notes = append(a.book.Notes, advice.Notef("%w", h.err))
		case !h.hasWork && (m != nil || h.hasFileOf(a)):
			a.newID = h.id // nothing in it could carry over, and the list needs no second entry
		case m != nil:
			matches = append(matches, m)
			fallthrough
		default:
			a.hasNamesake = a.hasNamesake || h.isNamedLike(a)
		}
	}
	a.choose(matches)
	return a, nil
}

// choose leaves the matches to the teacher, unless just one is identical, or the only one is extended.
func (a *Arrival) choose(matches []*Match) {
	same := lists.Filter(matches, func(m *Match) bool { return m.certainty == identical })
	switch {
	case len(same) == 1:
		a.certain = same[0]
	case len(matches) == 1 && matches[0].certainty == extended:
		a.certain = matches[0]
	default:
		a.Matches = matches
	}
}

func (h *history) isNamedLike(a *Arrival) bool {
	if h.sheet == nil {
		return strings.EqualFold(h.id, a.book.Name())
	}
	return strings.EqualFold(filepath.Base(h.sheet.Path), filepath.Base(a.source.Path))
}

// unusedID also avoids the id of a file of hand grades, which may be all that is left of a quiz.
func (f Folder) unusedID(name string) string {
	taken := append(f.idsWith(journalSuffix), f.idsWith(handSuffix)...)
	id := name
	isTaken := func(other string) bool { return strings.EqualFold(other, id) }
	for n := 2; slices.ContainsFunc(taken, isTaken); n++ {
		id = fmt.Sprintf("%s-%d", name, n)
	}
	return id
}

// Resume reads a saved quiz's own sheet again. If only a changed one can be had, the teacher may have to decide.
func (f Folder) Resume(id string) (*Arrival, error) {
	if !slices.Contains(f.idsWith(journalSuffix), id) {
		return nil, errNotListed
	}
	h := f.history(id)
	if h.err != nil {
		return nil, h.err
	}
	if a, m := f.lastSheet(h); a != nil {
		a.certain = m
		return a, nil
	}
	for a := range f.sheetsOf(h) {
		if m := f.compare(h, a); m != nil {
			a.newID = f.unusedID(a.book.Name())
			a.hasNamesake = true
			a.choose([]*Match{m})
			return a, nil
		}
	}
	return nil, fmt.Errorf("the sheet of %s is gone or has changed, and there is no copy of it. "+
		"Your %d grades are kept: choose an export of that quiz to go on", h.summary().Name, len(h.grades))
}
