package execute

import (
	"cmp"
	"context"

	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/compute"
	"runexp/internal/devices"
	"runexp/internal/store"
)

// OpenDevice opens a device in the precision that the experiment has pinned, or else pins the device's own.
func OpenDevice(e *stored.Experiment, name string) (compute.Device, error) {
	device, err := devices.Open(name, precisionOf(e), e.Note)
	if err != nil {
		return nil, err
	}
	e.Manifest.Precision = string(device.Info().Precision)
	return device, nil
}

func precisionOf(e *stored.Experiment) compute.Precision {
	return cmp.Or(compute.Precision(e.Manifest.Precision), compute.Auto)
}

// newWorker opens the experiment, its models and a device. Its meter is for the caller to set.
func newWorker(ctx context.Context, o Options) (*worker, error) {
	return newAdmittedWorker(ctx, o, func(*worker) error { return nil })
}

// newAdmittedWorker is newWorker, with a function that may refuse the worker before it has pinned a precision.
func newAdmittedWorker(ctx context.Context, o Options, admit func(*worker) error) (*worker, error) {
	progress := new(progress)
	o.Reading = func(task string, done, total int) { progress.begin("%s, %d of %d", task, done, total) }
	e, err := stored.Open(ctx, o.Options)
	if err != nil {
		return nil, err
	}
	w := &worker{
		experiment: e,
		errors:     map[string]string{},
		claims:     map[*plan.Run]*store.Claim{},
		progress:   progress,
	}
	if err := w.start(ctx, o, admit); err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func (w *worker) start(ctx context.Context, o Options, admit func(*worker) error) error {
	e := w.experiment
	if err := e.OpenLearners(ctx, grader.NeedWeights, func() compute.Device { return w.device }); err != nil {
		return err
	}
	if err := CheckExternal(ctx, e); err != nil {
		return err
	}
	prepare := func() error {
		if err := w.chooseDevice(o.Device); err != nil {
			return err
		}
		if err := w.findWork(o.Task); err != nil {
			return err
		}
		if err := w.replaceFallback(o); err != nil {
			return err
		}
		return admit(w)
	}
	err := e.Pin(ctx, func() error {
		w.pins = e.Manifest.Precision == "" || e.Manifest.Fallback
		if !w.pins {
			return nil // the worker is prepared after the lock has been given up
		}
		return prepare()
	})
	if err != nil || w.pins {
		return err
	}
	return prepare()
}

func (w *worker) chooseDevice(name string) error {
	e := w.experiment
	device, fellBack, err := devices.Choose(name, precisionOf(e), e.Note)
	if err != nil {
		return err
	}
	w.use(device)
	w.fellBack = fellBack
	if err := e.Config.Predict.Check(device.Info()); err != nil {
		return e.Config.Variants[0].ErrorAt("predict.precision", err)
	}
	if e.Manifest.Precision == "" {
		e.Manifest.Precision = string(device.Info().Precision)
		e.Manifest.Fallback = fellBack
	}
	return nil
}

// findWork names the runs, and lists and estimates the worker's share of them.
func (w *worker) findWork(task *plan.Task) (err error) {
	e := w.experiment
	if err := e.Name(); err != nil {
		return err
	}
	if task != nil {
		w.todo, w.share = e.Share(*task)
	} else {
		w.todo = e.Queue()
		e.Records.ReadEvaluations(w.todo)
	}
	w.estimate, err = NewEstimate(e, w.device, w.todo)
	w.progress.estimate = w.estimate
	return err
}

func (w *worker) use(device compute.Device) {
	w.device = device
	w.executor = newExecutor(w.experiment, device, w.progress)
}

// reopenDevice clears the failure that a device keeps. It never takes another device in its place.
func (w *worker) reopenDevice() error {
	name := devices.Name(w.device)
	precision := w.device.Info().Precision
	w.close()
	device, err := devices.Open(name, precision, w.experiment.Note)
	if err != nil {
		return err
	}
	w.use(device)
	return nil
}

func (w *worker) close() {
	if w.device == nil {
		return
	}
	w.executor.close()
	w.device.Close()
	w.device = nil
}
