package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"runexp/configs"
	"runexp/experiments"
	"runexp/internal/atomicfile"
	"runexp/internal/version"
)

// An app is what the commands share.
type app struct {
	stdout  io.Writer
	display *display
}

func (a app) print(text string) error {
	_, err := io.WriteString(a.stdout, text)
	return atomicfile.Failed("the output", err)
}

func newRoot(stdout io.Writer, d *display) *cobra.Command {
	a := app{stdout, d}
	root := a.onConfig("runexp", "Run what an experiment lacks, then write its tables", experiments.Run)
	root.Long = "runexp fine-tunes an NLI model on samples of graded short answers, and writes a paper's tables.\n" +
		"CONFIG is a TOML file, or the name of a built-in one."
	root.Example = "  runexp quickstart\n  runexp configs/laptop.toml --set 'seeds=[1, 2, 3]'"
	root.Version = version.String()
	root.SilenceUsage = true
	root.SilenceErrors = true
	root.SuggestionsMinimumDistance = 2
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, c.CommandPath())
	})
	root.AddCommand(
		a.withSwitch("plan", "Count the runs, and the time, memory and disk that they need",
			"runs", "list every run too", plan),
		a.onConfig("fetch", "Download and pin all that a config needs", experiments.Fetch),
		a.withSwitch("sample", "Print the training and validation samples as CSV",
			"text", "add the texts, and the test sets", experiments.Sample),
		a.withSwitch("report", "Write the tables and figures again from the store or a bundle (FILE.zip), with no model",
			"published", "set the thesis's figures beside ours", report),
		a.withSwitch("submit", "Send what is missing to Slurm",
			"dry-run", "print the job scripts, and send nothing", submit),
		a.withSwitch("status", "Show done, running, failed and waiting runs",
			"json", "print JSON, with every run", experiments.Status),
		a.withSwitch("clean", "Free the weights that a config no longer needs",
			"all", "free those of every run that is not going, and saved states", experiments.Clean),
		a.predictionsCommand(),
		a.bundleCommand(),
		a.serveCommand(),
		a.selectCommand(),
		a.exportCommand(),
		a.gradeCommand(),
		a.gradebookCommand(),
		a.replayCommand(),
		a.workCommand(),
		a.scoreCommand(),
		a.dataCommand(),
		a.devicesCommand(),
		a.initCommand(),
	)
	return root
}

// onConfig makes a command that takes a config, and the flags that go with one.
func (a app) onConfig(name, short string, do func(context.Context, experiments.Options) error) *cobra.Command {
	o := experiments.Options{
		Results:  a.stdout,
		Note:     a.display.note,
		Download: a.display.download,
		Progress: a.display.progress,
	}
	c := &cobra.Command{Use: name + " CONFIG", Short: short, Args: oneConfig}
	c.RunE = func(c *cobra.Command, args []string) error {
		if o.Out == "" {
			return errors.New("--out is empty")
		}
		o.Config = args[0]
		return experiments.WithKeys(do(c.Context(), o))
	}
	c.Flags().StringArrayVar(&o.Overrides, "set", nil, "override a key: `section.key=VALUE`, with the value in TOML")
	c.Flags().StringVar(&o.Out, "out", "runs", "the `folder` for the store and the tables")
	c.Flags().StringVar(&o.Device, "device", "auto", "`auto`, cpu or cuda[:N]")
	return c
}

// withSwitch is onConfig for a command with one more flag.
func (a app) withSwitch(
	name, short, flag, usage string, do func(context.Context, experiments.Options, bool) error,
) *cobra.Command {
	var on bool
	c := a.onConfig(name, short, func(ctx context.Context, o experiments.Options) error { return do(ctx, o, on) })
	c.Flags().BoolVar(&on, flag, false, usage)
	return c
}

func plan(ctx context.Context, o experiments.Options, runs bool) error {
	if runs {
		return experiments.PlanRuns(ctx, o)
	}
	return experiments.Plan(ctx, o)
}

func report(ctx context.Context, o experiments.Options, published bool) error {
	if published {
		o.Overrides = append(o.Overrides, "report.published=true")
	}
	return experiments.Report(ctx, o)
}

// submit has the jobs run this very program.
func submit(ctx context.Context, o experiments.Options, dry bool) (err error) {
	o.Program, err = os.Executable()
	if err != nil {
		return err
	}
	return experiments.Submit(ctx, o, dry)
}

func oneConfig(c *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("name a config, as in `%s quickstart`; see `%[1]s --help`", c.CommandPath())
	}
	_, notBuiltIn := fs.Stat(configs.Files, args[0]+".toml")
	if _, err := os.Stat(args[0]); err != nil && notBuiltIn != nil {
		if similar := c.SuggestionsFor(args[0]); len(similar) > 0 {
			return fmt.Errorf("%s is no command and no file (did you mean %s?)", args[0], similar[0])
		}
	}
	if len(args) > 1 {
		return fmt.Errorf("`%s` takes one config, not %q; see `%[1]s --help`", c.CommandPath(), args)
	}
	return nil
}
