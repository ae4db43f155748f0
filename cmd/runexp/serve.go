package main

import (
	"errors"
	"io"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"runexp/course"
	"runexp/sampling"
)

func (a app) serveCommand() *cobra.Command {
	c := &cobra.Command{Use: "serve [FILE]", Args: cobra.MaximumNArgs(1)}
	c.Short = "Grade a class in your browser, with the machine learning as you go"
	c.Example = "  runexp serve answers.xlsx\n  runexp serve answers.xlsx --strategy q2s --budget 40"
	var s course.Serving
	var noOpen bool
	reading := addReadingFlags(c)
	flags := c.Flags()
	flags.IntVar(&s.Port, "port", 0, "the `port` on this machine; 0 takes a free one")
	flags.BoolVar(&noOpen, "no-open", false, "print the address, and start no browser")
	flags.StringVar(&s.Dir, "out", "", "the `folder` for your grades (default: runexp-grades, beside FILE)")
	flags.StringVar(&s.Sample.Budget, "budget", "", "for research: serve only a sample of so `many` answers")
	flags.StringVar(&s.Sample.Strategy, "strategy", "q2s", "the `strategy` that draws it, as in select")
	flags.Int64Var(&s.Sample.Seed, "seed", 1, "the seed of the draw")
	flags.StringVar(&s.SampleFile, "sample", "", "for research: serve only the answers whose answer_id is in this `file`")
	a.instantFlags(c, &s.Machine)
	c.MarkFlagsMutuallyExclusive("budget", "sample")
	s.Ready = func(address string) error {
		if err := a.print(address + "\n"); err != nil || noOpen {
			return err
		}
		go a.openBrowser(address)
		return nil
	}
	c.RunE = func(c *cobra.Command, args []string) (err error) {
		if s.Sample.Budget == "" && (flags.Changed("strategy") || flags.Changed("seed")) {
			return errors.New("--strategy and --seed draw a sample, so they need --budget")
		}
		if sampling.IsActive(s.Sample.Strategy) {
			return errors.New("--strategy " + s.Sample.Strategy + " needs a model; give --sample the output of `runexp select`")
		}
		j := course.Job{Note: a.display.note}
		if len(args) > 0 {
			j.Path = args[0]
		}
		j.Reading, err = reading.options()
		if err != nil {
			return err
		}
		return course.Serve(c.Context(), j, s)
	}
	return c
}

func (a app) openBrowser(address string) {
	browser.Stdout = io.Discard
	browser.Stderr = io.Discard
	if err := browser.OpenURL(address); err != nil {
		a.display.note("No browser could be started, so open that address yourself.")
	}
}
