package features

import (
	"math"
	"slices"

	"runexp/grader"
	"runexp/grader/internal/grams"
	"runexp/internal/lists"
	"runexp/internal/scheme"
)

// maxWords is as much of a text as is read, since soft cardinality and alignment compare all pairs of words.
const maxWords = 400

// stemLength is how many of a word's characters stand for it. That needs no stemmer, and so no language.
const stemLength = 5

// A word is one token of a text.
type word struct {
	token   string
	stem    string
	bigrams grams.Set
	weight  float64 // its inverse document frequency, from 0 to 1
}

// A text is an answer, a reference or a question, in the forms that the measures compare.
type text struct {
	words      []word
	stems      []string
	characters grams.Set
	pairs      grams.Set // of stems
	negated    bool
	truncated  bool
}

func stemOf(token string) string {
	characters := []rune(token)
	return string(characters[:min(len(characters), stemLength)])
}

// isNegation knows English only. An apostrophe splits "isn't" into "isn" and "t".
func isNegation(token string) bool {
	switch token {
	case "no", "not", "t", "never", "none", "neither", "nor", "nothing", "without", "cannot",
		"isnt", "arent", "dont", "doesnt", "didnt", "wont", "cant":
		return true
	}
	return false
}

// A vocabulary counts the sample's texts that have each stem.
type vocabulary struct {
	counts map[string]int
	texts  int
}

func newVocabulary(sample []grader.Graded) vocabulary {
	v := vocabulary{counts: map[string]int{}}
	seen := map[questionKey]bool{}
	for _, a := range sample {
		v.add(a.Text)
		if seen[keyOf(a.Question)] {
			continue
		}
		seen[keyOf(a.Question)] = true
		v.add(a.Question.Text)
		for _, reference := range a.Question.References {
			v.add(reference)
		}
	}
	return v
}

func (v *vocabulary) add(written string) {
	v.texts++
	for _, stem := range lists.Distinct(scheme.Words(written), stemOf) {
		v.counts[stem]++
	}
}

// weight is the same for all stems that fewer than about 1 text in 30 has, so that a question's own words weigh as
// much whether or not the sample has answers to it.
func (v vocabulary) weight(stem string) float64 {
	const floor = 0.03
	share := float64(v.counts[stem]) / float64(v.texts+1)
	return math.Log(max(share, floor)) / math.Log(floor)
}

// read returns a text without the words whose stems are demoted.
func (v vocabulary) read(written string, demoted []string) *text {
	tokens := scheme.Words(written)
	t := &text{truncated: len(tokens) > maxWords}
	tokens = lists.Filter(tokens[:min(len(tokens), maxWords)], func(token string) bool {
		return !slices.Contains(demoted, stemOf(token))
	})
	for _, token := range tokens {
		stem := stemOf(token)
		t.words = append(t.words, word{
			token:   token,
			stem:    stem,
			bigrams: grams.OfCharacters([]string{token}, 2, 2),
			weight:  v.weight(stem),
		})
		t.stems = append(t.stems, stem)
		t.negated = t.negated || isNegation(token)
	}
	t.characters = grams.Of(tokens)
	t.pairs = grams.OfWords(t.stems, 2, 2)
	return t
}
