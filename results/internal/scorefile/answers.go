package scorefile

import (
	"fmt"
	"strings"

	"runexp/data"
	"runexp/internal/lists"
)

// This file looks up the answers that a file of predictions names in Scoring.Data.

// A knownAnswer is one of a data set's.
type knownAnswer struct {
	data.Answer
	set knownSet
}

// A knownSet is a data set's training set, or one of its test sets.
type knownSet struct {
	dataset *data.Dataset
	role    string
	size    int
}

func isDataColumn(name string) bool {
	a := knownAnswer{set: knownSet{dataset: new(data.Dataset)}}
	_, found := a.columns()[strings.ToLower(name)]
	return found
}

// columns are named as `runexp sample` names them.
func (a *knownAnswer) columns() map[string]string {
	d := a.set.dataset
	return map[string]string{"dataset": d.Name, "role": a.set.role, "question_id": a.Question, "label": d.Grade(a.Answer)}
}

func (a *knownAnswer) column(name string) string { return a.columns()[strings.ToLower(name)] }

// knownAnswers are by id, which several data sets may share.
type knownAnswers map[string][]*knownAnswer

func answersByID(datasets []*data.Dataset) knownAnswers {
	all := knownAnswers{}
	add := func(d *data.Dataset, role string, answers []data.Answer) {
		set := knownSet{dataset: d, role: role, size: len(answers)}
		for _, a := range answers {
			all[a.ID] = append(all[a.ID], &knownAnswer{Answer: a, set: set})
		}
	}
	for _, d := range datasets {
		add(d, "train", d.Train)
		for _, split := range data.Splits() {
			add(d, split, d.Tests[split])
		}
	}
	return all
}

// find needs a data set's name only for an id that several have.
func (k knownAnswers) find(id, dataset string) (*knownAnswer, error) {
	found := k[id]
	if len(found) == 0 {
		return nil, fmt.Errorf("the data has no answer %q", id)
	}
	names := lists.Distinct(found, func(a *knownAnswer) string { return a.set.dataset.Name })
	if len(names) > 1 {
		found = lists.Filter(found, func(a *knownAnswer) bool { return a.set.dataset.Name == dataset })
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s each have an answer %q; say which is meant in a column named dataset",
			strings.Join(names, " and "), id)
	}
	return found[0], nil
}

// coverageNotes says which sets a file covers only in part, and whether a group counts an answer more than once.
func coverageNotes(pairs []pair) (notes []string) {
	pairs = lists.Filter(pairs, func(p pair) bool { return p.answer != nil })
	answers := lists.Distinct(pairs, func(p pair) *knownAnswer { return p.answer })
	for _, set := range lists.Distinct(answers, func(a *knownAnswer) knownSet { return a.set }) {
		covered := len(lists.Filter(answers, func(a *knownAnswer) bool { return a.set == set }))
		if covered < set.size {
			notes = append(notes, fmt.Sprintf("the file has %d of the %d answers of %s %s; the others are not counted",
				covered, set.size, set.dataset.Name, set.role))
		}
	}
	type entry struct {
		group  string
		answer *knownAnswer
	}
	distinct := lists.Distinct(pairs, func(p pair) entry { return entry{p.group, p.answer} })
	if repeats := len(pairs) - len(distinct); repeats > 0 {
		notes = append(notes, fmt.Sprintf("rows that repeat an answer, and are counted again: %d", repeats))
	}
	return notes
}
