package web

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"runexp/course/internal/class"
	"runexp/course/internal/machine"
	"runexp/course/internal/saved"
	"runexp/data"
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
	// uploaded is a sheet that is no quiz's yet. If it cannot be read, the page can try another way.
	uploaded saved.Source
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
			"quizzes":        onApp(a, a.listQuizzes),
			"remove":         onApp(a, a.removeQuiz),
			"restore":        onApp(a, a.restoreQuiz),
			"delete":         onApp(a, a.deleteQuiz),
			"open":           onApp(a, a.openSheet),
			"upload-reading": onApp(a, a.uploadReading),
			"matches":        onApp(a, a.matches),
			"decide":         onApp(a, a.decide),
			"status":         a.status,

			"setup":         onQuiz(a, (*openQuiz).setupForm),
			"reading":       onQuiz(a, (*openQuiz).readingForm),
			"effects":       onQuiz(a, (*openQuiz).effects),
			"card":          onQuiz(a, (*openQuiz).card),
			"disagreements": onQuiz(a, (*openQuiz).disagreements),
			"review":        onQuiz(a, (*openQuiz).review),
			"summary":       onQuiz(a, (*openQuiz).summarize),
			"students":      onQuiz(a, (*openQuiz).students),
			"export-form":   onQuiz(a, (*openQuiz).exportForm),
			"export":        onQuiz(a, (*openQuiz).export),
			"drafts":        onQuiz(a, (*openQuiz).lastDrafts),
			"keep-drafts":   onQuiz(a, (*openQuiz).keepDrafts),
			"retry":         onQuiz(a, (*openQuiz).retry),

			"confirm":    onQuiz(a, changing(confirm)),
			"grade":      onQuiz(a, (*openQuiz).grade),
			"item":       onQuiz(a, changing(putItem)),
			"counts-up":  onQuiz(a, changing(setCountsUp)),
			"target":     onQuiz(a, changing(setTarget)),
			"gradebook":  onQuiz(a, changing((*class.Class).SetGradebook)),
			"audit":      onQuiz(a, changing(withNoArguments((*class.Class).StartAudit))),
			"stop-audit": onQuiz(a, changing(withNoArguments((*class.Class).StopAudit))),
			"learn":      onQuiz(a, changing(withNoArguments((*class.Class).Learn))),
			"undo":       onQuiz(a, (*openQuiz).undo),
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
	a.dropUpload()
	z := a.open
	a.open = nil
	if z == nil {
		return nil
	}
	return z.close()
}
