package config

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/configs"
	"runexp/grader/kinds"
	. "runexp/internal/testenv"
	"runexp/train"
)

func TestOnlyTheThesisAndTheRecordAreReadExactly(t *testing.T) {
	thesis := []string{"thesis", "fewshot", "zeroshot", "crossdomain", "sota", "record"}
	for _, file := range Must(configs.Files.ReadDir("."))(t) {
		name := strings.TrimSuffix(file.Name(), ".toml")
		want := train.Auto
		if slices.Contains(thesis, name) {
			want = train.Exact
		}
		Equal(t, name, Must(Load(name, nil, kinds.All()))(t).Predict, want)
	}
	for text, want := range map[string]train.Precision{"name = 'mine'": train.Auto, "extends = 'fewshot'": train.Exact} {
		c := Must(Load(Write(t, filepath.Join(t.TempDir(), "mine.toml"), text), nil, kinds.All()))(t)
		Equal(t, text, c.Predict, want)
		Equal(t, text+", resolved", Must(Parse("resolved", c.Resolved(), nil, kinds.All()))(t).Predict, want)
	}
}
