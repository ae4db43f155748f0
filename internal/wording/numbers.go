package wording

import (
	"math/big"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// This file finds the value of an answer that is a number, however that is written.

var (
	// number is a fraction, which may follow a whole number, or a decimal with a point or a comma.
	number = regexp.MustCompile(`(?:(\d+) )?(\d+) ?/ ?(\d+)|(?:\d+(?:[.,]\d+)?|\B\.\d+)(?:[eE][-+]?\d{1,3}\b)?`)
	// What stands around the number must not make it part of a formula, a list or a name.
	beforeNumber = regexp.MustCompile(`^([^\d(\[{^*/]*[\s=≈~$€£])?[-+]?$`)
	afterNumber  = regexp.MustCompile(`^([.!]?$| ?[%°$€£]| \pL)`)
	// unclear finds digits that may be a code, as 007 is, or thousands, as 1,500 and 1.500 may be.
	unclear = regexp.MustCompile(`^0\d|^[1-9]\d{0,2}[.,]\d{3}$`)
	// asksForForm finds a question in which it counts how a number is written.
	asksForForm = regexp.MustCompile(`(?i)\pL\(|\b(fraction|decimal|simpl|reduce|lowest terms|significant|round|nearest|` +
		`notation|standard form|mixed number|ratio\b|print|output|version|date\b)`)
)

// valueOf returns the value of a text's first number, and what is equal for texts that differ only in how they write
// that. Both are "" unless the number stands by itself, or with words or a unit.
func valueOf(text string) (value, key string) {
	text = plainNumbers(text)
	at := number.FindStringIndex(text)
	if at == nil {
		return "", ""
	}
	before, written, after := text[:at[0]], text[at[0]:at[1]], text[at[1]:]
	if !strings.Contains(written, "/") && startsWith(after, unicode.IsLetter) { // as in 5kg, but not 1/2x
		after = " " + after
	}
	value = parseNumber(written)
	if value == "" || !beforeNumber.MatchString(before) || !afterNumber.MatchString(after) {
		return "", ""
	}
	return value, Key(before+"0"+after) + "\x00" + value
}

// plainNumbers writes ½ as 1/2, and 1½ as 1 1/2.
func plainNumbers(text string) string {
	var plain strings.Builder
	previous := ' '
	for _, r := range Exact(lookalikes.Replace(width.Fold.String(text))) {
		spelled := string(r)
		if unicode.Is(unicode.No, r) && strings.Contains(norm.NFKC.String(spelled), "⁄") {
			spelled = norm.NFKC.String(spelled)
			if unicode.IsDigit(previous) {
				plain.WriteByte(' ')
			}
		}
		plain.WriteString(strings.ReplaceAll(spelled, "⁄", "/"))
		previous = r
	}
	return plain.String()
}

// parseNumber takes a match of number. It returns the value in lowest terms, or "" if that is unclear.
func parseNumber(written string) string {
	const mostDigits = 40
	parts := number.FindStringSubmatch(written)
	terms := []string{strings.Replace(written, ",", ".", 1)}
	if parts[3] != "" {
		terms = []string{parts[2] + "/" + parts[3]}
	}
	if parts[1] != "" {
		terms = append(terms, parts[1])
	}
	if len(written) > mostDigits || unclear.MatchString(written) || unclear.MatchString(parts[3]) {
		return ""
	}
	sum := new(big.Rat)
	for _, term := range terms {
		value, isNumber := new(big.Rat).SetString(term)
		if !isNumber {
			return ""
		}
		sum.Add(sum, value)
	}
	return sum.RatString()
}

// HeedsForm reports whether a question makes it count how an answer's number is written: it asks for a form, or has
// that very value, as "Write 1/2 another way" does.
func HeedsForm(question string) func(answer *Wording) bool {
	asks := asksForForm.MatchString(question)
	given := map[string]bool{}
	for _, written := range number.FindAllString(plainNumbers(question), -1) {
		given[parseNumber(written)] = true
	}
	return func(answer *Wording) bool { return asks || given[answer.value] }
}
