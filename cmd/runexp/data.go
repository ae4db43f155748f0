package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"runexp/data"
	"runexp/internal/answersheet"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
	"runexp/results"
)

// readingFlags say how to understand a sheet.
type readingFlags struct {
	questions, labels, scale, encoding string
	graded, columns                    []string
	keepZeros                          bool
}

func addReadingFlags(c *cobra.Command) *readingFlags {
	f := new(readingFlags)
	flags := c.Flags()
	flags.StringVar(&f.questions, "questions", "", "a second `file`, of questions and references")
	flags.StringArrayVar(&f.graded, "graded", nil, "a `file` that grades some of the answers")
	flags.StringArrayVar(&f.columns, "column", nil, "name a column: `role=NAME`, for "+roles())
	flags.StringVar(&f.labels, "labels", "", "2-way, 3-way, 5-way, scores, or your `classes`, as good,fair,poor")
	flags.StringVar(&f.scale, "scale", "", "the `scores`, as 0-5 or '0-5 by 0.5'")
	flags.BoolVar(&f.keepZeros, "keep-zeros", false, "the zeros in a platform's export are your grades, and not unmarked")
	addEncodingFlag(c, &f.encoding)
	return f
}

func addEncodingFlag(c *cobra.Command, encoding *string) {
	c.Flags().StringVar(encoding, "encoding", "", "the `encoding` of text files that are not UTF-8, such as windows-1252")
}

func checkEncodingFlag(encoding string) error {
	if err := sheet.Encoding(encoding).Check(); err != nil {
		return fmt.Errorf("--encoding: %w", err)
	}
	return nil
}

func roles() string { return strings.Join(answersheet.Roles(), ", ") }

func (f *readingFlags) options() (data.Options, error) {
	o := data.Options{Questions: f.questions, Graded: f.graded, Columns: map[string][]string{}, Encoding: f.encoding}
	o.Zeros = f.keepZeros
	if err := checkEncodingFlag(f.encoding); err != nil {
		return o, err
	}
	if f.labels != "" {
		spec, err := scheme.ParseLabels(strings.Split(f.labels, ","))
		if err != nil {
			return o, fmt.Errorf("--labels %w", err)
		}
		o.Scheme = spec
	}
	if f.scale != "" {
		scale, err := scheme.ParseScale(f.scale)
		if err != nil {
			return o, fmt.Errorf("--scale: %w", err)
		}
		o.Scheme.Scale = &scale
	}
	for _, column := range f.columns {
		role, name, _ := strings.Cut(column, "=")
		if name == "" || !slices.Contains(answersheet.Roles(), role) {
			return o, fmt.Errorf("--column %s: write role=NAME, where the role is one of %s", column, roles())
		}
		o.Columns[role] = append(o.Columns[role], name)
	}
	return o, nil
}

func (a app) dataCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "data NAME...",
		Short: "Describe data sets: built-in names, or your own files",
		Args:  cobra.MinimumNArgs(1),
	}
	reading := addReadingFlags(c)
	c.RunE = func(c *cobra.Command, names []string) error {
		o, err := reading.options()
		if err != nil {
			return err
		}
		sets, err := a.load(c.Context(), o, names)
		if err != nil {
			return err
		}
		return a.print(results.Describe(sets))
	}
	return c
}

func (a app) load(ctx context.Context, o data.Options, names []string) ([]*data.Dataset, error) {
	defer a.display.clear()
	var all []*data.Dataset
	for _, name := range names {
		sets, err := o.Load(ctx, name, a.display.download)
		if err != nil {
			return nil, err
		}
		all = append(all, sets...)
	}
	return all, nil
}
