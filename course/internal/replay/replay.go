// Package replay plays a teacher on graded data. The teacher does what the grading page leads one to do, and always
// gives the data's own grade.
package replay

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"runexp/course/internal/class"
	"runexp/course/internal/machine"
	"runexp/data"
	"runexp/internal/lists"
	"runexp/internal/rng"
	"runexp/sampling"
)

// Options say how to play.
type Options struct {
	// The training set is cut into quizzes of so many Questions.
	Questions int
	// Step is how many grades the teacher gives between two fits.
	Step int
	// Seeds is how often all that is done, with other quizzes each time.
	Seeds int
	// Audit, unless it is 0, is the most answers that the teacher grades for an audit.
	Audit int
}

// The orders in which a teacher grades, besides doubt. bySheets is doubt across the questions, as `select` has it.
// usualGrade is random too, and has no model.
const (
	bySheets    = "doubt, by sheets"
	randomOrder = "random"
	usualGrade  = "usual grade"
)

// Play plays each quiz in each order.
func Play(
	ctx context.Context, d *data.Dataset, o Options, with machine.Options, note machine.Note,
) (*Result, error) {
	with.ScoredOn = data.Corpora(d)
	if with.ScoredOn != nil {
		note("These are a known corpus's questions, so the grader starts from a prior that was not fitted to %s.",
			strings.Join(with.ScoredOn, " or "))
	}
	with.ManyClasses = true
	m := machine.Instant(with, textsOf(d), note)
	defer m.Close()
	// The models read every answer at once, so that each is loaded only once.
	if err := newClass(d, d.Train).Update(ctx, m, 0); err != nil {
		return nil, err
	}
	out := &Result{Data: d, Target: class.DefaultTarget}
	out.Orders = []Order{{Name: sampling.Doubt}, {Name: randomOrder}, {Name: usualGrade}, {Name: bySheets}}
	progress := with.Reporter()
	for seed := range int64(o.Seeds) {
		quizzes := cutQuizzes(d.Train, o.Questions, seed+1)
		for n, answers := range quizzes {
			for i := range out.Orders {
				t := newTeacher(d, answers, o, &out.Orders[i], m)
				if err := t.play(ctx, out); err != nil {
					return nil, err
				}
			}
			if progress != nil {
				progress("replaying", int(seed)*len(quizzes)+n+1, o.Seeds*len(quizzes))
			}
		}
	}
	return out, nil
}

func referencesOf(q data.Question) []string {
	all := sampling.References(q, new(int64(1)), true)
	return lists.Filter(all, func(text string) bool { return text != "" })
}

func textsOf(d *data.Dataset) machine.Texts {
	all := machine.Texts{}
	for _, a := range d.Train {
		if all[a.Question] == nil {
			all[a.Question] = referencesOf(d.Questions[a.Question])
		}
		all[a.Question] = append(all[a.Question], a.Text)
	}
	return all
}

// newClass returns some answers with no grades. Their keys are their ids.
func newClass(d *data.Dataset, answers []data.Answer) *class.Class {
	quiz := class.Quiz{Rules: class.Rules{Learns: true}}
	quiz.Setup.Questions = map[string]class.QuestionSetup{}
	if !d.Scores {
		quiz.Setup.Classes = d.Labels
	}
	ids, groups := data.ByQuestion(answers)
	for _, id := range ids {
		source := d.Questions[id]
		setup := class.QuestionSetup{Text: source.Text, References: referencesOf(source)}
		setup.Scale = *cmp.Or(source.Scale, &setup.Scale)
		quiz.Setup.Questions[id] = setup
		q := &class.Question{Key: id, ID: id}
		for _, a := range groups[id] {
			q.Answers = append(q.Answers, &class.Answer{Key: a.ID, ID: a.ID, Text: a.Text})
		}
		quiz.Questions = append(quiz.Questions, q)
	}
	return class.New(quiz, nil)
}

// cutQuizzes shuffles the questions, and each quiz's answers. Questions that are left over join the last quiz.
func cutQuizzes(all []data.Answer, size int, seed int64) [][]data.Answer {
	ids := lists.Distinct(all, func(a data.Answer) string { return a.Question })
	ids = rng.Order(ids, func(id string) string { return id }, seed, "quizzes")
	quizzes := make([][]data.Answer, max(1, len(ids)/size))
	for _, a := range rng.Order(all, func(a data.Answer) string { return a.ID }, seed, "replay") {
		quiz := min(slices.Index(ids, a.Question)/size, len(quizzes)-1)
		quizzes[quiz] = append(quizzes[quiz], a)
	}
	return quizzes
}
