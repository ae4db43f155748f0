package tables

import (
	"fmt"

	"runexp/internal/table"
	"runexp/results/internal/input"
	"runexp/results/internal/scores"
)

// This file has the tables that show where a system goes wrong.

func classTable(e *experiment) *table.Table {
	t := table.New("Scores × 100 by class, over all seeds' predictions", "System", "Data", "Test", "Class")
	t.Numbers("", "Precision", "Recall", "F1", "Answers")
	for _, s := range e.Systems() {
		for _, set := range scores.Plain(s.TestSets) {
			addClasses(e, t, s, set)
		}
	}
	return t
}

func addClasses(e *experiment, t *table.Table, s *scores.System, set scores.TestSet) {
	m := s.Pooled(set)
	if m == nil || s.On(set)[0].Corpus.Scores {
		return
	}
	first := s.On(set)[0]
	for class, label := range first.Corpus.Labels {
		t.Add(e.labelled(t, s, set), e.names.data(set.Data), splitName(set), label,
			percent(m.Precision(class)), percent(m.Recall(class)), percent(m.F1(class)), countLabel(first.Answers(), label))
	}
}

// questionTable gives accuracy, since most questions have too few answers for macro-F1.
func questionTable(e *experiment, g *scores.Group) *table.Table {
	t := table.New(e.names.group(g)+": accuracy × 100 by question, over all seeds' predictions",
		"Data", "Test", "Question", "Text")
	t.Numbers("", "Answers")
	firstColumn := len(t.Columns)
	for _, s := range g.Systems {
		t.Numbers("", e.names.sample(s))
	}
	for _, set := range scores.Plain(g.TestSets) {
		places := map[string]int{} // of each question among the table's rows
		for i, s := range g.Systems {
			scored := s.Scored(set)
			if len(scored) == 0 {
				continue
			}
			first := scored[0]
			for q, id := range first.Questions {
				if _, added := places[id]; !added {
					places[id] = len(t.Rows)
					t.Add(e.names.data(set.Data), splitName(set), id, questionText(first.Corpus, id), first.ByQuestion[q].Total())
				}
				t.Rows[places[id]][firstColumn+i].Text = fmt.Sprintf("%.0f", 100*scores.AccuracyOn(q, scored))
			}
		}
	}
	return t
}

func questionText(c *input.Corpus, id string) string {
	if c.MaskedQuestions {
		return ""
	}
	return fmt.Sprintf("%.120s", c.Questions[id].Text)
}

// mistakeTable covers the group's largest budget, for the first seed that has scores.
func mistakeTable(e *experiment, g *scores.Group) *table.Table {
	t := table.New(e.names.group(g)+": the most confident mistakes",
		"Sample", "Test", "Question", "Reference", "Answer", "Graded", "Predicted")
	t.Numbers("", "Probability")
	for _, s := range g.Largest() {
		for _, set := range scores.Plain(g.TestSets) {
			scored := s.Scored(set)
			if len(scored) == 0 || scored[0].Corpus.MaskedAnswers {
				continue
			}
			o := scored[0]
			for _, m := range o.SurestMistakes() {
				a := o.Answers()[m.Answer]
				t.Add(e.names.sample(s), e.names.testSet(set),
					o.Corpus.Questions[a.Question].Text, o.Corpus.References[a.Question], a.Text,
					a.Label, o.Predicted(m.Answer), fmt.Sprintf("%.3f", m.Confidence))
			}
		}
	}
	return t
}
