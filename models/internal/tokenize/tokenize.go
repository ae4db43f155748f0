// Package tokenize turns text into the token ids of a tokenizer.json.
//
// sugarme/tokenizer reads the file and its model. Normalizing and cutting text into
// words is done here, because that library's pipeline differs from Hugging Face's on
// runs of white space and on non-ASCII text, and reads "</s>" in an answer as a separator.
package tokenize

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/sugarme/tokenizer"
	"github.com/sugarme/tokenizer/pretrained"
)

// A Tokenizer is not safe for concurrent use.
type Tokenizer struct {
	// Start, Between and End are the special tokens round a pair of texts. Any of them may be empty.
	Start, Between, End []int32
	// Blanks are the tokens that tell nothing of a word: a bare space, and the unknown token of a Unigram model.
	Blanks []int32
	// Largest is the largest id.
	Largest int
	// Angled is set if the special tokens are RoBERTa's <s> and </s>, and not BERT's [CLS] and [SEP].
	Angled bool
	// AngledPadding is set if it has <pad> and <unk>, and not [PAD] and [UNK]. ALBERT has those with BERT's [CLS].
	AngledPadding bool

	// A text goes through these in turn.
	rawWords        addedWords
	normalize       func(text string) string
	normalizedWords addedWords
	words           splitter
	cut             func(word string) []int32 // gives a word's subwords

	// relative is set for the tokenizers of BERT's relatives, whose special tokens are known by their names.
	relative bool

	model tokenizer.Model
	known map[string][]int32 // caches cut
	lacks []string           // tokens that were asked for and are not in the vocabulary
}

// A splitter cuts normalized text into words. First is false for text that follows an added word.
type splitter func(text string, first bool) iter.Seq[string]

// These bound the memory of the word cache. For Llama 2 a whole text is one word.
const (
	maxKnown       = 1 << 20
	maxKnownLength = 256 // bytes
)

// Parse reads a tokenizer.json. Its truncation and padding are ignored.
func Parse(text []byte) (t *Tokenizer, err error) {
	defer func() {
		// The library asserts the types of what it reads.
		if r := recover(); r != nil {
			err = fmt.Errorf("malformed tokenizer: %v", r)
		}
	}()
	var c tokenizer.Config
	if err := json.Unmarshal(text, &c); err != nil {
		return nil, err
	}
	if c.Model == nil {
		return nil, errors.New("no model section")
	}
	t = &Tokenizer{known: map[string][]int32{}, relative: isRelativeOfBERT(&c)}
	if !t.relative {
		if err := t.usePostProcessor(c.PostProcessor); err != nil {
			return nil, err
		}
	}
	t.markSpecial(c.AddedTokens)
	if err := t.use(&c); err != nil {
		return nil, err
	}
	t.AngledPadding = t.AngledPadding || t.Angled
	if err := t.addWords(c.AddedTokens); err != nil {
		return nil, err
	}
	if len(t.lacks) > 0 {
		return nil, fmt.Errorf("the vocabulary lacks %q", t.lacks[0])
	}
	return t, nil
}

// use sets up the model. Older files give it no type, so it is told from the other sections.
func (t *Tokenizer) use(c *tokenizer.Config) error {
	if isUnigram(c) {
		return t.useUnigram(c)
	}
	if isWordPiece(c) {
		return t.useWordPiece(c)
	}
	return t.useBPE(c)
}

func isUnigram(c *tokenizer.Config) bool {
	_, scored := c.Model["vocab"].([]any)
	return scored
}

func isWordPiece(c *tokenizer.Config) bool { return c.PreTokenizer["type"] == "BertPreTokenizer" }

// load has the library read the vocabulary.
func (t *Tokenizer) load(c *tokenizer.Config) (err error) {
	t.model, err = pretrained.CreateModel(c)
	if err != nil {
		return err
	}
	for token, id := range t.model.GetVocab() {
		if token == "Ġ" || token == "▁" {
			t.Blanks = append(t.Blanks, int32(id))
		}
		if id < 0 || id > math.MaxInt32 {
			return fmt.Errorf("the vocabulary has the id %d", id)
		}
		t.Largest = max(t.Largest, id)
	}
	return nil
}

// id looks up a token that the tokenizer needs. Parse fails if it is missing.
func (t *Tokenizer) id(token string) int32 {
	id, ok := t.model.TokenToId(token)
	if !ok {
		t.lacks = append(t.lacks, token)
	}
	return int32(id)
}
