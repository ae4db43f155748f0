package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"runexp/data"
	"runexp/experiments"
	"runexp/internal/gradebook"
	"runexp/internal/grading"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
	"runexp/results"
	"runexp/sampling"
)

// This file has the commands that work on a user's own sheet.

// readingFlags adds the flags that say how to understand a sheet, and returns the function that reads them.
func readingFlags(c *cobra.Command) func() (gradebook.Options, error) {
	var o gradebook.Options
	var columns []string
	var labels, scale string
	c.Flags().StringVar(&o.Questions, "questions", "", "a second `file`, of questions and references")
	c.Flags().StringArrayVar(&o.Graded, "graded", nil, "a `file` that grades some of the answers")
	c.Flags().StringArrayVar(&columns, "column", nil, "name a column: `role=NAME`, for "+strings.Join(gradebook.Roles(), ", "))
	c.Flags().StringVar(&labels, "labels", "", "2-way, 3-way, 5-way, scores, or your `classes`, as good,fair,poor")
	c.Flags().StringVar(&scale, "scale", "", "the `scores`, as 0-5 or '0-5 by 0.5'")
	return func() (_ gradebook.Options, err error) {
		if labels != "" {
			if o.Scheme, err = scheme.ParseLabels(strings.Split(labels, ",")); err != nil {
				return o, fmt.Errorf("--labels %w", err)
			}
		}
		if scale != "" {
			o.Scheme.Scale = new(scheme.Scale)
			if *o.Scheme.Scale, err = scheme.ParseScale(scale); err != nil {
				return o, fmt.Errorf("--scale: %w", err)
			}
		}
		o.Columns = map[string][]string{}
		for _, column := range columns {
			role, name, _ := strings.Cut(column, "=")
			if o.Columns[role] = append(o.Columns[role], name); name == "" || !slices.Contains(gradebook.Roles(), role) {
				return o, fmt.Errorf("--column %s: write role=NAME, where the role is one of %s", column, strings.Join(gradebook.Roles(), ", "))
			}
		}
		return o, nil
	}
}

func (a app) dataCommand() *cobra.Command {
	c := &cobra.Command{Use: "data NAME...", Short: "Describe data sets: built-in names, or your own files", Args: cobra.MinimumNArgs(1)}
	reading := readingFlags(c)
	c.RunE = func(c *cobra.Command, names []string) error {
		o, err := reading()
		if err != nil {
			return err
		}
		sets, err := a.load(c.Context(), data.Options(o), names)
		if err == nil {
			_, err = io.WriteString(a.stdout, results.Describe(sets))
		}
		return err
	}
	return c
}

func (a app) load(ctx context.Context, o data.Options, names []string) (all []*data.Dataset, err error) {
	defer a.display.clear()
	for _, name := range names {
		sets, err := o.Load(ctx, name, a.display.download)
		if err != nil {
			return nil, err
		}
		all = append(all, sets...)
	}
	return all, nil
}

// onSheet makes a command that reads a sheet and writes one.
func (a app) onSheet(name, short string, do func(context.Context, grading.Job) error) *cobra.Command {
	c := &cobra.Command{Use: name + " FILE", Short: short, Args: cobra.ExactArgs(1)}
	j, reading := grading.Job{Output: sheet.Output{Stream: a.stdout}, Note: a.display.note}, readingFlags(c)
	c.Flags().StringVarP(&j.Output.Path, "output", "o", "", "write a `file` (.xlsx, .csv, .tsv or .jsonl), and not CSV to stdout")
	c.RunE = func(c *cobra.Command, args []string) (err error) {
		if j.Reading, err = reading(); err != nil {
			return err
		}
		j.Path = args[0]
		return do(c.Context(), j)
	}
	return c
}

// machineFlags adds the flags that name a model and its device.
func (a app) machineFlags(c *cobra.Command, m *grading.Machine) {
	m.Progress, m.Source.Progress = a.display.progress, a.display.download
	c.Flags().StringVar(&m.Source.Name, "model", "", "an exported `model`, or an NLI checkpoint's hub id or folder")
	c.Flags().StringToStringVar(&m.Source.Classes, "classes", nil, "what a checkpoint's classes mean, as `LABEL_0=contradiction,...`")
	c.Flags().StringToStringVar(&m.NLI, "nli", nil, "the NLI class of each of your classes, as `good=entailment,...`")
	c.Flags().StringVar(&m.Device, "device", "auto", "`auto`, cpu or cuda[:N]")
}

func (a app) selectCommand() *cobra.Command {
	var s grading.Selection
	c := a.onSheet("select", "Write a sheet of the answers to grade first", func(ctx context.Context, j grading.Job) error {
		return grading.Select(ctx, j, s)
	})
	c.Flags().StringVar(&s.Budget, "budget", "", "how `many` answers, or a share such as 10%")
	c.Flags().StringVar(&s.Strategy, "strategy", "q2s", "`q2s` (a few answers to every question), q2a (many to a few), 4-each and its like, random,\n"+
		"diverse (one from each cluster of a question's answers), or margin or entropy (those that --model is least sure of)")
	c.Flags().Int64Var(&s.Seed, "seed", 1, "the seed of the draw")
	c.Flags().IntVar(&s.Candidates, "candidates", sampling.DefaultCandidates, "how `many` answers --model reads for each that is chosen")
	a.machineFlags(c, &s.Machine)
	_ = c.MarkFlagRequired("budget") // the flag exists
	return c
}

func (a app) gradeCommand() *cobra.Command {
	var m grading.Machine
	var c *cobra.Command
	c = a.onSheet("grade", "Add a model's grades to a sheet", func(ctx context.Context, j grading.Job) error {
		if !(m.Accuracy > 0 && m.Accuracy <= 1 && m.Threshold >= 0 && m.Threshold <= 1) { //nolint:staticcheck // this refuses NaN too
			return errors.New("--accuracy and --threshold must be from 0 to 1, as in 0.9")
		} else if !c.Flags().Changed("threshold") {
			m.Threshold = -1
		}
		return grading.Grade(ctx, j, m)
	})
	a.machineFlags(c, &m)
	c.Flags().Float64Var(&m.Accuracy, "accuracy", 0.9, "the `accuracy` wanted of the answers that are not flagged")
	c.Flags().Float64Var(&m.Threshold, "threshold", 0, "flag the answers below this `confidence` instead")
	_ = c.MarkFlagRequired("model")
	return c
}

func (a app) exportCommand() *cobra.Command {
	var pick experiments.Pick
	var dir string
	c := a.onConfig("export", "Save a selected model as a Hugging Face folder", func(ctx context.Context, o experiments.Options) error {
		return experiments.Export(ctx, o, pick, dir)
	})
	c.Flags().StringVarP(&dir, "output", "o", "", "the `folder` (default: OUT/NAME/model)")
	c.Flags().StringVar(&pick.Variant, "variant", "", "the variant's `name`, if there are several")
	c.Flags().StringVar(&pick.Data, "data", "", "the data set's `name`, if there are several")
	c.Flags().StringVar(&pick.Strategy, "strategy", "", "the `strategy`, if there are several")
	c.Flags().StringVar(&pick.Budget, "budget", "", "the `budget` (default: the largest)")
	c.Flags().StringVar(&pick.Seed, "seed", "", "the `seed` (default: the first)")
	c.Flags().StringVar(&pick.Selection, "selection", "", "`val_ua` (the default) for known questions, or val_uq for new ones")
	return c
}
