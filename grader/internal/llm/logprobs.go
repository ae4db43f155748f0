package llm

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"runexp/internal/store"
)

// endPattern matches what may follow a whole label. So "3.0" and "3/5" are 3, and "3.5" and "A+" are not 3 and A.
var endPattern = regexp.MustCompile(`^(?:$|[\s*"'\x60!:;/<}\]]|[.,]0*(?:$|\D))`)

// probabilities returns each label's probability, from the tokens of a reply that states a grade. It returns nil if
// the tokens do not tell.
//
// A label may take several tokens, and labels may share their first ones. So it follows the reply token by token
// until only the stated label is left. An alternative to a token takes the probability of the path so far, times its
// own, to the labels that begin that way. What leads to no label is dropped, and the rest is scaled to sum to 1.
func (o outcomes) probabilities(reply store.Reply, stated statement) []float64 {
	var spelled strings.Builder
	tokens := withBlankEnd(reply)
	for _, token := range tokens {
		spelled.WriteString(token.Text)
	}
	// The tokens may include reasoning that the server has taken out of the text.
	inTokens, ok := o.find(spelled.String(), reply.Cut)
	if !ok || inTokens.index != stated.index {
		return nil
	}
	p := make([]float64, len(o.labels))
	path := 1.0
	prefix := ""
	for _, token := range tokensFrom(tokens, inTokens.start) {
		if !isDistribution(token) {
			return nil
		}
		for _, other := range token.Alternatives {
			if other.Text != token.Text {
				o.credit(p, o.beginning(prefix, other.Text), path*math.Exp(other.Logprob), stated)
			}
		}
		path *= math.Exp(token.Logprob)
		left := o.beginning(prefix, token.Text)
		if len(left) <= 1 {
			break
		}
		prefix += token.Text
	}
	p[stated.index] += path
	total := floats.Sum(p)
	if total == 0 {
		return nil
	}
	floats.Scale(1/total, p)
	return p
}

// withBlankEnd returns a reply's tokens, with the end of the turn written as "", as llama.cpp has it. vLLM spells it
// out, as in <|im_end|>. Each model has its own, so it is known by being the last token and no part of the text.
func withBlankEnd(reply store.Reply) []store.Token {
	if len(reply.Logprobs) == 0 {
		return nil
	}
	end := reply.Logprobs[len(reply.Logprobs)-1].Text
	if strings.HasSuffix(strings.TrimSpace(reply.Text), strings.TrimSpace(end)) {
		return reply.Logprobs
	}
	return blank(reply.Logprobs, end)
}

// blank returns a copy of some tokens and their alternatives, with "" in place of a text.
func blank(tokens []store.Token, text string) []store.Token {
	tokens = slices.Clone(tokens)
	for i, token := range tokens {
		if token.Text == text {
			tokens[i].Text = ""
		}
		tokens[i].Alternatives = blank(token.Alternatives, text)
	}
	return tokens
}

// tokensFrom drops the tokens that end at or before a byte's offset.
func tokensFrom(tokens []store.Token, offset int) []store.Token {
	for len(tokens) > 0 && len(tokens[0].Text) <= offset {
		offset -= len(tokens[0].Text)
		tokens = tokens[1:]
	}
	return tokens
}

// isDistribution is false for a token with no alternatives, and for a server that fills in zeros.
func isDistribution(token store.Token) bool {
	const rounding = 1.01
	total := 0.0
	for _, other := range token.Alternatives {
		total += math.Exp(other.Logprob)
	}
	return len(token.Alternatives) > 0 && total <= rounding && math.Exp(token.Logprob) <= rounding
}

// beginning returns the labels that a reply could be stating, if it has a prefix and then a token.
func (o outcomes) beginning(prefix, token string) (indexes []int) {
	text := spelling(prefix + token)
	if text == "" {
		return nil
	}
	ended := token == "" // as llama.cpp writes the end of a turn
	for i, label := range o.labels {
		label = spelling(label)
		rest, whole := strings.CutPrefix(text, label)
		if whole && endPattern.MatchString(rest) || !ended && strings.HasPrefix(label, text) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// spelling makes " Non_domain" and "non domain" the same.
func spelling(text string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimLeft(text, decoration)), "_", " ")
}

// credit adds a probability to some labels that the model did not go on to choose among. Classes share it equally.
// Of scores, the nearest to the stated one takes it: beside a 9, the token "1" is the start of 10.
func (o outcomes) credit(p []float64, indexes []int, probability float64, stated statement) {
	if o.scale != nil && len(indexes) > 0 {
		distance := func(i int) int { return max(i-stated.index, stated.index-i) }
		indexes = []int{slices.MinFunc(indexes, func(a, b int) int { return distance(a) - distance(b) })}
	}
	for _, i := range indexes {
		p[i] += probability / float64(len(indexes))
	}
}
