package bundle

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"runexp/data"
	"runexp/internal/lists"
)

// This file takes texts out of a data set, and puts a built-in corpus's back.

// mask keeps a text's length in words, which Table 1 needs, and nothing else of it.
func mask(text string) string {
	return strings.TrimSpace(strings.Repeat("_ ", len(strings.Fields(text))))
}

// builtInName returns the corpus that a data set is, or is a fold or a relabelling of. It is "" for a user's own.
func builtInName(d *data.Dataset) string {
	name, _, _ := strings.Cut(d.Name, "-")
	if d.Credit == "" || !slices.Contains(data.BuiltIn(), name) {
		return ""
	}
	return name
}

// A masker numbers the answers of a user's own data, since their ids may be students' names.
type masker struct {
	numbers      map[string]int
	allQuestions bool
}

// masksQuestions is always true for a built-in corpus, which is not ours to pass on.
func (m masker) masksQuestions(d *data.Dataset) bool { return m.allQuestions || builtInName(d) != "" }

// masked returns a copy with no answer's text. It may lose its questions' and references' too.
func (m masker) masked(d *data.Dataset) *data.Dataset {
	out := withAnswers(d, func(a data.Answer) data.Answer { return m.maskedAnswer(d, a) })
	if !m.masksQuestions(d) {
		return out
	}
	out.Questions = map[string]data.Question{}
	for id, q := range d.Questions {
		q.Text = mask(q.Text)
		q.References = slices.Clone(q.References)
		for i, r := range q.References {
			q.References[i].Text = mask(r.Text)
		}
		out.Questions[id] = q
	}
	return out
}

func (m masker) maskedAnswer(d *data.Dataset, a data.Answer) data.Answer {
	a.Text = mask(a.Text)
	if builtInName(d) != "" {
		return a
	}
	if m.numbers[a.ID] == 0 {
		m.numbers[a.ID] = len(m.numbers) + 1
	}
	a.ID = strconv.Itoa(m.numbers[a.ID])
	return a
}

// withAnswers returns a copy of a data set with each answer changed.
func withAnswers(d *data.Dataset, change func(data.Answer) data.Answer) *data.Dataset {
	changed := func(answers []data.Answer) (all []data.Answer) {
		for _, a := range answers {
			all = append(all, change(a))
		}
		return all
	}
	out := *d
	out.Train = changed(d.Train)
	out.Tests = map[string][]data.Answer{}
	for _, split := range data.Splits() {
		if answers, ok := d.Tests[split]; ok {
			out.Tests[split] = changed(answers)
		}
	}
	return &out
}

// unmask gives data sets the texts of the built-in corpora that they are. It returns a note if some cannot be had.
func unmask(ctx context.Context, sets []*dataset, download func(string, int64, int64)) (note string) {
	const patience = 5 * time.Second // only the lists of mistakes need the texts
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var lacking []string
	for _, name := range lists.Distinct(sets, func(d *dataset) string { return builtInName(d.Dataset) }) {
		if name == "" {
			continue
		}
		originals, err := data.Load(ctx, name, download)
		if err != nil {
			lacking = append(lacking, name)
			continue
		}
		for _, d := range sets {
			if builtInName(d.Dataset) == name {
				d.takeTexts(originals[0])
			}
		}
	}
	if lacking == nil {
		return ""
	}
	return fmt.Sprintf("The texts of %s could not be had, so report.html lists no mistakes; every score is there. "+
		"`runexp data %s` says why.", strings.Join(lacking, " and "), lacking[0])
}

// takeTexts changes nothing unless the original has every text, at its length.
func (d *dataset) takeTexts(original *data.Dataset) {
	texts := map[string]string{}
	for _, a := range original.All() {
		texts[a.ID] = a.Text
	}
	if slices.ContainsFunc(d.answers, func(a data.Answer) bool { return mask(texts[a.ID]) != a.Text }) {
		return
	}
	for i, a := range d.answers {
		d.answers[i].Text = texts[a.ID]
	}
	for id, q := range d.Questions {
		q.Text = original.Questions[id].Text
		q.References = original.Questions[id].References
		d.Questions[id] = q
	}
	d.unmasked = true
}
