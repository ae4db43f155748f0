package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"runexp/experiments"
)

func (a app) bundleCommand() *cobra.Command {
	var p experiments.Packing
	var restore bool
	const short = "Pack an experiment as one file, or merge such a file into the store"
	c := a.onConfig("bundle", short, func(ctx context.Context, o experiments.Options) error {
		if !restore {
			return experiments.Bundle(ctx, o, p)
		}
		if p != (experiments.Packing{}) {
			return errors.New("--restore takes no --output, --text or --lean; --out names the store")
		}
		return experiments.Restore(ctx, o)
	})
	c.Example = "  runexp bundle quickstart -o quickstart.zip\n" +
		"  runexp report quickstart.zip\n" +
		"  runexp bundle --restore quickstart.zip"
	c.Flags().StringVarP(&p.Path, "output", "o", "", "the `file` (default: OUT/NAME.zip)")
	c.Flags().BoolVar(&p.Texts, "text", false, "include students' answers, and their ids")
	c.Flags().BoolVar(&p.Lean, "lean", false, "leave out the probabilities and all texts; such a bundle only reports")
	c.MarkFlagsMutuallyExclusive("text", "lean")
	c.Flags().BoolVar(&restore, "restore", false, "take a bundle in place of CONFIG, and merge it into the store")
	return c
}
