package tokenize

import (
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"testing"
	"testing/quick"

	"runexp/internal/hub"
	. "runexp/internal/testenv"
)

// families is what tools/pipeline_fixtures.py saw in the tokenizers library.
type families struct {
	Texts      []string
	Frames     [][2]string
	Corpora    map[string]int // the number of texts, by file
	Local, Hub map[string]family
}

type family struct {
	Special      []int32 // all but the unknown token
	Single, Pair []int32 // of "a", and of "a" and "b"
	IDs          [][]int32
	Framed       map[int][]int32 // by the text's number, which also picks the frame
	SHA256       map[string]string
}

func readFamilies(t *testing.T) families {
	return JSON[families](t, "tokenizers", "families", "expected.json")
}

func familyText(t testing.TB, name string) string {
	return Read(t, Path("tokenizers", "families", name+".json"))
}

func parseFamily(t testing.TB, name string) *Tokenizer {
	return Must(Parse([]byte(familyText(t, name))))(t)
}

func parseFromHub(t *testing.T, id string) *Tokenizer {
	NeedHub(t, id)
	repo := Must(hub.FromEnv().Resolve(t.Context(), id, ""))(t)
	return Must(Parse([]byte(Read(t, Must(repo.Fetch(t.Context(), "tokenizer.json"))(t)))))(t)
}

func (all families) check(t *testing.T, tokenizer *Tokenizer, want family) {
	a, b := tokenizer.Encode("a"), tokenizer.Encode("b")
	Equal(t, "single", slices.Concat(tokenizer.Start, a, tokenizer.End), want.Single)
	Equal(t, "pair", slices.Concat(tokenizer.Start, a, tokenizer.Between, b, tokenizer.End), want.Pair)
	for i, text := range all.Texts {
		Equal(t, fmt.Sprintf("%+q", text), fmt.Sprint(tokenizer.Encode(text)), fmt.Sprint(want.IDs[i]))
	}
	for i, ids := range want.Framed {
		frame := all.Frames[i%len(all.Frames)]
		Equal(t, fmt.Sprintf("%+q in %q", all.Texts[i], frame), tokenizer.EncodeFramed(frame[0], all.Texts[i], frame[1]), ids)
		checkIDs(t, tokenizer, ids)
	}
	checkNoTextIsSpecial(t, tokenizer, want.Special)
}

// checkNoTextIsSpecial draws texts from the names of the added tokens, their halves and their wide forms.
func checkNoTextIsSpecial(t *testing.T, tokenizer *Tokenizer, special []int32) {
	var names []string
	for _, words := range []addedWords{tokenizer.rawWords, tokenizer.normalizedWords} {
		for _, group := range words {
			for _, word := range group {
				names = append(names, strings.TrimPrefix(word.Content, boundary))
			}
		}
	}
	slices.Sort(names)
	wide := strings.NewReplacer("<", "＜", ">", "＞", "[", "［", "]", "］")
	hasSpecial := func(ids []int32) bool {
		return slices.ContainsFunc(ids, func(id int32) bool { return slices.Contains(special, id) })
	}
	property := func(noise string, picks [3]uint16, cut uint8) bool {
		name := func(i int) string { return names[int(picks[i])%len(names)] }
		text := name(0) + " " + wide.Replace(name(1)) + noise + "\xff" + name(1) + "\n" + name(2)
		at := 1 + int(cut)%(len(name(0))-1)
		head, tail := name(0)[:at], name(0)[at:]
		return !hasSpecial(slices.Concat(
			tokenizer.Encode(text),
			tokenizer.EncodeFramed("a ", text, " b"),
			tokenizer.EncodeFramed(head, tail, ""),
			tokenizer.EncodeFramed("", head, tail),
		))
	}
	Check(t, quick.Check(property, &quick.Config{MaxCount: 200, Rand: rand.New(rand.NewSource(1))}))
}

func TestEachFamilyGivesHuggingFacesTokens(t *testing.T) {
	all := readFamilies(t)
	for name, want := range all.Local {
		t.Run(name, func(t *testing.T) { all.check(t, parseFamily(t, name), want) })
	}
}

func TestAFrameKeepsItsSpecialTokensRoundTypedOnes(t *testing.T) {
	for name, token := range map[string]string{"qwen": "<think>", "llama2-normalized": "</s>", "bart": "</s>"} {
		tokenizer := parseFamily(t, name)
		id := tokenizer.EncodeFramed(token, "", "")
		ids := tokenizer.EncodeFramed(token, " "+token+" a", " "+token)
		others := func(other int32) bool { return other != id[0] }
		Equal(t, name, slices.DeleteFunc(ids, others), slices.Repeat(id, 2))
	}
}

func TestBytesThatAreNotUTF8AreKept(t *testing.T) {
	for _, name := range []string{"llama3", "llama2-metaspace"} {
		tokenizer := parseFamily(t, name)
		Equal(t, name, len(tokenizer.Encode("a\xff\xfe")), len(tokenizer.Encode("a"))+2)
	}
}

func TestWhatAFamilyCannotHaveIsNamed(t *testing.T) {
	for _, c := range []struct{ family, old, new, want string }{
		{"qwen", `\\p{N}|`, `\\d|`, "Split is supported only"},
		{"qwen", `"Isolated"`, `"Removed"`, "Removed"},
		{"qwen", `"NFC"`, `"Nmt"`, "the normalizer Nmt"},
		{"qwen", `"end_of_word_suffix":null`, `"end_of_word_suffix":"</w>"`, "end_of_word_suffix"},
		{"qwen", `"BPE"`, `"WordLevel"`, "the model WordLevel"},
		{"smollm2", `"Digits"`, `"Punctuation"`, "the pre-tokenizer Punctuation"},
		{"smollm2", `"unk_token":null`, `"unk_token":"a"`, "every byte"},
		{"llama2-prepend", `"byte_fallback":true`, `"byte_fallback":false`, "byte_fallback"},
		{"llama2-prepend", `"<0x00>"`, `"<0x0>"`, `lacks "<0x00>"`},
		{"llama2-metaspace", `"Metaspace"`, `"Whitespace"`, "Metaspace"},
		{"t5", `"TemplateProcessing","single":[`, `"TemplateProcessing","single":[{"Sequence":{"id":"B"}},`, "[B A]"},
		{"t5", `"ids":[1]`, `"ids":[-1]`, "the id -1"},
		{"t5", `"pair":[`, `"pair":[{"SpecialToken":{"id":"</s>"}},`, "the same tokens"},
		{"modernbert", `"TemplateProcessing"`, `"Other"`, "the post-processor Other"},
	} {
		Fails(t, Err(Parse([]byte(strings.ReplaceAll(familyText(t, c.family), c.old, c.new)))), c.want)
	}
}
