package machine

import (
	"context"
	"slices"

	"runexp/data"
	"runexp/grader"
	"runexp/internal/answersheet"
	"runexp/internal/lists"
	"runexp/sampling"
)

// inputs pair answers with the references that a model reads.
type inputs struct {
	// These say how its references are chosen; see sampling.References.
	referenceSeed *int64
	allReferences bool
	// standIns has, by a question's id, the texts that serve for the references that it lacks.
	standIns map[string][]string

	questions map[*grader.Question]*grader.Question // so that a grader knows a question again
}

func (in *inputs) answer(a grader.Answer) grader.Answer {
	q := a.Question
	standIns := in.standIns[q.ID]
	if slices.Contains(standIns, a.Text) { // no answer is compared with itself
		a.Question = in.question(q, lists.Filter(standIns, func(text string) bool { return text != a.Text }))
		return a
	}
	if in.questions == nil {
		in.questions = map[*grader.Question]*grader.Question{}
	}
	if in.questions[q] == nil {
		in.questions[q] = in.question(q, slices.Concat(q.References, standIns))
	}
	a.Question = in.questions[q]
	return a
}

func (in *inputs) question(q *grader.Question, references []string) *grader.Question {
	all := data.Question{ID: q.ID}
	for _, text := range references {
		all.References = append(all.References, data.Reference{Text: text})
	}
	worded := answersheet.Question{ID: q.ID, Text: q.Text, References: q.References}
	chosen := sampling.References(all, in.referenceSeed, in.allReferences)
	return &grader.Question{ID: q.ID, Text: worded.Wording(), References: chosen, Scale: q.Scale}
}

func (in *inputs) answers(answers []grader.Answer) []grader.Answer {
	paired := make([]grader.Answer, len(answers))
	for i, a := range answers {
		paired[i] = in.answer(a)
	}
	return paired
}

func (in *inputs) graded(graded []grader.Graded) []grader.Graded {
	paired := slices.Clone(graded)
	for i, g := range graded {
		paired[i].Answer = in.answer(g.Answer)
	}
	return paired
}

// adapt returns a grader that pairs its answers first. It asks if the given one does.
func (in *inputs) adapt(g grader.Grader) grader.Grader {
	if asker, asks := g.(grader.Asker); asks {
		return pairingAsker{pairing{g, in}, asker}
	}
	return pairing{g, in}
}

type pairing struct {
	grader.Grader
	inputs *inputs
}

// Predict gives no grade to an answer that has nothing but itself to be compared with.
func (p pairing) Predict(ctx context.Context, answers []grader.Answer) ([]grader.Prediction, error) {
	places := lists.Filter(lists.UpTo(len(answers)), func(i int) bool {
		return !slices.Equal(p.inputs.standIns[answers[i].Question.ID], []string{answers[i].Text})
	})
	found, err := p.Grader.Predict(ctx, p.inputs.answers(lists.At(answers, places)))
	if err != nil {
		return nil, err
	}
	predictions := make([]grader.Prediction, len(answers))
	for i, place := range places {
		predictions[place] = found[i]
	}
	return predictions, nil
}

type pairingAsker struct {
	pairing
	asker grader.Asker
}

func (p pairingAsker) Ask(ctx context.Context, answers []grader.Answer, n int) ([]int, error) {
	return p.asker.Ask(ctx, p.inputs.answers(answers), n)
}
