package stored

import (
	"fmt"

	"runexp/experiments/internal/config"
	"runexp/experiments/internal/plan"
	"runexp/results"
)

// validateReport checks what [report] names against the plan, so that a fault in it shows before any training.
func validateReport(p *plan.Plan) error {
	outline := &results.Experiment{Config: ReportConfig(p.Config)}
	corpora := map[*plan.Corpus]*results.Corpus{}
	for _, c := range p.Corpora {
		corpora[c] = corpusOf(c)
		outline.Corpora = append(outline.Corpora, corpora[c])
	}
	variants := map[*config.Variant]*results.Variant{}
	for _, c := range p.Cells {
		v := c.Variant
		if variants[v] == nil {
			variants[v] = &results.Variant{Name: v.Name, CrossTested: len(v.TestOn) > 0, NoEnsemble: v.Kind.Quick}
		}
		cell := &results.Cell{
			Variant:  variants[v],
			Corpus:   corpora[c.Corpus],
			Strategy: c.Strategy,
			Budget:   c.Budget.String(),
			Seed:     c.Seed,
		}
		if c.Share() > 0 {
			cell.Train = c.Corpus.Pool[:1] // only whether it trains matters, and its sample may not be drawn yet
		}
		if c.Parent != nil {
			cell.Parent = outline.Cells[c.Parent.Index]
		}
		for _, ch := range c.Choices {
			for _, t := range ch.Tests {
				o := &results.Outcome{Corpus: corpora[t.Corpus], Split: t.Split, Selection: ch.Selection}
				cell.Outcomes = append(cell.Outcomes, o)
			}
		}
		outline.Cells = append(outline.Cells, cell)
	}
	if err := results.Validate(outline); err != nil {
		return fmt.Errorf("%s: %w", p.Config.Path, err)
	}
	return nil
}
