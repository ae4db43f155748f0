package experiments

import (
	"errors"
	"fmt"
	"slices"

	"runexp/internal/config"
	"runexp/internal/store"
	"runexp/models"
	"runexp/train"
)

// This file refuses the settings that cannot work with a variant's data, sample or model.

func checkRecipe(v *config.Variant, c *corpus) error {
	switch {
	case !v.Model.IsCheckpoint():
	case v.Select == config.ByMacroF1 && c.Scores:
		return v.ErrorAt("validation.select", fmt.Errorf(`%s has scores, and macro-F1 needs classes; select by "loss"`, c.Name))
	case v.Select == config.NoRule && slices.ContainsFunc(v.Grid, func(s train.Settings) bool { return s.Patience > 0 }):
		return v.ErrorAt("train.patience", errors.New(`needs a validation loss, and validation.select = "none" leaves none`))
	case v.Template.GradedReferences > 0 && !c.Scores && !slices.ContainsFunc(c.Labels, func(label string) bool { return meansCorrect(v, label) }):
		return v.ErrorAt("input.graded_references", fmt.Errorf(`no class of %s is known to be correct; say which, as in data.nli.%s = "entailment"`, c.Name, c.Labels[0]))
	}
	return nil
}

func (c *cell) checkGrid() error {
	if c.variant.Select != config.NoRule || c.retrains() || !c.variant.Model.IsCheckpoint() {
		return nil
	}
	grid := c.grid(len(c.train.answers))
	if slices.ContainsFunc(grid, func(s train.Settings) bool { return store.ID(s) != store.ID(grid[0]) }) {
		return fmt.Errorf(`validation.select = "none" cannot choose among the grid's %d points; give each key of [train] one value`, len(grid))
	}
	return nil
}

func checkFrozen(v *config.Variant, size models.Size) error {
	if slices.ContainsFunc(v.Grid, func(s train.Settings) bool { return s.FrozenLayers > size.Layers }) {
		return v.ErrorAt("train.freeze_layers", fmt.Errorf("%s has only %d layers", v.Model.Written, size.Layers))
	}
	return nil
}
