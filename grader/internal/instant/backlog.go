package instant

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"runexp/grader"
	"runexp/grader/internal/frozen"
	"runexp/grader/internal/pinned"
	"runexp/internal/lists"
	"runexp/train"
)

// A StrongReader reads for a teacher's graders what their small model is unsure of. It opens its model only when there
// is such an answer. If the model fails, it says so once, and the graders do without it.
type StrongReader struct {
	readings  strongReadings
	options   StrongOptions
	resources grader.Resources
	model     *frozen.NLI // nil until it is needed

	mutex   sync.Mutex
	backlog map[strongKey]wanted
	done    int           // of the backlog, since it was last empty
	arrived chan struct{} // has a value if the backlog may have grown
	failed  bool
}

// StrongOptions say how a StrongReader reads.
type StrongOptions struct {
	Model     string
	Precision train.Precision
	MaxTokens int
	// Background says that graders never wait for it. They leave what they lack in its backlog, for ReadBacklog.
	Background bool
	// Failed is told why it has given up. If it is nil, a grader that waits returns that error instead.
	Failed func(error)
}

// A wanted answer is one of the backlog.
type wanted struct {
	grader.Answer
	doubt float64 // from 0 to 1, or taught
}

// taught is the doubt of a graded answer, whose reading bears on all others.
const taught = 2

// NewStrongReader opens nothing. Its resources must be its own if it reads in the background.
func NewStrongReader(o StrongOptions, r grader.Resources) *StrongReader {
	return &StrongReader{
		readings:  strongReadings{maxTokens: o.MaxTokens},
		options:   o,
		resources: r,
		backlog:   map[strongKey]wanted{},
		arrived:   make(chan struct{}, 1),
	}
}

func (s *StrongReader) hasFailed() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.failed
}

// want has some answers read, now or in the background.
func (s *StrongReader) want(ctx context.Context, all []wanted) error {
	all = lists.Filter(all, func(w wanted) bool { return s.readings.lacks(w.Answer) })
	if len(all) == 0 || s.hasFailed() {
		return nil
	}
	if !s.options.Background {
		return s.read(ctx, all)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, w := range all {
		if key := strongKeyOf(w.Answer); s.backlog[key].doubt != taught {
			s.backlog[key] = w
		}
	}
	select {
	case s.arrived <- struct{}{}:
	default:
	}
	return nil
}

func (s *StrongReader) read(ctx context.Context, all []wanted) error {
	err := s.open(ctx)
	if err == nil {
		err = s.readings.add(ctx, s.model, lists.Map(all, func(w wanted) grader.Answer { return w.Answer }))
	}
	if err == nil || ctx.Err() != nil || s.options.Failed == nil {
		return err
	}
	s.mutex.Lock()
	s.failed = true
	clear(s.backlog)
	s.mutex.Unlock()
	s.options.Failed(err)
	return nil
}

func (s *StrongReader) open(ctx context.Context) error {
	if s.model != nil {
		return nil
	}
	name := s.options.Model
	model := grader.Model{Place: grader.Place{Written: name, Resolved: name}}
	checkpoint, err := pinned.Open(ctx, name, model, s.resources)
	if err != nil {
		return err
	}
	host := frozen.HostOf(s.resources, name)
	host.Precision, host.Keep = s.options.Precision, true
	s.model, err = frozen.NewNLI(checkpoint, host)
	return err
}

// Backlog returns how many answers have been read since the backlog was last empty, and how many are left.
func (s *StrongReader) Backlog() (done, left int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.done, len(s.backlog)
}

// ReadBacklog waits until there is one, and reads the graded and the most doubtful of its answers. It returns the ids
// of the questions whose grades may now differ, or nil if that is all of them. Its only error is the context's.
func (s *StrongReader) ReadBacklog(ctx context.Context) (questions []string, err error) {
	next, err := s.await(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.read(ctx, next); err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	isAll := s.failed
	for _, w := range next {
		key := strongKeyOf(w.Answer)
		isAll = isAll || s.backlog[key].doubt == taught
		delete(s.backlog, key)
	}
	s.done += len(next)
	if len(s.backlog) == 0 {
		s.done = 0
	}
	if isAll {
		return nil, nil
	}
	return lists.Distinct(next, func(w wanted) string { return w.Question.ID }), nil
}

// await returns what to read next. If that takes long, it frees the model's weights meanwhile.
func (s *StrongReader) await(ctx context.Context) ([]wanted, error) {
	const atOnce, idle = 16, 30 * time.Second
	for {
		s.mutex.Lock()
		all := slices.Collect(maps.Values(s.backlog))
		s.mutex.Unlock()
		if len(all) > 0 {
			slices.SortFunc(all, func(a, b wanted) int { return cmp.Compare(b.doubt, a.doubt) })
			return all[:min(len(all), atOnce)], nil
		}
		select {
		case <-s.arrived:
		case <-time.After(idle):
			s.Unload()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Unload frees the model's weights, until they are needed again. It must not run beside ReadBacklog.
func (s *StrongReader) Unload() {
	if s.model != nil {
		s.model.Unload()
	}
}
