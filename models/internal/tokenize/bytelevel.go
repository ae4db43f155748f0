package tokenize

import (
	"errors"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sugarme/tokenizer"
	"github.com/sugarme/tokenizer/pretokenizer"
)

// useByteLevel sets up a BPE that starts from a word's bytes, as those of RoBERTa, ModernBERT, SmolLM2, Llama 3 and
// Qwen do. The last of the pre-tokenizers is ByteLevel.
func (t *Tokenizer) useByteLevel(c *tokenizer.Config, m mergeModel, pretokenizers []map[string]any) error {
	var cuts []cutter
	for _, step := range pretokenizers[:len(pretokenizers)-1] {
		cut, err := pretokenizerStep(step)
		if err != nil {
			return err
		}
		cuts = append(cuts, cut)
	}
	words := inTurn(append(cuts, byteLevel(pretokenizers[len(pretokenizers)-1])))
	t.words = func(text string, _ bool) iter.Seq[string] { return words(text) }

	// The vocabulary spells each byte as a printable character. Those of SmolLM2 and ModernBERT lack some bytes,
	// which Hugging Face then drops.
	var bytes [256][]int32
	for b := range bytes {
		if id, ok := m.id(pretokenizer.BytesChar[uint8(b)]); ok {
			bytes[b] = []int32{id}
		} else if c.Model["unk_token"] != nil || c.Model["byte_fallback"] == true {
			return errors.New("a byte-level BPE with an unknown token or byte_fallback must have every byte")
		}
	}
	t.cut = func(word string) []int32 {
		if m.wholeWords {
			if id, ok := m.id(spellBytes(word)); ok {
				return []int32{id}
			}
		}
		ids := make([]int32, 0, len(word))
		for i := range len(word) {
			ids = append(ids, bytes[word[i]]...)
		}
		return merge(ids, m.merges)
	}
	return nil
}

func spellBytes(word string) string {
	var spelled strings.Builder
	for i := range len(word) {
		spelled.WriteString(pretokenizer.BytesChar[word[i]])
	}
	return spelled.String()
}

// byteLevel returns the cuts that a ByteLevel pre-tokenizer makes.
func byteLevel(step map[string]any) cutter {
	prefixSpace := step["add_prefix_space"] == true
	whole := step["use_regex"] == false
	return func(text string) iter.Seq[string] {
		if prefixSpace && text != "" && text[0] != ' ' {
			text = " " + text
		}
		if whole {
			return oneWord(text)
		}
		return gpt2Words(text)
	}
}

// gpt2Words splits as this pattern does, whose look-ahead Go's regexp lacks:
//
//	's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
func gpt2Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			n := firstWord(text)
			if !yield(text[:n]) {
				return
			}
			text = text[n:]
		}
	}
}

// firstWord returns the length in bytes of the first word of a text, which must not be empty.
func firstWord(text string) int {
	if text[0] == '\'' {
		for _, suffix := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
			if strings.HasPrefix(text, suffix) {
				return len(suffix)
			}
		}
	}
	from := 0
	if text[0] == ' ' && len(text) > 1 {
		from = 1
	}
	first, _ := utf8.DecodeRuneInString(text[from:])
	kind := kindOf(first)
	n := strings.IndexFunc(text[from:], func(r rune) bool { return kindOf(r) != kind })
	if n < 0 {
		return len(text)
	}
	n += from
	if _, last := utf8.DecodeLastRuneInString(text[:n]); kind == space && last < n {
		return n - last // the last space goes with the next word
	}
	return n
}

const (
	letter = iota
	number
	space
	other
)

func kindOf(r rune) int {
	switch {
	case unicode.IsLetter(r):
		return letter
	case unicode.IsNumber(r):
		return number
	case unicode.IsSpace(r):
		return space
	default:
		return other
	}
}
