package crossencoder

import (
	"math"

	"runexp/grader"
	"runexp/internal/compute"
	"runexp/internal/nn/batching"
	"runexp/models"
	"runexp/train"
)

// speeds are the timings that a kind has made. It keeps them, so that its estimates can be compared.
type speeds map[deviceSize]train.Speed

type deviceSize struct {
	device compute.Device
	size   models.Size
}

// An estimator adds up the time and the memory of workloads on a device.
type estimator struct {
	device compute.Device
	sizes  map[*models.Checkpoint]models.Size
	speeds speeds
	tokens *counter
	demand *demand
}

// estimate times the device on each model, which needs no weights.
func (s speeds) estimate(d compute.Device, workloads []grader.Workload) (grader.Estimate, error) {
	e := &estimator{
		device: d,
		sizes:  map[*models.Checkpoint]models.Size{},
		speeds: s,
		tokens: newCounter(),
		demand: newDemand(),
	}
	var timings []grader.Timing
	for _, w := range workloads {
		timing, err := e.add(w.Learner.(*learner), w)
		if err != nil {
			return grader.Estimate{}, err
		}
		timings = append(timings, timing)
	}
	return grader.Estimate{
		Timings:   timings,
		Memory:    e.demand.bytes(d.Info()),
		TooLarge:  e.demand.fits(d.Info()),
		Truncated: e.tokens.mostTruncated(),
	}, nil
}

// measure returns a model's size, and times the device on it if that is a new one.
func (e *estimator) measure(model *models.Checkpoint) (models.Size, error) {
	size, known := e.sizes[model]
	if !known {
		size = model.Size()
		e.sizes[model] = size
	}
	key := deviceSize{e.device, size}
	if _, timed := e.speeds[key]; timed {
		return size, nil
	}
	speed, err := train.Measure(size, e.device)
	if err == nil {
		e.speeds[key] = speed
	}
	return size, err
}

// add returns a workload's time, and notes its largest batches.
func (e *estimator) add(l *learner, w grader.Workload) (grader.Timing, error) {
	size, err := e.measure(l.checkpoint)
	if err != nil {
		return grader.Timing{}, err
	}
	speed := e.speeds[deviceSize{e.device, size}]
	timing := grader.Timing{
		Total:          speed.Time(0, 0, w.Winners),
		SecondsPerWork: speed.SecondsPerCost(),
		WeightBytes:    4 * int64(size.Parameters),
	}
	testCost := 1.0
	if precisionFor(l.checkpoint, l.spec.Precision).Rounds(e.device.Info(), size) {
		const reread = 0.1 // the usual share
		testCost = train.Int8Cost(e.device.Info()) + reread
		e.demand.addInt8(size)
	}
	for _, set := range w.Tests {
		tested, err := e.predict(l, size, set)
		if err != nil {
			return timing, err
		}
		duration := speed.Time(testCost*train.Cost(0, tested), 0, 0)
		timing.Tests = append(timing.Tests, duration)
		timing.Total += duration
	}

	examples, err := e.tokens.sample(l, w)
	if err != nil {
		return timing, err
	}
	staged := l.spec.Start != nil && size.Decoder
	e.demand.addSample(size, staged, w.Runs, examples)
	if w.Candidates > 0 { // they are not known yet, and may well fill a batch
		e.demand.addPrediction(size, math.MaxInt32)
	}
	sample := sumOf(examples)
	for _, r := range w.Runs {
		validated, err := e.predict(l, size, r.Validation...)
		if err != nil {
			return timing, err
		}
		s := r.Settings
		windows := (len(examples) + s.Window - 1) / s.Window
		copies := 1 + min(r.Epochs, 4) // the weights are loaded once, and saved about as often as a loss first falls
		updates := r.Epochs * windows
		if batching.Size(size).Freezes(e.device.Info(), tuningOf(s, staged)) { // only the adapters are updated and saved
			updates, copies = 0, 1
			timing.WeightBytes = 4 * int64(size.Layers*size.LayerWidth*s.LoRARank)
		}
		duration := speed.Time(float64(r.Epochs)*s.Cost(size, sample.trained, validated), updates, copies)
		timing.Runs = append(timing.Runs, duration)
		timing.Total += duration
		if r.Rounds > 0 { // they train on half of the sample, on average
			training := float64(s.Epochs*(r.Rounds-1)) * s.Cost(size, sample.trained, 0) / 2
			choosing := train.Cost(0, w.Candidates*sample.predicted)
			timing.Total += speed.Time(training+choosing, 0, r.Rounds)
		}
	}
	return timing, nil
}

// predict returns the tokens of some sets, and notes the memory that predicting each takes.
func (e *estimator) predict(l *learner, size models.Size, sets ...grader.Set) (total int, err error) {
	for _, set := range sets {
		tokens, err := e.tokens.predicted(l, set)
		if err != nil {
			return 0, err
		}
		e.demand.addPrediction(size, tokens)
		total += tokens
	}
	return total, nil
}
