package experiments

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"runexp/internal/atomicfile"
	"runexp/internal/scheme"
	"runexp/models"
	"runexp/results"
	"runexp/sampling"
)

// A Pick narrows an experiment's selected models. Of those left, it means the
// largest budget, the first seed and the model selected for unseen answers.
type Pick struct{ Variant, Data, Strategy, Budget, Seed, Selection string }

// Export saves a selected model as a Hugging Face folder. If dir is "" that is OUT/NAME/model.
func Export(ctx context.Context, o Options, pick Pick, dir string) error {
	quiet := o
	quiet.Note = nil
	stored, err := openStored(ctx, quiet, true)
	if err != nil {
		return err
	}
	dir = cmp.Or(dir, filepath.Join(o.Out, stored.config.Name, "model"))
	if _, err = stored.picked(pick); err == nil {
		err = stored.checkFolder(dir)
	}
	if err != nil {
		return err
	}
	w, err := newWorker(ctx, quiet, nil)
	if err != nil {
		return err
	}
	defer w.close()
	ch, err := w.picked(pick) // again, since the data or the model may have changed
	if err != nil {
		return err
	}
	w.Note, w.current, w.meter = o.Note, ch.cell, newMeter(w.experiment, w.estimated, 1)
	if err := w.export(ctx, ch, dir); err != nil {
		return fmt.Errorf("%w: %w", ErrFailed, err)
	}
	w.note("exported %s, after epoch %d", ch.winner().run, ch.winner().epoch)
	_, err = fmt.Fprintln(o.Results, dir)
	return err
}

func (e *experiment) picked(p Pick) (*choice, error) {
	if b, err := sampling.ParseBudget(p.Budget); err == nil {
		p.Budget = b.String()
	}
	is := func(wanted, own string) bool { return wanted == "" || wanted == own }
	cells := where(e.trained(), func(c *cell) bool {
		return is(p.Variant, c.variant.Name) && is(p.Data, c.corpus.Name) && is(strings.ToLower(p.Strategy), c.strategy) && is(p.Budget, c.budget.String()) &&
			cmp.Or(p.Seed, strconv.FormatInt(e.config.Seeds[0], 10)) == strconv.FormatInt(c.seed, 10)
	})
	if len(cells) == 0 {
		return nil, fmt.Errorf("%s has no model with that variant, data, strategy, budget and seed; `runexp plan` lists them", e.Config)
	}
	share := func(c *cell) float64 { return c.budget.Ratio(len(c.corpus.pool)) }
	top := slices.MaxFunc(cells, func(a, b *cell) int { return cmp.Compare(share(a), share(b)) })
	if cells = where(cells, func(c *cell) bool { return c.budget == top.budget }); len(cells) > 1 {
		return nil, fmt.Errorf("several models could be meant, such as %q and %q; give --variant, --data or --strategy", cells[0], cells[1])
	}
	choices := where(top.choices, func(ch *choice) bool {
		return is(strings.TrimPrefix(p.Selection, "val_"), strings.TrimPrefix(ch.selection, "val_"))
	})
	switch {
	case top.train == nil && top.parent == nil:
		return nil, fmt.Errorf("%s trains nothing; to grade with it, give --model %s", top, top.variant.Model.Written)
	case len(choices) == 0:
		return nil, fmt.Errorf("--selection %s: %s has only %s", p.Selection, top, top.choices[0].selection)
	case choices[0].winner().run == nil:
		return nil, fmt.Errorf("%s has no selected model in %s; run the config first, or give --out", top, e.Out)
	}
	return choices[0], nil
}

// checkFolder lets an export replace only an earlier one, and not one that the config reads.
func (e *experiment) checkFolder(dir string) error {
	info, _ := os.Stat(dir)
	for _, v := range e.config.Variants {
		if model, err := os.Stat(v.Model.Resolved); err == nil && info != nil && os.SameFile(model, info) {
			return fmt.Errorf("--output %s is the model that the config starts from; choose another folder", dir)
		}
	}
	files, err := os.ReadDir(dir)
	if info != nil && (err != nil || len(files) > 0 && !slices.ContainsFunc(files, func(f os.DirEntry) bool { return f.Name() == models.GraderFile })) {
		return fmt.Errorf("--output %s is there already, and is no exported model; choose a new folder", dir)
	}
	return nil
}

func (w *worker) export(ctx context.Context, ch *choice, dir string) error {
	p := ch.winner()
	c, own := p.run.cell, ch.cell.variant
	g := models.Grader{
		Template: c.system.template, Labels: c.system.checkpoint.Labels,
		ReferenceSeed: own.ReferenceSeed, AllReferences: own.AllReferences, Graded: c.gradedReferences(),
	}
	if c.corpus.Scores {
		g.Scales, g.Spread = map[string]scheme.Scale{}, p.spread()
		for id, q := range c.corpus.Questions {
			g.Scales[id] = *q.Scale
		}
	}
	if held := p.run.validation[ch.selection]; held != nil {
		_, grades, err := w.grade(ctx, p, held)
		if err != nil {
			return err
		}
		for i, a := range held.answers {
			g.Validation = append(g.Validation, grades[i].Against(c.corpus.Grade(a), c.corpus.Questions[a.Question].Scale))
		}
	}
	cell, err := w.outcomes(ch.cell)
	if err == nil {
		err = w.recall(ctx, p)
	}
	if err == nil {
		err = g.Write(dir) // first, so that a broken export can be replaced
	}
	if err == nil {
		err = cmp.Or(w.trainer.Export(dir), w.spill(), w.prune(nil))
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, "README.md"), []byte(results.Card(cell, ch.selection, p.run.record, p.epoch, g)))
}
