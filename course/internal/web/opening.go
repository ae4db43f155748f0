package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"runexp/course/internal/saved"
	"runexp/data"
	"runexp/internal/advice"
	"runexp/internal/atomicfile"
	"runexp/internal/sheet"
)

// This file opens a sheet: an upload, a saved quiz's, or the open one's in another way.

// upload keeps a copy of a sheet in a folder of its own, so that it replaces nothing. The page then opens it.
func (a *App) upload(name string, content io.Reader) (any, error) {
	if name != filepath.Base(name) || !filepath.IsLocal(name) || strings.ContainsAny(name, `\`) {
		return nil, fmt.Errorf("%q cannot be a file's name", name)
	}
	path := a.Folder.UploadPath(strings.ReplaceAll(name, "#", "_"))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, atomicfile.Failed(path, err)
	}
	err := atomicfile.Stream(path, func(f *os.File) error {
		_, err := io.Copy(f, content)
		return err
	})
	if err != nil {
		return nil, err
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.dropUpload()
	a.uploaded = a.Folder.Recall(saved.Source{Path: path, Reading: data.Options{Scheme: a.Reading.Scheme}})
	return name, nil
}

// dropUpload deletes one that never became a quiz, since it may have students' names.
func (a *App) dropUpload() {
	if a.uploaded.Path != "" {
		_ = errors.Join(os.Remove(a.uploaded.Path), os.Remove(filepath.Dir(a.uploaded.Path))) // at worst it stays
		a.uploaded = saved.Source{}
		a.waiting = nil
	}
}

// A reading is what the teacher has said of how to read a sheet.
type reading struct {
	Encoding  string              `json:"encoding"`
	Worksheet string              `json:"worksheet"`
	Columns   map[string][]string `json:"columns"`
	// Zeros says that a platform's zeros are grades.
	Zeros bool `json:"zeros"`
}

func (r reading) appliedTo(s saved.Source) saved.Source {
	s.Reading.Encoding, s.Reading.Columns, s.Reading.Zeros = r.Encoding, r.Columns, r.Zeros
	s.Path, _ = sheet.File(s.Path)
	if r.Worksheet != "" && strings.HasSuffix(s.Path, ".xlsx") {
		s.Path += "#" + r.Worksheet
	}
	return s
}

// A readingForm has a sheet's reading, and what there is to choose from.
type readingForm struct {
	Given reading `json:"given"`
	// Used has the columns that were read, by their roles.
	Used       map[string][]string `json:"used"`
	Header     []string            `json:"header"`
	Worksheets []string            `json:"worksheets"`
}

func readingFormOf(s saved.Source) readingForm {
	form := readingForm{Given: reading{Encoding: s.Reading.Encoding, Columns: s.Reading.Columns, Zeros: s.Reading.Zeros}}
	_, form.Given.Worksheet = sheet.File(s.Path)
	form.Header, form.Worksheets = sheet.Outline(s.Path, sheet.Encoding(s.Reading.Encoding))
	return form
}

// uploadReading is for an upload that could not be read, under a reading that the teacher is trying.
func (a *App) uploadReading(_ context.Context, tried *reading) (*readingForm, error) {
	switch {
	case a.uploaded.Path == "":
		return nil, nil
	case tried != nil:
		return new(readingFormOf(tried.appliedTo(a.uploaded))), nil
	}
	return new(readingFormOf(a.uploaded)), nil
}

// An openCall names no path. It opens a saved quiz, the sample course or the last upload, or else reads the open
// quiz's sheet again.
type openCall struct {
	Saved   string   `json:"saved"`
	Sample  bool     `json:"sample"`
	Upload  bool     `json:"upload"`
	Reading *reading `json:"reading"`
	// Quiz is the token of the one to read again.
	Quiz string `json:"quiz"`
}

// Begin opens the sheet that the command line names.
func (a *App) Begin(path string) error {
	arrival, err := a.Folder.Read(a.Folder.Recall(saved.Source{Path: path, Reading: a.Reading}))
	if err != nil {
		return err
	}
	_, err = a.receive(arrival)
	if a.waiting != nil {
		a.Folder.Note(arrival.Name() + " may be a newer export of a quiz that you have begun. The page asks you.")
	}
	return err
}

// openSheet returns no status if the teacher must first decide on the sheet's matches. It leaves the open quiz as it
// is if the sheet cannot be read.
func (a *App) openSheet(ctx context.Context, call openCall) (*status, error) {
	if a.Sample != nil {
		return nil, errors.New("this page serves one sample; start runexp again for another file")
	}
	arrival, err := a.read(ctx, call)
	if err != nil {
		return nil, err
	}
	return a.receive(arrival)
}

func (a *App) read(ctx context.Context, call openCall) (*saved.Arrival, error) {
	var source saved.Source
	switch {
	case call.Saved != "":
		return a.Folder.Resume(call.Saved)
	case call.Sample:
		source.Path = filepath.Join(a.Folder.Dir, "uploads", "sample-course.csv")
		if err := a.WriteExample(ctx, source.Path); err != nil {
			return nil, err
		}
	case call.Upload && a.uploaded.Path != "":
		source = a.uploaded
	case !call.Upload && a.open != nil && a.open.token == call.Quiz:
		source = a.open.Source()
	default:
		return nil, errOtherFile
	}
	if call.Reading != nil {
		source = call.Reading.appliedTo(source)
	}
	return a.Folder.Read(source)
}

func (a *App) receive(arrival *saved.Arrival) (*status, error) {
	a.waiting = nil
	if arrival.Matches != nil {
		a.waiting = arrival
		a.arrivals++
		return nil, nil
	}
	return a.start(arrival, saved.Decision{})
}

// A matchList is a sheet, and the saved quizzes that it may belong to.
type matchList struct {
	Number  int            `json:"number"`
	Name    string         `json:"name"`
	Matches []*saved.Match `json:"matches"`
}

// matches is nil unless a sheet waits for the teacher's decision.
func (a *App) matches(context.Context, struct{}) (*matchList, error) {
	if a.waiting == nil {
		return nil, nil
	}
	return &matchList{Number: a.arrivals, Name: a.waiting.Name(), Matches: a.waiting.Matches}, nil
}

// A decideCall has the number of the list that it decides on.
type decideCall struct {
	saved.Decision
	Number int `json:"number"`
}

func (a *App) decide(_ context.Context, call decideCall) (*status, error) {
	if a.waiting == nil || call.Number != a.arrivals {
		return nil, errOtherFile
	}
	return a.start(a.waiting, call.Decision)
}

func (a *App) start(arrival *saved.Arrival, d saved.Decision) (*status, error) {
	if a.open != nil && a.open.ID() == arrival.ID(d) { // its journal can be open only once
		a.replace(nil)
	}
	stored, err := a.Folder.Open(arrival, d)
	if err != nil {
		return nil, err
	}
	z := newOpenQuiz(a.Lifetime, stored, a.Machine, a.Folder.Note)
	a.replace(z)
	a.waiting = nil
	if filepath.Dir(arrival.Source().Path) == filepath.Dir(a.uploaded.Path) {
		a.uploaded = saved.Source{} // it is the quiz's now
	}
	z.Lock()
	defer z.Unlock()
	if a.Sample == nil {
		z.startMachine()
	} else if err := z.Class.SetSample(a.Sample); err != nil {
		return nil, advice.Errorf("%s%s: %w", advice.Detail("--sample: "), advice.File(z.Book.Sheet.Path), err)
	}
	return new(z.status()), nil
}

// replace only tells of a failure to close the open quiz, since its journal has every grade.
func (a *App) replace(z *openQuiz) {
	if a.open != nil {
		if err := a.open.close(); err != nil {
			a.Folder.Note(err.Error())
		}
	}
	a.open = z
}
