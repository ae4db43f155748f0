package saved

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"runexp/course/internal/class"
	"runexp/course/internal/journal"
	"runexp/course/internal/quiz"
	"runexp/internal/advice"
	"runexp/internal/answersheet"
	"runexp/internal/atomicfile"
	"runexp/internal/scheme"
	"runexp/internal/store"
)

// A Quiz is a saved one that is open. Each change of its class is on disk before it takes effect.
type Quiz struct {
	*quiz.Quiz
	Class *class.Class

	folder  Folder
	journal *journal.Journal[line]
	history *history
	stated  stated
	arrival *Arrival
}

// Open locks the quiz's journal. Its class has no machine's grades yet.
func (f Folder) Open(a *Arrival, d Decision) (*Quiz, error) {
	if d.ID != "" && d.ID != a.ID(d) {
		return nil, fmt.Errorf("the open file was %w; reload the page", class.ErrConflict)
	}
	if err := os.MkdirAll(f.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("%w; name another folder for your grades with --out", atomicfile.Failed(f.Dir, err))
	}
	file, lines, err := journal.Open[line](f.journalPath(a.ID(d)), version)
	if err != nil {
		return nil, err
	}
	file.Note = f.Note
	z := &Quiz{folder: f, journal: file, history: newHistory(a.ID(d), lines, nil), arrival: a}
	if err := z.takeSheet(d); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	start := class.Quiz{Questions: z.Questions, Setup: z.stated.usable(), Rules: class.Rules{Learns: true}}
	z.Class = class.New(start, z.history.entries())
	z.Class.Save = z.save
	return z, nil
}

// takeSheet gives the quiz the arrival's questions and answers, and records the sheet unless it is the last one.
func (z *Quiz) takeSheet(d Decision) error {
	a := z.arrival
	isNew := a.matchFor(d) == nil
	if isNew && z.history.hasWork {
		return fmt.Errorf("another quiz has been saved as %s since %s was read; open the file again", z.ID(), a.Name())
	}
	if isNew && a.hasNamesake {
		a.book.Notes = append(a.book.Notes, advice.Notef("This is a new quiz, although a saved one has the name %s too. "+
			"That one keeps its grades, and opens from the list of saved quizzes.", a.Name()))
	}
	z.stated = interpret(a.book)
	record := &sheetRecord{Source: a.source, Copies: a.copies, Asked: slices.Clone(a.asked)}
	z.Quiz, record.Renamed = a.quizFor(d)
	z.stated.Setup = z.Setup(z.stated.Classes, func(q *answersheet.Question) *scheme.Scale { return q.Scale })
	for place, q := range z.Questions {
		record.Asked[place].Key = q.Key
	}
	l := line{Sheet: record}
	l.Migration = z.history.migrationFor(z.Quiz)
	if last := z.history.sheet; last != nil && last.isSameAs(record) && l.Migration == nil {
		return z.folder.writeCopies(a)
	}
	return z.append(l)
}

// isSameAs is true for a sheet and its copy.
func (r *sheetRecord) isSameAs(other *sheetRecord) bool {
	return store.ID(r.inCopies(), r.Asked) == store.ID(other.inCopies(), other.Asked) &&
		maps.Equal(r.Renamed, other.Renamed)
}

func (z *Quiz) save(e class.Entry) error {
	l := line{Entry: e}
	if e.Setup != nil {
		l.Stated = &z.stated
	}
	return z.append(l)
}

// append makes sure of the sheet's copies too, since their folder may have been deleted.
func (z *Quiz) append(l line) error {
	if err := z.folder.writeCopies(z.arrival); err != nil {
		return err
	}
	l.Time = time.Now().UTC().Truncate(time.Second)
	if err := z.journal.Append(l); err != nil {
		return err
	}
	z.history.add(l)
	return nil
}

// ID returns the name of its files, with no extension.
func (z *Quiz) ID() string { return z.history.id }

// Journal returns the path of the file that has its grades.
func (z *Quiz) Journal() string { return z.folder.journalPath(z.ID()) }

// Source returns what it was read from.
func (z *Quiz) Source() Source { return z.arrival.source }

// Close leaves the hand grades as a data set, unless the teacher has never given one.
func (z *Quiz) Close() error {
	err := errors.Join(z.folder.writeCopies(z.arrival), z.journal.Close())
	hasGraded := slices.ContainsFunc(z.history.lines, func(l line) bool { return l.Grades != nil })
	if !hasGraded || filepath.Base(z.Book.Sheet.Path) == z.ID()+handSuffix {
		return err
	}
	_, _, failure := z.Export(Export{Kind: "hand"})
	return errors.Join(err, failure)
}
