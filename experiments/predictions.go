package experiments

import (
	"context"
	"fmt"
	"slices"

	"runexp/experiments/internal/bundle"
	"runexp/internal/sheet"
	"runexp/results"
)

// Predictions writes a row for each test answer and cell, from the store or, if Config is a bundle, from that.
// The path's extension gives the format. If it is "", Results gets CSV.
func Predictions(ctx context.Context, o Options, path string, texts bool) error {
	c := newCommand(o)
	output := sheet.Output{Path: path, Stream: c.Results, Note: c.Note}
	if err := output.Check(c.Config); err != nil {
		return err
	}
	e, sources, err := c.readResults(ctx, output)
	if err != nil {
		return err
	}
	if texts && slices.ContainsFunc(e.Corpora, func(c *results.Corpus) bool { return c.MaskedAnswers }) {
		return fmt.Errorf("%s holds no students' answers; leave out --text, or ask for a bundle made with it", c.Config)
	}
	p := results.Predictions(e, texts)
	if p.Missing > 0 {
		c.note("%s is not complete: %d test scores are missing, and have no rows", e.Config.Name, p.Missing)
	}
	output.Sources = sources
	output.Types = p.Types
	return output.Write(p.Header, p.Rows)
}

// readResults returns the stored predictions of a config or a bundle, and the files that their answers come from.
// It refuses an output that the config reads.
func (c command) readResults(ctx context.Context, output sheet.Output) (*results.Experiment, []string, error) {
	if bundle.IsNamed(c.Config) {
		e, err := readBundle(ctx, c)
		return e, []string{c.Config}, err
	}
	e, err := openForReading(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	inputs := inputsOf(e)
	if err := output.Check(inputs...); err != nil {
		return nil, nil, err
	}
	gathered, err := gather(ctx, e)
	return gathered, inputs, err
}
