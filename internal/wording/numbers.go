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
	beforeNumber = regexp.MustCompile(`^([^\d(\[{^*/]*[\s=≈~<>≤≥$€£])?[-+]?$`)
	afterNumber  = regexp.MustCompile(`^([.!]?$| ?[%°$€£]| \pL)`)
	// unclear finds digits that may be a code, as 007 is, or thousands, as 1,500 and 1.500 may be.
	unclear = regexp.MustCompile(`^0\d|^[1-9]\d{0,2}[.,]\d{3}$`)
	// timesTen finds the power of ten in 6.02 × 10^23.
	timesTen = regexp.MustCompile(`(\d) ?[x×*·] ?10\^([-+]?\d+)`)
	// padded finds a decimal whose last zero may tell how exact it is.
	padded = regexp.MustCompile(`\.\d*0($|e)`)
	// unitPower finds the digit of m/s^2 or cm3.
	unitPower = regexp.MustCompile(`\pL\^?-?\d`)
	// asksForForm finds a question in which it counts how a number is written.
	asksForForm = regexp.MustCompile(`(?i)\b(fraction|decimal|simpl|reduce|lowest terms|factor\b|round|nearest|` +
		`significant|sig\.? ?fig|s\.f|d\.p|notation|standard form|mixed number|improper|ratio\b|convert|express|print)`)
	numberWord = regexp.MustCompile(`(?i)\b(zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|` +
		`(thir|four|fif|six|seven|eigh|nine)teen|(twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|dozen|` +
		`half|thirds?|quarters?)\b`)
)

// A Number is a text's first, if it stands by itself, or with words or a unit. Else it is the zero Number.
type Number struct {
	// Value is equal for texts that differ only in how they write it, as 0.5, 1/2 and 0,5 do.
	Value string
	// Digits are how it is written, whatever the decimal mark and the spacing.
	Digits string
	// IsPlain says that the way in which it is written tells nothing more. That of 2.50, 6/8 or 1 1/2 may.
	IsPlain bool
	// MayBeList says that it may be two numbers, as 2,5 may. IsAlone says that the text has no further one.
	MayBeList, IsAlone bool

	fraction string // in lowest terms
}

func numberOf(text string) Number {
	text = plainNumbers(text)
	at := number.FindStringIndex(text)
	if at == nil {
		return Number{}
	}
	before, written, after := text[:at[0]], text[at[0]:at[1]], text[at[1]:]
	isFraction := strings.Contains(written, "/")
	if !isFraction && startsWith(after, unicode.IsLetter) { // as in 5kg, but not 1/2x
		after = " " + after
	}
	n := Number{fraction: parseNumber(written)}
	if n.fraction == "" || !beforeNumber.MatchString(before) || !afterNumber.MatchString(after) {
		return Number{}
	}
	n.Value = Key(before+"0"+after) + "\x00" + n.fraction
	n.Digits = strings.NewReplacer(",", ".", " /", "/", "/ ", "/", "E", "e").Replace(strings.ReplaceAll(written, " / ", "/"))
	if n.Digits[0] == '.' {
		n.Digits = "0" + n.Digits
	}
	n.IsPlain = n.Digits == n.fraction || !isFraction && !padded.MatchString(n.Digits)
	n.MayBeList = strings.Contains(written, ",") && !strings.HasPrefix(written, "0,")
	n.IsAlone = !strings.ContainsFunc(unitPower.ReplaceAllString(after, ""), unicode.IsDigit)
	return n
}

// SpellsANumber reports whether a short text has a number in English words, and none in digits.
func (w *Wording) SpellsANumber() bool {
	const short = 6
	return len(w.content) <= short && !strings.ContainsFunc(w.Text, unicode.IsNumber) && numberWord.MatchString(w.Text)
}

// plainNumbers writes ½ as 1/2, 1½ as 1 1/2, and 2 × 10^3 as 2e3.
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
	return timesTen.ReplaceAllString(plain.String(), "${1}e$2")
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
func HeedsForm(question string) func(Number) bool {
	asks := asksForForm.MatchString(question)
	given := map[string]bool{}
	for _, written := range number.FindAllString(plainNumbers(question), -1) {
		given[parseNumber(written)] = true
	}
	return func(n Number) bool { return asks || given[n.fraction] }
}
