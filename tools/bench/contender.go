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
	Words                           []int32 `json:",omitempty"`
	LoRARank, FrozenLayers          int     `json:",omitempty"`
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
	if slices.Contains([]string{"train", "predict", "guarded", "parity"}, j.Setup) {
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

func (c *contender) close() {
	_ = c.in.Close()
	_ = c.process.Wait()
}

// ask sends one line, and waits for the reply.
func (c *contender) ask(message any) (reply, error) {
	if err := json.NewEncoder(c.in).Encode(message); err != nil {
		return reply{}, fmt.Errorf("%s: %w", c.process, err)
	}
	var r reply
	if err := c.out.Decode(&r); err != nil {
		return reply{}, fmt.Errorf("%s: %w", c.process, err)
	}
	return r, nil
}

// alternate returns the replies to each round of passes.
func (o options) alternate(a, b job, between func()) ([][2]reply, error) {
	var pair [2]*contender
	for i, j := range []job{a, b} {
		c, err := o.start(j)
		if err != nil {
			return nil, err
		}
		defer c.close()
		pair[i] = c
	}
	replies := make([][2]reply, o.rounds)
	for round := range replies {
		for turn := range pair {
			time.Sleep(time.Second / 4) // for the other's threads to stop spinning
			between()
			i := (round + turn) % 2
			var err error
			replies[round][i], err = pair[i].ask(nil)
			if err != nil {
				return nil, err
			}
		}
	}
	return replies, nil
}

// serve is runexp's side.
func serve(ctx context.Context) error {
	in := bufio.NewReader(os.Stdin)
	out := json.NewEncoder(os.Stdout)
	line, err := in.ReadBytes('\n')
	if err != nil {
		return err
	}
	var j job
	if err := json.Unmarshal(line, &j); err != nil {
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
	s := j.settings()
	if j.Setup == "predict" || j.Setup == "guarded" {
		s.Epochs = 0
	}
	t, err := train.NewFor(ctx, c, d, &s)
	if err != nil {
		return err
	}
	if err := t.Reset(1); err != nil {
		return err
	}
	// The first pass warms up. On a CPU a few examples are enough, since they touch all the memory.
	examples := j.Examples
	if j.Device == "cpu" {
		examples = examples[:min(len(examples), 16)]
	}
	if j.Setup == "guarded" { // so few would be read exactly
		if _, err := t.PredictInt8(ctx, examples); err != nil {
			return err
		}
	}
	for {
		r, err := j.pass(ctx, t, examples)
		if err != nil {
			return err
		}
		r.Bytes = peakMemory()
		if d.Info().Memory > 0 {
			s := train.Settings{LoRARank: j.LoRARank, FrozenLayers: j.FrozenLayers, Calibrate: j.Setup != "train"}
			r.Bytes = float64(s.Memory(c.Size(), d.Info()))
		}
		if err := out.Encode(r); err != nil {
			return err
		}
		_, err = in.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		examples = j.Examples
	}
}

func (j job) settings() train.Settings {
	return train.Settings{
		Epochs:       1,
		Window:       32,
		LearningRate: 1e-5,
		Schedule:     "constant",
		Beta1:        0.9,
		Beta2:        0.999,
		Epsilon:      1e-8,
		MaxGradNorm:  1,
		LoRARank:     j.LoRARank,
		FrozenLayers: j.FrozenLayers,
	}
}

// pass also pays for clearing the optimizer, which a real run does once.
func (j job) pass(ctx context.Context, t *train.Trainer, examples []models.Example) (r reply, err error) {
	s := j.settings()
	if j.Setup == "parity" {
		s.Epochs = 3
		s.Dropout = new(0.0)
		if err := t.Reset(1); err != nil {
			return r, err
		}
	}
	start := time.Now()
	if j.Setup == "guarded" {
		return guardedPass(ctx, t, examples)
	}
	if j.Setup != "train" {
		r.Logits, err = t.Predict(ctx, examples)
		if err != nil {
			return r, err
		}
	}
	if j.Setup != "predict" {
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
