package web

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"sync"

	"runexp/course/internal/class"
	"runexp/course/internal/machine"
	"runexp/course/internal/saved"
	"runexp/internal/advice"
)

// An openQuiz is a saved one with a machine at work in the background. Its mutex guards all of it, and the methods
// need that held, but for close and work.
type openQuiz struct {
	sync.Mutex
	*saved.Quiz
	token   string            // tells the page whether it still shows this opening of it
	exports map[string]string // the paths that the page may download, by name
	folded  map[string]string // texts as a search compares them
	drafts  json.RawMessage   // of the tab that was hidden or closed last
	focus   *class.Question   // that the teacher is looking at

	options machine.Options
	note    func(text string)
	state   machineState

	revision int
	changed  chan struct{} // closed at each revision
	lifetime context.Context
	stop     context.CancelFunc
	workers  sync.WaitGroup
}

// A machineState is what the page says of the machine.
type machineState struct {
	Task  string  `json:"task"` // "" when it is up to date
	Share float64 `json:"share"`
	Error string  `json:"error"`
	// Strong is what the stronger model is doing, which nothing waits for, and StrongShare how much of that is done.
	Strong      string  `json:"strong"`
	StrongShare float64 `json:"strongShare"`
	// Notes are what it has said of its models, such as which language they read.
	Notes []string `json:"notes"`
}

const readingStrongly = "A stronger model is reading"

func newOpenQuiz(ctx context.Context, stored *saved.Quiz, o machine.Options, note func(string)) *openQuiz {
	z := &openQuiz{Quiz: stored, token: rand.Text(), exports: map[string]string{}, options: o, note: note}
	z.folded = map[string]string{}
	z.changed = make(chan struct{})
	z.lifetime, z.stop = context.WithCancel(ctx)
	save := z.Class.Save
	z.Class.Save = func(e class.Entry) error {
		defer z.announce() // those that it wakes wait for the mutex, and so see the change
		return save(e)
	}
	return z
}

// announce wakes all that wait for a change.
func (z *openQuiz) announce() {
	z.revision++
	close(z.changed)
	z.changed = make(chan struct{})
}

// await gives up the mutex until the revision is another, or the context ends.
func (z *openQuiz) await(ctx context.Context, revision int) {
	for z.revision == revision && ctx.Err() == nil {
		changed := z.changed
		z.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		z.Lock()
	}
}

// showDownload returns a function that keeps a task and its share, both fields of the state, up with a download.
func (z *openQuiz) showDownload(words string, task *string, share *float64) func(string, int64, int64) {
	return func(_ string, done, total int64) {
		z.Lock()
		defer z.Unlock()
		percent := 100 * done / max(total, done, 1)
		if now := float64(min(percent, 99)) / 100; *task != words || *share != now {
			*task, *share = words, now
			z.announce()
		}
	}
}

func (z *openQuiz) startMachine() {
	z.state = machineState{Task: "Opening the model"}
	o := z.options
	o.Progress = nil
	o.Source.Progress = z.showDownload("Downloading the model", &z.state.Task, &z.state.Share)
	o.Background = true
	o.StrongDownload = z.showDownload("Downloading a stronger model", &z.state.Strong, &z.state.StrongShare)
	z.workers.Go(func() {
		err := z.work(o)
		z.Lock()
		defer z.Unlock()
		if z.lifetime.Err() == nil {
			z.note(fmt.Sprint("the machine cannot help: ", err))
			z.state = machineState{Error: failureOf(err).Text}
			z.Class.ForgetMachine()
			z.announce()
		}
	})
}

// work keeps the machine's grades up to date. It computes without the mutex, so grading never waits. It returns only
// with an error.
func (z *openQuiz) work(o machine.Options) error {
	m := machine.Instant(o, machine.TextsOf(z.Book), func(format string, args ...any) {
		z.Lock()
		defer z.Unlock()
		note := advice.Notef(format, args...)
		z.note(note.Error())
		z.state.Notes = append(z.state.Notes, pageNotes([]*advice.Message{note})...)
		z.announce()
	})
	defer m.Close()
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(z.lifetime)
	defer stop()
	background.Go(func() { z.readBacklog(ctx, m) })
	var done *class.Task
	for {
		task := z.nextTask(done, m)
		if task == nil {
			return z.lifetime.Err()
		}
		if err := task.Run(z.lifetime, m); err != nil {
			return err
		}
		done = task
	}
}

// readBacklog has the stronger model read, until the context ends. It gives way while the small one reads.
func (z *openQuiz) readBacklog(ctx context.Context, m *machine.Machine) {
	for {
		z.Lock()
		for z.Class.ShareRead() < 1 && ctx.Err() == nil {
			z.await(ctx, z.revision)
		}
		z.Unlock()
		questions, err := m.ReadBacklog(ctx)
		if err != nil {
			return
		}
		z.Lock()
		z.Class.Improve(questions)
		z.Class.SetImproving(false)
		z.state.Strong = "" // any download has ended
		z.noteBacklog(m)
		z.announce()
		z.Unlock()
	}
}

func (z *openQuiz) noteBacklog(m *machine.Machine) {
	done, left := m.Backlog()
	if left > 0 {
		z.Class.SetImproving(true)
	}
	if left > 0 && (z.state.Strong == "" || z.state.Strong == readingStrongly) {
		z.state.Strong, z.state.StrongShare = readingStrongly, float64(done)/float64(done+left)
	}
}

// nextTask publishes one that is done, and waits for the next. It returns nil once the quiz is closing.
func (z *openQuiz) nextTask(done *class.Task, m *machine.Machine) *class.Task {
	z.Lock()
	defer z.Unlock()
	if done != nil {
		z.Class.Publish(done)
		z.noteBacklog(m)
		z.state.Task, z.state.Share = "", 0
		if share := z.Class.ShareRead(); share < 1 {
			z.state.Task, z.state.Share = "Reading the answers", share
		}
		z.announce()
	}
	for z.lifetime.Err() == nil {
		if task := z.Class.NextTask(z.focus); task != nil {
			return task
		}
		z.await(z.lifetime, z.revision)
	}
	return nil
}

func (z *openQuiz) isLearning() bool {
	return z.state.Error == "" && z.Class.IsBehind(z.Class.Questions()...)
}

func (z *openQuiz) retry(struct{}) (status, error) {
	if z.state.Error != "" {
		z.startMachine()
	}
	return z.status(), nil
}

func (z *openQuiz) lastDrafts(struct{}) (json.RawMessage, error) { return z.drafts, nil }

func (z *openQuiz) keepDrafts(drafts json.RawMessage) (any, error) {
	z.drafts = drafts
	return nil, nil
}

func (z *openQuiz) close() error {
	z.stop()
	z.workers.Wait()
	z.Lock()
	defer z.Unlock()
	z.announce()
	return z.Close()
}
