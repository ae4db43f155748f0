package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"time"

	"runexp/internal/compute"
	"runexp/internal/devices"
	"runexp/models"
	"runexp/train"
)

// A contender reads a job as one line, warms up and replies. Then it makes a
// pass, and replies, for each further line.
type job struct {
	Setup, Model, Device, Precision string
	Threads                         int
	Examples                        []models.Example
	LoRARank, FrozenLayers          int `json:",omitempty"`
}

type reply struct {
	Seconds, Bytes   float64
	Logits           []train.Logits
	Losses           []float64
	Remark, Versions string
}

type contender struct {
	process *exec.Cmd
	in      io.WriteCloser
	out     *json.Decoder
}

func (o options) start(j job) (*contender, error) {
	c := &contender{process: exec.Command(o.python, o.script)}
	if slices.Contains([]string{"train", "predict", "parity"}, j.Setup) {
		c.process = exec.Command(os.Args[0], "-worker")
	}
	c.process.Stderr = os.Stderr
	c.in, _ = c.process.StdinPipe()
	out, _ := c.process.StdoutPipe()
	c.out = json.NewDecoder(out)
	if err := c.process.Start(); err != nil {
		return nil, err
	}
	_, err := c.ask(j)
	return c, err
}

func (c *contender) ask(message any) (r reply, err error) {
	if err = errors.Join(json.NewEncoder(c.in).Encode(message), c.out.Decode(&r)); err != nil {
		err = fmt.Errorf("%s: %w", c.process, err)
	}
	return r, err
}

// alternate returns the replies to each round of passes.
func (o options) alternate(a, b job, between func()) ([][2]reply, error) {
	var pair [2]*contender
	for i, j := range []job{a, b} {
		c, err := o.start(j)
		if err != nil {
			return nil, err
		}
		defer func() { _, _ = c.in.Close(), c.process.Wait() }()
		pair[i] = c
	}
	replies := make([][2]reply, o.rounds)
	for round := range replies {
		for turn := range pair {
			time.Sleep(time.Second / 4) // for the other's threads to stop spinning
			between()
			i := (round + turn) % 2
			var err error
			if replies[round][i], err = pair[i].ask(nil); err != nil {
				return nil, err
			}
		}
	}
	return replies, nil
}

// serve is runexp's side.
func serve(ctx context.Context) error {
	in, out := bufio.NewReader(os.Stdin), json.NewEncoder(os.Stdout)
	var j job
	line, err := in.ReadBytes('\n')
	if err = errors.Join(err, json.Unmarshal(line, &j)); err != nil {
		return err
	}
	d, err := devices.Open(j.Device, compute.Precision(j.Precision), nil)
	if err != nil {
		return err
	}
	c, err := models.Open(ctx, models.Source{Name: j.Model})
	if err != nil {
		return err
	}
	t, err := train.New(ctx, c, d)
	if err == nil {
		err = t.Reset(1)
	}
	// On a CPU a few examples touch all the memory, which is all that there is to warm.
	examples := j.Examples
	if j.Device == "cpu" {
		examples = examples[:min(len(examples), 16)]
	}
	for ; err == nil; examples = j.Examples {
		var r reply
		if r, err = j.pass(ctx, t, examples); err != nil {
			return err
		}
		if r.Bytes = peakMemory(); d.Info().Memory > 0 {
			s := train.Settings{LoRARank: j.LoRARank, FrozenLayers: j.FrozenLayers, Calibrate: j.Setup != "train"}
			r.Bytes = float64(s.Memory(c.Size(), d.Info()))
		}
		if err = out.Encode(r); err == nil {
			_, err = in.ReadBytes('\n')
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// pass also pays for clearing the optimizer, which a real run does once.
func (j job) pass(ctx context.Context, t *train.Trainer, examples []models.Example) (r reply, err error) {
	s := train.Settings{Epochs: 1, Window: 32, LearningRate: 1e-5, Schedule: "constant", Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8, MaxGradNorm: 1}
	s.LoRARank, s.FrozenLayers = j.LoRARank, j.FrozenLayers
	if j.Setup == "parity" {
		s.Epochs, s.Dropout = 3, new(0.0)
		if err := t.Reset(1); err != nil {
			return r, err
		}
	}
	start := time.Now()
	if j.Setup != "train" {
		r.Logits, err = t.Predict(ctx, examples)
	}
	if j.Setup != "predict" && err == nil {
		err = t.Fit(ctx, examples, s, func(_ int, loss float64) error {
			r.Losses = append(r.Losses, loss)
			return nil
		})
	}
	r.Seconds = time.Since(start).Seconds()
	return r, err
}

// peakMemory is 0 on a system other than Linux.
func peakMemory() float64 {
	status, _ := os.ReadFile("/proc/self/status")
	var kilobytes float64
	if m := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); m != nil {
		kilobytes, _ = strconv.ParseFloat(string(m[1]), 64)
	}
	return 1024 * kilobytes
}
