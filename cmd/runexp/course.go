package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"runexp/course"
	"runexp/sampling"
)

// This file has the commands that work on a teacher's sheet.

// onSheet makes a command that reads a sheet and writes one.
func (a app) onSheet(name, short string, do func(context.Context, course.Job) error) *cobra.Command {
	c := &cobra.Command{Use: name + " FILE", Short: short, Args: cobra.ExactArgs(1)}
	j := course.Job{Results: a.stdout, Note: a.display.note}
	reading := addReadingFlags(c)
	c.Flags().StringVarP(&j.Output, "output", "o", "",
		"write a `file` (.xlsx, .csv, .tsv or .jsonl), and not CSV to stdout")
	c.RunE = func(c *cobra.Command, args []string) (err error) {
		j.Path = args[0]
		j.Reading, err = reading.options()
		if err != nil {
			return err
		}
		return do(c.Context(), j)
	}
	return c
}

// instantFlags adds the flags that name the instant grader's models, and a device.
func (a app) instantFlags(c *cobra.Command, m *course.Machine) {
	m.Progress = a.display.progress
	m.Source.Progress = a.display.download
	m.StrongDownload = a.display.download
	flags := c.Flags()
	flags.StringVar(&m.Checkpoint, "checkpoint", "", "the instant grader's `model`: one for NLI, or one that writes text")
	flags.StringVar(&m.Strong, "strong", "", "the NLI `model` that reads again what the first is unsure of, or none")
	flags.StringVar(&m.Embeddings, "embeddings", "", "the instant grader's sentence `encoder`, or none")
	flags.StringToStringVar(&m.Source.Classes, "classes", nil,
		"what a checkpoint's classes mean, as `LABEL_0=contradiction,...`")
	flags.StringToStringVar(&m.NLI, "nli", nil, "the NLI class of each of your classes, as `good=entailment,...`")
	flags.StringVar((*string)(&m.Precision), "precision", "auto",
		"how answers are read: `auto` (in int8 where that is faster), exact or int8")
	flags.StringVar(&m.Device, "device", "auto", "`auto`, cpu or cuda[:N]")
}

// machineFlags is instantFlags for a command that takes any other model too.
func (a app) machineFlags(c *cobra.Command, m *course.Machine) {
	a.instantFlags(c, m)
	c.Flags().StringVar(&m.Source.Name, "model", "",
		"in place of the instant grader: an exported `model`, one for NLI or one that writes text")
}

const strategyUsage = "`q2s` (a few answers to every question), doubt (those most worth your time), " +
	"audit (a random check of the machine),\n" +
	"q2a (many to a few), 4-each and its like, random, diverse (one from each cluster of a question's answers),\n" +
	"or margin or entropy (those that --model is least sure of)"

func (a app) selectCommand() *cobra.Command {
	var s course.Selection
	var review reviewFlags
	const short = "Write a sheet of the answers to grade first"
	c := a.onSheet("select", short, func(ctx context.Context, j course.Job) (err error) {
		s.Review, err = review.options()
		if err != nil {
			return err
		}
		return course.Select(ctx, j, s)
	})
	review.add(c)
	flags := c.Flags()
	flags.StringVar(&s.Budget, "budget", "", "how `many` answers, or a share such as 10%")
	flags.StringVar(&s.Strategy, "strategy", "q2s", strategyUsage)
	flags.Int64Var(&s.Seed, "seed", 1, "the seed of the draw")
	flags.IntVar(&s.Candidates, "candidates", sampling.DefaultCandidates,
		"how `many` answers --model reads for each that is chosen")
	a.machineFlags(c, &s.Machine)
	_ = c.MarkFlagRequired("budget") // the flag exists
	return c
}

func (a app) gradeCommand() *cobra.Command {
	var machine course.Machine
	var review reviewFlags
	c := a.onSheet("grade", "Learn from your grades, and grade the rest", func(ctx context.Context, j course.Job) error {
		r, err := review.options()
		if err != nil {
			return err
		}
		return course.Grade(ctx, j, machine, r)
	})
	a.machineFlags(c, &machine)
	review.add(c)
	return c
}

// reviewFlags say which answers are left to the machine.
type reviewFlags struct {
	command   *cobra.Command
	review    course.Review
	threshold float64
}

func (f *reviewFlags) add(c *cobra.Command) {
	f.command = c
	c.Flags().Float64Var(&f.review.Accuracy, "accuracy", 0.9, "the `accuracy` to aim at in the unflagged answers")
	c.Flags().Float64Var(&f.threshold, "threshold", 0, "flag the answers below this `confidence` instead")
	c.Flags().StringArrayVar(&f.review.Audits, "audit", nil, "a graded `file` that select --strategy audit drew")
}

func (f *reviewFlags) options() (course.Review, error) {
	r := f.review
	inRange := r.Accuracy > 0 && r.Accuracy <= 1 && f.threshold >= 0 && f.threshold <= 1 // and so not NaN
	if !inRange {
		return r, errors.New("--accuracy and --threshold must be from 0 to 1, as in 0.9")
	}
	if f.command.Flags().Changed("threshold") {
		r.Threshold = &f.threshold
	}
	return r, nil
}
