package experiments

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"runexp/experiments/internal/bundle"
	"runexp/experiments/internal/execute"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/overwrite"
	"runexp/internal/sheet"
	"runexp/results"
)

// Report writes the report from the store alone or, if Config is a bundle, from that alone.
func Report(ctx context.Context, o Options) error {
	c := newCommand(o)
	if bundle.IsNamed(c.Config) {
		return reportBundle(ctx, c)
	}
	return report(ctx, c)
}

func report(ctx context.Context, c command) error {
	e, err := openForReading(ctx, c)
	if err != nil {
		return err
	}
	return c.reportOn(ctx, e)
}

// openForReading opens an experiment that has run, or has begun to.
func openForReading(ctx context.Context, c command) (*stored.Experiment, error) {
	e, err := c.open(ctx, access{models: grader.NeedPin, asStored: true})
	if err != nil {
		return nil, err
	}
	if err := e.NameForReading(); err != nil {
		return nil, err
	}
	if !e.Manifest.Found && len(e.Runs) > 0 {
		return nil, fmt.Errorf("%s holds no experiment named %s; run the config first, or give --out", c.Out, e.Config.Name)
	}
	return e, nil
}

// gather returns an experiment's predictions, once its quick graders have made theirs.
func gather(ctx context.Context, e *stored.Experiment) (*results.Experiment, error) {
	if err := execute.Quick(ctx, e); err != nil {
		return nil, err
	}
	return stored.Results(e)
}

func (c command) reportOn(ctx context.Context, e *stored.Experiment) error {
	gathered, err := gather(ctx, e)
	if err != nil {
		return err
	}
	return c.write(gathered, inputsOf(e))
}

// inputsOf returns the paths of the data that an experiment reads.
func inputsOf(e *stored.Experiment) (files []string) {
	for _, v := range e.Config.Variants {
		paths := append([]string{v.Splits, v.Reading.Resolved.Questions}, v.Reading.Resolved.Graded...)
		paths = append(paths, e.Config.Cost.From)
		for _, place := range slices.Concat(v.Sets, v.TestOn) {
			paths = append(paths, place.Resolved)
		}
		for _, path := range paths {
			file, _ := sheet.File(path)
			files = append(files, file)
		}
	}
	return lists.Distinct(files, func(file string) string { return file })
}

func (c command) write(e *results.Experiment, inputs []string) error {
	dir := filepath.Join(c.Out, e.Config.Name)
	text, err := results.Write(e, overwrite.Folder{Dir: dir, Inputs: inputs, Note: c.Note})
	if err != nil {
		return err
	}
	c.note("report.html, results.csv, the tables and the figures are in %s", dir)
	return c.print(text)
}
