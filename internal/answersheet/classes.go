package answersheet

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/corpus"
	"runexp/internal/scheme"
)

// A classInterpreter reads a book's grades as classes.
type classInterpreter struct {
	book   *Book
	graded []*Answer
}

// interpret returns the classes that the user has given, or else a guess.
func (in classInterpreter) interpret() ([]string, error) {
	if labels := in.book.options.Scheme.Labels(); labels != nil {
		return in.relabel(labels, scheme.Coarsen)
	}
	labels := guessClasses(in.graded)
	if len(labels) > scheme.MaxClasses {
		return nil, advice.Errorf("%s has more than %d different grades; is the right column taken? %s",
			in.book.file(), scheme.MaxClasses, in.book.Notes[len(in.book.Notes)-1])
	}
	if len(labels) == 1 {
		return nil, in.graded[0].Errorf("every grade is %q; %s",
			labels[0], advice.Labels.Hint("list all the classes with --labels"))
	}
	if err := in.checkTypos(labels); err != nil {
		return nil, err
	}
	return in.relabel(labels, scheme.Find)
}

// relabel replaces each grade with the label that find gives for it, and returns the labels.
func (in classInterpreter) relabel(labels []string, find func(labels []string, grade string) string) ([]string, error) {
	labelOf := map[string]string{} // so that each spelling is looked up once
	for _, a := range in.graded {
		if labelOf[a.Grade] == "" {
			labelOf[a.Grade] = find(labels, a.Grade)
		}
		if labelOf[a.Grade] == "" {
			return nil, a.Errorf("the label %q is none of %s; correct it, or %s",
				a.Grade, strings.Join(labels, ", "), labelsHint())
		}
		a.Grade = labelOf[a.Grade]
	}
	for _, q := range in.book.Questions {
		q.Scale = nil
	}
	if len(in.graded) > 0 {
		in.book.note("The grades are the classes %s.", strings.Join(labels, ", "))
	}
	return labels, nil
}

func labelsHint() advice.Hint { return advice.Labels.Hint("list your classes with --labels") }

// guessClasses returns one of SemEval's schemes if that has most of the grades, so that a typing
// error is not taken for a class. Otherwise each different grade is a class, in its commonest spelling.
// If there are too many, it stops at one more than scheme.MaxClasses.
func guessClasses(graded []*Answer) []string {
	if len(graded) == 0 {
		return scheme.Classes(scheme.ThreeWay)
	}
	counts := map[string]int{}
	for _, a := range graded {
		counts[a.Grade]++
	}
	folded := map[string]bool{}
	for grade := range counts {
		folded[scheme.Fold(grade)] = true
		if len(folded) > scheme.MaxClasses {
			return slices.Collect(maps.Keys(folded))
		}
	}
	if classes, covered := closestScheme(counts); 2*covered > len(graded) {
		if counts[corpus.Incomplete] > 0 {
			return append(classes, corpus.Incomplete)
		}
		return classes
	}
	spellings := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
	var labels []string
	for _, class := range slices.Sorted(maps.Keys(folded)) {
		labels = append(labels, celltext.Collapse(scheme.Find(spellings, class)))
	}
	return labels
}

// closestScheme returns the smallest of SemEval's schemes that covers the most grades, and how many it covers.
func closestScheme(counts map[string]int) (classes []string, covered int) {
	for _, name := range []string{scheme.TwoWay, scheme.ThreeWay, scheme.FiveWay} {
		n := 0
		for grade, count := range counts {
			if scheme.Find(scheme.Classes(name), grade) != "" {
				n += count
			}
		}
		if n > covered {
			classes = scheme.Classes(name)
			covered = n
		}
	}
	return classes, covered
}
