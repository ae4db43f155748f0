package execute

import (
	"context"
	"errors"
	"time"

	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/compute"
	"runexp/internal/store"
	"runexp/train"
)

// An engine turns runs into graders. There is one for learners that are trained by epochs, and one for all others.
type engine interface {
	// fit fills the members' records, and returns the seconds that each took, those before any interruption included.
	fit(ctx context.Context, members []*member) (seconds float64, err error)
	// grader returns the grader at a checkpoint of a run that has a record. It serves until the next call.
	grader(ctx context.Context, c plan.Checkpoint) (grader.Grader, error)
	// exported returns the grader of a choice's winner, to be saved and not to predict.
	exported(ctx context.Context, ch *plan.Choice) (grader.Grader, error)
}

// An executor makes the records of runs and tests on one device, and leaves the claims to its worker.
type executor struct {
	experiment *stored.Experiment
	device     compute.Device
	progress   *progress

	samples *samples
	weights *weights
	tuner   *tuner
	fitter  *fitter
}

func newExecutor(e *stored.Experiment, d compute.Device, p *progress) *executor {
	s := &samples{experiment: e, progress: p}
	w := &weights{experiment: e, progress: p, samples: s}
	x := &executor{
		experiment: e,
		device:     d,
		progress:   p,
		samples:    s,
		weights:    w,
		tuner:      &tuner{experiment: e, weights: w, progress: p},
		fitter:     &fitter{progress: p, samples: s},
	}
	x.tuner.work = x.work
	return x
}

func (x *executor) close() {
	x.weights.unload()
	x.fitter.forget()
}

func (x *executor) engineOf(r *plan.Run) engine {
	if r.Cell.Variant.ByEpochs {
		return x.tuner
	}
	return x.fitter
}

func (x *executor) work(seconds float64) store.Work {
	work := workOf(seconds)
	work.Hardware = x.device.Info().Name
	work.Precision = string(x.device.Info().Precision)
	work.Numerics = x.experiment.Options.Numerics
	return work
}

// execute makes the records of a run and any twin, or takes them to a rung. Divergence is a result like any other.
func (x *executor) execute(ctx context.Context, c *plan.Cell, runs []*plan.Run) error {
	e := x.experiment
	for _, r := range runs {
		e.Store.PutAttempt(r.ID, store.Attempt{Worker: workerName()})
	}
	first := runs[0]
	if err := x.chooseSample(ctx, first.Cell); err != nil {
		return err
	}
	start := time.Now()
	_, counts, err := x.samples.of(ctx, first)
	if err != nil {
		return err
	}
	augmenting := time.Since(start).Seconds() / float64(len(runs))
	var members []*member
	for _, r := range runs {
		record := newRecord(r)
		record.Augmented = counts
		members = append(members, &member{run: r, record: record, cell: c})
	}
	seconds, ending := x.engineOf(first).fit(ctx, members)
	if ending != nil && !errors.Is(ending, train.ErrDiverged) && !errors.Is(ending, errPaused) {
		return ending
	}
	for _, m := range members {
		if err := x.finish(m, augmenting+seconds, ending); err != nil {
			return err
		}
	}
	if err := e.Records.Refresh(c.Runs...); err != nil {
		return err
	}
	for _, r := range runs {
		e.Store.DropAttempt(r.ID)
	}
	return x.weights.prune()
}

// finish stores a member's record, unless its run is still to go on. ending is what the fit returned.
func (x *executor) finish(m *member, seconds float64, ending error) error {
	if m.leftOut || m.going() && errors.Is(ending, errPaused) {
		return nil
	}
	if m.going() && errors.Is(ending, train.ErrDiverged) {
		m.record.Failure = ending.Error()
		x.experiment.Note("%s failed: %v", m.run, ending)
	}
	m.record.Work = x.work(seconds)
	return putRun(x.experiment, m.run, m.record)
}

// test scores a choice's winner on the test sets that it has not seen. There may be none: the worker that had the
// claim a moment ago has then freed the weights too.
func (x *executor) test(ctx context.Context, ch *plan.Choice) error {
	untested := x.experiment.Records.Untested(ch)
	if len(untested) == 0 {
		return nil
	}
	winner := ch.Winner()
	g, err := x.engineOf(winner.Run).grader(ctx, winner)
	if err != nil {
		return err
	}
	resumable := &resumable{Grader: g, store: x.experiment.Store, at: winner}
	if winner.Run.Cell.Variant.ByEpochs { // any other grader that is slow keeps its own replies or features
		g = resumable
	}
	for _, t := range untested {
		start := time.Now()
		x.progress.begin("%s, testing on %d answers", ch.Cell, len(t.Answers))
		evaluation, err := evaluate(ctx, g, winner, t.Set)
		if err != nil {
			return err
		}
		evaluation.Work = x.work(time.Since(start).Seconds())
		if err := putEvaluation(x.experiment, t.Set, evaluation); err != nil {
			return err
		}
		resumable.discard()
		x.progress.monitor.tested(winner.Run, t, evaluation)
	}
	x.experiment.Store.DropAttempt(winner.Run.ID)
	return nil
}
