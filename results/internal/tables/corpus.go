package tables

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"runexp/data"
	"runexp/internal/lists"
	"runexp/internal/table"
)

// Describe returns the thesis's Tables 1 and 4 for some data sets, as text.
func Describe(sets []*data.Dataset) string {
	text := corpusTable(sets).Text() + "\n" + splitTable(sets).Text()
	for _, d := range lists.Filter(sets, func(d *data.Dataset) bool { return d.Notes != nil }) {
		text += "\n" + sheetTable(d).Text()
	}
	return text
}

// sheetTable shows what was understood of a user's sheet.
func sheetTable(d *data.Dataset) *table.Table {
	const most = 50
	t := table.New("The questions of "+d.Name, "Id", "Question", "First reference")
	t.Numbers("", "Graded", "Not graded")
	if d.Scores {
		t.Numbers("", "Scale")
	}
	_, graded := data.ByQuestion(d.All())
	_, ungraded := data.ByQuestion(d.Ungraded)
	short := func(text string) string { return fmt.Sprintf("%.40s", strings.Join(strings.Fields(text), " ")) }
	for _, id := range slices.Sorted(maps.Keys(d.Questions))[:min(len(d.Questions), most)] {
		q := d.Questions[id]
		reference := "(none)"
		if len(q.References) > 0 {
			reference = q.References[0].Text
		}
		row := []any{id, short(q.Text), short(reference), len(graded[id]), len(ungraded[id])}
		if d.Scores {
			row = append(row, q.Scale)
		}
		t.Add(row...)
	}
	if len(d.Questions) > most {
		t.Note("And %d more.", len(d.Questions)-most)
	}
	for _, note := range d.Notes {
		t.Note("%s", note)
	}
	if len(d.Train) > 0 && len(d.Tests) == 0 {
		t.Note("It has no test sets, so an experiment makes them by seed.")
	}
	return t
}

// spread gives the least, mean and most of some counts.
func spread(counts []int) string {
	if len(counts) == 0 {
		return ""
	}
	sum := 0
	for _, n := range counts {
		sum += n
	}
	return fmt.Sprintf("%d / %.1f / %d", slices.Min(counts), float64(sum)/float64(len(counts)), slices.Max(counts))
}

func corpusTable(sets []*data.Dataset) *table.Table {
	t := table.New("Table 1. The data", "")
	var names []string
	rows := map[string][]any{}
	for i, d := range sets {
		t.Numbers("", d.Name)
		describe(d, func(name string, value any) {
			if rows[name] == nil {
				names = append(names, name)
				rows[name] = append([]any{name}, slices.Repeat([]any{""}, len(sets))...)
			}
			rows[name][i+1] = value
		})
	}
	for _, name := range names {
		t.Add(rows[name]...)
	}
	t.Note("Three numbers are the least, the mean and the most.")
	noteCredits(t, sets)
	return t
}

func noteCredits(t *table.Table, sets []*data.Dataset) {
	for _, credit := range lists.Distinct(sets, func(d *data.Dataset) string { return d.Credit }) {
		if credit == "" {
			continue
		}
		credited := lists.Filter(sets, func(d *data.Dataset) bool { return d.Credit == credit })
		t.Note("%s: %s.", listed(credited, func(d *data.Dataset) string { return d.Name }), credit)
	}
}

// describe calls add with each of Table 1's figures.
func describe(d *data.Dataset, add func(name string, value any)) {
	graded := d.All()
	all := slices.Concat(graded, d.Ungraded)
	_, groups := data.ByQuestion(all)
	words := func(text string) int { return len(strings.Fields(text)) }
	var references, answers, questionWords, referenceWords, answerWords []int
	domains := map[string]bool{}
	for q := range maps.Values(d.Questions) {
		domains[q.Domain] = true
		references = append(references, len(q.References))
		answers = append(answers, len(groups[q.ID]))
		questionWords = append(questionWords, words(q.Text))
		for _, r := range q.References {
			referenceWords = append(referenceWords, words(r.Text))
		}
	}
	for _, a := range all {
		answerWords = append(answerWords, words(a.Text))
	}
	add("Questions", len(d.Questions))
	add("Domains", len(domains))
	add("References", len(referenceWords))
	add("Answers", len(all))
	add("References per question", spread(references))
	add("Answers per question", spread(answers))
	add("Words in a question", spread(questionWords))
	add("Words in a reference", spread(referenceWords))
	add("Words in an answer", spread(answerWords))
	for _, label := range shownLabels(d) {
		add("Share "+label, fmt.Sprintf("%.1f%%", 100*float64(countLabel(graded, label))/float64(max(len(graded), 1))))
	}
}

// shownLabels leaves out the steps of a long scale, and the labels of data that has no grades.
func shownLabels(d *data.Dataset) []string {
	if d.Scores && len(d.Labels) > 11 || len(d.Train)+len(d.Tests) == 0 {
		return nil
	}
	return d.Labels
}

func countLabel(answers []data.Answer, label string) (n int) {
	for _, a := range answers {
		if a.Label == label {
			n++
		}
	}
	return n
}

// A countTable has a row for each of some sets of answers.
type countTable struct {
	*table.Table
	labels []string
}

func newCountTable(title string, sets []*data.Dataset) countTable {
	var labels []string
	for _, d := range sets {
		labels = append(labels, shownLabels(d)...)
	}
	labels = lists.Distinct(labels, func(label string) string { return label })
	t := table.New(title, "Data", "Set").Numbers("", "Questions", "References", "Answers").Numbers("", labels...)
	return countTable{t, labels}
}

func (t countTable) add(d *data.Dataset, name string, answers []data.Answer) {
	if len(answers) == 0 {
		return
	}
	ids, _ := data.ByQuestion(answers)
	references := 0
	for _, id := range ids {
		references += len(d.Questions[id].References)
	}
	row := []any{d.Name, name, len(ids), references, len(answers)}
	for _, label := range t.labels {
		if slices.Contains(shownLabels(d), label) {
			row = append(row, countLabel(answers, label))
		} else {
			row = append(row, "")
		}
	}
	t.Add(row...)
}

func splitTable(sets []*data.Dataset) *table.Table {
	t := newCountTable("Table 4. Training and test sets", sets)
	for _, d := range sets {
		t.add(d, "train", d.Train)
		for _, split := range data.Splits() {
			t.add(d, strings.ToUpper(split), d.Tests[split])
		}
	}
	return t.Table
}
