package main

import (
	"path/filepath"
	"testing"

	. "runexp/internal/testenv"
)

func TestEveryFamilyLearnsFromAnAugmentedSample(t *testing.T) {
	Slow(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	p := newProject(t)
	tinyBERT := filepath.ToSlash(Path("tiny-bert"))
	sets := oneCell("augment.references=2", "embedding.encoder="+tinyBERT, "lstm.vectors="+tinyBERT, "lstm.hidden=4")
	kinds := []string{"features", "embedding", "lstm"}
	for _, kind := range kinds {
		sets = append(sets, "variants."+kind+".model.kind="+kind)
	}
	p.do(0, "", sets...)
	for _, kind := range kinds {
		run := p.record(p.row("variant", kind, "split", "ua"))
		Equal(t, kind+" has further references", run.Augmented.Pairs > 0, true)
	}
	refused := p.do(exitUsage, "plan", append(sets, "lstm.reads=answer")...)
	Has(t, refused.stderr, "augment.references", "reads no reference")
}
