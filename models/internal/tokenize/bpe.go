package tokenize

import (
	"errors"
	"fmt"
	"maps"

	"github.com/sugarme/tokenizer"
	"github.com/sugarme/tokenizer/model/bpe"
)

// A mergeModel is the vocabulary and the merges of a BPE.
type mergeModel struct {
	vocabulary map[string]int
	merges     bpe.Merges
	special    map[int32]bool
	wholeWords bool // a word that is in the vocabulary needs no merges
}

// id looks up a token that text may produce.
func (m mergeModel) id(token string) (int32, bool) {
	id, ok := m.vocabulary[token]
	return int32(id), ok && !m.special[int32(id)]
}

// useBPE sets up byte-pair encoding, from bytes or from characters.
func (t *Tokenizer) useBPE(c *tokenizer.Config) (err error) {
	t.normalize, err = normalizer(c.Normalizer)
	if err != nil {
		return err
	}
	m, err := t.loadMerges(c)
	if err != nil {
		return err
	}
	if t.relative {
		t.Start = []int32{t.id("<s>")}
		t.End = []int32{t.id("</s>")}
		t.Between = []int32{t.End[0], t.End[0]}
		t.Angled = true
	}
	all := steps(c.PreTokenizer, "pretokenizers")
	if len(all) > 0 && all[len(all)-1]["type"] == "ByteLevel" {
		return t.useByteLevel(c, m, all)
	}
	if c.Model["byte_fallback"] != true {
		return errors.New("a BPE tokenizer needs the ByteLevel pre-tokenizer last, or byte_fallback")
	}
	return t.useByteFallback(m, all)
}

func (t *Tokenizer) loadMerges(c *tokenizer.Config) (mergeModel, error) {
	if c.Model["type"] != nil && c.Model["type"] != "BPE" {
		return mergeModel{}, fmt.Errorf("the model %v is not supported with this pre-tokenizer", c.Model["type"])
	}
	for _, option := range []string{"continuing_subword_prefix", "end_of_word_suffix"} {
		if c.Model[option] != nil && c.Model[option] != "" {
			return mergeModel{}, fmt.Errorf("a BPE tokenizer with %s is not supported", option)
		}
	}
	c.Model["type"] = "BPE"
	c.Model["dropout"] = nil
	if err := t.load(c); err != nil {
		return mergeModel{}, err
	}
	m := mergeModel{
		vocabulary: t.model.GetVocab(),
		merges:     *t.model.(*bpe.BPE).Merges,
		special:    t.specialIDs(c.AddedTokens),
		wholeWords: c.Model["ignore_merges"] == true,
	}
	maps.DeleteFunc(m.merges, func(_ bpe.Pair, to bpe.PairVal) bool { return m.special[int32(to.NewId)] })
	return m, nil
}
