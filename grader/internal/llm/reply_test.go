package llm

import (
	"math"
	"testing"

	"runexp/grader"
	"runexp/internal/scheme"
	"runexp/internal/store"
	. "runexp/internal/testenv"
)

func classes(labels ...string) outcomes { return outcomes{labels: labels} }

func scores(most, step float64) outcomes {
	return outcomesOf(&grader.Question{Scale: &grader.Scale{Max: most, Step: step}}, nil)
}

func TestOnlyAPlainGradeIsRead(t *testing.T) {
	threeWay := classes(scheme.Classes(scheme.ThreeWay)...)
	for _, c := range []struct {
		outcomes outcomes
		cut      bool
		labels   map[string]string // by reply
	}{
		{threeWay, false, map[string]string{
			"correct":                             "correct",
			" Incorrect.\n":                       "incorrect",
			"**Grade:** contradictory":            "contradictory",
			`{"grade": "correct"}`:                "correct",
			"Incorrect. The correct one is":       "incorrect",
			"The answer is correct because":       "correct",
			"It has a gap.\nGrade: correct":       "correct",
			"<think>\ncorrect\n</think>incorrect": "incorrect",
			"<think>\ncorrect":                    "",
			"":                                    "",
			"not correct":                         "",
			"The answer is not correct.":          "",
			"Correct answer: a gap":               "",
			"correct, incorrect":                  "",
			"correct\nincorrect":                  "",
			"I cannot grade this":                 "",
		}},
		{threeWay, true, map[string]string{"Correct": "", "Correct. It has": "correct", "correct\nIt": "correct"}},
		{classes("A*", "A", "A-", "non_domain"), false, map[string]string{
			"A*": "A*", "A.": "A", "a-": "A-", "Non-domain": "non_domain", "A good answer": "",
		}},
		{scores(5, 0.5), false, map[string]string{
			"4": "4", "3.5.": "3.5", "3,5": "3.5", "4/5": "4", "Score: 2 out of 5. It lacks": "2", "3.4": "3.5",
			"6": "", "-1": "", "4/10": "", "1. The answer": "", "3 or 4": "", "NaN": "", "Terminal 1 is open": "",
		}},
		{scores(10, 1), true, map[string]string{"1": "", "1\n": "1"}},
	} {
		for reply, want := range c.labels {
			got := ""
			if s, ok := c.outcomes.find(reply, c.cut); ok {
				got = c.outcomes.labels[s.index]
			}
			Equal(t, reply, got, want)
		}
	}
}

// token returns the token that was chosen among some, with their probabilities.
func token(chosen string, alternatives map[string]float64) store.Token {
	t := store.Token{Text: chosen, Logprob: math.Log(alternatives[chosen])}
	for text, p := range alternatives {
		t.Alternatives = append(t.Alternatives, store.Token{Text: text, Logprob: math.Log(p)})
	}
	return t
}

func TestProbabilitiesFollowTheTokens(t *testing.T) {
	type p = map[string]float64
	threeWay := classes(scheme.Classes(scheme.ThreeWay)...)
	for _, c := range []struct {
		name     string
		outcomes outcomes
		tokens   []store.Token
		want     []float64
	}{
		{
			"spellings add up, and other words are dropped", threeWay,
			[]store.Token{token("correct", p{"correct": .3, " Correct": .1, "in": .3, "contr": .1, "The": .1, " ": .1})},
			[]float64{.5, .375, .125},
		},
		{
			"only the grade's tokens count", threeWay,
			[]store.Token{
				token("Grade:", p{"Grade:": .5, "correct": .5}),
				token(" in", p{" in": .8, " correct": .2}),
				token("correct", p{"correct": .5, "valid": .5}),
			},
			[]float64{.2, .8, 0},
		},
		{
			"a shared first token is settled by the next", classes("partly right", "partly wrong", "blank"),
			[]store.Token{token("partly", p{"partly": .8, "blank": .2}), token(" right", p{" right": .75, " wrong": .25})},
			[]float64{.6, .2, .2},
		},
		{
			"a shared token that was not chosen is split", threeWay,
			[]store.Token{token("incorrect", p{"incorrect": .6, "co": .4})},
			[]float64{.2, .6, .2},
		},
		{
			"a label that begins another", classes("A", "A+", "B"),
			[]store.Token{token("A", p{"A": .8, "B": .2}), token("", p{"": .5, "\n": .25, "+": .25})},
			[]float64{.6, .2, .2},
		},
		{
			"half steps", scores(1, 0.5),
			[]store.Token{
				token("0", p{"0": .8, "1": .2}),
				token(".", p{".": .75, "": .25}),
				token("5", p{"5": .5, "0": .5}),
			},
			[]float64{.5, .3, .2},
		},
		{
			"beside a 9, a 1 is the start of 10", scores(10, 1),
			[]store.Token{token("9", p{"9": .5, "1": .3, "8": .2})},
			[]float64{8: .2, 9: .5, 10: .3},
		},
		{"no alternatives", threeWay, []store.Token{{Text: "correct"}}, nil},
		{"zeros", threeWay, []store.Token{token("correct", p{"correct": 1, "incorrect": 1})}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			reply := store.Reply{Logprobs: c.tokens}
			for _, token := range c.tokens {
				reply.Text += token.Text
			}
			stated, ok := c.outcomes.find(reply.Text, false)
			Equal(t, "found", ok, true)
			near(t, c.outcomes.probabilities(reply, stated), c.want)
		})
	}
}

func TestAnEndTokenIsNoPartOfTheGrade(t *testing.T) {
	type p = map[string]float64
	for _, end := range []string{"<|im_end|>", "</s>", "<end_of_turn>", "<｜end▁of▁sentence｜>", "[|endofturn|]"} {
		for _, c := range []struct {
			outcomes outcomes
			text     string
			tokens   []store.Token
			want     []float64
		}{
			{
				scores(3, 1), "3",
				[]store.Token{token("3", p{"3": .8, "2": .2}), token(end, p{end: 1})},
				[]float64{0, 0, .2, .8},
			},
			{
				classes("A", "A+"), "A",
				[]store.Token{token("A", p{"A": 1}), token(end, p{end: .7, "+": .3})},
				[]float64{.7, .3},
			},
			{
				classes("A", "A+"), "A+",
				[]store.Token{token("A", p{"A": 1}), token("+", p{end: .4, "+": .6}), token(end, p{end: 1})},
				[]float64{.4, .6},
			},
		} {
			stated, _ := c.outcomes.find(c.text, false)
			near(t, c.outcomes.probabilities(store.Reply{Text: c.text, Logprobs: c.tokens}, stated), c.want)
		}
	}
}

func FuzzReply(f *testing.F) {
	f.Add("Grade:", " 1", "0")
	f.Add("A", "+", "\n")
	f.Fuzz(func(t *testing.T, first, second, other string) {
		reply := store.Reply{Text: first + second}
		for _, text := range []string{first, second} {
			reply.Logprobs = append(reply.Logprobs, token(text, map[string]float64{text: .6, other: .3}))
		}
		for _, o := range []outcomes{classes("A", "A+", "B"), scores(10, 0.5)} {
			stated, ok := o.find(reply.Text, false)
			if !ok {
				continue
			}
			p := o.probabilities(reply, stated)
			if len(p) != len(o.labels) || !(p[stated.index] > 0 && p[stated.index] <= 1) {
				t.Errorf("%q has the probabilities %v", reply.Text, p)
			}
		}
	})
}
