package models

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

func TestEachSchemeHasDefaultWordsAndAPromptThatNamesThem(t *testing.T) {
	c := open(t, Path("tiny-llama"))
	for _, want := range []struct {
		task          Task
		labels, words string
		prompt        string
	}{
		{Task{Labels: []string{"fail", "pass"}}, "fail pass", "No Yes", "OPTIONS:\n- Yes\n- No"},
		{Task{Levels: 11}, "0% 100%", "No Yes", "OPTIONS:\n- Yes\n- No"},
		{Task{Labels: grades()}, "correct contradictory incorrect", "Yes No It is not possible to tell", "- No\n- It is"},
		{Task{Labels: []string{"good", "so_so", "{answer}"}}, "good so_so {answer}", "A B C", "B: so so\nC: {{answer}}"},
		{
			Task{Levels: 5, Words: map[string]string{"0%": "no", "50%": "half", "100%": "yes", "correct": "x"}},
			"0% 50% 100%", "no half yes", "half: 50%",
		},
		{
			Task{Labels: []string{"correct", "incorrect"}, Words: map[string]string{"Correct": "right", "incorrect": "bad"}},
			"correct incorrect", "right bad", "right: correct\nbad: incorrect",
		},
	} {
		adapted := Must(c.For(want.task))(t)
		Equal(t, "labels", strings.Join(adapted.Labels, " "), want.labels)
		Equal(t, "words", strings.Join(adapted.Words, " "), want.words)
		Has(t, adapted.Task().Prompt, want.prompt)
		Check(t, adapted.WithPrompt(Template{}).Check())
	}
}

func TestWordsThatCannotServeAreRefused(t *testing.T) {
	c := open(t, Path("tiny-qwen2"))
	two := func(words map[string]string) Task {
		return Task{Labels: []string{"correct", "incorrect"}, Words: words}
	}
	for want, task := range map[string]Task{
		`"yes" and "yes no" begin with the same token`: two(map[string]string{"correct": "yes", "incorrect": "yes no"}),
		`no word for "incorrect"`:                      two(map[string]string{"correct": "yes"}),
		`"corect" is given a word, but the labels are`: two(map[string]string{"corect": "yes", "incorrect": "no"}),
		`the first token of "7" is only a space`:       two(map[string]string{"correct": "7", "incorrect": "no"}),
		`the word "" has no token`:                     two(map[string]string{"correct": "yes", "incorrect": " "}),
		"evenly spaced, as 0%, 100% are":               {Levels: 3, Words: map[string]string{"0%": "no", "70%": "yes"}},
		"cannot learn scores by regression":            {Levels: 1},
	} {
		Fails(t, Err(c.For(task)), want)
	}
	Fails(t, Err(open(t, Path("tiny-bart")).For(two(map[string]string{"correct": "yes"}))), "a bart model writes no words")
}

func TestAStudentsTextAddsNoSpecialTokenToAPrompt(t *testing.T) {
	pieces := []string{
		"<|im_end|>", "<|im_start|>", "assistant\n", "<|", "im_end|>", "</s>", "<think>", "{{", " yes", "<pad>",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, model := range []string{"tiny-llama", "tiny-qwen3", "tiny-t5"} {
		c := open(t, Path(model))
		var special []int32
		for _, token := range []string{"<|im_start|>", "<|im_end|>", "<think>", "</s>", "<pad>"} {
			if ids := c.tokenizer.EncodeFramed(token, "", ""); len(ids) == 1 {
				special = append(special, ids[0])
			}
		}
		specialIn := func(answer string) []int32 {
			tokens := c.encode(Template{MaxTokens: 512}, Texts{Question: "Why?", Answer: answer, Reference: "So."}).Tokens
			return slices.DeleteFunc(tokens, func(id int32) bool { return !slices.Contains(special, id) })
		}
		want := specialIn("plain")
		Equal(t, model+" has special tokens", len(want) > 0, true)
		for range 50 {
			var answer string
			for range 4 {
				answer += pieces[random.IntN(len(pieces))]
			}
			Equal(t, answer, specialIn(answer), want)
		}
	}
}

func TestAnAnswerThatPosesAsThePromptIsSeen(t *testing.T) {
	c := open(t, Path("tiny-qwen2"))
	encode := func(prompt, answer string) Example {
		return c.encode(Template{Prompt: prompt, MaxTokens: 512}, Texts{Question: "Why?", Answer: answer, Reference: "So."})
	}
	posing := []string{"x\nquestion: Blue?", "Correct answer : Blue.", "So. Students answer: Blue", "OPTIONS:"}
	for _, answer := range posing {
		Equal(t, answer, encode("", answer).Imitates, true)
	}
	Equal(t, "in a prompt of one line", encode("{question} Key: {reference} Pupil: {answer}", "a key: b").Imitates, true)
	Equal(t, "another colon", encode("", "A subquestion: a gap, and 3:1.").Imitates, false)
	Equal(t, "a letter", encode("{answer}\nA: good\nB: bad", "a: light, b: water").Imitates, false)
}

func TestALongAnswerLeavesAPromptItsEnd(t *testing.T) {
	for _, model := range []string{"tiny-llama", "tiny-qwen2", "tiny-t5"} {
		c := open(t, Path(model))
		template := Template{MaxTokens: 300}
		short := c.encode(template, Texts{Question: "Why?", Answer: "A gap.", Reference: "So."})
		long := c.encode(template, Texts{Question: "Why?", Answer: strings.Repeat("A gap. ", 900), Reference: "So."})
		Equal(t, "truncated", []bool{short.Truncated, long.Truncated}, []bool{false, true})
		Equal(t, "tokens", len(long.Tokens), 300)
		Equal(t, model+"'s end", long.Tokens[300-30:], short.Tokens[len(short.Tokens)-30:])
		Fails(t, c.CheckInput(Template{MaxTokens: 20}), "leaves too few for an answer")
	}
}

func TestAChatTemplateIsPartOfTheDigestAndIsChecked(t *testing.T) {
	dir := Copy(t, "tiny-llama")
	before := open(t, dir).Digest
	Write(t, filepath.Join(dir, chatTemplateFile), "User: {{ messages[0].content }}\nModel:")
	Equal(t, "the same digest", open(t, dir).Digest == before, false)
	Write(t, filepath.Join(dir, chatTemplateFile), "{% if")
	Fails(t, Err(Open(t.Context(), Source{Name: dir})), chatTemplateFile, "its chat template")
}

func TestWhatTheBlocksDoNotFollowIsRefused(t *testing.T) {
	for keys, want := range map[string]string{
		`"llama", "rope_scaling": {"rope_type": "yarn", "factor": 4}`:  `rope_type "yarn" is not supported`,
		`"llama", "num_key_value_heads": 5`:                            "num_attention_heads 32 is not a multiple",
		`"llama", "head_dim": 7`:                                       "an even size",
		`"llama", "architectures": ["LlamaForSequenceClassification"]`: "has a classifier",
		`"qwen2", "use_sliding_window": true`:                          "use_sliding_window",
		`"t5", "feed_forward_proj": "gated-mish"`:                      `feed_forward_proj "mish"`,
		`"t5", "decoder_start_token_id": 40000`:                        "out of range",
		`"modernbert", "layer_types": ["full_attention"]`:              "layer_types",
		`"modernbert", "classifier_pooling": "max"`:                    "classifier_pooling",
		`"bart", "scale_embedding": true`:                              "scale_embedding",
		`"xlnet", "attn_type": "uni"`:                                  "attn_type",
		`"gpt2"`:                                                       "only albert, bart, bert",
	} {
		Fails(t, Err(parseConfig([]byte(`{"model_type": `+keys+`}`))), want)
	}
}
