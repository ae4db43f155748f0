package tokenize

import (
	"errors"
	"fmt"
	"iter"
	"strings"
)

// useByteFallback sets up Llama 2's BPE. It starts from characters, and spells those that it lacks in bytes.
func (t *Tokenizer) useByteFallback(m mergeModel, pretokenizers []map[string]any) (err error) {
	t.words, err = fallbackWords(pretokenizers)
	if err != nil {
		return err
	}
	var bytes [256]int32
	for b := range bytes {
		bytes[b] = t.id(fmt.Sprintf("<0x%02X>", b))
	}
	t.cut = func(word string) (ids []int32) {
		if id, ok := m.id(word); ok && m.wholeWords {
			return []int32{id}
		}
		for character := range strings.SplitSeq(word, "") {
			if id, ok := m.id(character); ok {
				ids = append(ids, id)
				continue
			}
			for i := range len(character) {
				ids = append(ids, bytes[character[i]])
			}
		}
		return merge(ids, m.merges)
	}
	return nil
}

// fallbackWords reads the pre-tokenizer. Older files have none, and mark the boundaries in their normalizer.
func fallbackWords(pretokenizers []map[string]any) (splitter, error) {
	if len(pretokenizers) == 0 {
		return func(text string, _ bool) iter.Seq[string] { return oneWord(text) }, nil
	}
	step := pretokenizers[0]
	if len(pretokenizers) > 1 || step["type"] != "Metaspace" || step["replacement"] != boundary {
		return nil, errors.New("a BPE tokenizer with byte_fallback needs the Metaspace pre-tokenizer, or none")
	}
	never := step["prepend_scheme"] == "never" || step["add_prefix_space"] == false
	onlyFirst := step["prepend_scheme"] == "first"
	whole := step["split"] == false
	return func(text string, first bool) iter.Seq[string] {
		text = strings.ReplaceAll(text, " ", boundary)
		if !never && (first || !onlyFirst) && !strings.HasPrefix(text, boundary) {
			text = boundary + text
		}
		if whole {
			return oneWord(text)
		}
		return cutBetween(text, func(_, next rune) bool { return string(next) == boundary })
	}, nil
}
