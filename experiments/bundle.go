package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"runexp/experiments/internal/bundle"
	"runexp/experiments/internal/config"
	"runexp/experiments/internal/stored"
	"runexp/internal/atomicfile"
	"runexp/internal/store"
	"runexp/internal/version"
	"runexp/results"
)

// A Packing says what goes into a bundle.
type Packing struct {
	// Path is OUT/NAME.zip if it is "".
	Path string
	// Texts adds students' answers. Lean leaves out the probabilities and all texts.
	Texts, Lean bool
}

// Bundle packs an experiment as one zip file, from which Report gives the same tables.
func Bundle(ctx context.Context, o Options, p Packing) error {
	return writeBundle(ctx, newCommand(o), p)
}

func writeBundle(ctx context.Context, c command, p Packing) error {
	e, err := openForReading(ctx, c)
	if err != nil {
		return err
	}
	path := cmp.Or(p.Path, filepath.Join(c.Out, e.Config.Name+".zip"))
	if err := bundle.CheckOutput(path); err != nil {
		return err
	}
	gathered, err := gather(ctx, e)
	if err != nil {
		return err
	}
	source := bundle.Source{
		Experiment: gathered,
		Config:     e.Config.Resolved(),
		Manifest:   e.Manifest.Manifest,
		Store:      e.Store,
		Texts:      p.Texts,
		Lean:       p.Lean,
		Inputs:     inputsOf(e),
		Note:       c.Note,
	}
	for _, corpus := range e.Corpora {
		source.Data = append(source.Data, corpus.DataID)
	}
	source.Data = append(source.Data, e.AnnotatorIDs()...)
	if err := bundle.Write(path, source); err != nil {
		return err
	}
	if s := statusOf(e); s.Untested > 0 {
		c.note("%s is not complete: %d test scores are missing", e.Config.Name, s.Untested)
	}
	if version.Commit() == "" {
		c.note("this runexp does not know its commit, so the bundle has none; `make build` gives one that does")
	}
	return c.print(path + "\n")
}

// Restore merges the bundle that Config names into the store, and writes its config as OUT/NAME/restored.toml.
// Records that the store has stay as they are. A bundle that is refused changes nothing.
func Restore(ctx context.Context, o Options) error {
	c := newCommand(o)
	if len(c.Overrides) > 0 {
		return errors.New("--restore takes no --set")
	}
	b, settings, err := openBundle(c)
	if err != nil {
		return err
	}
	added, held, err := b.Restore(ctx, store.Store{Dir: c.Out}, settings.Name)
	if err != nil {
		return err
	}
	path := filepath.Join(c.Out, settings.Name, config.RestoredFile)
	switch err := atomicfile.Create(path, []byte(b.Config())); {
	case errors.Is(err, fs.ErrExist):
		c.note("kept %s, which was there", path)
	case err != nil:
		return err
	}
	for _, command := range settings.Commands() {
		c.note("running this config may run the command %s on this machine; do that only if you trust it", command)
	}
	return c.print(fmt.Sprintf("restored %s: %d records are new, and the store had %d\nTo go on: runexp %q --out %q\n",
		settings.Name, added, held, path, c.Out))
}

func openBundle(c command) (*bundle.Bundle, *config.Config, error) {
	b, err := bundle.Open(c.Config)
	if err != nil {
		return nil, nil, err
	}
	settings, err := config.Parse(c.Config+": config.toml", b.Config(), c.Overrides, c.kinds())
	return b, settings, err
}

func reportBundle(ctx context.Context, c command) error {
	e, err := readBundle(ctx, c)
	if err != nil {
		return err
	}
	return c.write(e, []string{c.Config})
}

func readBundle(ctx context.Context, c command) (*results.Experiment, error) {
	for _, override := range c.Overrides {
		section := strings.TrimSpace(override[:max(0, strings.IndexAny(override, ".="))])
		if section != "report" && section != "cost" {
			return nil, fmt.Errorf("--set %s: a bundle's report takes only the keys of [report] and [cost]; "+
				"for others, restore it with `runexp bundle --restore`", override)
		}
	}
	b, settings, err := openBundle(c)
	if err != nil {
		return nil, err
	}
	if settings.Cost.Note != "" {
		c.Note(settings.Cost.Note)
	}
	e, note, err := b.Experiment(ctx, *stored.ReportConfig(settings), c.Download)
	if note != "" {
		c.Note(note)
	}
	return e, err
}
