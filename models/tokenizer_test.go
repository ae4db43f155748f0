package models

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runexp/internal/compute/cpu"
	"runexp/internal/hub/hubtest"
	. "runexp/internal/testenv"
	"runexp/models/internal/tensors"
)

// tokenizerIDs is what tools/tokenizer_fixtures.py saw: for each tokenizer, the ids of each text.
type tokenizerIDs struct {
	Texts      []string
	Local, Hub map[string][][]int32
}

func (e tokenizerIDs) check(t *testing.T, c *Checkpoint, want [][]int32) {
	t.Helper()
	for i, text := range e.Texts {
		Equal(t, fmt.Sprintf("%+q", text), fmt.Sprint(c.tokenizer.Encode(text)), fmt.Sprint(want[i]))
	}
}

// withTokenizer returns a BERT whose weights are 0, with room for any of the fixtures' tokenizers.
func withTokenizer(t *testing.T, fixture string) string {
	const text = `{"model_type": "bert", "vocab_size": 1000, "hidden_size": 8, "intermediate_size": 8,
		"num_hidden_layers": 1, "num_attention_heads": 1,
		"id2label": {"0": "entailment", "1": "neutral", "2": "contradiction"}}`
	dir := Copy(t, filepath.Join("tokenizers", fixture))
	Write(t, filepath.Join(dir, configFile), text)
	var entries []tensors.Entry
	for _, p := range Must(parseConfig([]byte(text)))(t).network(3, nil).List {
		for _, name := range p.Names {
			entries = append(entries, tensors.Entry{Name: name, Shape: p.Shape(), Read: func([]float32) error { return nil }})
		}
	}
	file := Must(os.Create(filepath.Join(dir, weightsFile)))(t)
	Check(t, tensors.Save(file, entries))
	Check(t, file.Close())
	return dir
}

func exportAsItIs(t *testing.T, c *Checkpoint) string {
	d := cpu.Open(cpu.Options{})
	defer d.Close()
	m := Must(c.Load(t.Context(), d, nil))(t)
	defer m.Close()
	Check(t, m.Reset(1))
	dir := t.TempDir()
	Check(t, m.Export(dir))
	Check(t, Metadata{Labels: c.Labels, Template: thesis(64)}.Write(dir))
	return dir
}

func TestEachFormOfTokenizerGivesHuggingFacesTokensAlsoAfterAnExport(t *testing.T) {
	expected := JSON[tokenizerIDs](t, "tokenizers", "expected.json")
	for fixture, want := range expected.Local {
		t.Run(fixture, func(t *testing.T) {
			c := open(t, withTokenizer(t, fixture))
			expected.check(t, c, want)
			expected.check(t, open(t, exportAsItIs(t, c)), want)
		})
	}
}

func TestSentenceEncodersAndAnOldBERTGiveHuggingFacesTokens(t *testing.T) {
	expected := JSON[tokenizerIDs](t, "tokenizers", "expected.json")
	for name, want := range expected.Hub {
		t.Run(name, func(t *testing.T) {
			t.Setenv("HF_HUB_CACHE", t.TempDir())
			NeedHub(t, name)
			expected.check(t, Must(Open(t.Context(), Source{Name: name, SkipWeights: true}))(t), want)
		})
	}
}

func TestASeparatorThatWasAddedAsAWordStaysText(t *testing.T) {
	dir := withTokenizer(t, "roberta-added")
	want := open(t, dir).tokenizer.Encode("a </s> b")
	unmarked := strings.ReplaceAll(Read(t, dir, tokenizerFile), `"special":true`, `"special":false`)
	Write(t, filepath.Join(dir, tokenizerFile), unmarked)
	Equal(t, "ids", open(t, dir).tokenizer.Encode("a </s> b"), want)
}

func TestATokenizerThatDoesNotFitIsRefused(t *testing.T) {
	dir := Copy(t, "tiny-bert")
	Write(t, filepath.Join(dir, tokenizerFile), Read(t, Path("tokenizers", "bert-added", tokenizerFile)))
	Fails(t, Err(Open(t.Context(), Source{Name: dir})), "the model's vocab_size is")

	dir = withTokenizer(t, "bert-list")
	Write(t, filepath.Join(dir, tokenizerConfigFile), `{"tokenizer_class": "BertJapaneseTokenizer"}`)
	Fails(t, Err(Open(t.Context(), Source{Name: dir})), wordListFile, `"BertJapaneseTokenizer" is not supported`)
}

func TestTheExportOfABERTWithXLMRoBERTasTokenizerDescribesItsTraining(t *testing.T) {
	dir := exportAsItIs(t, open(t, withTokenizer(t, "xlm-roberta-added")))
	Has(t, Read(t, dir, tokenizerConfigFile), `"cls_token": "\u003cs\u003e"`, "token_type_ids")
	var content struct {
		Processor struct {
			Pair []map[string]struct {
				Segment int `json:"type_id"`
			}
		} `json:"post_processor"`
	}
	Check(t, json.Unmarshal([]byte(Read(t, dir, tokenizerFile)), &content))
	var segments []int
	for _, part := range content.Processor.Pair {
		for _, piece := range part {
			segments = append(segments, piece.Segment)
		}
	}
	Equal(t, "segments", segments, []int{0, 0, 0, 0, 1, 1})
}

func TestAWordListFromTheHubOpensOfflineWithItsSettings(t *testing.T) {
	hubtest.New(t, withTokenizer(t, "bert-list-cased"))
	online := open(t, hubtest.ID)
	t.Setenv("HF_HUB_OFFLINE", "1")
	offline := open(t, hubtest.ID)
	Equal(t, "files", offline.tokenizerFiles, []string{tokenizerConfigFile, wordListFile})
	Equal(t, "digest", offline.Digest, online.Digest)
}

func TestACachedWordListDoesNotDisplaceTheHubsTokenizer(t *testing.T) {
	dir := Copy(t, "tiny-bert")
	Write(t, filepath.Join(dir, wordListFile), Read(t, Path("tokenizers", "bert-list", wordListFile)))
	hubtest.New(t, dir)
	addToCache(t, wordListFile)
	Equal(t, "digest", open(t, hubtest.ID).Digest, open(t, Path("tiny-bert")).Digest)
}
