package tokenize

import (
	"fmt"
	"iter"
	"slices"
	"unicode"

	"github.com/dlclark/regexp2/v2"
)

// A cutter is one pre-tokenizer. It cuts a text into parts, none of them empty.
type cutter func(text string) iter.Seq[string]

// pretokenizerStep reads a pre-tokenizer that comes before ByteLevel.
func pretokenizerStep(step map[string]any) (cutter, error) {
	switch step["type"] {
	case "Digits":
		return digits(step["individual_digits"] == true), nil
	case "Split":
		return splitByPattern(step)
	}
	return nil, fmt.Errorf("the pre-tokenizer %v is not supported", step["type"])
}

// inTurn has each cutter cut the parts of the one before it.
func inTurn(cuts []cutter) cutter {
	if len(cuts) == 1 {
		return cuts[0]
	}
	rest := inTurn(cuts[1:])
	return func(text string) iter.Seq[string] {
		var words []string
		for part := range cuts[0](text) {
			words = slices.AppendSeq(words, rest(part))
		}
		return slices.Values(words)
	}
}

func oneWord(text string) iter.Seq[string] { return slices.Values([]string{text}) }

// cutBetween cuts a text between each two characters that are to be apart.
func cutBetween(text string, apart func(last, next rune) bool) iter.Seq[string] {
	var parts []string
	var last rune
	start := 0
	for at, next := range text {
		if at > 0 && apart(last, next) {
			parts = append(parts, text[start:at])
			start = at
		}
		last = next
	}
	return slices.Values(append(parts, text[start:]))
}

// digits cuts out each digit, or each run of them.
func digits(individual bool) cutter {
	apart := func(last, next rune) bool {
		if individual {
			return unicode.IsNumber(last) || unicode.IsNumber(next)
		}
		return unicode.IsNumber(last) != unicode.IsNumber(next)
	}
	return func(text string) iter.Seq[string] { return cutBetween(text, apart) }
}

// knownPatterns are those of Llama 3 and of Qwen. Hugging Face reads a pattern in Oniguruma's dialect, and regexp2 in
// that of .NET, so a pattern is listed only once a fixture shows that the two agree. Each matches every character.
func knownPatterns() []string {
	const (
		words = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|`
		rest  = `| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
	)
	return []string{words + `\p{N}{1,3}` + rest, words + `\p{N}` + rest}
}

// splitByPattern reads a Split pre-tokenizer.
func splitByPattern(step map[string]any) (cutter, error) {
	pattern, _ := step["pattern"].(map[string]any)["Regex"].(string)
	if !slices.Contains(knownPatterns(), pattern) || step["behavior"] != "Isolated" || step["invert"] == true {
		return nil, fmt.Errorf("the pre-tokenizer Split is supported only as Llama 3 and Qwen have it, not as %v on %v",
			step["behavior"], step["pattern"])
	}
	re, err := regexp2.Compile(pattern, regexp2.OptionMaxBacktrackingStackSize(-1))
	if err != nil {
		return nil, err
	}
	return func(text string) iter.Seq[string] {
		matches, _ := re.FindAllStringIndex(text, -1) // fails only at a limit of time or of the stack, and has neither
		words := make([]string, len(matches))
		for i, match := range matches {
			words[i] = text[match[0]:match[1]]
		}
		return slices.Values(words)
	}, nil
}
