package tokenize

import "iter"

// Encode returns the ids of a text, with no special token.
func (t *Tokenizer) Encode(text string) []int32 { return t.EncodeFramed("", text, "") }

// EncodeFramed returns the ids of before + text + after, without Start and End.
//
// Before and after come from a chat template, and their special tokens are read as such. The text is a user's, and no
// part of it becomes part of a special token. Words may still reach across the two borders.
func (t *Tokenizer) EncodeFramed(before, text, after string) (ids []int32) {
	user := byteRange{start: len(before), end: len(before) + len(text)}
	for i, raw := range t.rawWords.split(before+text+after, user) {
		if raw.added {
			ids = append(ids, raw.id)
			continue
		}
		normalized := t.normalize(raw.text)
		for j, s := range t.normalizedWords.split(normalized, t.normalizedRange(raw, normalized, user)) {
			if s.added {
				ids = append(ids, s.id)
			} else {
				ids = t.appendWords(ids, t.words(s.text, i == 0 && j == 0))
			}
		}
	}
	return ids
}

// A byteRange is text[start:end].
type byteRange struct{ start, end int }

func (r byteRange) overlaps(start, end int) bool { return max(r.start, start) < min(r.end, end) }

// normalizedRange returns where the user's text lies in a span once it is normalized. That is all but the two ends
// that the frame would give by itself.
func (t *Tokenizer) normalizedRange(raw span, normalized string, user byteRange) byteRange {
	if !user.overlaps(raw.start, raw.start+len(raw.text)) {
		return byteRange{}
	}
	before := t.normalize(raw.text[:max(user.start-raw.start, 0)])
	after := t.normalize(raw.text[min(user.end-raw.start, len(raw.text)):])
	start := 0
	for start < min(len(before), len(normalized)) && before[start] == normalized[start] {
		start++
	}
	end := len(normalized)
	for i := len(after); i > 0 && end > 0 && after[i-1] == normalized[end-1]; i-- {
		end--
	}
	// The two ends can overlap, since a normalizer may add characters to each or drop them from the whole.
	return byteRange{start: min(start, end), end: max(start, end)}
}

func (t *Tokenizer) appendWords(ids []int32, words iter.Seq[string]) []int32 {
	for word := range words {
		subwords, ok := t.known[word]
		if !ok {
			subwords = t.cut(word)
			if len(t.known) < maxKnown && len(word) <= maxKnownLength {
				t.known[word] = subwords
			}
		}
		ids = append(ids, subwords...)
	}
	return ids
}
