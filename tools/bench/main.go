// Command bench times runexp beside PyTorch and ONNX Runtime on the same real
// examples. Each contender is a process of its own, and they take turns, so that
// a machine's changing speed affects both sides of a ratio alike.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"

	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	"runexp/internal/devices"
	"runexp/internal/lists"
	"runexp/internal/table"
)

type options struct {
	python, script, sweepScript     string
	sweepIn                         string
	models, data, test, rivals      string
	device, precision               string
	examples, rounds                int
	parity, scaling, tuning, worker bool
}

func main() {
	var o options
	flag.StringVar(&o.python, "python", "python3", "an interpreter with tools/requirements.txt")
	flag.StringVar(&o.script, "script", "tools/rivals.py", "the rivals' script")
	flag.StringVar(&o.sweepScript, "sweep-script", "tools/sweep_rivals.py", "that of the rivals for a whole sweep")
	flag.StringVar(&o.models, "models", "small,large,t5,smollm2,modernbert,bart,electra,xlnet",
		"some of these names, or else hub ids or folders")
	flag.StringVar(&o.data, "data", "scientsbank,beetle", "data sets")
	flag.StringVar(&o.test, "test", "", "whole test sets, such as ua,uq, in place of the examples")
	flag.StringVar(&o.rivals, "rivals", "thesis,best,sorted,onnx,int8,trainer,optuna",
		"for training: thesis, best; for prediction: sorted, onnx, int8; for a whole sweep: trainer, optuna")
	flag.StringVar(&o.device, "device", "cpu", "cpu or cuda")
	flag.StringVar(&o.precision, "precision", "fp32", "fp32 or bf16, for both sides")
	flag.IntVar(&o.examples, "examples", 32, "in a pass; a window is 32")
	flag.IntVar(&o.rounds, "rounds", 3, "pairs of passes")
	flag.BoolVar(&o.parity, "parity", false, "compare logits and losses with PyTorch, and time nothing")
	flag.BoolVar(&o.scaling, "scaling", false, "compare runexp with itself on ten times the examples")
	flag.BoolVar(&o.tuning, "tuning", false, "compare runexp with itself with LoRA and frozen layers")
	flag.BoolVar(&o.worker, "worker", false, "be runexp's side of a comparison")
	flag.StringVar(&o.sweepIn, "sweep-in", "", "be runexp's side of a whole sweep, with this store")
	flag.Parse()
	log.SetFlags(0)
	do := o.run
	switch {
	case o.worker:
		do = serve
	case o.sweepIn != "":
		do = o.sweep
	}
	if err := do(context.Background()); err != nil {
		log.Fatal("bench: ", err)
	}
}

func (o options) run(ctx context.Context) error {
	if o.parity || o.scaling || o.tuning {
		return o.runPasses(ctx)
	}
	rivals := strings.Split(o.rivals, ",")
	sweeps := lists.Filter(rivals, isSweep)
	if len(sweeps) < len(rivals) {
		o.rivals = strings.Join(slices.DeleteFunc(rivals, isSweep), ",")
		if err := o.runPasses(ctx); err != nil {
			return err
		}
	}
	if len(sweeps) == 0 {
		return nil
	}
	t, err := o.compareSweeps(ctx, sweeps)
	if err != nil {
		return err
	}
	_, err = os.Stdout.WriteString(t.Markdown())
	return err
}

// runPasses compares single passes over a few examples.
func (o options) runPasses(ctx context.Context) error {
	d, err := devices.Open(o.device, compute.Precision(o.precision), log.Printf)
	if err != nil {
		return err
	}
	defer d.Close()
	title := fmt.Sprintf("%s, %s, %d examples a pass", d.Info().Name, o.precision, o.examples)
	if o.test != "" {
		title = fmt.Sprintf("%s, %s, the test sets %s in a pass", d.Info().Name, o.precision, o.test)
	}
	t := table.New(title, "Model", "Data", "Task", "Rival").
		Numbers("Tokens/s", "ours", "rival").
		Numbers("", "Ratio", "Range", "Of FMA peak").
		Numbers("GB", "ours", "rival")
	for name := range strings.SplitSeq(o.models, ",") {
		for set := range strings.SplitSeq(o.data, ",") {
			w, err := o.workload(ctx, name, set)
			if err != nil {
				return err
			}
			if err := o.measure(ctx, t, w, d); err != nil {
				return err
			}
		}
	}
	if len(t.Rows) == 0 {
		return nil
	}
	t.Note("Medians of %d pairs of passes. Tokens are real ones, without padding.", o.rounds)
	_, err = os.Stdout.WriteString(t.Markdown())
	return err
}

// measure makes the comparison that the flags ask for.
func (o options) measure(ctx context.Context, t *table.Table, w *workload, d compute.Device) error {
	switch {
	case o.parity:
		return o.checkParity(w)
	case o.scaling:
		return o.checkScaling(ctx, w)
	case o.tuning:
		return o.checkTuning(w)
	}
	host, _ := d.(*cpu.Device)
	return o.compare(t, w, host)
}

func (o options) job(w *workload, setup string) job {
	return job{
		Setup:     setup,
		Model:     w.model,
		Device:    o.device,
		Precision: o.precision,
		Threads:   runtime.GOMAXPROCS(0),
		Examples:  w.examples,
		Words:     w.words,
	}
}

func median(x []float64) float64 {
	x = slices.Sorted(slices.Values(x))
	return (x[len(x)/2] + x[(len(x)-1)/2]) / 2
}

// compare adds a row for each rival.
func (o options) compare(t *table.Table, w *workload, host *cpu.Device) error {
	for rival := range strings.SplitSeq(o.rivals, ",") {
		if slices.Contains([]string{"thesis", "onnx", "int8"}, rival) && w.isLaterFamily() {
			continue
		}
		task := "predict"
		passes := 1.0
		switch rival {
		case "thesis", "best":
			task = "train"
			passes = 3
		case "int8":
			task = "guarded"
		}
		var peak float64
		replies, err := o.alternate(o.job(w, task), o.job(w, rival), func() {
			if host != nil {
				peak = max(peak, host.Peak())
			}
		})
		if err != nil {
			return err
		}
		var ours, theirs, ratios []float64
		for _, r := range replies {
			ours = append(ours, r[0].Seconds)
			theirs = append(theirs, r[1].Seconds)
			ratios = append(ratios, r[1].Seconds/r[0].Seconds)
		}
		share := ""
		last := replies[len(replies)-1]
		if peak > 0 && (task == "train" || task == "predict" && !w.decoder) { // in prediction a decoder skips tokens
			share = fmt.Sprintf("%.0f%%", 100*passes*w.flops/median(ours)/peak)
		}
		row := []any{
			w.name,
			w.set,
			task,
			rival,
			int(w.tokens / median(ours)),
			int(w.tokens / median(theirs)),
			fmt.Sprintf("%.2f", median(ratios)),
			fmt.Sprintf("%.2f–%.2f", slices.Min(ratios), slices.Max(ratios)),
			share,
			fmt.Sprintf("%.1f", last[0].Bytes/1e9),
			fmt.Sprintf("%.1f", last[1].Bytes/1e9),
		}
		log.Println(append(row, last[1].Remark)...)
		t.Add(row...)
		t.Note("%s", last[1].Versions)
		if task == "guarded" {
			if err := o.noteAgreement(t, w, last); err != nil {
				return err
			}
		}
	}
	return nil
}
