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

// version is part of a run's name. Raise it with any change to the features, the prior or the kernel.
const version = 1

// Options are the keys of a config's [instant] table. Models are named by their digests, and not by these.
type Options struct {
	// Embeddings is the sentence encoder, or "none".
	Embeddings grader.Place `toml:"embeddings" json:"-"`
	// Also are NLI checkpoints whose logits are averaged with those of model.name.
	Also []grader.Place `toml:"also" json:"-"`
	// Prior says which weights it starts from. For settles "auto" and "held-out".
	Prior string `toml:"prior" json:"prior"`
	// Decide is "balanced", for macro-F1 and correlations, or "likeliest", for the most right grades.
	Decide string `toml:"decide" json:"decide"`
	// Stack is the weight of a fine-tuned model's probabilities, from 0 for none to below 1.
	Stack float64 `toml:"stack" json:"stack"`
}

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
			return &Options{Embeddings: embeddings, Prior: automatic, Decide: "balanced"}
		},
		New: func(s grader.Spec) (grader.Learner, error) {
			l := &learner{spec: s, options: *s.Options.(*Options), library: shared}
			if err := l.options.check(); err != nil {
				return nil, err
			}
			l.options = *l.options.For(s.Dataset, nil).(*Options)
			if l.options.Stack == 0 || s.ZeroShot {
				return l, nil
			}
			var err error
			l.tuned, err = tunable.New(s)
			return l, err
		},
	}
}

// ForTeacher returns a learner that aims for the most right grades. If embeddings is "", it has the usual encoder.
// Its prior has not seen the corpora in scoredOn.
func ForTeacher(s grader.Spec, embeddings string, scoredOn []string) (grader.Learner, error) {
	kind := Kind()
	options := kind.Options().(*Options)
	options.Decide = "likeliest"
	if embeddings != "" {
		options.Embeddings = grader.Place{Written: embeddings, Resolved: embeddings}
	}
	s.Options = options.For("", scoredOn)
	return kind.New(s)
}

// Reads returns the keys that it heeds outside its own table; see grader.Kind.
func (o Options) Reads() []string {
	keys := []string{"model.name", "model.revision", "model.classes", "data.nli", "input.max_tokens", "predict"}
	if o.Stack > 0 {
		return append(keys, "input", "train")
	}
	return keys
}

func (o Options) check() error {
	fault := func(key, text string) error {
		return &grader.KeyError{Key: kindName + "." + key, Err: errors.New(text)}
	}
	switch {
	case !slices.Contains([]string{automatic, heldOut, both, scientsbank, beetle, unfitted}, o.Prior):
		return fault("prior", `must be "auto", "held-out", "semeval", "scientsbank", "beetle" or "nli"`)
	case o.Decide != "balanced" && o.Decide != "likeliest":
		return fault("decide", `must be "balanced" or "likeliest"`)
	case o.Stack >= 0 && o.Stack < 1:
		return nil
	}
	return fault("stack", "must be a number from 0 to below 1")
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
	spec    grader.Spec
	options Options
	library *library
	tuned   grader.Learner // nil unless it is a stack

	// Open sets these.
	sources []source
	reader  *reader
}

// A source is one of the models that a learner reads with.
type source struct {
	model   grader.Model
	key     string // of the config
	encoder bool   // it gives embeddings, and not NLI logits
	pin     grader.Pin
}

func (s source) pinKey() string { return pinned.Key(s.model) + ", frozen" }

func (l *learner) listSources() []source {
	sources := []source{{model: l.spec.Model, key: "model.name"}}
	for _, place := range l.options.Also {
		sources = append(sources, source{model: grader.Model{Place: place}, key: kindName + ".also"})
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
	if l.tuned == nil {
		return nil
	}
	return l.tuned.(grader.Opener).Open(ctx, r)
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
	if s.encoder {
		l.reader.encoder = lib.encoders[key]
	} else {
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
	if l.tuned != nil {
		parts = append(parts, l.tuned.Identity(), l.spec.Training)
	}
	return parts
}

func (l *learner) Fit(ctx context.Context, sample grader.Sample) (grader.Grader, error) {
	m, err := l.fitProcess(ctx, sample.Answers)
	if err != nil {
		return nil, err
	}
	if l.tuned == nil || len(sample.Answers) == 0 {
		return m, nil
	}
	m.tuned, err = l.tuned.Fit(ctx, sample)
	return m, err
}

func (l *learner) fitProcess(ctx context.Context, graded []grader.Graded) (*model, error) {
	m := &model{learner: l, graded: slices.Clone(graded)}
	m.prior = priorFittedTo(fittedTo(l.options.Prior, l.spec.Dataset))
	m.outputs = newClasses(l.spec, graded)
	if l.spec.Scales != nil {
		m.outputs = newLevels(l.spec.Scales)
	}
	return m, m.fit(ctx)
}
