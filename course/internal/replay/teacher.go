package replay

import (
	"cmp"
	"context"
	"slices"

	"runexp/course/internal/class"
	"runexp/data"
	"runexp/internal/scheme"
	"runexp/sampling"
)

// A teacher grades one quiz in some order.
type teacher struct {
	Options
	order   *Order
	class   *class.Class
	model   class.Model
	answers []data.Answer // in random order
	truth   map[string]class.HandGrade

	focus   *class.Question
	sheet   []*class.Answer // the answers to grade before the next fit, in the order bySheets
	given   int             // grades, of which a group takes one
	stopped bool            // the page has said that no answer needs a person
}

func newTeacher(d *data.Dataset, answers []data.Answer, o Options, order *Order, m class.Model) *teacher {
	t := &teacher{Options: o, order: order, class: newClass(d, answers), model: m, answers: answers}
	if order.Name == usualGrade {
		t.model = usualModel{}
	}
	t.truth = map[string]class.HandGrade{}
	for _, a := range answers {
		t.truth[a.ID] = class.HandGrade{Label: a.Label}
		if d.Scores {
			t.truth[a.ID] = class.HandGrade{Label: scheme.Text(a.Score), Score: a.Score}
		}
	}
	return t
}

// play grades until no answer is left to the machine, and adds what it finds to a replay.
func (t *teacher) play(ctx context.Context, out *Result) error {
	var stages []Stage
	for {
		// Once every answer has been read, no model would notice an interruption.
		if err := cmp.Or(context.Cause(ctx), t.update(ctx)); err != nil {
			return err
		}
		stage := t.stage()
		stages = append(stages, stage)
		if t.order.Name == sampling.Doubt && !t.stopped && t.class.Count(t.class.Questions()...).Remaining == 0 {
			t.stopped = true
			out.Stops = append(out.Stops, stage)
			if err := t.audit(out); err != nil {
				return err
			}
		}
		if stage.Machine == 0 {
			break
		}
		if err := t.gradeSome(); err != nil {
			return err
		}
	}
	if size := len(t.answers); t.given < size { // the copies whose true grades differ are put right last
		stages = append(stages, Stage{Size: size, ByHand: size, Right: size})
	}
	t.order.Quizzes = append(t.order.Quizzes, stages)
	return nil
}

// update runs the page's tasks, or only has the machine grade if its order is not needed.
func (t *teacher) update(ctx context.Context) error {
	switch t.order.Name {
	case bySheets:
		err := t.class.Update(ctx, t.model, t.Step)
		t.sheet = t.class.Queue(t.Step)
		return err
	case randomOrder, usualGrade:
		return t.class.Update(ctx, t.model, 0)
	}
	for task := t.class.NextTask(t.focus); task != nil; task = t.class.NextTask(t.focus) {
		if err := task.Run(ctx, t.model); err != nil {
			return err
		}
		t.class.Publish(task)
	}
	return nil
}

func (t *teacher) stage() Stage {
	s := Stage{Size: len(t.answers), ByHand: t.given}
	for _, source := range t.answers {
		a := t.class.Answer(source.ID)
		r := t.class.Result(a)
		right := r.Label != "" && class.Agrees(r.Grade, t.truth[a.Key], a.Question().Scale())
		isMachines := r.By == class.Machine || r.By == class.Nobody
		if right {
			s.Right++
		}
		if isMachines {
			s.Machine++
		}
		if isMachines && right {
			s.MachineRight++
		}
	}
	return s
}

// gradeSome gives each group the true grade of the answer that is shown first.
func (t *teacher) gradeSome() error {
	for range t.Step {
		a := t.next()
		if a == nil {
			return nil
		}
		g := class.Grading{Grade: t.truth[a.Key].Label}
		for _, member := range slices.Concat(t.class.Group(a)...) {
			g.Answers = append(g.Answers, class.Seen{Key: member.Key})
		}
		if _, err := t.class.Grade(g); err != nil {
			return err
		}
		t.given++
	}
	return nil
}

// next returns nil if the machine must learn first, or no answer is left.
func (t *teacher) next() *class.Answer {
	c := t.class
	if t.order.Name != sampling.Doubt {
		isOpen := func(a *class.Answer) bool { return c.Result(a).By != class.Hand && c.Result(a).By != class.Copy }
		if i := slices.IndexFunc(t.sheet, isOpen); i >= 0 {
			return t.sheet[i]
		}
		for _, source := range t.answers {
			if a := c.Answer(source.ID); isOpen(a) {
				return a
			}
		}
		return nil
	}
	questions := c.Questions()
	// The page stays with a question until it needs no more grades, and then offers the next that does.
	start := max(slices.Index(questions, t.focus), 0)
	for i := range questions {
		q := questions[(start+i)%len(questions)]
		if a := c.Next(q, nil, false); a != nil {
			t.focus = q
			return a
		}
	}
	if !t.stopped {
		return nil
	}
	// Beyond the stop, the teacher grades more where the machine is least sure.
	var least *class.Answer
	for _, q := range questions {
		if a := c.Next(q, nil, true); a != nil && (least == nil || c.Result(a).Confidence < c.Result(least).Confidence) {
			least = a
		}
	}
	return least
}
