package tokenize

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/sugarme/tokenizer/model/bpe"

	. "runexp/internal/testenv"
)

func fixtures() []string {
	return []string{"tiny-albert", "tiny-bert", "tiny-deberta", "tiny-roberta", "tiny-xlm-roberta"}
}

func parse(t testing.TB, fixture string) *Tokenizer {
	return Must(Parse([]byte(Read(t, Path(fixture, "tokenizer.json")))))(t)
}

// These two are short enough for the fuzzer to change every part of them.
const (
	smallWordPiece = `{"normalizer": {"type": "BertNormalizer", "lowercase": true},
		"pre_tokenizer": {"type": "BertPreTokenizer"},
		"model": {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
			"vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "ice": 3, "##s": 4, "!": 5}}}`
	smallUnigram = `{"normalizer": {"type": "Sequence", "normalizers": [{"type": "NFKC"},
			{"type": "Strip", "strip_right": true}, {"type": "Replace", "pattern": {"Regex": " +"}, "content": " "}]},
		"pre_tokenizer": {"type": "Metaspace", "replacement": "▁"},
		"model": {"unk_id": 2, "vocab": [["<s>", 0], ["</s>", 0], ["<unk>", 0],
			["▁", -1], ["a", -2], ["b", -2], ["ab", -5], ["ba", -3]]}}`
)

func TestEachKindGivesHuggingFacesTokens(t *testing.T) {
	for _, fixture := range fixtures() {
		tokenizer := parse(t, fixture)
		for text, ids := range JSON[Expected](t, fixture, "expected.json").Texts {
			Equal(t, fmt.Sprintf("%s, %q", fixture, text), tokenizer.Encode(text), ids)
		}
	}
}

func TestWordPieceFoldsCaseAndAccentsAndSplitsOffPunctuation(t *testing.T) {
	tokenizer := Must(Parse([]byte(smallWordPiece)))(t)
	Equal(t, "ids", tokenizer.Encode("ÍCES! icy"), []int32{3, 4, 5, 0})
	Equal(t, "special tokens", slices.Concat(tokenizer.Start, tokenizer.Between, tokenizer.End), []int32{1, 2, 2})
}

func TestUnigramTakesTheBestScoreAndJoinsUnknownCharacters(t *testing.T) {
	tokenizer := Must(Parse([]byte(smallUnigram)))(t)
	Equal(t, "a, b score higher than ab", tokenizer.Encode("ab"), []int32{3, 4, 5})
	Equal(t, "ba scores higher than b, a", tokenizer.Encode("ba"), []int32{3, 7})
	Equal(t, "unknown", tokenizer.Encode("xyz   a "), []int32{3, 2, 3, 4})
}

func TestGPT2Words(t *testing.T) {
	for text, want := range map[string][]string{
		"it's 12.5%": {"it", "'s", " 12", ".", "5", "%"},
		"a   b":      {"a", "  ", " b"},
		"a\n\nb":     {"a", "\n", "\n", "b"},
		"é  ":        {"é", "  "},
	} {
		Equal(t, text, slices.Collect(gpt2Words(text)), want)
	}
}

func TestMergesGoByRankAndThenFromTheLeft(t *testing.T) {
	merges := bpe.Merges{
		{C1: 1, C2: 1}: {Rank: 0, NewId: 3},
		{C1: 2, C2: 1}: {Rank: 1, NewId: 4},
		{C1: 3, C2: 3}: {Rank: 2, NewId: 5},
	}
	Equal(t, "equal pairs", merge([]int32{1, 1, 1, 1, 1}, merges), []int32{5, 1})
	Equal(t, "rank", merge([]int32{2, 1, 1}, merges), []int32{2, 3})
}

func TestWhatIsNotSupportedIsNamed(t *testing.T) {
	for want, text := range map[string]string{
		"no model section":   `{}`,
		`lacks "[CLS]"`:      strings.Replace(smallWordPiece, "[CLS]", "[X]", 1),
		"the id -3":          strings.Replace(smallWordPiece, `"ice": 3`, `"ice": -3`, 1),
		"the normalizer NFD": strings.Replace(smallUnigram, "NFKC", "NFD", 1),
		"unk_id":             strings.Replace(smallUnigram, `"unk_id": 2`, `"unk_id": 8`, 1),
		"byte_fallback":      strings.Replace(smallUnigram, `"unk_id"`, `"byte_fallback": true, "unk_id"`, 1),
	} {
		Fails(t, Err(Parse([]byte(text))), want)
	}
	Fails(t, Err(FromVocabulary([]byte(`{}`), []byte("a b\na b c\n"), false)), `"a b c"`, "not two tokens")
}

// checkIDs asserts what keeps a model within its table of embeddings.
func checkIDs(t *testing.T, tokenizer *Tokenizer, ids []int32) {
	for _, id := range ids {
		if id < 0 || int(id) > tokenizer.Largest {
			t.Fatalf("the id %d is not between 0 and %d", id, tokenizer.Largest)
		}
	}
}

// A tokenizer.json that is accepted gives only ids in its vocabulary.
func FuzzParse(f *testing.F) {
	for _, fixture := range fixtures() {
		f.Add(Read(f, Path(fixture, "tokenizer.json")))
	}
	for _, name := range []string{"llama2-metaspace", "llama3", "smollm2", "xlnet"} {
		f.Add(familyText(f, name))
	}
	f.Add(smallWordPiece)
	f.Add(smallUnigram)
	f.Add(strings.Replace(smallWordPiece, `"ice": 3`, `"ice": 2147483648`, 1))
	f.Fuzz(func(t *testing.T, text string) {
		tokenizer, err := Parse([]byte(text))
		if err != nil {
			return
		}
		checkIDs(t, tokenizer, slices.Concat(tokenizer.Start, tokenizer.Between, tokenizer.End))
		checkIDs(t, tokenizer, tokenizer.Encode("Ices! ab ba, the ice's 1000 é 水 ①\n\n</s> \xff"))
	})
}

// Any text has ids in the vocabulary, the same when its words are cached, and none that ends an example.
func FuzzEncode(f *testing.F) {
	var tokenizers []*Tokenizer
	for _, fixture := range fixtures() {
		tokenizers = append(tokenizers, parse(f, fixture))
	}
	for _, text := range slices.Sorted(maps.Keys(JSON[Expected](f, "tiny-roberta", "expected.json").Texts)) {
		f.Add(text)
	}
	f.Add("\xff\xc3 \x00▁▁ [SEP] </s> İ 👩‍🔬 '")
	f.Fuzz(func(t *testing.T, text string) {
		Equal(t, "the words, joined", strings.Join(slices.Collect(gpt2Words(text)), ""), text)
		for _, tokenizer := range tokenizers {
			clear(tokenizer.known)
			ids := tokenizer.Encode(text)
			checkIDs(t, tokenizer, ids)
			Equal(t, "from the cache", tokenizer.Encode(text), ids)
			Equal(t, "has a separator", slices.Contains(ids, tokenizer.End[0]), false)
		}
	})
}
