package scores

import (
	"maps"
	"slices"
	"strings"

	"runexp/data"
	"runexp/internal/lists"
	"runexp/internal/store"
	"runexp/results/internal/input"
)

// This file scores a cross-validation as a whole. The folds' mean and the score of their pooled predictions differ,
// since each fold has a grader of its own, whose bias a correlation within that fold does not see.

// FoldSets are the test sets of one cross-validation, by which its System can be summarized in either way.
type FoldSets struct {
	System *System
	Folds  []TestSet
	Pooled TestSet
}

// CrossValidations returns one for each system and data set that has all its folds.
func CrossValidations(e *Experiment) (all []FoldSets) {
	for _, s := range overFolds(e).Systems() {
		for _, c := range lists.Filter(s.Cells, func(c *Cell) bool { return c.Seed == e.Config.Seeds[0] }) {
			sets := FoldSets{System: s, Pooled: testSetOf(c.Outcomes[0])}
			for _, o := range c.Outcomes[1:] {
				sets.Folds = append(sets.Folds, testSetOf(o))
			}
			all = append(all, sets)
		}
	}
	return all
}

// foldOf cuts a name such as "mohler-fold2" in two. The number is "" if the name is not a fold's.
func foldOf(c *input.Corpus) (whole, number string) {
	const mark = "-fold"
	i := strings.LastIndex(c.Name, mark)
	if i < 0 {
		return c.Name, ""
	}
	return c.Name[:i], c.Name[i+len(mark):]
}

// A crossValidation is one seed's cells of all the folds, and their outcomes on one data set.
type crossValidation struct {
	first    *Cell
	outcomes []*Outcome
}

func gatherFolds(e *Experiment) (all []*crossValidation) {
	type key struct {
		variant                           *input.Variant
		trained, tested, strategy, budget string
		seed                              int64
	}
	byKey := map[key]*crossValidation{}
	for _, c := range e.Cells {
		trained, fold := foldOf(c.Corpus)
		for _, o := range c.Outcomes {
			tested, testedFold := foldOf(o.Corpus)
			if c.Variant.Folds == 0 || testedFold != fold || o.Split != "uq" {
				continue
			}
			k := key{c.Variant, trained, tested, c.Strategy, c.Budget, c.Seed}
			if byKey[k] == nil {
				byKey[k] = &crossValidation{first: c}
				all = append(all, byKey[k])
			}
			byKey[k].outcomes = append(byKey[k].outcomes, o)
		}
	}
	return lists.Filter(all, func(v *crossValidation) bool { return len(v.outcomes) == v.first.Variant.Folds })
}

// wholeCorpus has the folds' test sets as one.
func (v *crossValidation) wholeCorpus() *input.Corpus {
	first := v.outcomes[0].Corpus
	d := &data.Dataset{Labels: first.Labels, Scores: first.Scores, Questions: map[string]data.Question{}}
	d.Name, _ = foldOf(first)
	var answers []data.Answer
	for _, o := range v.outcomes {
		maps.Copy(d.Questions, o.Corpus.Questions)
		answers = append(answers, o.Answers()...)
	}
	return &input.Corpus{Dataset: d, Scored: map[string][]data.Answer{"uq": answers}}
}

// pooled returns an outcome with the predictions of all folds, or with none if a fold lacks its own.
func (v *crossValidation) pooled(whole *input.Corpus) *Outcome {
	out := &Outcome{Outcome: input.Outcome{Corpus: whole, Split: "uq"}}
	out.Failed = slices.ContainsFunc(v.outcomes, func(o *Outcome) bool { return o.Failed })
	all := &store.Evaluation{Labels: whole.Labels}
	for _, o := range v.outcomes {
		if o.Evaluation == nil {
			return out
		}
		for i := range o.Answers() {
			all.Predicted = append(all.Predicted, slices.Index(all.Labels, o.Predicted(i)))
		}
		all.Scores = append(all.Scores, o.Evaluation.Scores...)
	}
	out.Evaluation = all
	return out
}

// overFolds returns an experiment with a cell for each cross-validation, which has its pooled outcome and its folds'.
func overFolds(e *Experiment) *Experiment {
	type key struct {
		variant *input.Variant // whose caps are its own
		name    string
	}
	tested := map[key]*input.Corpus{}
	trained := map[string]*input.Corpus{}
	out := &Experiment{Config: e.Config}
	all := gatherFolds(e)
	for _, v := range all {
		name, _ := foldOf(v.outcomes[0].Corpus)
		k := key{v.first.Variant, name}
		if tested[k] == nil {
			tested[k] = v.wholeCorpus()
		}
		name, _ = foldOf(v.first.Corpus)
		if trained[name] == nil {
			trained[name] = &input.Corpus{Dataset: &data.Dataset{Name: name}}
		}
		c := *v.first
		c.Corpus = trained[name]
		c.Outcomes = []*Outcome{v.pooled(tested[k])}
		out.Cells = append(out.Cells, &c)
	}
	out.measure()
	for i, c := range out.Cells {
		c.Outcomes = append(c.Outcomes, all[i].outcomes...)
	}
	out.group()
	return out
}
