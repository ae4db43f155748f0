package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"runexp/course/internal/class"
	"runexp/course/internal/machine"
	"runexp/course/internal/saved"
	"runexp/data"
	"runexp/internal/advice"
	"runexp/internal/atomicfile"
	"runexp/internal/sheet"
)

var errOtherFile = fmt.Errorf("the open file was %w; reload the page", class.ErrConflict)

// An App has the quiz that is open, and answers the page's calls.
type App struct {
	// Lifetime ends the machine's work.
	Lifetime context.Context
	Folder   saved.Folder
	Machine  machine.Options
	// Reading is how the command line says to read a sheet. Its scheme holds for uploads too.
	Reading data.Options
	// Sample has the ids of a researcher's, or is nil.
	Sample []string
	// WriteExample writes the built-in course as a sheet.
	WriteExample func(ctx context.Context, path string) error

	mutex sync.RWMutex
	open  *openQuiz // nil until a sheet is open
	// last is the sheet that was opened or tried last. The page can have it read in another way.
	last saved.Source
	// waiting is a sheet that may belong to a saved quiz, until the teacher has said whether it does.
	waiting  *saved.Arrival
	arrivals int // so far
}

// Site returns what the page can do.
func (a *App) Site() Site {
	return Site{
		Upload:   a.upload,
		Download: a.download,
		Calls: map[string]Call{
			"saved":         onApp(a, a.listSaved),
			"open":          onApp(a, a.openSheet),
			"matches":       onApp(a, a.matches),
			"decide":        onApp(a, a.decide),
			"status":        a.status,
			"setup":         onQuiz(a, (*openQuiz).setupForm),
			"confirm":       onQuiz(a, (*openQuiz).confirm),
			"card":          onQuiz(a, (*openQuiz).card),
			"grade":         onQuiz(a, (*openQuiz).grade),
			"undo":          onQuiz(a, (*openQuiz).undo),
			"item":          onQuiz(a, (*openQuiz).putItem),
			"target":        onQuiz(a, (*openQuiz).setTarget),
			"audit":         onQuiz(a, changing((*class.Class).StartAudit)),
			"stop-audit":    onQuiz(a, changing((*class.Class).StopAudit)),
			"learn":         onQuiz(a, changing((*class.Class).Learn)),
			"disagreements": onQuiz(a, (*openQuiz).disagreements),
			"review":        onQuiz(a, (*openQuiz).review),
			"summary":       onQuiz(a, (*openQuiz).summarize),
			"export":        onQuiz(a, (*openQuiz).export),
			"retry":         onQuiz(a, (*openQuiz).retry),
		},
	}
}

// onApp makes a call that has the app to itself.
func onApp[In, Out any](a *App, do func(context.Context, In) (Out, error)) Call {
	return func(ctx context.Context, _ string, arguments []byte) (any, error) {
		var in In
		if err := json.Unmarshal(arguments, &in); err != nil {
			return nil, err
		}
		a.mutex.Lock()
		defer a.mutex.Unlock()
		return do(ctx, in)
	}
}

// onQuiz makes a call that has the open quiz to itself.
func onQuiz[In, Out any](a *App, do func(*openQuiz, In) (Out, error)) Call {
	return func(_ context.Context, token string, arguments []byte) (any, error) {
		var in In
		if err := json.Unmarshal(arguments, &in); err != nil {
			return nil, err
		}
		a.mutex.RLock()
		defer a.mutex.RUnlock()
		if a.open == nil || a.open.token != token {
			return nil, errOtherFile
		}
		a.open.Lock()
		defer a.open.Unlock()
		return do(a.open, in)
	}
}

// changing makes a change of the class a call that returns the status.
func changing(change func(*class.Class) error) func(*openQuiz, struct{}) (status, error) {
	return func(z *openQuiz, _ struct{}) (status, error) {
		err := change(z.Class)
		return z.status(), err
	}
}

func (a *App) current() *openQuiz {
	a.mutex.RLock()
	defer a.mutex.RUnlock()
	return a.open
}

// status waits a while for another revision than the page has. It is nil with no quiz.
func (a *App) status(ctx context.Context, token string, arguments []byte) (any, error) {
	var revision int
	z := a.current()
	if err := json.Unmarshal(arguments, &revision); err != nil || z == nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	z.Lock()
	defer z.Unlock()
	if z.token == token {
		z.await(ctx, revision)
	}
	return z.status(), nil
}

func (a *App) listSaved(context.Context, struct{}) ([]saved.Summary, error) {
	return a.Folder.List(), nil
}

// upload keeps a copy of a sheet in a folder of its own, so that it replaces nothing. The page then opens it.
func (a *App) upload(name string, content io.Reader) (any, error) {
	if name != filepath.Base(name) || !filepath.IsLocal(name) || strings.ContainsAny(name, `\`) {
		return nil, fmt.Errorf("%q cannot be a file's name", name)
	}
	dir := filepath.Join(a.Folder.Dir, "uploads", time.Now().Format("2006-01-02T150405.000"))
	path := filepath.Join(dir, strings.ReplaceAll(name, "#", "_"))
	if err := os.MkdirAll(dir, 0o700); err != nil {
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
	a.last = a.Folder.Recall(saved.Source{Path: path, Reading: data.Options{Scheme: a.Reading.Scheme}})
	return name, nil
}

// An openCall names no path. With nothing set, it opens the last upload.
type openCall struct {
	Saved  string `json:"saved"`
	Sample bool   `json:"sample"`
	// These say how to read the last sheet.
	Encoding  string              `json:"encoding"`
	Worksheet string              `json:"worksheet"`
	Columns   map[string][]string `json:"columns"`
	// Zeros reads the open quiz's sheet again, and says whether the platform's zeros are grades.
	Zeros *bool `json:"zeros"`
}

// Begin opens the sheet that the command line names.
func (a *App) Begin(path string) error {
	a.last = a.Folder.Recall(saved.Source{Path: path, Reading: a.Reading})
	arrival, err := a.Folder.Read(a.last)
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
	switch {
	case call.Saved != "":
		return a.Folder.Resume(call.Saved)
	case call.Sample:
		a.last = saved.Source{Path: filepath.Join(a.Folder.Dir, "uploads", "sample-course.csv")}
		if err := a.WriteExample(ctx, a.last.Path); err != nil {
			return nil, err
		}
	case call.Zeros != nil && a.open != nil:
		a.last = a.open.Source()
	case a.last.Path == "":
		return nil, errors.New("choose a file first")
	}
	reading := &a.last.Reading
	reading.Encoding = cmp.Or(call.Encoding, reading.Encoding)
	reading.Zeros = *cmp.Or(call.Zeros, &reading.Zeros)
	if call.Columns != nil {
		reading.Columns = call.Columns
	}
	if call.Worksheet != "" {
		file, _ := sheet.File(a.last.Path)
		a.last.Path = file + "#" + call.Worksheet
	}
	return a.Folder.Read(a.last)
}

func (a *App) receive(arrival *saved.Arrival) (*status, error) {
	a.last = arrival.Source()
	a.waiting = nil
	if arrival.Matches != nil {
		a.waiting = arrival
		a.arrivals++
		return nil, nil
	}
	return a.start(arrival, saved.Decision{})
}

// A doubt is a sheet, and the saved quizzes that it may belong to.
type doubt struct {
	Number  int            `json:"number"`
	Name    string         `json:"name"`
	Matches []*saved.Match `json:"matches"`
}

// matches is nil unless a sheet waits for the teacher's decision.
func (a *App) matches(context.Context, struct{}) (*doubt, error) {
	if a.waiting == nil {
		return nil, nil
	}
	return &doubt{Number: a.arrivals, Name: a.waiting.Name(), Matches: a.waiting.Matches}, nil
}

// A decideCall has the number of the doubt that it ends.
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

func (a *App) download(name string) string {
	z := a.current()
	if z == nil {
		return ""
	}
	z.Lock()
	defer z.Unlock()
	return z.exports[name]
}

// Close closes the open quiz.
func (a *App) Close() error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	z := a.open
	a.open = nil
	if z == nil {
		return nil
	}
	return z.close()
}
