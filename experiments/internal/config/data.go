package config

import (
	"slices"

	"runexp/data"
	"runexp/grader"
	"runexp/internal/answersheet"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
	"runexp/sampling"
)

// This file reads the [data] section.

// A Reading is data.Options, with its paths as the config has them too.
type Reading struct{ Written, Resolved data.Options }

// Caps are the most answers in each sample, validation set and test set. 0 is no limit.
type Caps struct{ Train, Validation, Test int }

func readData(r *reader, v *Variant) {
	v.Sets = readSets(r, "data.sets")
	v.TestOn = readSets(r, "data.test_on")
	v.Tests = list(r, "data.tests", choice(data.Splits()...))
	v.Splits = readPath(r, "data.splits").Resolved
	v.Reading = readReading(r)
	v.Annotators = list(r, "data.annotators", nonEmpty)
	v.LabelNoise = one(r, "data.label_noise", share())
	v.MissingAsWrong = one(r, "data.missing_as_wrong", boolean)

	v.ReferenceSeed = one(r, "data.reference_seed", optional(seed))
	switch one(r, "data.reference", choice("random", "first", "all")) {
	case "first":
		v.ReferenceSeed = nil
	case "all":
		v.AllReferences = true
	}

	limit := whole(0, 1<<30)
	v.Caps = Caps{
		Train:      one(r, "data.max_train", limit),
		Validation: one(r, "data.max_validation", limit),
		Test:       one(r, "data.max_test", limit),
	}
	v.HoldOut = sampling.HoldOut{
		Seed:  one(r, "data.split_seed", seed),
		Share: one(r, "data.test_share", upToHalf()),
		Folds: one(r, "data.folds", whole(0, 100)),
		UA:    slices.Contains(v.Tests, "ua"),
		UQ:    slices.Contains(v.Tests, "uq"),
	}
	if v.HoldOut.Folds == 1 {
		r.fail("data.folds", "must be 2 or more, or 0 for none")
	}
}

func readReading(r *reader) Reading {
	o := data.Options{Scheme: one(r, "data.labels", labels), Columns: map[string][]string{}}
	o.Encoding = one(r, "data.encoding", encoding)
	o.Zeros = one(r, "data.keep_zeros", boolean)
	o.Scheme.Scale = one(r, "data.scale", optional(scale))
	o.Scheme.Scales = table(r, "data.scales", scale)
	for _, role := range answersheet.Roles() {
		if names := list(r, "data.columns."+role, nonEmpty); names != nil {
			o.Columns[role] = names
		}
	}
	written, resolved := o, o
	questions := readPath(r, "data.questions")
	written.Questions = questions.Written
	resolved.Questions = questions.Resolved
	for _, path := range readSets(r, "data.graded") {
		written.Graded = append(written.Graded, path.Written)
		resolved.Graded = append(resolved.Graded, path.Resolved)
	}
	return Reading{written, resolved}
}

func readPath(r *reader, key string) grader.Place {
	path := one(r, key, text)
	if path == "" {
		return grader.Place{}
	}
	return grader.Place{Written: path, Resolved: relative(r.entries[key].origin.dir, path)}
}

// readSets reads a list of paths and built-in names.
func readSets(r *reader, key string) (sets []grader.Place) {
	for _, set := range list(r, key, nonEmpty) {
		place := grader.Place{Written: set, Resolved: set}
		if !slices.Contains(data.BuiltIn(), set) {
			place.Resolved = relative(r.entries[key].origin.dir, set)
			if slices.Contains(data.BuiltIn(), place.Resolved) {
				place.Resolved = "./" + place.Resolved
			}
		}
		sets = append(sets, place)
	}
	return sets
}

func scale(value any) (scheme.Scale, error) {
	s, err := text(value)
	if err != nil {
		return scheme.Scale{}, err
	}
	return scheme.ParseScale(s)
}

func encoding(value any) (string, error) {
	name, err := text(value)
	if err != nil {
		return "", err
	}
	return name, sheet.Encoding(name).Check()
}

func labels(value any) (scheme.Spec, error) {
	words, err := texts(value)
	if err != nil {
		return scheme.Spec{}, err
	}
	return scheme.ParseLabels(words)
}
