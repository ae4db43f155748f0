package bundle

import (
	"context"
	"fmt"
	"slices"

	"runexp/data"
	"runexp/internal/store"
	"runexp/results"
)

// Experiment returns what a report is made from, with the report's settings from a config. It puts the texts of
// built-in corpora back if they can be had, and else returns a note.
func (b *Bundle) Experiment(
	ctx context.Context, config results.Config, download func(name string, done, total int64),
) (e *results.Experiment, note string, err error) {
	if b.index.Lean && config.Ensemble {
		return nil, "", b.refuse(errLeanEnsemble)
	}
	u, err := b.newUnpacker()
	if err != nil {
		return nil, "", b.refuse(err)
	}
	var masked []*dataset
	for _, c := range b.index.Corpora {
		if d := u.datasets[c.Data]; c.MaskedQuestions && !slices.Contains(masked, d) {
			masked = append(masked, d)
		}
	}
	note = unmask(ctx, masked, download)
	e, err = u.experiment(config)
	if err != nil {
		return nil, "", b.refuse(err)
	}
	return e, note, nil
}

// A dataset has the answers that positions refer to.
type dataset struct {
	*data.Dataset
	answers  []data.Answer
	unmasked bool
}

// An unpacker turns an index's numbers and file names into pointers. It goes on after a fault, and keeps the first.
type unpacker struct {
	bundle      *Bundle
	datasets    map[string]*dataset
	runs        map[string]*store.Run
	evaluations map[string]*store.Evaluation
	err         error
}

func (b *Bundle) newUnpacker() (*unpacker, error) {
	u := &unpacker{
		bundle:      b,
		datasets:    map[string]*dataset{},
		runs:        map[string]*store.Run{},
		evaluations: map[string]*store.Evaluation{},
	}
	for _, c := range b.index.Corpora {
		if u.datasets[c.Data] != nil {
			continue
		}
		d, err := store.Decode[data.Dataset](c.Data, b.files[c.Data], store.Version)
		if err != nil {
			return nil, err
		}
		u.datasets[c.Data] = &dataset{Dataset: d, answers: append(d.All(), b.index.Others[c.Data]...)}
	}
	return u, nil
}

// at returns an item by its number in the index, or after a fault a new one.
func at[T any](u *unpacker, items []*T, i int) *T {
	if i < 0 || i >= len(items) {
		u.fail(fmt.Errorf("%s %w: it refers to what it lacks", indexFile, store.ErrDamaged))
		return new(T)
	}
	return items[i]
}

// record decodes a file once, so that the outcomes which share a record share its pointer. It is nil for "".
func record[T any](u *unpacker, decoded map[string]*T, file string) *T {
	if file != "" && decoded[file] == nil {
		var err error
		decoded[file], err = store.Decode[T](file, u.bundle.files[file], store.Version)
		u.fail(err)
	}
	return decoded[file]
}

func (u *unpacker) fail(err error) {
	if u.err == nil {
		u.err = err
	}
}

func (u *unpacker) experiment(config results.Config) (*results.Experiment, error) {
	x := u.bundle.index
	config.Seeds = x.Seeds
	e := &results.Experiment{Config: &config}
	for _, v := range x.Variants {
		if v.StartsFrom != nil {
			v.Start = &results.Start{Variant: at(u, config.Variants, *v.StartsFrom), Settings: v.TakesSettings}
		}
		config.Variants = append(config.Variants, &v.Variant)
	}
	for _, c := range x.Corpora {
		e.Corpora = append(e.Corpora, u.corpus(c))
	}
	for _, c := range x.Cells {
		e.Cells = append(e.Cells, u.cell(c, e))
	}
	if u.err != nil {
		return nil, u.err
	}
	return e, check(e)
}

func (u *unpacker) answers(d *dataset, at positions) (answers []data.Answer) {
	for _, i := range at {
		if i < 0 || i >= len(d.answers) {
			u.fail(fmt.Errorf("%s %w: it refers to an answer that it lacks", indexFile, store.ErrDamaged))
			return nil
		}
		answers = append(answers, d.answers[i])
	}
	return answers
}

func (u *unpacker) answersByName(d *dataset, sets map[string]positions) map[string][]data.Answer {
	all := map[string][]data.Answer{}
	for name, at := range sets {
		all[name] = u.answers(d, at)
	}
	return all
}

func (u *unpacker) corpus(c corpus) *results.Corpus {
	d := u.datasets[c.Data]
	out := &results.Corpus{
		Dataset:         d.Dataset,
		Validation:      u.answersByName(d, c.Validation),
		Scored:          u.answersByName(d, c.Scored),
		References:      map[string]string{},
		Opinions:        c.Opinions,
		MaskedAnswers:   c.MaskedAnswers && !d.unmasked,
		MaskedQuestions: c.MaskedQuestions && !d.unmasked,
	}
	for id, i := range c.References {
		if references := d.Questions[id].References; i >= 0 && i < len(references) {
			out.References[id] = references[i].Text
		}
	}
	return out
}

// cell needs the experiment's variants and corpora, and its earlier cells.
func (u *unpacker) cell(c cell, e *results.Experiment) *results.Cell {
	out := &results.Cell{
		Variant:  at(u, e.Config.Variants, c.Variant),
		Corpus:   at(u, e.Corpora, c.Corpus),
		Strategy: c.Strategy,
		Budget:   c.Budget,
		Share:    c.Share,
		Seed:     c.Seed,
	}
	if u.err != nil {
		return out
	}
	d := u.datasets[u.bundle.index.Corpora[c.Corpus].Data]
	out.Train = u.answers(d, c.Train)
	out.Validation = u.answersByName(d, c.Validation)
	if c.Parent != nil {
		out.Parent = at(u, e.Cells, *c.Parent)
	}
	for _, file := range c.Runs {
		out.Runs = append(out.Runs, record(u, u.runs, file))
	}
	for _, o := range c.Outcomes {
		out.Outcomes = append(out.Outcomes, &results.Outcome{
			Corpus:     at(u, e.Corpora, o.Corpus),
			Split:      o.Split,
			Selection:  o.Selection,
			Evaluation: record(u, u.evaluations, o.Evaluation),
			Run:        record(u, u.runs, o.Run),
			Failed:     o.Failed,
		})
	}
	return out
}
