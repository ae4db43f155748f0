package tokenize

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"github.com/sugarme/tokenizer/spm"
	"golang.org/x/text/unicode/norm"
)

// normalizer returns the function that a normalizer section describes.
func normalizer(section map[string]any) (func(string) string, error) {
	var all []func(string) string
	for _, step := range steps(section, "normalizers") {
		f, err := normalizerStep(step)
		if err != nil {
			return nil, fmt.Errorf("the normalizer %v: %w", step["type"], err)
		}
		all = append(all, f)
	}
	return func(text string) string {
		for _, f := range all {
			text = f(text)
		}
		return text
	}, nil
}

func normalizerStep(step map[string]any) (func(string) string, error) {
	switch step["type"] {
	case "Precompiled":
		return precompiled(step["precompiled_charsmap"].(string))
	case "Lowercase":
		return Lowercase, nil
	case "NFC":
		return norm.NFC.String, nil
	case "NFKC":
		return norm.NFKC.String, nil
	case "NFKD":
		return norm.NFKD.String, nil
	case "StripAccents":
		return func(text string) string { return without(text, unicode.IsMark) }, nil
	case "Prepend":
		prefix := step["prepend"].(string)
		return func(text string) string {
			if text == "" {
				return ""
			}
			return prefix + text
		}, nil
	case "Strip":
		left := step["strip_left"] == true
		right := step["strip_right"] == true
		return func(text string) string {
			if left {
				text = strings.TrimLeftFunc(text, unicode.IsSpace)
			}
			if right {
				text = strings.TrimRightFunc(text, unicode.IsSpace)
			}
			return text
		}, nil
	case "Replace":
		pattern := step["pattern"].(map[string]any)
		content := step["content"].(string)
		expression, ok := pattern["Regex"].(string)
		if !ok {
			expression = regexp.QuoteMeta(pattern["String"].(string))
		}
		re, err := regexp.Compile(withUnicodeSpace(expression))
		if err != nil {
			return nil, err
		}
		return func(text string) string { return re.ReplaceAllLiteralString(text, content) }, nil
	}
	return nil, errors.New("not supported")
}

// Lowercase is the normalizer of that name.
func Lowercase(text string) string {
	return strings.ToLower(strings.ReplaceAll(text, "İ", "i\u0307")) // the one letter that becomes two
}

// expressionPart matches a character class or an escape in a regular expression.
var expressionPart = regexp.MustCompile(`\[(\\.|[^\]])*\]|\\.`)

// withUnicodeSpace makes \s match all of Unicode's white space, as it does in the tokenizers library.
// In Go it matches only ASCII's.
func withUnicodeSpace(expression string) string {
	const spaces = `\s\v\x{85}\p{Z}`
	inClass := strings.NewReplacer(`\\`, `\\`, `\s`, spaces) // the first pair passes over an escaped backslash
	return expressionPart.ReplaceAllStringFunc(expression, func(part string) string {
		if part == `\s` {
			return "[" + spaces + "]"
		}
		return inClass.Replace(part)
	})
}

// precompiled applies SentencePiece's table as Hugging Face does: to a short
// grapheme as a whole, and else to each of its characters.
func precompiled(encoded string) (func(string) string, error) {
	const short = 6 // bytes
	blob, err := spm.FromBase64(encoded)
	if err != nil {
		return nil, err
	}
	if len(blob) < 8 || int64(binary.LittleEndian.Uint32(blob)) > int64(len(blob)) {
		return nil, errors.New("its table is damaged")
	}
	table, err := spm.NewPrecompiledFrom(blob)
	if err != nil {
		return nil, err
	}
	lookUp := func(text string) (to string, found bool) {
		defer func() { _ = recover() }() // the library does not check a table's offsets
		at := table.Trie.CommonPrefixSearch([]byte(text))
		if len(at) > 0 {
			to, _, _ = strings.Cut(table.Normalized[at[0]:], "\x00")
		}
		return to, len(at) > 0
	}
	return func(text string) string {
		var b strings.Builder
		state := -1
		for text != "" {
			var grapheme string
			grapheme, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
			if to, ok := lookUp(grapheme); ok && len(grapheme) < short {
				b.WriteString(to)
				continue
			}
			for _, r := range grapheme {
				if to, ok := lookUp(string(r)); ok {
					b.WriteString(to)
				} else {
					b.WriteRune(r)
				}
			}
		}
		return b.String()
	}, nil
}
