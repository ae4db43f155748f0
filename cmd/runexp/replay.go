package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"runexp/course"
)

func (a app) replayCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "replay DATA",
		Short:   "Play a teacher on graded data, and show how much they would have had to grade",
		Example: "  runexp replay last-year.xlsx\n  runexp replay beetle --labels 2-way",
		Args:    cobra.ExactArgs(1),
	}
	r := course.Replay{Results: a.stdout, Note: a.display.note}
	var out string
	reading := addReadingFlags(c)
	a.instantFlags(c, &r.Machine)
	flags := c.Flags()
	flags.IntVar(&r.Questions, "questions-per-quiz", 5, "how `many` questions make a quiz")
	flags.IntVar(&r.Step, "step", 5, "how `many` grades are given between two fits")
	flags.IntVar(&r.Seeds, "seeds", 1, "how `often` to cut the data into quizzes and play them")
	flags.IntVar(&r.Audit, "audit-size", 0, "stop an audit after so `many` grades; 0 goes on until it decides")
	flags.StringVar(&out, "out", "runs", "the `folder` in which replay-DATA gets the table and the figure")
	c.RunE = func(c *cobra.Command, names []string) error {
		o, err := reading.options()
		if err != nil {
			return err
		}
		sets, err := a.load(c.Context(), o, names)
		if err != nil {
			return err
		}
		for _, d := range sets {
			for _, note := range d.Notes {
				a.display.note(note.Error())
			}
			r.Data = d
			r.Dir = filepath.Join(out, fmt.Sprint("replay-", filepath.Base(d.Name)))
			if err := r.Run(c.Context()); err != nil {
				return err
			}
		}
		return nil
	}
	return c
}
