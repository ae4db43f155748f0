package wording

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// This file cuts a text into tokens, and decides which of them are symbols.

type kind int

const (
	word      kind = iota
	character      // of a script that has no spaces between its words
	symbol         // a number, an operator, a unit, a variable, or a line's indentation; its case counts
	negation
	filler // a word or a sign that seldom changes the meaning
	pause  // a sentence's comma or full stop
)

type token struct {
	kind kind
	text string // in lower case, unless its case counts
	stem string // equal for forms of one word
	// asWritten says that it is a word whose case may count, since it is in a program or among few words.
	asWritten bool
}

// isLetter reports whether it is a symbol of one letter.
func (t token) isLetter() bool {
	return t.kind == symbol && length(t.text) == 1 && startsWith(t.text, unicode.IsLetter)
}

const (
	unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}`
	letter   = `[^\P{L}` + unspaced + `]\p{M}*`
)

var (
	piece = regexp.MustCompile(`\n[ \t]*` +
		`|(?:` + letter + `)+(?:'(?:` + letter + `)+)*` +
		`|(?:\B\.)?\p{Nd}+(?:[.,]\p{Nd}+)*` +
		`|[-+*/<>=!&|:]=|\+\+|--|\*\*|//|&&|\|\||<<|>>|->|=>|::` +
		`|\S\p{M}*`)
	// codeSign finds what a program or a formula has, and a sentence has not.
	codeSign = regexp.MustCompile(`[=_{}\[\]<>]|\pL\(|\pL\.\pL+\(|\n[ \t]|` +
		`^(?i:import|def|return|sudo) `)
	// shellSign finds a command's option or path, in which spaces count too.
	shellSign = regexp.MustCompile(`\pL\pL (--?\pL|/\S|~|\$\pL|\*\.|\./)|^\pL+( \pL+)? [./*]+$`)
	// lookalikes are what word processors and phones put in place of the characters that were typed.
	lookalikes = strings.NewReplacer("’", "'", "‘", "'", "′", "'", "“", `"`, "”", `"`, "−", "-", "–", "-",
		"\u00a0", " ", "\u200b", "", "\ufeff", "", "。", ".", "、", ",", "،", ",", "।", ".")
)

// A sentence is a text in pieces, with what is needed to tell each piece's kind.
type sentence struct {
	pieces []string
	// isCode says that all case and punctuation count, and isProse that there are words enough to tell them by.
	isCode, isProse bool
	isShouted       bool // it has no lower case
}

// asTyped undoes what keyboards and word processors do to a text.
func asTyped(text string) string {
	return Exact(lookalikes.Replace(width.Fold.String(norm.NFC.String(text))))
}

func tokenize(text string) []token {
	text = asTyped(text)
	s := sentence{pieces: piece.FindAllString(text, -1), isCode: codeSign.MatchString(text)}
	if shellSign.MatchString(text) {
		s = sentence{pieces: spacedPieces(text), isCode: true}
	}
	words := 0
	for _, p := range s.pieces {
		if startsWith(p, unicode.IsLetter) && (length(p) > 1 || isUnspaced(p)) {
			words++
		}
	}
	s.isProse = words >= 3 && !s.isCode
	s.isShouted = s.isProse && !strings.ContainsFunc(text, unicode.IsLower)
	tokens := make([]token, 0, len(s.pieces))
	for i, p := range s.pieces {
		switch {
		case isUnspaced(p):
			tokens = append(tokens, token{kind: kindOfCharacter(p), text: p, stem: p})
		case startsWith(p, unicode.IsLetter):
			tokens = append(tokens, s.wordAt(i))
		default:
			tokens = append(tokens, token{kind: s.kindOfSign(i), text: p, stem: p})
		}
	}
	return tokens
}

// spacedPieces returns a command's pieces, with a space as one more wherever it stands beside a sign.
func spacedPieces(text string) (pieces []string) {
	isPlain := func(p string) bool { return startsWith(p, unicode.IsLetter) || startsWith(p, unicode.IsDigit) }
	end := 0
	for _, at := range piece.FindAllStringIndex(text, -1) {
		p := text[at[0]:at[1]]
		if at[0] > end && len(pieces) > 0 && (!isPlain(p) || !isPlain(pieces[len(pieces)-1])) {
			pieces = append(pieces, "␣")
		}
		pieces = append(pieces, p)
		end = at[1]
	}
	return pieces
}

// at returns "" outside the text.
func (s sentence) at(i int) string {
	if i < 0 || i >= len(s.pieces) {
		return ""
	}
	return s.pieces[i]
}

// kindOfSign is for a piece that has no letters.
func (s sentence) kindOfSign(i int) kind {
	sign, before, after := s.at(i), s.at(i-1), s.at(i+1)
	isWord := func(p string) bool { return startsWith(p, unicode.IsLetter) && (length(p) > 1 || isUnspaced(p)) }
	betweenNumbers := startsWith(before, unicode.IsDigit) && startsWith(after, unicode.IsDigit)
	switch {
	case sign == "." && after == "" && before != "␣" && (before != "." || !s.isCode):
		return pause
	case s.isCode || betweenNumbers:
		return symbol
	case sign == "\n", (sign == "." || sign == ",") && (s.isProse || isWord(before)):
		return pause
	case sign == "!" && isWord(before) && after == "":
		return pause
	case sign == "-" && isWord(before) && isWord(after):
		return filler
	case s.isProse && strings.Contains(`;:?"'()`, sign):
		return filler
	}
	return symbol
}

func (s sentence) wordAt(i int) token {
	written := s.at(i)
	lower := strings.ToLower(written)
	t := token{kind: word, text: lower, stem: stemOf(lower)}
	switch {
	case s.isSymbol(i):
		return token{kind: symbol, text: written, stem: written}
	case isSign(lower) && startsWith(s.at(i+1), unicode.IsDigit):
		return token{kind: symbol, text: lower, stem: lower}
	case isNegation(lower):
		t.kind = negation
		t.stem = "not"
	case isFiller(lower):
		t.kind = filler
	}
	// Among few words, a short one may be a name in a program, such as True.
	const short = 5
	startsPhrase := i == 0 && startsWith(s.at(1), unicode.IsLetter) && !hasInnerCapital(written)
	if s.isCode || !s.isProse && length(written) <= short && !startsPhrase {
		t.text = written
		t.asWritten = true
	}
	return t
}

// isSymbol reports whether some letters are a variable, a unit, a chemical formula or a genotype.
func (s sentence) isSymbol(i int) bool {
	written := s.at(i)
	lower := strings.ToLower(written)
	switch n := length(written); {
	case hasInnerCapital(written) && strings.ContainsFunc(written, unicode.IsLower), isDoubled(lower):
		return true
	case !startsWith(written, isLatinOrGreek):
		return false
	case n <= 2:
		return !s.isSmallWord(i)
	case n <= 4 && startsWith(s.at(i-1), unicode.IsDigit):
		return !isSmallWord(lower)
	}
	return false
}

// isSmallWord reports whether one or two letters are an English word where they stand, as "In" and "a" may be.
func (s sentence) isSmallWord(i int) bool {
	written, after := s.at(i), strings.ToLower(s.at(i+1))
	lower := strings.ToLower(written)
	startsSentence := (i == 0 || s.at(i-1) == ".") && (startsWith(after, unicode.IsLetter) || after == ",")
	switch {
	case !isSmallWord(lower), lower == "a" && !mayFollowArticle(after), written == "A" && len(s.pieces) == 2:
		return false
	case lower == "i":
		return s.isProse || startsSentence
	case written == lower, s.isShouted:
		return true
	}
	return startsSentence && !hasInnerCapital(written)
}

// isDoubled reports whether letters come in pairs, as a genotype's do.
func isDoubled(lower string) bool {
	letters := []rune(lower)
	for i := 0; i < len(letters); i += 2 {
		if i+1 == len(letters) || letters[i] != letters[i+1] {
			return false
		}
	}
	return true
}

func hasInnerCapital(letters string) bool {
	_, size := utf8.DecodeRuneInString(letters)
	return strings.ContainsFunc(letters[size:], unicode.IsUpper)
}

func isLatinOrGreek(r rune) bool { return unicode.In(r, unicode.Latin, unicode.Greek) || r == 'µ' }

func length(piece string) int { return utf8.RuneCountInString(piece) }

func startsWith(piece string, is func(rune) bool) bool {
	r, size := utf8.DecodeRuneInString(piece)
	return size > 0 && is(r)
}

func isUnspaced(piece string) bool {
	return startsWith(piece, func(r rune) bool {
		return r > unicode.MaxLatin1 && unicode.IsLetter(r) && unicode.In(r,
			unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
	})
}
