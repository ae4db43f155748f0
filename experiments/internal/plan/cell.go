package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runexp/data"
	"runexp/experiments/internal/augment"
	"runexp/experiments/internal/config"
	"runexp/grader"
	"runexp/internal/lists"
	"runexp/sampling"
	"runexp/train"
)

// NoStrategy is the strategy of a cell that takes none of the answers, or all.
const NoStrategy = "none"

// A Cell is one sample, the runs that train on it, and the choices among them.
type Cell struct {
	Index    int // in Plan.Cells
	Variant  *config.Variant
	Corpus   *Corpus
	Strategy string
	Budget   sampling.Budget
	Seed     int64
	Parent   *Cell // that it starts from
	Learner  grader.Learner
	// Precision is how its learner's graders read.
	Precision train.Precision
	// Augmenter is nil unless the cell has a sample, and its variant adds examples to that.
	Augmenter *augment.Augmenter

	// Pool is what its strategy chooses from: the corpus's, unless that is too small for a cell with AllChosen.
	Pool []data.Answer
	// AllChosen says that no validation answer is held back for it, or added to its sample.
	AllChosen bool

	Train      *Set            // nil at a budget of 0
	Active     *Active         // nil unless a grader or a command chooses the sample
	Validation map[string]*Set // by selection; an empty one is left out
	Choices    []*Choice
	Runs       []*Run // of all its choices

	listed  bool // data.splits has its sample
	chosen  int  // for a round of active learning, how many answers the earlier rounds chose
	paidFor int  // under a budget of time, the count that it stands for

	options any // of its learner
}

func (c *Cell) String() string {
	parts := []string{c.Variant.Name, c.Corpus.Name, c.Strategy, c.Budget.String(), fmt.Sprint("seed ", c.Seed)}
	if c.chosen > 0 {
		parts = append(parts, fmt.Sprintf("the first %d answers", c.chosen))
	}
	return strings.Join(lists.Filter(parts, func(s string) bool { return s != "default" && s != NoStrategy }), ", ")
}

// Share returns the part of the pool that the budget pays for.
func (c *Cell) Share() float64 {
	if c.Budget.IsTime() {
		return sampling.Count(c.paidFor).Ratio(len(c.Corpus.Pool))
	}
	return answersShare(c.Variant, c.Corpus, c.Budget)
}

// Trainable returns nil unless the cell's learner is trained by epochs.
func (c *Cell) Trainable() grader.Trainable {
	trainable, _ := c.Learner.(grader.Trainable)
	return trainable
}

// Sample returns the graded answers that the cell's learner learns from, before any augmentation.
func (c *Cell) Sample() grader.Sample {
	sample := grader.Sample{Seed: c.trainSeed(), Strategy: c.Strategy, Budget: c.Budget.String()}
	if c.Train != nil {
		sample.Answers = c.Train.Graded()
	}
	return sample
}

// Decided reports whether all of the cell's choices are.
func (c *Cell) Decided() bool {
	return !slices.ContainsFunc(c.Choices, func(ch *Choice) bool { return !ch.Decided() })
}

// Untrained reports whether neither the cell nor an earlier stage has a sample.
func (c *Cell) Untrained() bool { return c.Train == nil && c.Parent == nil }

// retrains reports whether the cell takes its parent's settings, and needs no validation sets.
func (c *Cell) retrains() bool { return c.Variant.Start != nil && c.Variant.Start.Settings }

// selects reports whether the cell keeps its validation answers apart, to pick a winner by.
func (c *Cell) selects() bool {
	return c.Share() > 0 && !c.retrains() && c.Variant.Select != config.NoRule
}

// validates reports whether the cell's runs are scored on its validation sets after each epoch.
func (c *Cell) validates() bool { return c.Variant.ByEpochs && c.selects() }

// branches reports whether an earlier stage gives the cell a different start for each validation set.
func (c *Cell) branches() bool { return c.Parent != nil && (c.Parent.selects() || c.Parent.branches()) }

// SampleSeed returns the seed that the cell's sample is drawn with.
func (c *Cell) SampleSeed() int64 { return *cmp.Or(c.Variant.SampleSeed, &c.Seed) }

// trainSeed is the learner's seed. train.seed says nothing of one that learned elsewhere.
func (c *Cell) trainSeed() int64 {
	if c.Variant.TrainSeed == nil || c.Variant.Kind.External {
		return c.Seed
	}
	return *c.Variant.TrainSeed
}

// grid returns the variant's points as they take effect on the cell's sample. A learner that has no epochs has one
// empty point.
func (c *Cell) grid() []train.Settings {
	if !c.Variant.ByEpochs {
		return []train.Settings{{}}
	}
	grid := slices.Clone(c.Variant.Grid)
	answers := len(c.Train.Answers)
	for i, point := range grid {
		point.Seed = c.trainSeed()
		grid[i] = point.For(answers)
		// How many examples will be added is not known yet. So min_updates is met by the answers alone, and the
		// trainer cuts a window that turns out too large.
		if options := c.Variant.Augment; options.On() {
			grid[i].Window = min(point.Window, options.Most(answers))
		}
	}
	return grid
}
