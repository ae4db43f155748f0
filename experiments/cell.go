package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"runexp/data"
	"runexp/internal/config"
	"runexp/internal/parallel"
	"runexp/sampling"
)

// maxRuns bounds a plan, before runs that turn out the same are merged.
const maxRuns = 100_000

// A cell is one sample, the runs that train on it, and the choices among them.
type cell struct {
	index    int
	variant  *config.Variant
	corpus   *corpus
	strategy string
	budget   sampling.Budget
	seed     int64
	round    int     // in active learning, the answers chosen so far by a model that will choose more
	parent   *cell   // that it starts from
	system   *system // nil if it needs no model

	train      *set            // nil at a budget of 0
	asking     *asking         // nil unless a model chooses the sample
	validation map[string]*set // by selection; an empty one is left out
	choices    []*choice
	runs       []*run // of all its choices
}

func (c *cell) String() string {
	parts := []string{c.variant.Name, c.corpus.Name, c.strategy, c.budget.String(), fmt.Sprint("seed ", c.seed)}
	if c.round > 0 {
		parts = append(parts, fmt.Sprintf("the first %d answers", c.round))
	}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "default" || s == "none" }), ", ")
}

// checkSize refuses a plan past the limit before anything is drawn.
func (e *experiment) checkSize() error {
	var planned float64
	for _, v := range e.config.Variants {
		planned += float64(len(e.config.Seeds)) * float64(len(v.Sets)*max(1, v.HoldOut.Folds)*len(v.Strategies)) * float64(len(v.Budgets)) * float64(len(v.Grid))
	}
	if planned > maxRuns {
		return fmt.Errorf("%s: variants × data sets × seeds × budgets × strategies × grid points make %.0f runs; the limit is %d",
			e.Config, planned, maxRuns)
	}
	return nil
}

// draw adds a variant's cells.
func (e *experiment) draw(ctx context.Context, v *config.Variant) error {
	trained, err := e.corporaOf(ctx, v, "data.sets", v.Sets)
	if err != nil {
		return err
	}
	others, err := e.corporaOf(ctx, v, "data.test_on", v.TestOn)
	if err != nil {
		return err
	}
	before := len(e.cells)
	for _, c := range trained {
		tests := testsOf(v, c)
		if others != nil {
			tests = testsOf(v, others...)
		}
		for _, other := range others {
			if err := sameGrades(c, other); err != nil {
				return v.ErrorAt("data.test_on", err)
			}
		}
		if tests == nil {
			e.note("%s has none of the test sets in data.tests, and is left out", c.Name)
		} else if err := e.drawFrom(v, c, tests); err != nil {
			return err
		}
	}
	if len(e.cells) == before {
		return v.ErrorAt("data.tests", errors.New("no data set has any of these test sets"))
	}
	return nil
}

func (e *experiment) drawFrom(v *config.Variant, corpus *corpus, tests []test) error {
	if err := checkRecipe(v, corpus); err != nil {
		return err
	}
	seeds, samplers := e.config.Seeds, map[int64]*sampling.Sampler{}
	if v.SampleSeed != nil {
		seeds = []int64{*v.SampleSeed}
	}
	for i, s := range parallel.Map(seeds, func(seed int64) *sampling.Sampler {
		return sampling.NewSampler(corpus.pool, v.Shapes[corpus.Name], seed)
	}) {
		samplers[seeds[i]] = s
	}
	for _, budget := range v.Budgets {
		strategies, ratio := v.Strategies, budget.Ratio(len(corpus.pool))
		if ratio == 0 || ratio == 1 {
			strategies = []string{"none"}
		}
		for _, strategy := range strategies {
			for _, seed := range e.config.Seeds {
				c := &cell{index: len(e.cells), variant: v, corpus: corpus, strategy: strategy, budget: budget, seed: seed}
				if err := e.findParent(c); err != nil {
					return v.ErrorAt("start", fmt.Errorf("%s: %w", c, err))
				}
				err := c.sample(samplers)
				if err == nil {
					err = c.assign(tests)
				}
				if err != nil {
					return v.ErrorAt("sampling.budgets", fmt.Errorf("%s: %w", c, err))
				}
				e.cells, e.bySeed[variantSeed{v, seed}] = append(e.cells, c), append(e.bySeed[variantSeed{v, seed}], c)
			}
		}
	}
	return nil
}

// sample draws the cell's sets, unless a file fixes them.
func (c *cell) sample(samplers map[int64]*sampling.Sampler) error {
	if c.budget.Ratio(len(c.corpus.pool)) == 0 {
		if c.variant.Model.Baseline != "" || c.retrains() {
			return errors.New("there is nothing to learn from; leave this budget out of the variant")
		}
		return nil
	}
	roles, err := c.corpus.fixed.sampleOf(c)
	if roles == nil && err == nil {
		roles, err = c.drawRoles(samplers)
	}
	if err != nil {
		return err
	}
	caps := c.variant.Caps
	answers := capped(roles[trainRole], caps.Train)
	if len(answers) == 0 {
		return errors.New("the data set has no answers to train on")
	}
	drawn := len(answers)
	c.validation = map[string]*set{}
	for _, selection := range selections() {
		held := roles[selection]
		if caps.Validation > 0 {
			held = held[:min(len(held), caps.Validation)] // every prefix is stratified
		}
		if !c.selects() {
			answers = slices.Concat(answers, held)
		} else if len(held) > 0 && c.variant.Model.Baseline == "" {
			c.validation[selection] = c.corpus.set(held)
		}
	}
	if c.train = c.corpus.set(c.corpus.sorted(answers)); c.asking != nil {
		c.asking.plan, c.asking.given, c.asking.standIn = answers[:drawn], answers[drawn:], c.train.id
		c.train = new(*c.train)
	}
	return c.checkGrid()
}

func (c *cell) sampleSeed() int64 { return *cmp.Or(c.variant.SampleSeed, &c.seed) }

func (c *cell) drawRoles(samplers map[int64]*sampling.Sampler) (roles map[string][]data.Answer, err error) {
	pool, ratio := c.corpus.pool, c.budget.Ratio(len(c.corpus.pool))
	roles = map[string][]data.Answer{trainRole: pool}
	sampler, strategy := samplers[c.sampleSeed()], c.strategy
	if sampling.IsActive(strategy) {
		if c.parent != nil || !c.variant.Model.IsCheckpoint() {
			return nil, errors.New("active learning needs a checkpoint, and a variant with no start; give this variant other strategies")
		}
		c.asking, strategy = &asking{sampler: sampler}, "q2s"
	}
	if ratio != 1 {
		roles[trainRole], err = sampler.Sample(strategy, c.budget)
	}
	for selection, all := range c.corpus.Validation {
		roles[selection] = sampling.Shrink(all, ratio)
	}
	return roles, err
}
