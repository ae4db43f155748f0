package main

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"runexp/configs"
	. "runexp/internal/testenv"
	"runexp/models"
)

func TestAPlanLeadsWithTotalsAndListsRunsOnRequest(t *testing.T) {
	p := newProject(t)
	sets := []string{"variants.a={}", "variants.b.train.epochs=1", "train.grad_accum=[10, 20]"}
	out := p.do(0, "plan", sets...).stdout
	Equal(t, "start", strings.Split(out, "\n")[:2], []string{"Plan of tiny", "17 runs: 0 done, 0 failed, 17 to do."})
	words := strings.Join(strings.Fields(out), " ")
	Has(t, words, "a 0% 1 0 0 1", "a 30% 4 0 0 4", "a 100% 4 0 0 4", "a all 9 0 0 9", "b 0% 0 0 0 0", "b all 8 0 0 8")
	Has(t, words, "At 30%, a sample has fewer examples than train.batch_size × grad_accum")
	Equal(t, "runs that nobody asked for", len(runName.FindAllString(out, -1)), 0)
	Equal(t, "runs", len(p.names(sets...)), 17)
}

func TestAPlanNeedsNoHubForABuiltInModel(t *testing.T) {
	Slow(t)
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
	p := newProject(t)
	out := p.do(0, "plan --runs", "model.name=cross-encoder/nli-MiniLM2-L6-H768")
	Has(t, out.stdout, "7 runs: 0 done", "Time: about", "\n?  ")
	Has(t, out.stderr, "a token for each word")
	Has(t, p.do(exitUsage, "plan", "model.name=some/model").stderr, "some/model")
	Has(t, p.do(exitUsage, "", "model.name=cross-encoder/nli-MiniLM2-L6-H768").stderr, "the hub does not give it")

	modelName := regexp.MustCompile(`name = "(\S+/\S+)"`)
	for _, file := range Must(fs.Glob(configs.Files, "*.toml"))(t) {
		for _, match := range modelName.FindAllStringSubmatch(string(Must(configs.Files.ReadFile(file))(t)), -1) {
			Equal(t, match[1]+" has an outline", models.Outline(models.Source{Name: match[1]}) != nil, true)
		}
	}
}
