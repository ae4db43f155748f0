// Package lstm grades with a bidirectional LSTM over frozen word vectors, which it trains from scratch on the sample.
package lstm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"runexp/grader"
	"runexp/grader/internal/grid"
	"runexp/grader/internal/lstm/internal/vectors"
	"runexp/grader/internal/pinned"
	"runexp/internal/store"
)

// name is the kind's, and that of its table in a config.
const name = "lstm"

// version is part of a run's name. Raise it with any change to the network, its training or the reading of vectors.
const version = 1

// Kind returns the kind "lstm". It computes on the CPU in float32, whatever the experiment's device.
func Kind() grader.Kind {
	tables := map[string]vectors.Table{}
	return grader.Kind{
		Name:        name,
		NeedsSample: true,
		Reads:       []string{"input.max_tokens"},
		Options:     func() any { return defaults() },
		New: func(s grader.Spec) (grader.Learner, error) {
			l := &learner{spec: s, options: *s.Options.(*Options), tables: tables}
			if err := l.options.check(); err != nil {
				return nil, err
			}
			if l.options.Tune {
				return tunable{l}, l.options.checkTuning(s.Grid)
			}
			return l, nil
		},
	}
}

type learner struct {
	spec    grader.Spec
	options Options
	tables  map[string]vectors.Table // shared by a kind's learners, by their keys among the pins

	// Open sets these.
	pin   grader.Pin
	table vectors.Table
}

func (l *learner) Open(ctx context.Context, r grader.Resources) error {
	key := fmt.Sprintf("%s, %d word vectors", l.options.Vectors.Written, l.options.MaxWords)
	if r.Need > grader.NeedPin && l.tables[key] == nil {
		err := l.open(ctx, key, r)
		if errors.Is(err, context.Canceled) {
			return err
		}
		if err != nil {
			return &grader.KeyError{Key: name + ".vectors", Err: err}
		}
	}
	l.pin = r.Pinned(key)
	l.table = l.tables[key]
	return nil
}

// open pins the vectors. It leaves them among the tables too, unless that takes a download that is not needed.
func (l *learner) open(ctx context.Context, key string, r grader.Resources) error {
	place := l.options.Vectors
	if isFile(place.Resolved) {
		file, err := vectors.ReadFile(ctx, place.Resolved, l.options.MaxWords)
		if err != nil {
			return err
		}
		if file.Partial {
			r.Note("%s: read the first %d vectors; %s.max_words reads more", place.Written, l.options.MaxWords, name)
		}
		r.Pin(key, grader.Pin{Name: place.Written, Digest: file.Digest})
		l.tables[key] = file
		return nil
	}
	checkpoint, err := pinned.Open(ctx, key, grader.Model{Place: place}, r)
	if err != nil || r.Need < grader.NeedWeights {
		return err
	}
	l.tables[key], err = vectors.OfCheckpoint(ctx, checkpoint)
	return err
}

// isFile tells a file of vectors from a checkpoint. A missing one is told by its extension, and not sought on the hub.
func isFile(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return slices.Contains([]string{".txt", ".vec"}, strings.ToLower(filepath.Ext(path)))
	}
	return !info.IsDir()
}

func (l *learner) siamese() bool { return l.options.Reads == "both" }

// ReadsReferences says whether further references can teach it anything.
func (l *learner) ReadsReferences() bool { return l.siamese() }

func (l *learner) Name() string {
	if l.siamese() {
		return "siamese BiLSTM"
	}
	return "BiLSTM"
}

func (l *learner) Identity() []any {
	return []any{version, l.pin.Digest, l.spec.Template.MaxTokens, l.spec.Scales, l.options}
}

func (l *learner) Describe(runs []*grader.Run) string {
	o := l.options
	texts := "the answer alone"
	if l.siamese() {
		texts = "the answer and the reference, with shared weights"
	}
	loss := "cross-entropy"
	switch {
	case l.spec.Scales != nil:
		loss = "squared error"
	case o.Balanced && !o.Tune || slices.ContainsFunc(runs, func(r *grader.Run) bool { return r.Settings.Balanced }):
		loss = "class-balanced cross-entropy"
	}
	return strings.Join([]string{
		fmt.Sprintf("A bidirectional LSTM with %d units in each direction and %s pooling read %s.",
			o.Hidden, o.Pooling, texts),
		fmt.Sprintf("Its input was the frozen word vectors of %s (%.12s).",
			o.Vectors.Written, cmp.Or(l.pin.Revision, l.pin.Digest)),
		fmt.Sprintf("It was trained on the %s by AdamW%s.", loss, l.describeTraining(runs)),
	}, " ")
}

// describeTraining returns the end of a sentence. With Tune, it tells what the runs did.
func (l *learner) describeTraining(runs []*grader.Run) string {
	o := l.options
	if !o.Tune {
		return fmt.Sprintf(" for %d epochs or %d updates, whichever was more, in batches of %d, "+
			"with dropout of %g and a learning rate that fell linearly from %g to 0",
			o.Epochs, minUpdates, o.BatchSize, o.Dropout, o.LearningRate)
	}
	if len(runs) == 0 {
		return ""
	}
	var settings []store.Settings
	for _, r := range runs {
		s := r.Settings
		s.Dropout = cmp.Or(s.Dropout, &o.Dropout)
		settings = append(settings, s)
	}
	return " (" + grid.Describe(settings) + ")"
}
