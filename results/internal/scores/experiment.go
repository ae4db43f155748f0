// Package scores computes an experiment's metrics, intervals and paired tests, as plain values.
// An analysis is a file of functions over an Experiment, or over one of its systems.
package scores

import (
	"slices"

	"runexp/data"
	"runexp/internal/parallel"
	"runexp/internal/store"
	"runexp/results/internal/input"
	"runexp/results/internal/stats"
)

// An Experiment has its cells in groups. Its input is left as it was.
type Experiment struct {
	Config  *input.Config
	Corpora []*input.Corpus
	Cells   []*Cell // the input's, and then any ensembles
	Groups  []*Group

	seedDraws map[int]stats.Draws // by the number of seeds
}

// New measures all of an experiment's predictions.
func New(in *input.Experiment) *Experiment {
	e := copyOf(in)
	if e.Config.Ensemble {
		addEnsembles(e)
	}
	e.measure()
	e.group()
	return e
}

// Outline groups an experiment's cells and measures nothing, which is enough to check what its config names.
func Outline(in *input.Experiment) *Experiment {
	e := copyOf(in)
	c := e.Config
	namesCells := len(c.Comparisons) > 0 || c.Baseline != (input.Selector{}) || len(c.Names.Variants) > 0
	if c.Ensemble && namesCells {
		addEnsembles(e)
	}
	e.group()
	return e
}

func copyOf(in *input.Experiment) *Experiment {
	e := &Experiment{Config: in.Config, Corpora: in.Corpora}
	copies := map[*input.Cell]*Cell{}
	for _, c := range in.Cells {
		e.Cells = append(e.Cells, copyCell(c, copies))
	}
	return e
}

// measure counts and resamples every evaluation once, however many outcomes share it.
func (e *Experiment) measure() {
	first := map[*store.Evaluation]*Outcome{}
	var distinct, repeats []*Outcome
	for _, c := range e.Cells {
		for _, o := range c.Outcomes {
			if o.Evaluation == nil {
				continue
			}
			if first[o.Evaluation] != nil {
				repeats = append(repeats, o)
				continue
			}
			first[o.Evaluation] = o
			distinct = append(distinct, o)
		}
	}
	e.measureOutcomes(distinct)
	for _, o := range repeats {
		o.measures = first[o.Evaluation].measures
	}
	for _, c := range e.Cells {
		c.addThesisRule()
	}
	measureChosen(e)
	e.seedDraws = map[int]stats.Draws{}
}

// measureOutcomes gives the outcomes on one test set the same draws of its questions, which pairs them.
func (e *Experiment) measureOutcomes(outcomes []*Outcome) {
	type key struct {
		corpus *input.Corpus
		split  string
	}
	draws := map[key]stats.Draws{}
	for _, o := range outcomes {
		set := key{o.Corpus, o.Split}
		if draws[set] == nil {
			questions, _ := data.ByQuestion(o.Answers())
			draws[set] = stats.NewDraws(len(questions), o.Corpus.Name, o.Split)
		}
	}
	parallel.Map(outcomes, func(o *Outcome) bool {
		o.count()
		o.measure(draws[key{o.Corpus, o.Split}], e.Config.QWK)
		return true
	})
}

// group sorts the cells into groups and systems.
func (e *Experiment) group() {
	type groupKey struct {
		variant   *input.Variant
		trainedOn string
	}
	type systemKey struct {
		group            *Group
		strategy, budget string
	}
	groups := map[groupKey]*Group{}
	systems := map[systemKey]*System{}
	for _, c := range e.Cells {
		gk := groupKey{variant: c.Variant}
		if c.Variant.CrossTested {
			gk.trainedOn = c.Corpus.Name
		}
		if groups[gk] == nil {
			groups[gk] = &Group{Variant: c.Variant, experiment: e}
			trainedElsewhere := func(other *Cell) bool { return other.Variant == c.Variant && other.Corpus != c.Corpus }
			if c.Variant.CrossTested && slices.ContainsFunc(e.Cells, trainedElsewhere) {
				groups[gk].TrainedOn = c.Corpus.Name
			}
			e.Groups = append(e.Groups, groups[gk])
		}
		g := groups[gk]
		sk := systemKey{group: g, strategy: c.Strategy, budget: c.Budget}
		if systems[sk] == nil {
			systems[sk] = &System{Group: g, Strategy: c.Strategy, Budget: c.Budget, outcomes: map[TestSet][]*Outcome{}}
			systems[sk].sizes = map[TestSet]size{}
			g.Systems = append(g.Systems, systems[sk])
		}
		systems[sk].add(c, e.Config.Seeds)
	}
	for _, g := range e.Groups {
		g.TestSets = g.measured(Ordered(g.TestSets))
	}
}

// Systems returns those of all groups.
func (e *Experiment) Systems() []*System { return SystemsOf(e.Groups) }

// InDomain returns the system of a stage's first variant that has only trained on a test set's data set.
func (e *Experiment) InDomain(stage *System, set TestSet) *System {
	root := stage.Variant
	for root.Start != nil {
		root = root.Start.Variant
	}
	for _, g := range e.Groups {
		s := g.At(stage.Budget, stage.Strategy)
		if stage == stage.ZeroShot() {
			s = g.ZeroShot() // whether it is written 0 or 0%
		}
		trainedThere := func(c *Cell) bool { return c.Corpus.Name == set.Data }
		if g.Variant == root && s.On(set) != nil && slices.ContainsFunc(s.Cells, trainedThere) {
			return s
		}
	}
	return nil
}
