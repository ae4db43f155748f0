package models

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/data"
	"runexp/internal/compute/cpu"
	"runexp/internal/rng"
	. "runexp/internal/testenv"
)

func thesis(maxTokens int) Template {
	return Template{
		Premise:    []string{"question", "answer"},
		Hypothesis: []string{"reference"},
		Separator:  " ",
		MaxTokens:  maxTokens,
	}
}

func open(t *testing.T, name string) *Checkpoint {
	return Must(Open(t.Context(), Source{Name: name}))(t)
}

// edited returns a copy of the tiny checkpoint, with text in one file replaced.
func edited(t *testing.T, file string, oldnew ...string) string {
	dir := Copy(t, "tiny-roberta")
	Write(t, filepath.Join(dir, file), strings.NewReplacer(oldnew...).Replace(Read(t, dir, file)))
	return dir
}

func checkTexts(t *testing.T, c *Checkpoint, want Expected) {
	for text, ids := range want.Texts {
		Equal(t, fmt.Sprintf("%q", text), c.tokenizer.Encode(text), ids)
	}
}

// These include "a\n\nb" and a typed "</s>", where sugarme/tokenizer's own pipeline differs.
func TestMessyTextHasHuggingFacesTokens(t *testing.T) {
	for _, folder := range Must(filepath.Glob(Path("tiny-*")))(t) {
		checkTexts(t, open(t, folder), JSON[Expected](t, filepath.Base(folder), "expected.json"))
	}
}

func TestTheWholeCorpusHasHuggingFacesTokens(t *testing.T) {
	NeedCorpus(t)
	for _, file := range Must(filepath.Glob(Path("hub-*.json")))(t) {
		want := JSON[Expected](t, filepath.Base(file))
		if want.Pairs == 0 { // package tokenize checks it
			continue
		}
		t.Run(want.Name, func(t *testing.T) {
			NeedHub(t, want.Name)
			c := Must(Open(t.Context(), Source{Name: want.Name, SkipWeights: true}))(t)
			checkTexts(t, c, want)
			var lines []string
			for _, name := range []string{"scientsbank", "beetle"} {
				d := Must(data.Load(t.Context(), name, nil))(t)[0]
				for _, a := range d.All() {
					q := d.Questions[a.Question]
					e := Must(
						c.Encode(thesis(512), Texts{Question: q.Text, Answer: a.Text, Reference: q.References[0].Text}, a.Label),
					)(
						t,
					)
					lines = append(lines, fmt.Sprintln(a.ID, strings.Trim(fmt.Sprint(e.Tokens), "[]")))
				}
			}
			slices.Sort(lines)
			Equal(t, "pairs", []int{len(lines), want.Pairs}, []int{16003, 16003})
			Equal(t, "checksum", fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(lines, "")))), want.SHA256)
		})
	}
}

// sugarme/tokenizer would cut both sides.
func TestTruncationCutsTheQuestionFirstAndTheReferenceLast(t *testing.T) {
	c := open(t, Path("tiny-roberta"))
	for _, sizes := range [][2][3]int{
		// The tokens of the question, the answer and the reference, before and after.
		{{20, 20, 20}, {20, 20, 20}},
		{{500, 20, 30}, {50, 20, 30}},
		{{10, 500, 30}, {0, 70, 30}},
		{{10, 500, 500}, {0, 25, 75}},
		{{10, 5, 500}, {0, 5, 95}},
	} {
		n := sizes[0]
		template := thesis(104)
		template.Separator = ""
		e := Must(
			c.Encode(template,
				Texts{Question: strings.Repeat("#", n[0]), Answer: strings.Repeat("Q", n[1]), Reference: strings.Repeat("%", n[2])},
				"correct"),
		)(
			t,
		)
		var got [3]int
		for i, letter := range []string{"#", "Q", "%"} {
			id := c.tokenizer.Encode(letter)[0]
			got[i] = len(slices.DeleteFunc(slices.Clone(e.Tokens), func(other int32) bool { return other != id }))
		}
		Equal(t, "kept", got, sizes[1])
		Equal(t, "truncated", e.Truncated, sizes[0] != sizes[1])
	}
}

func TestClassesGoByName(t *testing.T) {
	Equal(t, "labels", open(t, Path("tiny-roberta")).Labels, []string{"incorrect", "correct", "contradictory"})
	s := Source{Name: edited(t, configFile, "NEUTRAL", "LABEL_0", "ENTAILMENT", "LABEL_1", "CONTRADICTION", "LABEL_2")}
	Fails(t, Err(Open(t.Context(), s)), "LABEL_0, LABEL_1, LABEL_2", "--classes")
	s.Classes = map[string]string{"LABEL_0": "entailment", "LABEL_1": "neutral", "LABEL_2": "contradiction"}
	Equal(t, "mapped", Must(Open(t.Context(), s))(t).Labels, []string{"correct", "incorrect", "contradictory"})
}

func TestAnEncoderWithNoHeadGetsASeededOne(t *testing.T) {
	c := open(t, edited(t, weightsFile, "classifier.", "lm_head.xy."))
	d := cpu.Open(cpu.Options{})
	defer d.Close()
	m := Must(c.Load(t.Context(), d, nil))(t)
	defer m.Close()
	weights := func(seed int64) []float32 {
		Check(t, m.Reset(seed))
		return slices.Clone(m.Params().Value.Host)
	}
	Equal(t, "new, same, same with another seed",
		[]bool{c.NewHead, slices.Equal(weights(1), weights(1)), slices.Equal(weights(1), weights(2))},
		[]bool{true, true, false})
}

func TestADamagedCheckpointIsNamedWithTheCause(t *testing.T) {
	weights := Read(t, Path("tiny-roberta", weightsFile))
	for _, c := range [][4]string{
		{configFile, `"roberta"`, `"gpt2"`, `model_type "gpt2" is not supported`},
		{configFile, `"num_attention_heads": 2`, `"num_attention_heads": 0`, "out of range"},
		{configFile, `"intermediate_size": 40`, `"intermediate_size": 48`, "config.json implies [48 24]"},
		{configFile, `"num_hidden_layers": 2`, `"num_hidden_layers": 3`, "no tensor roberta.encoder.layer.2"},
		{configFile, `}`, ``, configFile},
		{tokenizerFile, `"vocab"`, `"words"`, tokenizerFile},
		{weightsFile, weights, weights[:len(weights)/2], "ends before its tensors do"},
		{weightsFile, weights, "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
	} {
		dir := edited(t, c[0], c[1], c[2])
		Fails(t, Err(Open(t.Context(), Source{Name: dir})), dir, c[3])
	}
	dir := Copy(t, "tiny-roberta")
	Check(t, os.Remove(filepath.Join(dir, weightsFile)))
	Fails(t, Err(Open(t.Context(), Source{Name: dir})), "no model.safetensors")
}

// bert-base-uncased has them. The header keeps its length, since "gamma" and "beta" are no longer.
func TestOldNamesOfLayerNormsLoad(t *testing.T) {
	dir := Copy(t, "tiny-bert")
	d := cpu.Open(cpu.Options{})
	defer d.Close()
	rename := strings.NewReplacer(`LayerNorm.weight"`, `LayerNorm.gamma" `, `LayerNorm.bias"`, `LayerNorm.beta"`)
	old := rename.Replace(Read(t, dir, weightsFile))
	Has(t, Read(t, Write(t, filepath.Join(dir, weightsFile), old)), "LayerNorm.gamma")
	var weights [2][]float32
	for i, folder := range []string{dir, Path("tiny-bert")} {
		m := Must(open(t, folder).Load(t.Context(), d, nil))(t)
		Check(t, m.Reset(1))
		weights[i] = slices.Clone(m.Params().Value.Host)
		m.Close()
	}
	Equal(t, "weights", weights[0], weights[1])
}

func TestOtherFilesGiveTheSameModel(t *testing.T) {
	d := cpu.Open(cpu.Options{})
	defer d.Close()
	weights := func(c *Checkpoint) []float32 {
		m := Must(c.Load(t.Context(), d, nil))(t)
		defer m.Close()
		Check(t, m.Reset(1))
		return slices.Clone(m.Params().Value.Host)
	}
	asTorch := func(content string) string {
		dir := Copy(t, "tiny-roberta")
		Check(t, os.Remove(filepath.Join(dir, weightsFile)))
		return filepath.Dir(Write(t, filepath.Join(dir, "pytorch_model.bin"), content))
	}
	want := weights(open(t, Path("tiny-roberta")))
	random := rng.New(1)
	sharded := open(t, Path("formats", "sharded")) // with vocab.json and merges.txt
	Equal(t, "sharded", weights(sharded), want)
	checkTexts(t, sharded, JSON[Expected](t, "tiny-roberta", "expected.json"))
	for _, name := range []string{"zip.bin", "legacy.bin"} {
		good := Read(t, Path("formats", name))
		Equal(t, name, weights(open(t, asTorch(good))), want)
		for range 10 {
			Fails(t, Err(Open(t.Context(), Source{Name: asTorch(good[:random.IntN(len(good))])})), "pytorch_model.bin")
		}
	}
	Fails(t, Err(Open(t.Context(), Source{Name: asTorch(Read(t, Path("formats", "code.bin")))})),
		".print, which is never run")
}

func TestAModelOfOneSchemeRefusesAnother(t *testing.T) {
	Fails(t, Err(open(t, Path("model-v1")).For(Task{Labels: []string{"correct", "incorrect"}})),
		"not the grades of this data")
	Fails(t,
		Err(open(t, Path("tiny-roberta")).For(Task{Labels: []string{"a", "b"}, NLI: map[string]string{"c": "neutral"}})),
		`"c" is given an NLI class`)
}
