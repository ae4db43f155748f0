// Package instant grades with a Gaussian process over the features of frozen models.
//
// It starts from a prior that needs no grade, and moves only as far as the grades justify. A fit takes milliseconds,
// so it can follow a teacher answer by answer, and it knows where it is unsure.
package instant

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"runexp/grader"
	"runexp/grader/internal/crossencoder"
	"runexp/grader/internal/frozen"
	"runexp/grader/internal/pinned"
	"runexp/internal/lists"
	"runexp/train"
)

// kindName is also that of its table in a config.
const kindName = "instant"

// version is part of a run's name. Raise it with any change to the features or to SemEval's constants. A pooled
// prior's constants are in the name themselves, so new ones leave the stored runs behind.
const version = 1

// Kind returns the kind "instant".
func Kind() grader.Kind {
	shared := newLibrary()
	tunable := crossencoder.Kind()
	return grader.Kind{
		Name:     kindName,
		OnDevice: true,
		IsExport: IsExport,
		Reads:    Options{}.Reads(),
		Options: func() any {
			const encoder = "sentence-transformers/all-MiniLM-L6-v2"
			embeddings := grader.Place{Written: encoder, Resolved: encoder}
			return &Options{Embeddings: embeddings, Strong: grader.Place{Written: "none"}, Prior: automatic, Decide: "balanced"}
		},
		New: func(s grader.Spec) (grader.Learner, error) {
			l := &learner{spec: s, options: *s.Options.(*Options), library: shared}
			if err := l.options.check(); err != nil {
				return nil, err
			}
			l.options = *l.options.For(s.Dataset, nil).(*Options)
			l.constants = constantsOf(l.options, s.Dataset)
			var err error
			l.others, err = newStack(s, l.options, tunable)
			return l, err
		},
	}
}

// A library has the models that a kind's learners share.
type library struct {
	nli      map[libraryKey]*frozen.NLI
	encoders map[libraryKey]*frozen.Encoder
}

type libraryKey struct {
	pin       string
	precision train.Precision
}

func newLibrary() *library {
	return &library{nli: map[libraryKey]*frozen.NLI{}, encoders: map[libraryKey]*frozen.Encoder{}}
}

type learner struct {
	spec      grader.Spec
	options   Options
	library   *library
	constants *constants
	others    stack[grader.Learner]

	// Open sets these.
	sources []source
	reader  *reader
	// These are nil unless the constants are for a strong model. A cascade sets only the first, which it fills itself.
	strong      *strongReadings
	strongModel *frozen.NLI
}

// A source is one of the models that a learner reads with.
type source struct {
	model   grader.Model
	key     string // of the config
	encoder bool   // it gives embeddings, and not NLI logits
	strong  bool
	pin     grader.Pin
}

func (s source) pinKey() string { return pinned.Key(s.model) + ", frozen" }

func (l *learner) listSources() []source {
	sources := []source{{model: l.spec.Model, key: "model.name"}}
	for _, place := range l.options.Also {
		sources = append(sources, source{model: grader.Model{Place: place}, key: kindName + ".also"})
	}
	if l.options.hasStrong() {
		model := grader.Model{Place: l.options.Strong}
		sources = append(sources, source{model: model, key: kindName + ".strong", strong: true})
	}
	if place := l.options.Embeddings; place.Written != "none" {
		sources = append(sources, source{model: grader.Model{Place: place}, key: kindName + ".embeddings", encoder: true})
	}
	return sources
}

func (l *learner) Models() []string {
	return lists.Distinct(l.listSources(), func(s source) string { return s.model.Written })
}

func (l *learner) Open(ctx context.Context, r grader.Resources) error {
	l.sources = l.listSources()
	l.reader = newReader(l.spec.Template.MaxTokens)
	for i, s := range l.sources {
		if r.Need > grader.NeedPin {
			err := l.open(ctx, s, r)
			if errors.Is(err, context.Canceled) {
				return err
			}
			if err != nil {
				return &grader.KeyError{Key: s.key, Err: err}
			}
		}
		l.sources[i].pin = r.Pinned(s.pinKey())
	}
	if l.others.tuned == nil {
		return nil
	}
	return l.others.tuned.(grader.Opener).Open(ctx, r)
}

// open gives the reader a source's model.
func (l *learner) open(ctx context.Context, s source, r grader.Resources) error {
	key := libraryKey{s.pinKey(), l.spec.Precision}
	lib := l.library
	if s.encoder && lib.encoders[key] == nil || !s.encoder && lib.nli[key] == nil {
		if err := lib.add(ctx, key, s, r); err != nil {
			return err
		}
	}
	switch {
	case s.encoder:
		l.reader.encoder = lib.encoders[key]
	case s.strong && l.constants.hasStrong():
		l.strong, l.strongModel = &strongReadings{maxTokens: l.reader.maxTokens}, lib.nli[key]
	default:
		l.reader.nli = append(l.reader.nli, lib.nli[key])
	}
	return nil
}

func (lib *library) add(ctx context.Context, key libraryKey, s source, r grader.Resources) error {
	host := frozen.HostOf(r, s.model.Written)
	host.Precision = key.precision
	if s.encoder {
		encoder, err := pinned.OpenEncoder(ctx, key.pin, s.model, r)
		if err != nil {
			return err
		}
		lib.encoders[key] = frozen.NewEncoder(encoder, host)
		return nil
	}
	checkpoint, err := pinned.Open(ctx, key.pin, s.model, r)
	if err != nil {
		return err
	}
	lib.nli[key], err = frozen.NewNLI(checkpoint, host)
	if err != nil {
		return fmt.Errorf("%s: %w", s.model.Written, err)
	}
	return nil
}

func (l *learner) Name() string {
	var names []string
	for _, s := range l.sources {
		if !s.encoder {
			names = append(names, filepath.Base(s.model.Written))
		}
	}
	return "instant, " + strings.Join(names, " + ")
}

func (l *learner) Identity() []any {
	parts := []any{version, l.spec.Template.MaxTokens, l.spec.NLI, l.spec.Scales, l.options}
	for _, s := range l.sources {
		parts = append(parts, s.encoder, s.pin.Digest, s.pin.Labels)
	}
	if l.options.Prior == pooled {
		parts = append(parts, l.constants)
	}
	if l.others.tuned != nil {
		parts = append(parts, l.others.tuned.Identity(), l.spec.Training)
	}
	if l.others.features != nil {
		parts = append(parts, l.others.features.Identity())
	}
	return parts
}

func (l *learner) Fit(ctx context.Context, sample grader.Sample) (grader.Grader, error) {
	m, err := l.fitProcess(ctx, sample.Answers)
	if err != nil {
		return nil, err
	}
	return m, m.fitStack(ctx, l.others, sample)
}

// read returns each answer's point, with its strong reading if the constants are for one.
func (l *learner) read(ctx context.Context, answers []grader.Answer) ([]*point, error) {
	points, err := l.reader.read(ctx, answers)
	if err == nil && l.strongModel != nil {
		err = l.strong.add(ctx, l.strongModel, answers)
	}
	if err != nil || l.strong == nil {
		return points, err
	}
	for i, a := range answers {
		points[i] = points[i].withStrong(l.strong.of(a))
	}
	return points, nil
}

// inInt8 reports whether any model has read in int8.
func (l *learner) inInt8() bool {
	return l.reader.inInt8() || l.strongModel != nil && l.strongModel.InInt8()
}

func (l *learner) fitProcess(ctx context.Context, graded []grader.Graded) (*model, error) {
	m := &model{learner: l, constants: l.constants, graded: slices.Clone(graded)}
	m.outputs = newClasses(l.spec, graded)
	if l.spec.Scales != nil {
		m.outputs = newLevels(l.spec.Scales)
	}
	return m, m.fit(ctx)
}
