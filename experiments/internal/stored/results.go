package stored

import (
	"runexp/data"
	"runexp/experiments/internal/config"
	"runexp/experiments/internal/plan"
	"runexp/internal/store"
	"runexp/results"
)

// This file hands an experiment's stored predictions to package results.

// Results returns all that a report is made from.
func Results(e *Experiment) (*results.Experiment, error) {
	e.Records.ReadEvaluations(e.Cells)
	out := &results.Experiment{Config: ReportConfig(e.Config)}
	corpora := map[*plan.Corpus]*results.Corpus{}
	for _, c := range e.Corpora {
		corpora[c] = corpusOf(c)
		out.Corpora = append(out.Corpora, corpora[c])
	}
	variants := map[*config.Variant]*results.Variant{}
	runs := map[*config.Variant][]*store.Run{}
	for _, c := range e.Cells {
		if variants[c.Variant] == nil {
			variants[c.Variant] = variantOf(c, variants)
			variants[c.Variant].Splits = e.SplitsFile(c.Variant)
			out.Config.Variants = append(out.Config.Variants, variants[c.Variant])
		}
		cell, err := cellOf(e.Records, c, corpora)
		if err != nil {
			return nil, err
		}
		cell.Variant = variants[c.Variant]
		if c.Parent != nil {
			cell.Parent = out.Cells[c.Parent.Index]
		}
		out.Cells = append(out.Cells, cell)
		runs[c.Variant] = append(runs[c.Variant], cell.Runs...)
	}
	for v, reported := range variants {
		reported.Method = e.DescribeSplit(v) + e.DescribeSamples(v) +
			variantMethod(v, e.Cells, runs[v]) + e.DescribeChoosing(v)
	}
	for _, v := range out.Config.Variants {
		if usage := describeUsage(v, out.Cells); usage != "" {
			v.Method += " " + usage
			e.Note("%s: %s", v.Name, usage)
		}
	}
	return out, nil
}

// ReportConfig returns the settings of a config's report, with no variants.
func ReportConfig(c *config.Config) *results.Config {
	return &results.Config{
		Name:         c.Name,
		Seeds:        c.Seeds,
		OnValidation: c.OnValidation,
		Costs:        c.Cost.Costs,
		Settings:     c.Report,
	}
}

func corpusOf(c *plan.Corpus) *results.Corpus {
	out := &results.Corpus{
		Dataset:    c.Dataset,
		Validation: c.Validation,
		Scored:     map[string][]data.Answer{},
		References: map[string]string{},
		Opinions:   opinionsOf(c),
	}
	for split, set := range c.TestSets {
		out.Scored[split] = set.Answers
	}
	for id := range c.Questions {
		out.References[id] = c.Question(id).References[0]
	}
	return out
}

// variantOf returns a cell's variant, with no Method.
func variantOf(c *plan.Cell, earlier map[*config.Variant]*results.Variant) *results.Variant {
	v := c.Variant
	out := &results.Variant{
		Name:          v.Name,
		Grader:        c.Learner.Name(),
		Caps:          results.Caps(v.Caps),
		Annotators:    v.Annotators,
		Rounds:        v.Rounds,
		Candidates:    v.Candidates,
		Folds:         v.HoldOut.Folds,
		CrossTested:   len(v.TestOn) > 0,
		LastEpoch:     v.Select == config.Last,
		UnknownLabels: v.Kind.External,
		NoEnsemble:    v.Kind.Quick,
	}
	if v.Start != nil {
		out.Start = &results.Start{Variant: earlier[v.Start.Variant], Settings: v.Start.Settings}
	}
	return out
}

// cellOf returns a cell with no variant and no parent.
func cellOf(records *Records, c *plan.Cell, corpora map[*plan.Corpus]*results.Corpus) (*results.Cell, error) {
	out := &results.Cell{
		Corpus:     corpora[c.Corpus],
		Strategy:   c.Strategy,
		Budget:     c.Budget.String(),
		Share:      c.Share() * float64(c.Variant.Opinions()),
		Seed:       c.Seed,
		Validation: map[string][]data.Answer{},
	}
	if c.Train != nil && !c.AwaitsCommand() {
		out.Train = c.Usual(c.Train.Answers)
	}
	for selection, set := range c.Validation {
		out.Validation[selection] = c.Usual(set.Answers)
	}
	for _, r := range c.Runs {
		if record := r.RecordIn(c); record != nil {
			out.Runs = append(out.Runs, record)
		}
	}
	for _, ch := range c.Choices {
		winner := ch.Winner()
		for _, t := range ch.Tests {
			evaluation, err := records.Evaluation(winner, t.Set)
			if err != nil {
				return nil, err
			}
			o := &results.Outcome{
				Corpus:     corpora[t.Corpus],
				Split:      t.Split,
				Selection:  ch.Selection,
				Evaluation: evaluation,
				Failed:     ch.Failed(),
			}
			if evaluation != nil && !c.Variant.Kind.Quick {
				o.Run = ch.WinnersRecord()
			}
			out.Outcomes = append(out.Outcomes, o)
		}
	}
	return out, nil
}
