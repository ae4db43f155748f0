package execute

import (
	"context"
	"fmt"

	"runexp/experiments/internal/stored"
	"runexp/internal/compute"
	"runexp/internal/devices"
)

// This file keeps a sweep from landing unannounced on the CPU or in a slower precision.
// It also keeps it off a GPU that is too small.

// admit refuses a GPU that is too small, and says why the worker has only the CPU if it should have more.
func (w *worker) admit(name string) error {
	e := w.experiment
	info := w.device.Info()
	if info.Kind != "cpu" {
		return w.estimate.TooLarge
	}
	if w.fellBack {
		e.Note(devices.FallbackNote)
	}
	if name == "auto" && e.Manifest.GPU != "" && w.estimate.Total > 0 {
		e.Note("%s has been running on %s, and there is no usable GPU here. The rest will take about %s on the CPU.",
			e.Config.Name, e.Manifest.GPU, Roughly(w.estimate.Total))
	}
	return nil
}

// replaceFallback lets the first GPU choose the precision anew, if a CPU chose it in that GPU's place and the
// experiment is not finished. The worker must have found its work in the pinned precision.
func (w *worker) replaceFallback(o Options) error {
	e := w.experiment
	if !e.Manifest.Fallback || w.device.Info().Kind == "cpu" || w.estimate.Total == 0 {
		return nil
	}
	e.Manifest.Fallback = false
	if SlowerPrecision(e, w.estimate, w.device.Info()) == "" {
		return nil
	}
	e.Note("%s was begun in fp32 on a CPU that stood in for a GPU. It now trains every run in bf16. "+
		"The fp32 runs stay in the store, and --set train.precision=fp32 goes back to them.", e.Config.Name)
	e.Manifest.Precision = ""
	w.close()
	if err := w.chooseDevice(o.Device); err != nil {
		return err
	}
	return w.findWork(o.Task)
}

// pinGPU lets a later command know that the CPU would be a step down.
func (w *worker) pinGPU(ctx context.Context) error {
	info := w.device.Info()
	if info.Kind == "cpu" || w.estimate.Total == 0 {
		return nil
	}
	return w.experiment.Manifest.PinGPU(ctx, info.Name)
}

// SlowerPrecision says what to do if a pin, and not the config, keeps a GPU's work in fp32. Otherwise it returns "".
func SlowerPrecision(e *stored.Experiment, estimate *Estimate, info compute.Info) string {
	if e.Config.Precision != compute.Auto || info.Precision != compute.FP32 || !info.FastBF16 || estimate.Total == 0 {
		return ""
	}
	return fmt.Sprintf("%s stays in fp32, which an earlier run pinned, although this GPU is faster in bf16. "+
		"--set train.precision=bf16 trains every run again in bf16. "+
		"The fp32 runs stay in the store, and --set train.precision=fp32 goes back to them.", e.Config.Name)
}
