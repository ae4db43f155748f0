package config

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/configs"
	"runexp/grader/kinds"
	. "runexp/internal/testenv"
	"runexp/train"
)

func loadUsual(path string, overrides []string) (*Config, error) {
	return Load(path, overrides, kinds.All())
}

func TestEveryBuiltInConfigLoads(t *testing.T) {
	for _, name := range Must(fs.Glob(configs.Files, "*.toml"))(t) {
		stem := strings.TrimSuffix(name, ".toml")
		for _, spelling := range []string{stem, name, "configs/" + name, "../../../configs/" + name} {
			Equal(t, spelling, Must(loadUsual(spelling, nil))(t).Name, stem)
		}
	}
}

func TestTheDefaultsAreTheThesissProtocol(t *testing.T) {
	v := Must(loadUsual(Write(t, filepath.Join(t.TempDir(), "c.toml"), "name = 'c'"), nil))(t).Variants[0]
	var grid [][2]float64
	for _, p := range v.Grid {
		grid = append(grid, [2]float64{p.LearningRate, float64(p.Window)})
	}
	Equal(t, "grid", grid, [][2]float64{{1e-5, 32}, {1e-5, 128}, {5e-5, 32}, {5e-5, 128}, {4e-6, 32}, {4e-6, 128}})
	rest := []any{v.Model.Written, v.Grid[0].Epochs, len(v.Budgets)}
	Equal(t, "the rest", rest, []any{"FacebookAI/roberta-large-mnli", 25, 6})
}

func TestExtendsOverridesAndPaths(t *testing.T) {
	dir := t.TempDir()
	Write(t, filepath.Join(dir, "base", "model", "config.json"), "")
	base := "extends = 'laptop.toml'\nmodel.name = 'model'\ndata.sets = ['x.zip', 'beetle']\nseeds = [4, 5]"
	Write(t, filepath.Join(dir, "base", "b.toml"), base)
	text := "\ufeffextends = 'base/b.toml'\r\n[train]\r\nepochs = 7\r\nwarmup = 0.2\r\n"
	path := Write(t, filepath.Join(dir, "c.toml"), text)
	sets := []string{"train.epochs=9", "name=my run", "sampling.budgets=5%", "validation.counts.beetle=none"}
	c := Must(loadUsual(path, sets))(t)
	v := c.Variants[0]
	values := []any{c.Name, c.Seeds, v.Grid[0].Epochs, v.Grid[0].Warmup, v.Grid[0].LearningRate, v.Budgets[0].String()}
	Equal(t, "values", values, []any{"my run", []int64{4, 5}, 9, 0.2, 5e-5, "5%"})
	Equal(t, "paths", []string{v.Model.Resolved, v.Sets[0].Resolved, v.Sets[1].Resolved},
		[]string{filepath.Join(dir, "base", "model"), filepath.Join(dir, "base", "x.zip"), "beetle"})
	unset := []bool{v.Validation("beetle").UQ == nil, v.Validation("scientsbank").UQ == nil}
	Equal(t, "counts", unset, []bool{true, false})
}

func TestMistakesNameTheFileAndTheKey(t *testing.T) {
	for text, want := range map[string]string{
		"train.learningrate = 1": "unknown key train.learningrate (did you mean learning_rate?)",
		"epochs = 3":             "unknown key epochs (did you mean lstm.epochs or train.epochs?)",
		"[trian]\nepochs = 3":    "did you mean train.epochs?",
		"":                       "sets no key",
		"# to do\n[train]":       "sets no key",
		"extends = []":           "sets no key",
		"model.kind = 'oracle'":  "model.kind: must be one of crossencoder, instant, features",
		"model = {kind = 'majority', baseline = 'overlap'}": "model.kind: is \"majority\", but",
		"model = 'x'":                       "model must be a table",
		"train.epochs.n = 1":                "train.epochs must be a value",
		"train.epochs = '3'":                `train.epochs: must be a whole number from 1 to 10000, not "3"`,
		"train.epochs = 0":                  "train.epochs: must be a whole number",
		"train.learning_rate = [1e-5, nan]": "train.learning_rate: must be a number above 0",
		"train.learning_rate = []":          "train.learning_rate: the list is empty",
		"train.precision = 'fp16'":          "train.precision: must be one of auto, fp32, bf16",
		"seeds = [1, 1]":                    "seeds: 1 is listed twice",
		"sampling.budgets = [0.1]":          "sampling.budgets: 0.1 is not a budget",
		"sampling.budgets = ['5%', '5.0%']": "listed twice",
		"sampling.strategies = ['best']":    "sampling.strategies: must be one of q2s, q2a, random",
		"sampling.shapes.x.q2s.'1%' = '4'":  "is not a shape",
		"sampling.shapes.x.q2s.40 = '4x4'":  "the shape has 16 answers, not 40",
		"sampling.shapes.x.q3s.40 = '4x10'": "unknown key sampling.shapes.x.q3s.40",
		"input.premise = ['question']":      "input: premise and hypothesis must hold the answer",
		"model.classes.LABEL_0 = 'yes'":     "model.classes.LABEL_0: must be one of entailment",
		"variants.a.train.epoch = 1":        "variants.a: unknown key train.epoch (did you mean epochs?)",
		"variants.a.seeds = [2]":            "variants.a: seeds: holds for the whole experiment",
		"variants.a = 3":                    "variants.a: must be a table",
		"variants = 3":                      "variants must be a table",
		"variants.a.start.variant = 'b'":    `no variant named "b" comes before`,
		"variants.a.start.data = 'beetle'":  "needs start.variant",
		"[variants.a]\n[variants.b]\nstart.variant = 'a'\nmodel.name = 'x'":     "has the model and the input of",
		"variants.a.model.baseline = 'overlap'\nvariants.b.start.variant = 'a'": "a trains no model",
		"train.learning_rate.log_uniform = [1e-6, 1e-4]":                        "a range needs train.trials",
		"train.trials = 4": "no key is a range",
		"train.trials = 4\ntrain.warmup.log_uniform = [0, 0.1]": "above 0 for log_uniform",
		"slurm.time = 'soon'":                    "slurm.time: must be minutes",
		"slurm.account = \"a\\nrm x\"":           "slurm.account: must be text on one line",
		"slurm.flags = ['qos']":                  "is not a flag of sbatch",
		"store.save_every = 5":                   "must be a time",
		"name = '../up'":                         "cannot name a folder",
		"name = ''":                              "cannot name a folder",
		"name = '_store'":                        "cannot name a folder",
		"name = 'a'\nname 'b'":                   "line 2",
		"extends = 'mine.toml'":                  "goes in a circle",
		"extends = 'other.toml'":                 "other.toml: no such file",
		"\xff\xfen\x00a\x00m\x00e\x00=\x001\x00": "UTF-16",
		"#" + strings.Repeat("x", maxBytes):      "at most",
	} {
		Fails(t, Err(loadUsual(Write(t, filepath.Join(t.TempDir(), "mine.toml"), text), nil)), "mine.toml", want)
	}
	for set, want := range map[string]string{
		"train.epoch=1":      "--set: unknown key train.epoch (did you mean epochs?)",
		"train.epochs":       "section.key=VALUE",
		"data.sets=[beetle]": "needs quotes",
	} {
		Fails(t, Err(loadUsual("fewshot", []string{set})), want)
	}
}

func TestVariantsOverrideTheRestInTheirOwnOrder(t *testing.T) {
	c := Must(loadUsual(Write(t, filepath.Join(t.TempDir(), "c.toml"), `
		model = {name = "a/b", revision = "v1"}
		[variants."z 1"]
		input.premise = ["answer"]
		[variants.other]
		model.name = "c/d"
		[variants.gone]
		[variants.later]
		start.variant = "z 1"
		train.epochs = 2`), []string{"train.epochs=7", "variants.gone=none"}))(t)
	var got []string
	for _, v := range c.Variants {
		model := v.Model.Written + "@" + v.Model.Revision
		got = append(got, fmt.Sprintln(v.Name, model, v.Template.Premise, v.Grid[0].Epochs, v.Stage()))
	}
	Equal(t, "variants", got, []string{
		"z 1 a/b@v1 [answer] 7 0\n",
		"other c/d@ [question answer] 7 0\n",
		"later a/b@v1 [answer] 2 1\n",
	})
}

func TestRandomSearchIsLogUniformAndKeepsEarlierTrials(t *testing.T) {
	grid := func(trials int) []train.Settings {
		sets := []string{
			"train.learning_rate={log_uniform=[1e-6, 1e-3]}",
			"train.warmup.uniform=[0, 0.2]",
			fmt.Sprint("train.trials=", trials),
		}
		return Must(loadUsual("fewshot", sets))(t).Variants[0].Grid
	}
	all := grid(1500)
	Equal(t, "the first trials, each with both windows", all[:6], grid(3))
	var decades [3]int
	for _, p := range all {
		decades[min(2, int(math.Log10(p.LearningRate/1e-6)))]++
		Equal(t, "warm-up in range", p.Warmup >= 0 && p.Warmup <= 0.2, true)
	}
	if slices.Min(decades[:]) < 880 {
		t.Errorf("draws by decade: %v", decades)
	}
}

func TestAResolvedConfigMeansTheSame(t *testing.T) {
	overrides := []string{
		"variants.'a \"b\"'.input.separator=\"\\n\"",
		"variants.sung=none",
		"validation.counts.beetle=none",
		"train={trials=2, weight_decay={log_uniform=[1e-6, 1e-4]}}",
	}
	describe := func(c *Config) string {
		var all []any
		for _, v := range c.Variants {
			all = append(all, v.Name, v.Kind.Name, v.Model, v.Template, v.Grid, v.Sets, v.Validation("beetle"), v.Stage())
			all = append(all, fmt.Sprint(v.Budgets, v.Strategies, v.Shapes))
		}
		return string(Must(json.Marshal([]any{c.Name, c.Seeds, c.Report.Published, all}))(t))
	}
	for _, name := range Must(fs.Glob(configs.Files, "*.toml"))(t) {
		c := Must(loadUsual(name, overrides))(t)
		again := Must(Parse("resolved", c.Resolved(), nil, kinds.All()))(t)
		Equal(t, name, again.Resolved(), c.Resolved())
		Equal(t, name, describe(again), describe(c))
	}
}

// FuzzParse checks that any text gives an error that names it, or a config that can be written and read again.
func FuzzParse(f *testing.F) {
	for _, name := range Must(fs.Glob(configs.Files, "*.toml"))(f) {
		f.Add(string(Must(configs.Files.ReadFile(name))(f)))
	}
	f.Add("variants.a = [1]\nmodel.classes = {}")
	f.Add("train.trials = 2\ntrain.warmup.uniform = [0, 0.5]\n[variants.'']")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse("mine.toml", text, nil, kinds.All())
		if err != nil {
			Has(t, err.Error(), ".toml")
			return
		}
		again := Must(Parse("mine.toml", c.Resolved(), nil, kinds.All()))(t)
		Equal(t, "variants", len(again.Variants), len(c.Variants))
	})
}
