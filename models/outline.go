package models

import (
	_ "embed"
	"encoding/json"

	"runexp/models/internal/tokenize"
)

// outlines has, by hub id, the part of config.json that gives the size and the classes of each built-in model.
//
//go:embed outlines.json
var outlines []byte

// Outline returns a stand-in for a model that a built-in config names, or nil for any other. It needs no file, and
// serves only to estimate time and memory: it has no weights, and takes each word or punctuation mark for one token.
// Its Revision and Digest are the source's.
func Outline(s Source) *Checkpoint {
	var configs map[string]json.RawMessage
	_ = json.Unmarshal(outlines, &configs) // a test checks the file
	config, err := parseConfig(configs[s.Name])
	if err != nil {
		return nil
	}
	c := &Checkpoint{Revision: s.Revision, Digest: s.Digest, config: config, outline: true}
	c.headless = c.lacksHead()
	c.tokenizer, err = wordCounter()
	if err != nil || c.nameOutputs(s) != nil {
		return nil
	}
	return c
}

// wordCounter returns a tokenizer that knows no word, and so has one token for each.
func wordCounter() (*tokenize.Tokenizer, error) {
	text, err := tokenize.FromWordList([]byte("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n"), tokenize.BERTSettings{})
	if err != nil {
		return nil, err
	}
	return tokenize.Parse(text)
}
