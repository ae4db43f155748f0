// Package plan turns a config and its data into cells, and those into named runs. It reads no store and opens no
// model, so every machine makes the same plan.
//
// A Cell is one sample. Its Runs are the points of the grid. A Choice picks a run and an epoch by one validation
// set, and has the test sets. A later stage's choice points at its parent's, so every run has its name before
// anything has been trained.
package plan

import (
	"cmp"
	"slices"

	"runexp/experiments/internal/augment"
	"runexp/experiments/internal/config"
	"runexp/grader"
	"runexp/internal/lists"
)

// A Plan is all that an experiment consists of.
type Plan struct {
	Config   *config.Config
	Rules    Rules
	Corpora  []*Corpus
	Cells    []*Cell   // a variant's are together, and seeds vary fastest
	Learners []Learner // each once, however many cells have it
	// Runs are those of the Scheduled cells, once Name has been called.
	Runs []*Run

	splitMethods map[*config.Variant]string
	byID         map[string]*Run
	rearranged   map[*config.Variant]bool // its data.splits has rows for a whole data set
}

// Run returns nil if the plan has no run of that name.
func (p *Plan) Run(id string) *Run { return p.byID[id] }

// Scheduled returns the cells that take a worker's time.
func (p *Plan) Scheduled() []*Cell {
	return lists.Filter(p.Cells, func(c *Cell) bool { return !c.Variant.Kind.Quick })
}

// Quick returns the cells that are not Scheduled. Any command that needs their predictions makes them.
func (p *Plan) Quick() []*Cell {
	return lists.Filter(p.Cells, func(c *Cell) bool { return c.Variant.Kind.Quick })
}

// Queue orders the scheduled cells by stage, then keeps a model's together, and then puts the longest runs first.
func (p *Plan) Queue() []*Cell {
	cells := p.Scheduled()
	models := map[string]int{} // their places, in the order of first use
	sizes := map[*Cell]float64{}
	for _, c := range cells {
		if _, seen := models[c.Variant.Model.Written]; !seen {
			models[c.Variant.Model.Written] = len(models)
		}
		for _, r := range c.Runs {
			sizes[c] = max(sizes[c], r.Size(r.settings.Epochs))
		}
	}
	slices.SortStableFunc(cells, func(a, b *Cell) int {
		return cmp.Or(
			cmp.Compare(a.Variant.Stage(), b.Variant.Stage()),
			cmp.Compare(models[a.Variant.Model.Written], models[b.Variant.Model.Written]),
			cmp.Compare(sizes[b], sizes[a]),
		)
	})
	return cells
}

// A Learner is a variant's way of grading one corpus.
type Learner struct {
	grader.Learner
	Variant *config.Variant
	// Augmenter is nil unless examples are added to its samples.
	Augmenter *augment.Augmenter

	options any // the variant's, as they are for the corpus
}
