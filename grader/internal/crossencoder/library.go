package crossencoder

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"runexp/grader"
	"runexp/grader/internal/pinned"
	"runexp/internal/lists"
	"runexp/internal/store"
	"runexp/models"
)

// A library has the checkpoints that a kind's learners have opened, by their keys among the pins. Learners that
// share a checkpoint are trained one after another without loading it again.
type library struct {
	plain     map[string]*models.Checkpoint
	headed    map[string]*opened
	untrained map[start]*untrainedLogits
}

func newLibrary() *library {
	return &library{
		plain:     map[string]*models.Checkpoint{},
		headed:    map[string]*opened{},
		untrained: map[start]*untrainedLogits{},
	}
}

// An opened checkpoint has the head for a task.
type opened struct {
	checkpoint *models.Checkpoint
	pin        grader.Pin
	caches     map[string]exampleCache // by template
}

func (o *opened) cacheFor(t models.Template) exampleCache {
	key := store.ID(t)
	if o.caches[key] == nil {
		o.caches[key] = exampleCache{}
	}
	return o.caches[key]
}

// open gives a learner's checkpoint its head, and pins both.
func (lib *library) open(ctx context.Context, l *learner, r grader.Resources) (*opened, error) {
	key := l.headKey()
	if lib.headed[key] != nil {
		return lib.headed[key], nil
	}
	plain, err := lib.openPlain(ctx, l.spec.Model, r)
	if err != nil {
		return nil, err
	}
	headed, err := plain.For(l.task)
	if err != nil {
		return nil, fmt.Errorf("%s, for %s: %w", l.spec.Model.Written, l.spec.Dataset, err)
	}
	pin := pinned.PinOf(l.spec.Model, headed)
	r.Pin(key, pin)
	given := slices.Collect(maps.Values(l.task.Words))
	isGiven := func(word string) bool { return slices.Contains(lists.Map(given, strings.TrimSpace), word) }
	switch {
	case len(given) > 0 && len(lists.Filter(headed.Words, isGiven)) < len(headed.Words):
		r.Note("%s: model.words is not for its labels, %s, so they get the default words",
			l.spec.Dataset, strings.Join(headed.Labels, ", "))
	case plain.NewHead:
		r.Note("%s has no classifier, so each seed starts a new one", l.spec.Model.Written)
	case headed.NewHead && !l.spec.ZeroShot:
		r.Note("%s: a class with no NLI class starts from random weights; data.nli gives it one", l.spec.Dataset)
	}
	lib.headed[key] = &opened{checkpoint: headed, pin: pin, caches: map[string]exampleCache{}}
	return lib.headed[key], nil
}

func (lib *library) openPlain(ctx context.Context, m grader.Model, r grader.Resources) (*models.Checkpoint, error) {
	key := pinned.Key(m)
	if lib.plain[key] != nil {
		return lib.plain[key], nil
	}
	checkpoint, err := pinned.Open(ctx, key, m, r)
	if err != nil {
		return nil, err
	}
	lib.plain[key] = checkpoint
	return checkpoint, nil
}
