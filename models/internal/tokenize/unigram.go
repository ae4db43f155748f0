package tokenize

import (
	"errors"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sugarme/tokenizer"
)

// boundary is SentencePiece's mark for the start of a word.
const boundary = "▁"

// A unigram model cuts a word into the pieces with the highest total score.
type unigram struct {
	pieces  map[string]piece
	size    int // of the vocabulary
	longest int // piece, in bytes
	unknown piece
}

type piece struct {
	id    int32
	score float64
}

// useUnigram sets up the SentencePiece tokenizer of XLM-RoBERTa, DeBERTa, ALBERT, T5 or XLNet.
func (t *Tokenizer) useUnigram(c *tokenizer.Config) error {
	normalize, err := normalizer(c.Normalizer)
	if err != nil {
		return err
	}
	t.normalize = normalize
	t.words, err = metaspace(c.PreTokenizer)
	if err != nil {
		return err
	}
	u, err := newUnigram(c.Model)
	if err != nil {
		return err
	}
	t.Largest = max(t.Largest, u.size-1)
	t.cut = u.cut
	t.Blanks = []int32{u.unknown.id}
	if space, ok := u.pieces["▁"]; ok {
		t.Blanks = append(t.Blanks, space.id)
	}
	if t.relative {
		t.useNamedPieces(u, c.AddedTokens)
	} else {
		_, t.AngledPadding = u.pieces["<pad>"]
	}

	// A special token that is typed in an answer is ordinary text.
	for _, added := range c.AddedTokens {
		if added.Special {
			delete(u.pieces, added.Content)
		}
	}
	special := t.specialIDs(c.AddedTokens)
	maps.DeleteFunc(u.pieces, func(_ string, p piece) bool { return special[p.id] })
	return nil
}

// useNamedPieces takes BERT's special tokens if the tokenizer has them, and else RoBERTa's.
func (t *Tokenizer) useNamedPieces(u unigram, added []tokenizer.TokenConfig) {
	special := func(token string) int32 {
		p, ok := u.pieces[token]
		if !ok {
			t.lacks = append(t.lacks, token)
		}
		return p.id
	}
	isCLS := func(token tokenizer.TokenConfig) bool { return token.Content == "[CLS]" }
	if _, ok := u.pieces["[CLS]"]; ok && slices.ContainsFunc(added, isCLS) {
		t.Start = []int32{special("[CLS]")}
		t.End = []int32{special("[SEP]")}
		t.Between = t.End
		_, square := u.pieces["[PAD]"]
		_, angled := u.pieces["<pad>"]
		t.AngledPadding = angled && !square
	} else {
		t.Start = []int32{special("<s>")}
		t.End = []int32{special("</s>")}
		t.Between = slices.Repeat(t.End, 2)
		t.Angled = true
	}
}

// newUnigram reads the model section. Its vocabulary lists [text, score] in the order of the ids.
func newUnigram(model map[string]any) (unigram, error) {
	const unknownPenalty = 10 // below the lowest score, as in SentencePiece
	if model["byte_fallback"] == true {
		return unigram{}, errors.New("a Unigram tokenizer with byte_fallback is not supported")
	}
	vocabulary := model["vocab"].([]any)
	u := unigram{
		pieces:  make(map[string]piece, len(vocabulary)),
		size:    len(vocabulary),
		unknown: piece{id: int32(model["unk_id"].(float64)), score: math.Inf(1)},
	}
	for id, entry := range vocabulary {
		text := entry.([]any)[0].(string)
		score := entry.([]any)[1].(float64)
		u.pieces[text] = piece{id: int32(id), score: score}
		u.longest = max(u.longest, len(text))
		u.unknown.score = min(u.unknown.score, score-unknownPenalty)
	}
	if u.unknown.id < 0 || int(u.unknown.id) >= u.size {
		return unigram{}, errors.New("unk_id is not in the vocabulary")
	}
	return u, nil
}

// cut is Viterbi's search. A run of unknown characters is one token.
func (u unigram) cut(word string) (ids []int32) {
	type path struct {
		piece
		from    int
		reached bool
	}
	best := make([]path, len(word)+1) // by the byte that it ends at
	for from := range word {
		extend := func(to int, p piece) {
			p.score += best[from].score
			if !best[to].reached || p.score > best[to].score {
				best[to] = path{piece: p, from: from, reached: true}
			}
		}
		_, size := utf8.DecodeRuneInString(word[from:])
		for to := from + size; to <= min(len(word), from+max(size, u.longest)); to++ {
			if p, ok := u.pieces[word[from:to]]; ok {
				extend(to, p)
			} else if to == from+size {
				extend(to, u.unknown)
			}
		}
	}
	for to := len(word); to > 0; to = best[to].from {
		id := best[to].id
		continuesUnknown := id == u.unknown.id && len(ids) > 0 && ids[len(ids)-1] == id
		if !continuesUnknown {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids)
	return ids
}

// metaspace returns the function that cuts a text into words, each with the boundary at its start.
func metaspace(c map[string]any) (splitter, error) {
	all := steps(c, "pretokenizers")
	splitsFirst := len(all) == 2 && all[0]["type"] == "WhitespaceSplit"
	if splitsFirst {
		all = all[1:]
	}
	if len(all) != 1 || all[0]["type"] != "Metaspace" || all[0]["replacement"] != boundary ||
		all[0]["add_prefix_space"] == false || all[0]["prepend_scheme"] == "never" || all[0]["split"] == false {
		return nil, errors.New("a Unigram tokenizer needs the Metaspace pre-tokenizer, with a prefix space")
	}
	onlyFirst := all[0]["prepend_scheme"] == "first"
	return func(text string, first bool) iter.Seq[string] {
		parts := []string{strings.ReplaceAll(text, " ", boundary)}
		if splitsFirst {
			parts = strings.Fields(text)
		}
		var words []string
		for _, part := range parts {
			for word := range strings.SplitSeq(strings.TrimPrefix(part, boundary), boundary) {
				words = append(words, boundary+word)
			}
		}
		if onlyFirst && !first && len(parts) > 0 && !strings.HasPrefix(parts[0], boundary) {
			words[0] = strings.TrimPrefix(words[0], boundary)
		}
		return slices.Values(words)
	}, nil
}

// steps returns the members of a Sequence, or else the section itself.
func steps(section map[string]any, members string) (all []map[string]any) {
	if section == nil {
		return nil
	}
	if section["type"] != "Sequence" {
		return append(all, section)
	}
	for _, member := range section[members].([]any) {
		all = append(all, steps(member.(map[string]any), members)...)
	}
	return all
}
