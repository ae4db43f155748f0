// Package features grades with n-grams and measures of similarity, under a regression or a forest, as the systems of
// SemEval-2013 did. It needs no download and no device unless embeddings are on.
package features

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"runexp/grader"
	"runexp/grader/internal/frozen"
	"runexp/grader/internal/pinned"
)

// kindName is also that of its table in a config.
const kindName = "features"

// version is part of a run's name. Raise it with any change to the features or the models.
const version = 1

const maxTrees = 5000

// Options are the keys of a config's [features] table.
type Options struct {
	// Model is "linear" for logistic or ridge regression, "trees", or "both" for their mean.
	Model string `toml:"model" json:"model"`
	// PerQuestion says to learn each question's own n-grams, and to compare an answer with its graded answers.
	PerQuestion bool `toml:"per_question" json:"per_question"`
	// Embeddings is a sentence encoder, or "none". A run's name has its digest.
	Embeddings grader.Place `toml:"embeddings" json:"-"`
	// Balance is the power of a class's share that its probability is divided by, from 0 to 1.
	Balance float64 `toml:"balance" json:"balance"`
	// L2 is the strength of the regression's penalty.
	L2 float64 `toml:"l2" json:"l2"`
	// Trees is the size of the forest.
	Trees int `toml:"trees" json:"trees"`
}

// Kind returns the kind "features".
func Kind() grader.Kind {
	encoders := map[string]*frozen.Encoder{}
	return grader.Kind{
		Name:        kindName,
		NeedsSample: true,
		Options: func() any {
			none := grader.Place{Written: "none", Resolved: "none"}
			return &Options{Model: "linear", PerQuestion: true, Embeddings: none, Balance: 0.75, L2: 1, Trees: 100}
		},
		New: func(s grader.Spec) (grader.Learner, error) {
			options := *s.Options.(*Options)
			if err := options.check(); err != nil {
				return nil, err
			}
			return &learner{spec: s, options: options, encoders: encoders}, nil
		},
	}
}

func (o Options) check() error {
	fault := func(key, text string) error {
		return &grader.KeyError{Key: kindName + "." + key, Err: errors.New(text)}
	}
	within := func(x, low, high float64) bool { return x >= low && x <= high }
	switch {
	case !slices.Contains([]string{"linear", "trees", "both"}, o.Model):
		return fault("model", `must be "linear", "trees" or "both"`)
	case !within(o.Balance, 0, 1):
		return fault("balance", "must be a number from 0 to 1")
	case !within(o.L2, 1e-3, 1e3):
		return fault("l2", "must be a number from 0.001 to 1000")
	case o.Trees < 1 || o.Trees > maxTrees:
		return fault("trees", fmt.Sprint("must be a whole number from 1 to ", maxTrees))
	}
	return nil
}

// OnDevice says that only embeddings need the device.
func (o Options) OnDevice() bool { return o.embeds() }

func (o Options) embeds() bool { return o.Embeddings.Written != "none" }

type learner struct {
	spec     grader.Spec
	options  Options
	encoders map[string]*frozen.Encoder // those of all the kind's learners, by their keys among the pins

	// Open sets these if embeddings are on.
	pin     grader.Pin
	encoder *frozen.Encoder
}

func (l *learner) Open(ctx context.Context, r grader.Resources) error {
	if !l.options.embeds() {
		return nil
	}
	source := grader.Model{Place: l.options.Embeddings}
	key := pinned.Key(source) + ", frozen"
	if r.Need > grader.NeedPin && l.encoders[key] == nil {
		encoder, err := pinned.OpenEncoder(ctx, key, source, r)
		if errors.Is(err, context.Canceled) {
			return err
		}
		if err != nil {
			return &grader.KeyError{Key: kindName + ".embeddings", Err: err}
		}
		l.encoders[key] = frozen.NewEncoder(encoder, frozen.HostOf(r, source.Written))
	}
	l.pin, l.encoder = r.Pinned(key), l.encoders[key]
	return nil
}

func (l *learner) Name() string {
	if l.options.embeds() {
		return "features, " + filepath.Base(l.options.Embeddings.Written)
	}
	return "features"
}

func (l *learner) Identity() []any { return []any{version, l.spec.Scales, l.pin.Digest} }

func (l *learner) Describe([]*grader.Run) string {
	o := l.options
	references := "one reference"
	if l.spec.AllReferences {
		references = "all references"
	}
	sentences := []string{fmt.Sprintf("Each answer was compared with %s of its question by word and character overlap, "+
		"soft cardinality, alignment, BLEU, negation and length, with and without the question's words.", references)}
	if o.embeds() {
		sentences = append(sentences, fmt.Sprintf("The cosines of the sentence embeddings of %s (%.12s) were added.",
			o.Embeddings.Written, cmp.Or(l.pin.Revision, l.pin.Digest)))
	}
	ngrams := "word n-grams"
	if o.PerQuestion {
		sentences = append(sentences, "It was also compared with the graded answers to its question, if there were any.")
		ngrams = "word n-grams shared by all questions, and word and character n-grams for each question"
	}
	regression := "logistic"
	if l.spec.Scales != nil {
		regression = "ridge"
	}
	if o.Model != "trees" {
		sentences = append(sentences, fmt.Sprintf("A %s regression was fitted to these measures and to %s.",
			regression, ngrams))
	}
	if o.Model != "linear" {
		sentences = append(sentences, fmt.Sprintf("A forest of %d extremely randomised trees was fitted to the measures.",
			o.Trees))
	}
	if o.Model == "both" {
		sentences = append(sentences, "The two models' predictions were averaged.")
	}
	if o.Balance > 0 && l.spec.Scales == nil {
		sentences = append(sentences, fmt.Sprintf("Each class's probability was divided by its share of the sample, "+
			"to the power %g.", o.Balance))
	}
	return strings.Join(sentences, " ")
}
