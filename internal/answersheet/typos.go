package answersheet

import (
	"slices"
	"unicode"

	"runexp/internal/scheme"
)

// checkTypos looks for a guessed class that is a typo for one that is at least twice as common.
// It refuses one with a letter left out, added or swapped. A different letter only gets a note, since
// "fail" may well stand beside "fair".
func (in classInterpreter) checkTypos(labels []string) error {
	counts := map[string]int{}
	first := map[string]*Answer{}
	folded := map[string]string{} // so that each spelling is folded once
	for _, a := range in.graded {
		if folded[a.Grade] == "" {
			folded[a.Grade] = scheme.Fold(a.Grade)
		}
		class := folded[a.Grade]
		counts[class]++
		if first[class] == nil {
			first[class] = a
		}
	}
	for _, rare := range labels {
		for _, common := range labels {
			a := first[scheme.Fold(rare)]
			if a == nil || 2*counts[scheme.Fold(rare)] > counts[scheme.Fold(common)] {
				continue
			}
			switch typoOf([]rune(scheme.Fold(rare)), []rune(scheme.Fold(common))) {
			case misspelt:
				return a.Errorf("the label %q looks like a misspelling of %q; correct it, or %s",
					a.Grade, common, labelsHint())
			case otherLetter:
				in.book.note("%s: the label %q counts as a class of its own. If it means %q, correct it.",
					a.gradedAt.inFile(), a.Grade, common)
			case noTypo:
			}
		}
	}
	return nil
}

// A typo is how one word differs from another.
type typo int

const (
	noTypo typo = iota
	otherLetter
	misspelt
)

// typoOf compares two words. Short ones, first letters, digits and signs tell real classes apart, as in "AB" and
// "A", "atypical" and "typical", or "pass+" and "pass".
func typoOf(typed, meant []rune) typo {
	// A short last word is a rank, as in "level i" and "level ii".
	if len(meant) < 4 || len(typed) < 3 || typed[0] != meant[0] || endsInShortWord(meant) {
		return noTypo
	}
	typed, meant = differingParts(typed, meant)
	isOther := func(r rune) bool { return !unicode.IsLower(r) }
	isSwap := len(typed) == 2 && slices.Equal(meant, []rune{typed[1], typed[0]})
	switch {
	case slices.ContainsFunc(slices.Concat(typed, meant), isOther):
		return noTypo
	case isSwap || len(typed)+len(meant) == 1:
		return misspelt
	case len(typed) == 1 && len(meant) == 1:
		return otherLetter
	}
	return noTypo
}

func endsInShortWord(class []rune) bool { return slices.Contains(class[len(class)-4:], '_') }

// differingParts returns two texts without the start and the end that they share.
func differingParts(a, b []rune) (restOfA, restOfB []rune) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}
