package answersheet

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/corpus"
	"runexp/internal/scheme"
)

// Graded returns the answers that have a text and a grade.
func (b *Book) Graded() (graded []*Answer) {
	for i := range b.Answers {
		if a := &b.Answers[i]; a.Grade != "" && a.Text != "" {
			graded = append(graded, a)
		}
	}
	return graded
}

// Interpret checks every grade against the scheme, and rewrites it as that spells
// it. It returns the classes, or for scores nil, and then each question has a scale.
func (b *Book) Interpret() (labels []string, err error) {
	graded := b.Graded()
	if labels := b.options.Scheme.Labels(); labels != nil {
		return b.interpretClasses(graded, labels, scheme.Coarsen)
	}
	if b.hasScores(graded) {
		return nil, b.interpretScores(graded)
	}
	labels = guessClasses(graded)
	if len(labels) > scheme.MaxClasses {
		return nil, advice.Errorf("%s has more than %d different grades; is the right column taken? %s",
			b.file(), scheme.MaxClasses, b.Notes[len(b.Notes)-1])
	}
	if len(labels) == 1 {
		return nil, graded[0].Errorf("every grade is %q; %s",
			labels[0], advice.Labels.Hint("list all the classes with --labels"))
	}
	if err := b.checkSpelling(graded, labels); err != nil {
		return nil, err
	}
	return b.interpretClasses(graded, labels, scheme.Find)
}

// hasScores reports whether the grades are scores: the user says so, most are numbers, or there are
// none yet and a question has a scale.
func (b *Book) hasScores(graded []*Answer) bool {
	if b.options.Scheme.WantsScores() {
		return true
	}
	if len(graded) == 0 {
		return slices.ContainsFunc(b.Questions, func(q *Question) bool { return q.Scale != nil })
	}
	numbers := 0
	for _, a := range graded {
		if isNumber(a.Grade) {
			numbers++
		}
	}
	return 2*numbers > len(graded)
}

// interpretClasses replaces each grade with the label that find gives for it, and returns the labels.
func (b *Book) interpretClasses(
	graded []*Answer, labels []string, find func(labels []string, grade string) string,
) ([]string, error) {
	labelOf := map[string]string{} // so that each spelling is looked up once
	for _, a := range graded {
		if labelOf[a.Grade] == "" {
			labelOf[a.Grade] = find(labels, a.Grade)
		}
		if labelOf[a.Grade] == "" {
			return nil, a.Errorf("the label %q is none of %s; correct it, or %s",
				a.Grade, strings.Join(labels, ", "), labelsHint())
		}
		a.Grade = labelOf[a.Grade]
	}
	for _, q := range b.Questions {
		q.Scale = nil
	}
	if len(graded) > 0 {
		b.note("The grades are the classes %s.", strings.Join(labels, ", "))
	}
	return labels, nil
}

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
		labels = append(labels, collapseSpace(scheme.Find(spellings, class)))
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
