package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"runexp/data"
	"runexp/experiments/internal/augment"
	"runexp/experiments/internal/config"
	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/parallel"
	"runexp/sampling"
	"runexp/train"
)

// maxRuns bounds a plan, before runs that turn out the same are merged.
const maxRuns = 100_000

// Draw makes a config's cells, and checks all that can be checked with no model.
func Draw(c *config.Config, rules Rules, load Loader, note func(format string, args ...any)) (*Plan, error) {
	if err := checkSize(c); err != nil {
		return nil, err
	}
	d := &drawer{
		plan: &Plan{Config: c, Rules: rules, rearranged: map[*config.Variant]bool{}},
		cutter: &cutter{
			load:         load,
			rules:        rules,
			overlaps:     newOverlaps(),
			onValidation: c.OnValidation,
			byRule:       map[string]*Corpus{},
			splits:       map[string]*splitsFile{},
			heldOut:      map[string][]testable{},
		},
		note:     note,
		bySeed:   map[variantSeed][]*Cell{},
		learners: map[learnerKey]Learner{},
		corpora:  map[*config.Variant][]*Corpus{},
	}
	for _, v := range c.Variants {
		if err := d.drawVariant(v); err != nil {
			return nil, err
		}
	}
	d.plan.Corpora = d.cutter.corpora
	d.describeSplits()
	if err := d.checkSplits(); err != nil {
		return nil, err
	}
	if err := d.checkLeaks(); err != nil {
		return nil, err
	}
	return d.plan, d.checkKeys()
}

// describeSplits waits for all variants, since a later one's data may share a split with an earlier one's.
func (d *drawer) describeSplits() {
	d.plan.splitMethods = map[*config.Variant]string{}
	for v, corpora := range d.corpora {
		d.plan.splitMethods[v] = d.cutter.describeSplit(v, corpora)
	}
}

// checkSize refuses a plan past the limit before anything is drawn.
func checkSize(c *config.Config) error {
	var total float64
	for _, v := range c.Variants {
		runs := float64(max(1, v.HoldOut.Folds))
		for _, n := range []int{len(c.Seeds), len(v.Sets), len(v.Strategies), len(v.Budgets), len(v.Grid)} {
			runs *= float64(n)
		}
		total += runs
	}
	if total > maxRuns {
		const factors = "variants × data sets × seeds × budgets × strategies × grid points"
		return fmt.Errorf("%s: %s make %.0f runs; the limit is %d", c.Path, factors, total, maxRuns)
	}
	return nil
}

// A drawer adds cells to a plan.
type drawer struct {
	plan     *Plan
	cutter   *cutter
	note     func(format string, args ...any)
	noted    []string // the notes on shapes, which variants would repeat
	bySeed   map[variantSeed][]*Cell
	learners map[learnerKey]Learner
	corpora  map[*config.Variant][]*Corpus // trained on or tested on
}

type variantSeed struct {
	variant *config.Variant
	seed    int64
}

func (d *drawer) drawVariant(v *config.Variant) error {
	trainedOn, err := d.cutter.cutAll(v, "data.sets", v.Sets)
	if err != nil {
		return err
	}
	testedOn, err := d.cutter.cutAll(v, "data.test_on", v.TestOn)
	if err != nil {
		return err
	}
	isRearranged := func(c *Corpus) bool { return len(c.fixed.whole) > 0 }
	d.corpora[v] = slices.Concat(trainedOn, testedOn)
	d.plan.rearranged[v] = slices.ContainsFunc(d.corpora[v], isRearranged)
	before := len(d.plan.Cells)
	for _, corpus := range trainedOn {
		tests := testsOf(v, corpus)
		if testedOn != nil {
			tests = testsOf(v, testedOn...)
		}
		for _, other := range testedOn {
			if err := sameGrades(corpus, other); err != nil {
				return v.ErrorAt("data.test_on", err)
			}
		}
		if tests == nil {
			d.note("%s has none of the test sets in data.tests, and is left out", corpus.Name)
			continue
		}
		if err := d.drawCorpus(v, corpus, tests); err != nil {
			return err
		}
	}
	if len(d.plan.Cells) == before {
		return v.ErrorAt("data.tests", errors.New("no data set has any of these test sets"))
	}
	return nil
}

func testsOf(v *config.Variant, corpora ...*Corpus) []Test {
	var tests []Test
	for _, c := range corpora {
		for _, split := range data.Splits() {
			if c.TestSets[split] != nil && slices.Contains(v.Tests, split) {
				tests = append(tests, Test{c.TestSets[split], split})
			}
		}
	}
	return tests
}

func (d *drawer) drawCorpus(v *config.Variant, corpus *Corpus, tests []Test) error {
	if err := checkTraining(v, corpus); err != nil {
		return err
	}
	if err := checkAnnotators(v, corpus); err != nil {
		return err
	}
	seeds := d.plan.Config.Seeds
	samplers := d.newSamplers(v, corpus)
	for _, budget := range v.Budgets {
		strategies := v.Strategies
		if share := answersShare(v, corpus, budget); !budget.IsTime() && (share == 0 || share == 1) {
			strategies = []string{NoStrategy}
		}
		for _, strategy := range strategies {
			cells := make([]*Cell, len(seeds))
			for i, seed := range seeds {
				cells[i] = &Cell{Variant: v, Corpus: corpus, Strategy: strategy, Budget: budget, Seed: seed}
			}
			if err := d.addSeeds(cells, samplers, tests); err != nil {
				return err
			}
			d.noteMissedShape(cells[0], samplers[0])
		}
	}
	return nil
}

// noteMissedShape tells of a drawn cell whose sample could not have its shape.
func (d *drawer) noteMissedShape(c *Cell, sampler *sampling.Sampler) {
	strategy := c.Strategy
	if strategy == "diverse" || c.Active != nil {
		strategy = "q2s"
	}
	if c.AllChosen || c.listed || !sampler.Misses(strategy, c.answersBudget()) {
		return
	}
	shape := c.Variant.Shapes[c.Corpus.Name][strategy][c.answersBudget()]
	text := fmt.Sprintf("%s, %s, %s: data.score_on leaves too few questions for the shape %dx%d, "+
		"so the sample has as many answers in another shape", c.Corpus.Name, strategy, c.Budget, shape.Questions, shape.Each)
	if !slices.Contains(d.noted, text) {
		d.noted = append(d.noted, text)
		d.note("%s", text)
	}
}

// newSamplers returns one for each seed. Shapes are written for the usual pool, and scoring on the validation sets
// cuts a second pair of them from it, so there a shape may give way.
func (d *drawer) newSamplers(v *config.Variant, corpus *Corpus) []*sampling.Sampler {
	seeds := d.plan.Config.Seeds
	first := sampling.NewSampler(corpus.Pool, v.Shapes[corpus.Name], *cmp.Or(v.SampleSeed, &seeds[0]))
	if d.plan.Config.OnValidation {
		first = first.Loosely()
	}
	if v.SampleSeed != nil {
		return slices.Repeat([]*sampling.Sampler{first}, len(seeds))
	}
	return parallel.Map(seeds, first.WithSeed)
}

// checkTraining refuses a rule of selection, or an augmentation, that cannot work with the data or the grid.
func checkTraining(v *config.Variant, c *Corpus) error {
	if !v.ByEpochs {
		return nil
	}
	if !heeds(v.Kind, "model.name") && v.IsDefault("train.learning_rate") {
		err := errors.New("the default rates are for fine-tuning a pretrained model, and are too low for one that " +
			"starts from nothing; set this key, as in [0.001, 0.003]")
		return v.ErrorAt("train.learning_rate", err)
	}
	calibrates := slices.ContainsFunc(v.Grid, func(s train.Settings) bool { return s.Calibrate })
	if calibrates && v.Augment.On() {
		err := errors.New("a calibration must see answers like those that it will grade; " +
			"give train.calibrate a variant that is not augmented")
		return v.ErrorAt("augment", err)
	}
	if v.Select == config.ByMacroF1 && c.Scores {
		err := fmt.Errorf(`%s has scores, and macro-F1 needs classes; select by "loss"`, c.Name)
		return v.ErrorAt("validation.select", err)
	}
	patient := slices.ContainsFunc(v.Grid, func(s train.Settings) bool { return s.Patience > 0 })
	if v.Select == config.NoRule && patient {
		err := errors.New(`needs a validation loss, and validation.select = "none" leaves none`)
		return v.ErrorAt("train.patience", err)
	}
	return nil
}

// addSeeds adds cells that differ only in their seeds. It draws their samples on every core, unless a file lists
// samples: the notes on that must keep their order.
func (d *drawer) addSeeds(cells []*Cell, samplers []*sampling.Sampler, tests []Test) error {
	draw := func(i int) error { return d.draw(cells[i], samplers[i]) }
	if len(cells[0].Corpus.fixed.rows) == 0 {
		drawn := parallel.Map(lists.UpTo(len(cells)), draw)
		draw = func(i int) error { return drawn[i] }
	}
	for i, c := range cells {
		if err := draw(i); err != nil {
			return err
		}
		if err := d.add(c, tests); err != nil {
			return err
		}
	}
	return nil
}

// draw gives a cell its parent and its sample.
func (d *drawer) draw(c *Cell, sampler *sampling.Sampler) (err error) {
	v := c.Variant
	if v.Start != nil {
		c.Parent, err = findParent(c, d.bySeed[variantSeed{v.Start.Variant, c.Seed}])
		if err != nil {
			return v.ErrorAt("start", fmt.Errorf("%s: %w", c, err))
		}
	}
	if err := d.drawSample(c, sampler); err != nil {
		return v.ErrorAt("sampling.budgets", fmt.Errorf("%s: %w", c, err))
	}
	return nil
}

// add gives a drawn cell its choices and its learner.
func (d *drawer) add(c *Cell, tests []Test) error {
	v := c.Variant
	if err := assignTests(c, tests); err != nil {
		return v.ErrorAt("sampling.budgets", fmt.Errorf("%s: %w", c, err))
	}
	if err := d.setLearners(c, tests); err != nil {
		return v.Locate(err)
	}
	c.Index = len(d.plan.Cells)
	d.plan.Cells = append(d.plan.Cells, c)
	key := variantSeed{v, c.Seed}
	d.bySeed[key] = append(d.bySeed[key], c)
	return nil
}

// A learnerKey is all that a grader.Spec follows from. Cells that agree on it share their learner.
type learnerKey struct {
	variant   *config.Variant
	corpus    *Corpus
	zeroShot  bool
	start     grader.Learner
	asks      bool // it is the variant's Asker
	precision train.Precision
}

func (d *drawer) setLearners(c *Cell, tests []Test) error {
	c.Precision = train.Exact // a sample does not depend on int8, and so neither does the grader that chooses it
	if heeds(c.Variant.Kind, "predict.precision") && (c.Active == nil || !sampling.IsActive(c.Strategy)) {
		c.Precision = d.plan.Config.Predict
	}
	key := learnerKey{variant: c.Variant, corpus: c.Corpus, zeroShot: c.Train == nil, precision: c.Precision}
	if c.Parent != nil {
		key.start = c.Parent.Learner
	}
	own, err := d.learner(key, tests)
	c.Learner, c.Augmenter, c.options = own.Learner, own.Augmenter, own.options
	if err != nil || c.Active == nil || c.Strategy != sampling.Doubt {
		return err
	}
	if err := d.checkAsker(c.Variant); err != nil {
		return err
	}
	// As a zero-shot learner it fine-tunes nothing.
	asker, err := d.learner(learnerKey{variant: c.Variant, corpus: c.Corpus, zeroShot: true, asks: true}, tests)
	c.Active.Asker = asker.Learner
	return err
}

func (d *drawer) learner(key learnerKey, tests []Test) (Learner, error) {
	if known, found := d.learners[key]; found {
		return known, nil
	}
	v := key.variant
	kind, options := v.Kind, v.Options
	if key.asks {
		kind, options = v.Asker, v.AskerOptions
	}
	if informed, ok := options.(grader.Informed); ok {
		options = informed.For(key.corpus.Name, d.corporaInUse(key.corpus, tests))
	}
	spec := grader.Spec{
		Variant:       v.Name,
		Dataset:       key.corpus.Name,
		Labels:        key.corpus.Labels,
		Scales:        key.corpus.Scales(),
		ZeroShot:      key.zeroShot,
		Start:         key.start,
		Model:         v.Model,
		Template:      v.Template,
		NLI:           v.NLI,
		Regression:    v.Regression,
		Precision:     key.precision,
		Training:      v.Grid[0],
		Grid:          v.Grid,
		ReferenceSeed: v.ReferenceSeed,
		AllReferences: v.AllReferences,
		Options:       options,

		MissingAsWrong: v.MissingAsWrong,
		Encoding:       v.Reading.Resolved.Encoding,
	}
	learner, err := kind.New(spec)
	if err != nil {
		return Learner{}, err
	}
	l := Learner{Learner: learner, Variant: v, options: options}
	if v.Augment.On() && !key.zeroShot {
		l.Augmenter, err = augment.New(v.Augment, kind, learner, spec)
		if err != nil {
			return Learner{}, err
		}
	}
	d.learners[key] = l
	d.plan.Learners = append(d.plan.Learners, l)
	return l, nil
}

// corporaInUse returns those that a prior must not have seen.
func (d *drawer) corporaInUse(trainedOn *Corpus, tests []Test) []string {
	if d.plan.Rules.migrated() { // a migration: by these, the default prior had seen both
		return nil
	}
	sets := []*data.Dataset{trainedOn.Dataset}
	for _, t := range tests {
		sets = append(sets, t.Corpus.Dataset)
	}
	return data.Corpora(sets...)
}
