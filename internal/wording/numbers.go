package wording

import (
	"math/big"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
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
	timesTen = regexp.MustCompile(`(\d) ?[xX×*·⋅] ?10\^(?:([-+]?\d+)|\(([-+]?\d+)\))`)
	// padded finds a decimal whose zeros may tell how exact it is.
	padded = regexp.MustCompile(`\.\d*0($|e)|0e`)
	// unitPower finds the digit of m/s^2 or cm3.
	unitPower = regexp.MustCompile(`\pL\^?-?\d`)
	// sameDigits evens out the decimal mark, the spacing and the exponent's case.
	sameDigits = strings.NewReplacer(",", ".", " / ", "/", " /", "/", "/ ", "/", "E", "e")
	// superscript finds a power, as in 10⁻³.
	superscript = regexp.MustCompile(`[⁺⁻]?[⁰¹²³⁴-⁹]+`)
	numberWord  = regexp.MustCompile(`(?i)\b(zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|` +
		`(thir|four|fif|six|seven|eigh|nine)teen|(twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|dozen|` +
		`half|thirds?|quarters?)\b`)
)

// A Number is a text's first, if it stands by itself, or with words or a unit. Else it is the zero Number.
type Number struct {
	// Value is equal for texts that differ only in how they write it, as 0.5, 1/2 and 0,5 do.
	Value string
	// Digits are how it is written, whatever the decimal mark and the spacing.
	Digits string
	Form   Form

	fraction string // in lowest terms
	hasComma bool
	isAlone  bool // the text has no further number
}

// A Form says whether the way in which a number is written may tell more than its value.
type Form int

// The forms.
const (
	Plain     Form = iota
	Padded         // as 2.50 is
	Unreduced      // as 6/8 and 1 1/2 are
)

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
	n.Digits = sameDigits.Replace(written)
	if n.Digits[0] == '.' {
		n.Digits = "0" + n.Digits
	}
	switch {
	case isFraction && n.Digits != n.fraction:
		n.Form = Unreduced
	case padded.MatchString(n.Digits):
		n.Form = Padded
	}
	n.hasComma = strings.Contains(written, ",")
	n.isAlone = !strings.ContainsFunc(unitPower.ReplaceAllString(after, ""), unicode.IsDigit)
	return n
}

// SpellsANumber reports whether a short text has a number in English words, and none in digits.
func (w *Wording) SpellsANumber() bool {
	const short = 6
	return len(w.content) <= short && !strings.ContainsFunc(w.Text, unicode.IsNumber) && numberWord.MatchString(w.Text)
}

// plainNumbers writes ½ as 1/2, 1½ as 1 1/2, and 2 × 10^3 as 2e3.
func plainNumbers(text string) string {
	text = superscript.ReplaceAllStringFunc(text, func(power string) string { return "^" + norm.NFKC.String(power) })
	var plain strings.Builder
	previous := ' '
	for _, r := range asTyped(text) {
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
	return timesTen.ReplaceAllString(plain.String(), "${1}e$2$3")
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
