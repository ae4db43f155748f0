package execute

import (
	"context"
	"time"

	"runexp/experiments/internal/plan"
	"runexp/grader"
)

// A fitter is the engine for learners that have no epochs. It keeps only the last grader, and fits any other again.
type fitter struct {
	progress *progress
	samples  *samples
	run      *plan.Run
	fitted   grader.Grader
}

func (f *fitter) fit(ctx context.Context, members []*member) (float64, error) {
	start := time.Now()
	_, err := f.grader(ctx, plan.Checkpoint{Run: members[0].run})
	return time.Since(start).Seconds(), err
}

func (f *fitter) grader(ctx context.Context, c plan.Checkpoint) (grader.Grader, error) {
	if f.run == c.Run {
		return f.fitted, nil
	}
	f.forget()
	sample, _, err := f.samples.of(ctx, c.Run)
	if err != nil {
		return nil, err
	}
	f.progress.begin("%s", c.Run)
	fitted, err := c.Run.Cell.Learner.Fit(ctx, sample)
	if err != nil {
		return nil, err
	}
	f.run, f.fitted = c.Run, fitted
	return fitted, nil
}

func (f *fitter) forget() {
	if f.fitted != nil {
		_ = f.fitted.Close() // its predictions are stored
	}
	f.run, f.fitted = nil, nil
}
