package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/parallel"
)

// This file does the runs of quick graders, which need no worker, no device and no claim.

// CheckExternal reads the predictions that were made elsewhere, so that a fault in them shows before any training.
func CheckExternal(ctx context.Context, e *stored.Experiment) error {
	if err := checkPredictionFiles(e); err != nil {
		return err
	}
	for _, c := range e.Cells {
		if !c.Variant.Kind.External {
			continue
		}
		err := eachTest(ctx, c, c.Sample(), c.Choices[0].Tests, func(g grader.Grader, t plan.Test) error {
			_, err := predict(ctx, g, t.Set)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Quick stores the predictions that the experiment's quick graders lack. It passes over a cell whose command has
// not chosen its sample yet.
func Quick(ctx context.Context, e *stored.Experiment) error {
	for _, c := range lists.Filter(e.Cells, (*plan.Cell).AwaitsCommand) {
		if err := e.Records.UnlessAbsent(e.Records.ReadChosen(c)); err != nil {
			return err
		}
	}
	cells := lists.Filter(e.Quick(), func(c *plan.Cell) bool { return !c.AwaitsCommand() })
	var runs []*plan.Run
	for _, c := range cells {
		runs = append(runs, c.Runs...)
	}
	if err := e.Records.Refresh(runs...); err != nil {
		return err
	}
	e.Records.ReadEvaluations(cells)
	untested := map[*plan.Cell][]plan.Test{}
	for _, c := range cells {
		untested[c] = e.Records.Untested(c.Choices[0])
	}
	errs := parallel.Map(cells, func(c *plan.Cell) error { return runQuick(ctx, e, c, untested[c]) })
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	return e.Records.Refresh(runs...)
}

func runQuick(ctx context.Context, e *stored.Experiment, c *plan.Cell, tests []plan.Test) error {
	if len(tests) == 0 {
		return nil
	}
	r := c.Runs[0]
	start := time.Now()
	sample, counts, err := augmented(ctx, c)
	if err != nil {
		return err
	}
	err = eachTest(ctx, c, sample, tests, func(g grader.Grader, t plan.Test) error {
		testStart := time.Now()
		evaluation, err := evaluate(ctx, g, plan.Checkpoint{Run: r}, t.Set)
		if err != nil {
			return err
		}
		evaluation.Work = workOf(time.Since(testStart).Seconds())
		return putEvaluation(e, t.Set, evaluation)
	})
	if err != nil {
		return err
	}
	record := newRecord(r)
	record.Augmented = counts
	record.Work = workOf(time.Since(start).Seconds())
	return putRun(e, r, record)
}

// eachTest fits a cell's learner, and calls do for each test set. It passes over those that the grader does not cover.
func eachTest(
	ctx context.Context, c *plan.Cell, sample grader.Sample, tests []plan.Test, do func(grader.Grader, plan.Test) error,
) error {
	g, err := c.Learner.Fit(ctx, sample)
	if err != nil {
		return fmt.Errorf("%w (for %s)", c.Variant.Locate(err), c)
	}
	defer func() { _ = g.Close() }()
	for _, t := range tests {
		err := do(g, t)
		if err != nil && !errors.Is(err, grader.ErrNoPredictions) {
			return fmt.Errorf("%w (in %s %s, for %s)", c.Variant.Locate(err), t.Corpus.Name, t.Split, c)
		}
	}
	return nil
}
