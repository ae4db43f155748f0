package experiments

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"runexp/data"
	"runexp/internal/config"
	"runexp/internal/rng"
	"runexp/internal/store"
	"runexp/models"
	"runexp/results"
	"runexp/sampling"
)

// A corpus is a data set with its references chosen and its validation sets cut.
type corpus struct {
	results.Corpus
	key, data string
	digests   map[string][]byte   // of each answer, with all that a model reads for it
	others    map[string][]string // the references that a model reads after the first, by question
	pool      []data.Answer
	tests     map[string]*set
	sets      map[span]*set
	fixed     *fixedSplits // nil if no file fixes any
}

// A set is answers of a corpus, named by their content and order.
type set struct {
	id      string
	corpus  *corpus
	answers []data.Answer
	bytes   int // of text that a model reads
}

// corporaOf returns the corpora at the paths that a key lists.
func (e *experiment) corporaOf(ctx context.Context, v *config.Variant, key string, paths []config.Place) (all []*corpus, err error) {
	for _, path := range paths {
		sets, err := e.testable(ctx, v, path)
		if err != nil {
			return nil, v.ErrorAt(key, err)
		}
		for _, d := range sets {
			if slices.ContainsFunc(all, func(c *corpus) bool { return c.Name == d.Name }) ||
				slices.ContainsFunc(e.corpora, func(c *corpus) bool { return c.Name == d.Name && c.data != d.id }) {
				return nil, v.ErrorAt(key, fmt.Errorf("two data sets, or two readings of one, are named %s", d.Name))
			}
			c, err := e.corpus(v, d)
			if err != nil {
				return nil, err
			}
			all = append(all, c)
		}
	}
	return all, nil
}

// corpus cuts a data set as a variant says. Variants that agree share the result.
func (e *experiment) corpus(v *config.Variant, d *dataset) (*corpus, error) {
	rule := v.Validation(d.Name)
	// Data that is tested only on its own questions keeps them all for training.
	rule.NoUQ = len(d.Tests["uq"])+len(d.Tests["ud"]) == 0 && d.cut != "" && len(v.TestOn) == 0
	key := store.ID(d.id, d.Name, d.cut, rule, v.AllReferences, v.ReferenceSeed, v.Splits, v.Caps.Test)
	if i := slices.IndexFunc(e.corpora, func(c *corpus) bool { return c.key == key }); i >= 0 {
		return e.corpora[i], nil
	}
	fixed, err := readSplits(v.Splits, d.Dataset)
	if err != nil {
		return nil, v.ErrorAt("data.splits", err)
	}
	arranged := fixed.arrange(d.Dataset)
	split, err := fixed.validation(rule, arranged)
	if err == nil && e.config.OnValidation {
		arranged, split, err = nested(arranged, split, rule)
	}
	if err != nil {
		return nil, v.ErrorAt("validation.counts", fmt.Errorf("%s: %w", d.Name, err))
	}
	c := &corpus{
		Corpus: results.Corpus{
			Dataset: arranged, Validation: map[string][]data.Answer{byUA: split.UA, byUQ: split.UQ},
			Scored: map[string][]data.Answer{}, References: map[string]string{},
		},
		key: key, data: d.id, sets: map[span]*set{}, digests: map[string][]byte{}, tests: map[string]*set{}, fixed: fixed,
		others: map[string][]string{},
	}
	c.pool = c.sorted(split.Pool)
	for id, q := range d.Questions {
		texts := sampling.References(q, v.ReferenceSeed, v.AllReferences)
		c.References[id], c.others[id] = texts[0], texts[1:]
	}
	for name, answers := range arranged.Tests {
		if len(answers) > 0 {
			c.Scored[name] = capped(answers, v.Caps.Test)
			c.tests[name] = c.set(c.Scored[name])
		}
	}
	e.corpora = append(e.corpora, c)
	return c, nil
}

// nested makes test sets of the validation sets, and cuts new ones from the rest. So a
// recipe that trains on its validation answers has seen nothing of what it is scored on.
func nested(d *data.Dataset, outer sampling.Split, rule sampling.Validation) (*data.Dataset, sampling.Split, error) {
	inner := *d
	inner.Train, inner.Tests = outer.Pool, map[string][]data.Answer{"ua": outer.UA, "uq": outer.UQ}
	rule.UA, rule.UQ = nil, nil
	split, err := rule.Split(&inner)
	return &inner, split, err
}

// capped returns at most so many answers, or all if most is 0. They are the same for every seed.
func capped(answers []data.Answer, most int) []data.Answer {
	if most == 0 || len(answers) <= most {
		return answers
	}
	return rng.Order(answers, func(a data.Answer) string { return a.ID }, 0, "cap")[:most]
}

func (c *corpus) texts(a data.Answer) models.Texts {
	return models.Texts{Question: c.Questions[a.Question].Text, Answer: a.Text, Reference: c.References[a.Question]}
}

// sorted orders a sample by id, since the order in which a strategy chose is no part of a run.
func (c *corpus) sorted(answers []data.Answer) []data.Answer {
	byID := func(a, b data.Answer) int { return strings.Compare(a.ID, b.ID) }
	if !slices.IsSortedFunc(answers, byID) {
		answers = slices.Clone(answers)
		slices.SortFunc(answers, byID)
	}
	return answers
}

// A span is some answers in memory. Seeds share those of the pool and the validation sets.
type span struct {
	first *data.Answer
	n     int
}

// set needs at least one answer.
func (c *corpus) set(answers []data.Answer) *set {
	key := span{&answers[0], len(answers)}
	if c.sets[key] != nil {
		return c.sets[key]
	}
	h, s := sha256.New(), &set{corpus: c, answers: answers}
	c.sets[key] = s
	for _, a := range answers {
		t := c.texts(a)
		if c.digests[a.ID] == nil {
			var text []byte
			for _, part := range append([]string{a.ID, a.Label, t.Question, t.Answer, t.Reference}, c.others[a.Question]...) {
				text = append(binary.AppendUvarint(text, uint64(len(part))), part...)
			}
			if scale := c.Questions[a.Question].Scale; scale != nil {
				text = fmt.Appendln(text, a.Score, scale)
			}
			sum := sha256.Sum256(text)
			c.digests[a.ID] = sum[:16]
		}
		h.Write(c.digests[a.ID])
		s.bytes += len(t.Question) + len(t.Answer) + len(t.Reference)
	}
	s.id = store.ID(h.Sum(nil))
	return s
}

func (e *experiment) putSets(sets ...*set) (err error) {
	for _, s := range sets {
		record := &store.Set{Data: s.corpus.data}
		for _, a := range s.answers {
			record.Answers = append(record.Answers, a.ID)
		}
		err = cmp.Or(err, e.store.PutSet(s.id, record))
	}
	return err
}
