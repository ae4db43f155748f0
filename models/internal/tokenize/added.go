package tokenize

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sugarme/tokenizer"
)

// addedWords are tokens that were added to a trained vocabulary. They are found in a text before it is
// split into words. The key is a word's first byte, and the longest word comes first.
type addedWords map[byte][]tokenizer.TokenConfig

// specialTokens are the names that the supported tokenizers give their special tokens.
func specialTokens() []string {
	return []string{"[CLS]", "[SEP]", "[PAD]", "[UNK]", "[MASK]", "<s>", "</s>", "<pad>", "<unk>", "<mask>"}
}

// isSpecial reports whether a token is one that no text may produce. Its name counts too, since a
// separator that is added again as a word loses its mark.
func isSpecial(token tokenizer.TokenConfig) bool {
	return token.Special || slices.Contains(specialTokens(), token.Content)
}

// markSpecial sets Special on each token that no text may produce.
//
// Qwen leaves the mark off <think>, <tool_call> and other tokens that steer the model, so angle brackets count as a
// mark. They do not for BERT's relatives, to which people add words such as <eq> to be found in texts.
func (t *Tokenizer) markSpecial(tokens []tokenizer.TokenConfig) {
	frame := slices.Concat(t.Start, t.Between, t.End)
	for i, token := range tokens {
		angled := len(token.Content) > 2 && strings.HasPrefix(token.Content, "<") && strings.HasSuffix(token.Content, ">")
		steers := !t.relative && (angled || slices.Contains(frame, int32(token.Id)))
		tokens[i].Special = isSpecial(token) || steers
	}
}

// specialIDs returns the ids that the model must not cut from a word.
func (t *Tokenizer) specialIDs(tokens []tokenizer.TokenConfig) map[int32]bool {
	ids := map[int32]bool{}
	if t.relative {
		return ids
	}
	for _, id := range slices.Concat(t.Start, t.Between, t.End) {
		ids[id] = true
	}
	for _, token := range tokens {
		if token.Special {
			ids[int32(token.Id)] = true
		}
	}
	return ids
}

// addWords takes the added tokens.
func (t *Tokenizer) addWords(tokens []tokenizer.TokenConfig) error {
	t.rawWords = addedWords{}
	t.normalizedWords = addedWords{}
	for _, token := range tokens {
		if t.relative && token.Special && (token.Id < 0 || token.Id > int64(t.Largest)) {
			continue // an encoder may have no embedding for it, and needs none
		}
		if token.Id < 0 || token.Id > math.MaxInt32 {
			return fmt.Errorf("the added token %q has the id %d", token.Content, token.Id)
		}
		t.Largest = max(t.Largest, int(token.Id))
		if token.Normalized {
			token.Content = t.normalize(token.Content)
			t.normalizedWords.add(token)
		} else {
			t.rawWords.add(token)
		}
	}
	return nil
}

func (a addedWords) add(word tokenizer.TokenConfig) {
	if word.Content == "" {
		return
	}
	first := word.Content[0]
	a[first] = append(a[first], word)
	slices.SortStableFunc(a[first], func(x, y tokenizer.TokenConfig) int {
		return cmp.Compare(len(y.Content), len(x.Content))
	})
}

// A span is an added word, or the text between two of them.
type span struct {
	text  string
	start int // of the text, in bytes
	added bool
	id    int32 // of the added word
}

// split cuts a text at its added words, as the tokenizers library does. No span of text is empty.
// A special token counts only if no part of it is in the user's range.
func (a addedWords) split(text string, user byteRange) []span {
	var spans []span
	done := 0 // bytes that are in spans
	for start, word := range a.matches(text, user) {
		end := start + len(word.Content)
		if word.SingleWord && touchesWord(text[:start], text[end:]) {
			continue
		}
		if word.Lstrip {
			start = len(strings.TrimRightFunc(text[:start], unicode.IsSpace))
		}
		if word.Rstrip {
			end = len(text) - len(strings.TrimLeftFunc(text[end:], unicode.IsSpace))
		}
		if done < start {
			spans = append(spans, span{text: text[done:start], start: done})
		}
		spans = append(spans, span{added: true, id: int32(word.Id)})
		done = end
	}
	if done < len(text) {
		spans = append(spans, span{text: text[done:], start: done})
	}
	return spans
}

// matches yields the longest word at the leftmost offset that has one, and goes on after it.
func (a addedWords) matches(text string, user byteRange) iter.Seq2[int, tokenizer.TokenConfig] {
	return func(yield func(int, tokenizer.TokenConfig) bool) {
		for at := 0; at < len(text); {
			candidates := a[text[at]]
			i := slices.IndexFunc(candidates, func(word tokenizer.TokenConfig) bool {
				typed := word.Special && user.overlaps(at, at+len(word.Content))
				return !typed && strings.HasPrefix(text[at:], word.Content)
			})
			if i < 0 {
				at++
				continue
			}
			if !yield(at, candidates[i]) {
				return
			}
			at += len(candidates[i].Content)
		}
	}
}

// touchesWord reports whether the text before a match ends in a word, or the text after it starts with one.
func touchesWord(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return isWordCharacter(last) || isWordCharacter(next)
}

// isWordCharacter is Unicode's \w.
func isWordCharacter(r rune) bool {
	return unicode.In(r,
		unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic, unicode.Join_Control)
}
