package experiments

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"runexp/experiments/internal/execute"
	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/atomicfile"
	"runexp/internal/lists"
	"runexp/internal/overwrite"
	"runexp/internal/store"
	"runexp/models"
	"runexp/results"
	"runexp/sampling"
)

// A Pick narrows an experiment's selected models. Of those left, it means the
// largest budget, the first seed and the model selected for unseen answers.
type Pick struct{ Variant, Data, Strategy, Budget, Seed, Selection string }

// Export saves a selected model in a folder, a fine-tuned one as Hugging Face does.
// If dir is "" that is OUT/NAME/model.
// After an error, an earlier export in the folder is as it was.
func Export(ctx context.Context, o Options, pick Pick, dir string) error {
	c := newCommand(o)
	quiet := c
	quiet.Note = func(string) {}
	e, err := quiet.openStored(ctx, true)
	if err != nil {
		return err
	}
	dir = cmp.Or(dir, filepath.Join(c.Out, e.Config.Name, "model"))
	ch, err := picked(e, pick)
	if err != nil {
		return err
	}
	if err := checkFolder(e, ch.Cell.Variant.Kind, dir); err != nil {
		return err
	}
	exporter, err := execute.NewExporter(ctx, c.executeOptions())
	if err != nil {
		return err
	}
	defer exporter.Close()
	ch, err = picked(exporter.Experiment, pick) // again, since the data or the model may have changed
	if err != nil {
		return err
	}
	folder := overwrite.Folder{Dir: dir, Inputs: inputsOf(e), Note: c.Note}
	err = folder.Replace(func(staging string) error { return export(ctx, exporter, ch, staging) })
	if err != nil {
		return fmt.Errorf("%w: %w", ErrFailed, err)
	}
	if winner := ch.Winner(); winner.Epoch > 0 {
		c.note("exported %s, after epoch %d", winner.Run, winner.Epoch)
	} else {
		c.note("exported %s", winner.Run)
	}
	return c.print(dir + "\n")
}

// export writes the model. One in Hugging Face's form gets a card too, which tells of the experiment.
func export(ctx context.Context, exporter *execute.Exporter, ch *plan.Choice, dir string) error {
	if err := exporter.Save(ctx, ch, dir); err != nil {
		return err
	}
	text, err := os.ReadFile(filepath.Join(dir, models.MetadataFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var metadata models.Metadata
	if err := json.Unmarshal(text, &metadata); err != nil {
		return err
	}
	all, err := stored.Results(exporter.Experiment)
	if err != nil {
		return err
	}
	winner := ch.Winner()
	cell := all.Cells[ch.Cell.Index]
	learner := plan.Learner{Learner: ch.Cell.Learner, Variant: ch.Cell.Variant}
	cell.Variant.Method = stored.Method(learner, []*plan.Cell{ch.Cell}, []*store.Run{ch.WinnersRecord()})
	card := results.Card(cell, ch.Selection, ch.WinnersRecord(), winner.Epoch, metadata)
	return atomicfile.Write(filepath.Join(dir, "README.md"), []byte(card))
}

func picked(e *stored.Experiment, p Pick) (*plan.Choice, error) {
	c, err := pickedCell(e, p)
	if err != nil {
		return nil, err
	}
	if c.Untrained() && c.Variant.ByEpochs {
		return nil, fmt.Errorf("%s trains nothing; to grade with it, give --model %s", c, c.Variant.Model.Written)
	}
	wanted := strings.TrimPrefix(p.Selection, "val_")
	i := slices.IndexFunc(c.Choices, func(ch *plan.Choice) bool {
		return wanted == "" || wanted == strings.TrimPrefix(ch.Selection, "val_")
	})
	if i < 0 {
		return nil, fmt.Errorf("--selection %s: %s has only %s", p.Selection, c, c.Choices[0].Selection)
	}
	if c.Choices[i].Winner().Run == nil {
		return nil, fmt.Errorf("%s has no selected model in %s; run the config first, or give --out", c, e.Store.Dir)
	}
	return c.Choices[i], nil
}

func pickedCell(e *stored.Experiment, p Pick) (*plan.Cell, error) {
	if budget, err := sampling.ParseBudget(p.Budget); err == nil {
		p.Budget = budget.String()
	}
	p.Strategy = strings.ToLower(p.Strategy)
	p.Seed = cmp.Or(p.Seed, strconv.FormatInt(e.Config.Seeds[0], 10))
	is := func(wanted, own string) bool { return wanted == "" || wanted == own }
	cells := lists.Filter(e.Cells, func(c *plan.Cell) bool {
		return c.Variant.Kind.IsExport != nil && is(p.Variant, c.Variant.Name) && is(p.Data, c.Corpus.Name) &&
			is(p.Strategy, c.Strategy) && is(p.Budget, c.Budget.String()) && is(p.Seed, strconv.FormatInt(c.Seed, 10))
	})
	if len(cells) == 0 {
		return nil, fmt.Errorf("%s has no model with that variant, data, strategy, budget and seed; `runexp plan` lists them",
			e.Config.Path)
	}
	largest := slices.MaxFunc(cells, func(a, b *plan.Cell) int { return cmp.Compare(a.Share(), b.Share()) })
	cells = lists.Filter(cells, func(c *plan.Cell) bool { return c.Budget == largest.Budget })
	if len(cells) > 1 {
		return nil, fmt.Errorf("several models could be meant, such as %q and %q; give --variant, --data or --strategy",
			cells[0], cells[1])
	}
	return largest, nil
}

// checkFolder lets an export replace only an earlier one, and not one that the config reads.
func checkFolder(e *stored.Experiment, kind grader.Kind, dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return nil //nolint:nilerr // it is new, or writing it will name the fault
	}
	for _, v := range e.Config.Variants {
		if model, err := os.Stat(v.Model.Resolved); err == nil && os.SameFile(model, info) {
			return fmt.Errorf("--output %s is the model that the config starts from; choose another folder", dir)
		}
	}
	files, err := os.ReadDir(dir)
	files = lists.Filter(files, func(f os.DirEntry) bool { return !strings.HasSuffix(f.Name(), atomicfile.Suffix) })
	if err != nil || len(files) > 0 && !kind.IsExport(dir) {
		return fmt.Errorf("--output %s is there already, and is no exported model of this kind; choose a new folder", dir)
	}
	return nil
}
