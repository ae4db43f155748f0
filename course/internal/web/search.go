package web

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// searchForm drops what a teacher would not think of in a search: case, accents, spacing, the shape of quotes and
// dashes, and the script of digits and of the decimal sign.
func searchForm(text string) string {
	plain := func(r rune) rune {
		switch {
		case unicode.In(r, unicode.Mn, unicode.Cf):
			return -1
		case unicode.IsDigit(r):
			return '0' + digitValue(r)
		case strings.ContainsRune("‘’ʼ`", r):
			return '\''
		case strings.ContainsRune("“”„«»", r):
			return '"'
		case strings.ContainsRune(",٫", r):
			return '.'
		case r == '−' || unicode.Is(unicode.Pd, r):
			return '-'
		}
		return r
	}
	return strings.Join(strings.Fields(strings.Map(plain, norm.NFKD.String(cases.Fold().String(text)))), " ")
}

// digitValue relies on Unicode's having each script's digits in a run from 0 to 9.
func digitValue(digit rune) rune {
	zero := digit
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return (digit - zero) % 10
}

// finds reports whether one of some texts has a search, which is in its search form.
func (z *openQuiz) finds(search string, texts ...string) bool {
	if search == "" {
		return true
	}
	for _, text := range texts {
		folded, known := z.folded[text]
		if !known {
			folded = searchForm(text)
			z.folded[text] = folded
		}
		if strings.Contains(folded, search) {
			return true
		}
	}
	return false
}
