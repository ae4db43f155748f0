package models

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/scheme"
)

func grades() []string { return []string{"correct", "contradictory", "incorrect"} }

// GradeOf returns the grade that a class name means, or "". It knows only the names of NLI classes and of
// 3-way grades, because a checkpoint's "true" or "pass" need not be about entailment.
func GradeOf(class string) string {
	switch scheme.Fold(class) {
	case "entailment", "contradiction", "neutral", "not_entailment", "non_entailment",
		"correct", "contradictory", "incorrect":
		return scheme.ThreeWayOf(class)
	}
	return ""
}

// gradesOf returns the grade of each output. It goes by name alone, because
// checkpoints order their classes in every possible way.
func gradesOf(id2label, mapping map[string]string) ([]string, error) {
	var names, labels []string
	for i := range cmp.Or(len(id2label), 2) { // Transformers leaves out its default of two
		name := cmp.Or(id2label[strconv.Itoa(i)], fmt.Sprint("LABEL_", i))
		names = append(names, name)
		labels = append(labels, GradeOf(cmp.Or(mapping[name], name)))
	}
	listed := strings.Join(names, ", ")
	twoWay := sameLabels(labels, scheme.Classes(scheme.TwoWay))
	if !twoWay && len(names) != len(grades()) {
		return nil, fmt.Errorf("its head has the classes %s; "+
			"grading needs entailment, contradiction and neutral, or entailment and not_entailment", listed)
	}
	for _, name := range slices.Sorted(maps.Keys(mapping)) {
		if !slices.Contains(names, name) {
			return nil, advice.Errorf("the checkpoint has no class %s, only %s; %s",
				name, listed, advice.Classes.Hint("correct --classes"))
		}
	}
	if !twoWay && !sameLabels(labels, grades()) {
		hint := advice.Classes.Hint("such as --classes %s=contradiction,%s=neutral,%s=entailment",
			names[0], names[1], names[2])
		inTOML := fmt.Sprintf(`{%s = "contradiction", %s = "neutral", %s = "entailment"}`, names[0], names[1], names[2])
		return nil, advice.Errorf(`cannot tell which of its classes %s is entailment, which contradiction and which `+
			`neutral; give a mapping as the model's card says, %s`, listed, hint.For(inTOML))
	}
	return labels, nil
}

// sameLabels reports whether two lists are equal but for their order.
func sameLabels(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
