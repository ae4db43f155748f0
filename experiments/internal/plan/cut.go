package plan

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"runexp/data"
	"runexp/experiments/internal/config"
	"runexp/grader"
	"runexp/internal/store"
	"runexp/sampling"
)

// A Dataset has the name of its copy in the store.
type Dataset struct {
	*data.Dataset
	ID string
}

// A Loader returns the data sets at an entry of data.sets, as a variant reads them.
type Loader func(v *config.Variant, place grader.Place) ([]Dataset, error)

// A testable data set has test sets: its own, or those that a rule held out.
type testable struct {
	Dataset
	holdOut string // names the rule; "" if they are its own
}

// A cutter cuts data sets into corpora. Variants that agree on how share the result.
type cutter struct {
	load         Loader
	rules        Rules
	onValidation bool
	corpora      []*Corpus
	byRule       map[string]*Corpus
	heldOut      map[string][]testable
	splits       map[string]*splitsFile // by path
	drawn        []drawnSplit
	overlaps     overlaps
}

// cutAll returns the corpora at the places that a key lists.
func (c *cutter) cutAll(v *config.Variant, key string, places []grader.Place) ([]*Corpus, error) {
	var corpora []*Corpus
	for _, place := range places {
		sets, err := c.testables(v, place)
		if err != nil {
			return nil, v.ErrorAt(key, err)
		}
		for _, d := range sets {
			sameName := func(other *Corpus) bool { return other.Name == d.Name }
			otherData := func(other *Corpus) bool { return other.Name == d.Name && other.DataID != d.ID }
			if slices.ContainsFunc(corpora, sameName) || slices.ContainsFunc(c.corpora, otherData) {
				return nil, v.ErrorAt(key, fmt.Errorf("two data sets, or two readings of one, are named %s", d.Name))
			}
			if err := checkClasses(v, d.Train); err != nil && slices.Contains(v.Sets, place) {
				return nil, v.ErrorAt(key, fmt.Errorf("%s: %w", place.Written, err))
			}
			corpus, err := c.cut(v, d)
			if err != nil {
				return nil, err
			}
			corpora = append(corpora, corpus)
		}
	}
	return corpora, nil
}

// testables loads a place's data sets, and makes test sets, or folds, where they need them.
func (c *cutter) testables(v *config.Variant, place grader.Place) ([]testable, error) {
	sets, err := c.load(v, place)
	if err != nil {
		return nil, err
	}
	var all []testable
	for _, d := range sets {
		if err := checkUsable(v, d.Dataset); err != nil {
			return nil, fmt.Errorf("%s: %w", place.Written, err)
		}
		c.overlaps.sets[d.ID] = d.Dataset
		rule := store.ID(d.ID, v.HoldOut)
		if c.heldOut[rule] == nil {
			c.heldOut[rule], err = c.holdOut(v, place, d, rule)
			if err != nil {
				return nil, err
			}
		}
		all = append(all, c.heldOut[rule]...)
	}
	return all, nil
}

func (c *cutter) holdOut(v *config.Variant, place grader.Place, d Dataset, rule string) ([]testable, error) {
	parts, err := c.split(d, v.HoldOut)
	if err != nil {
		return nil, err
	}
	var all []testable
	for _, part := range parts {
		if len(part.All()) == len(part.Train) && len(v.TestOn) == 0 && v.Splits == "" {
			return nil, fmt.Errorf("%s has too few graded answers to hold any back for data.tests: "+
				"ua needs two to one question, and uq three questions", place.Written)
		}
		set := testable{Dataset: Dataset{part, d.ID}}
		if part != d.Dataset {
			set.holdOut = rule
		}
		all = append(all, set)
	}
	return all, nil
}

func checkUsable(v *config.Variant, d *data.Dataset) error {
	graded, _ := data.ByQuestion(d.All())
	if len(graded) == 0 {
		return errors.New("no answer has a grade; `runexp select` chooses some to grade")
	}
	if !v.ByEpochs || !heeds(v.Kind, "input.premise") || !v.Template.Reads("reference") {
		return nil
	}
	for _, id := range graded {
		if len(d.Questions[id].References) == 0 {
			return fmt.Errorf("question %s has no reference answer; "+
				"add a column named reference, set data.questions, or leave the reference out of input", id)
		}
	}
	return nil
}

// checkClasses refuses to train a model on one class, since it would give every answer that class and be sure of it.
func checkClasses(v *config.Variant, train []data.Answer) error {
	trains := slices.ContainsFunc(v.Budgets, func(b sampling.Budget) bool { return !b.IsZero() })
	if v.Kind.IsExport == nil || !trains || len(train) == 0 {
		return nil
	}
	if slices.ContainsFunc(train, func(a data.Answer) bool { return a.Label != train[0].Label }) {
		return nil
	}
	return fmt.Errorf("every answer to train on has the grade %q, so a model could not learn to tell answers apart; "+
		"grade some that deserve another grade", train[0].Label)
}

// cut arranges a data set's splits, cuts its validation sets and chooses its references.
func (c *cutter) cut(v *config.Variant, d testable) (*Corpus, error) {
	rule := v.Validation(d.Name)
	// Data that is tested only on its own questions keeps them all for training.
	rule.NoUQ = len(d.Tests["uq"])+len(d.Tests["ud"]) == 0 && d.holdOut != "" && len(v.TestOn) == 0
	key := store.ID(d.ID, d.Name, d.holdOut, rule, v.AllReferences, v.ReferenceSeed, v.Splits, v.Caps.Test)
	if c.byRule[key] != nil {
		return c.byRule[key], nil
	}
	fixed, err := c.readSplits(v.Splits, v.Reading.Resolved.Encoding, d.Dataset.Dataset)
	if err != nil {
		return nil, v.ErrorAt("data.splits", err)
	}
	arranged := fixed.arrange(d.Dataset.Dataset)
	within := c.copiesIn(d.ID)
	split, err := fixed.validation(rule, arranged, within)
	if err == nil && c.onValidation {
		arranged, split, err = nested(arranged, split, rule, within)
	}
	if err != nil {
		return nil, v.ErrorAt("validation.counts", fmt.Errorf("%s: %w", d.Name, err))
	}
	corpus := newCorpus(v, Dataset{arranged, d.ID}, split)
	corpus.fixed = fixed
	corpus.heldOut = d.holdOut != ""
	corpus.answers = map[string]data.Answer{}
	for _, a := range d.All() {
		corpus.answers[a.ID] = a
	}
	c.byRule[key] = corpus
	c.corpora = append(c.corpora, corpus)
	return corpus, nil
}

// nested makes test sets of the validation sets, and cuts new ones from the rest. So a
// recipe that trains on its validation answers has seen nothing of what it is scored on.
func nested(
	d *data.Dataset, outer sampling.Split, rule sampling.Validation, within copies,
) (*data.Dataset, sampling.Split, error) {
	inner := *d
	inner.Train = outer.Pool
	inner.Tests = map[string][]data.Answer{"ua": outer.UA, "uq": outer.UQ}
	rule.UA, rule.UQ = nil, nil
	split, err := within.validation(rule, &inner)
	return &inner, split, err
}

func newCorpus(v *config.Variant, d Dataset, split sampling.Split) *Corpus {
	c := &Corpus{
		Dataset:    d.Dataset,
		DataID:     d.ID,
		Validation: map[string][]data.Answer{ByUA: split.UA, ByUQ: split.UQ},
		TestSets:   map[string]*Set{},
		Pool:       sortedByID(split.Pool),
		questions:  map[string]*grader.Question{},
	}
	c.trainingAnswers = sync.OnceValue(func() []data.Answer {
		return sortedByID(slices.Concat(split.Pool, split.UA, split.UQ))
	})
	for id, q := range d.Questions {
		c.questions[id] = &grader.Question{
			Dataset:    d.Name,
			ID:         id,
			Text:       q.Text,
			References: sampling.References(q, v.ReferenceSeed, v.AllReferences),
			Scale:      q.Scale,
		}
	}
	for name, answers := range d.Tests {
		if len(answers) > 0 {
			c.TestSets[name] = c.Set(capped(answers, v.Caps.Test))
		}
	}
	return c
}
