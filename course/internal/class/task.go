package class

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/parallel"
	"runexp/internal/scheme"
	"runexp/internal/wording"
)

// This file has the machine's work: it is fitted to the hand grades, grades the answers, and ranks them.

// ErrFailed is wrapped when the input was good, and the machine's work did not end.
var ErrFailed = errors.New("grading failed")

// A Model grades for a class.
type Model interface {
	// Fit returns a grader, which the model keeps and closes. It gets the same set until a grade changes.
	// A prediction with no label says that the grader cannot grade that answer.
	Fit(ctx context.Context, set *TrainingSet) (grader.Grader, error)
	// Reads reports whether it knows an answer's language.
	Reads(a grader.Answer) bool
}

// A TrainingSet is the grades to give, and the hand grades to learn from.
type TrainingSet struct {
	// Labels are the classes, or the steps of all the Scales. Scales is nil for classes.
	Labels  []string
	Scales  []scheme.Scale
	Answers []grader.Graded
}

// An opinion is the machine's of a text.
type opinion struct {
	grader.Prediction
	reason  Reason // for a flag, whatever the confidence
	near    string // see Result
	byValue bool   // its grade is the teacher's of the same number, and no model's
	rank    int    // its place, from 1, among the texts whose grades would help most; 0 if it is none of them
}

// A Task is a copy of all that one step of the machine needs.
type Task struct {
	version, setupVersion int
	training              *TrainingSet
	learns                bool
	parts                 []*part
	// ranked is how many answers to rank, and fresh how many of the questions have no hand grade.
	ranked, fresh int

	items []item
}

// A part is some variants of one question.
type part struct {
	question   *Question
	precedents precedents
	read       int  // of the question's variants, once the task is done
	whole      bool // it has them all
	improved   int  // the question's, when the task began
	numbers    numbers
}

// An item is one variant in a task.
type item struct {
	part    *part
	variant *variant
	answer  grader.Answer
	// sameValue is a graded answer with the same number, or nil. settled says that its grade holds for this one.
	sameValue *grader.Graded
	settled   bool
	open      int // its answers that no person's grade reaches
	opinion   *opinion
}

// IsBehind reports whether the machine has yet to learn from the last change, for any of some questions.
func (c *Class) IsBehind(questions ...*Question) bool {
	return c.sample == nil && slices.ContainsFunc(questions, func(q *Question) bool { return q.fitted < c.version })
}

// SetImproving says whether the machine is still reading, with a model that no task waits for.
func (c *Class) SetImproving(improving bool) { c.improving = improving }

// Improve says that the machine has come to know better the questions with some ids, or all of them if ids is nil.
// They get a task once none is behind.
func (c *Class) Improve(ids []string) {
	for _, q := range c.questions {
		if ids == nil || slices.Contains(ids, q.ID) {
			q.improved++
		}
	}
}

// IsImproving reports whether the machine's grades may yet change with no new hand grade.
func (c *Class) IsImproving() bool {
	return c.improving || slices.ContainsFunc(c.questions, (*Question).isImproved)
}

func (q *Question) isImproved() bool { return q.consulted < q.improved }

// ShareRead returns how many of the different texts the machine has read.
func (c *Class) ShareRead() float64 {
	read, total := 0, 0
	for _, q := range c.questions {
		read += q.read
		total += len(q.variants)
	}
	if read == total {
		return 1
	}
	return float64(read) / float64(total)
}

// Update brings the machine up to date in one task, and has it rank so many answers for Queue.
func (c *Class) Update(ctx context.Context, m Model, ranked int) error {
	t := c.newTask(ranked)
	for _, q := range c.questions {
		c.addPart(t, q, 0, len(q.variants))
	}
	if err := t.Run(ctx, m); err != nil {
		return err
	}
	c.Publish(t)
	return nil
}

// NextTask returns a short task, or nil if the machine is up to date. It is for the question in focus if that is
// behind, and else for the one furthest behind. The focus may be nil.
func (c *Class) NextTask(focus *Question) *Task {
	// Reading takes most of the time, so it is done in parts, between which the focus may move.
	const partSize, ranked = 128, 12
	behind := lists.Filter(c.questions, func(q *Question) bool { return c.IsBehind(q) })
	if len(behind) == 0 {
		behind = lists.Filter(c.questions, (*Question).isImproved)
	}
	if len(behind) == 0 {
		return nil
	}
	q := slices.MinFunc(behind, func(p, q *Question) int { return cmp.Compare(p.fitted, q.fitted) })
	if slices.Contains(behind, focus) {
		q = focus
	}
	if end := q.read + partSize; end < len(q.variants) {
		t := c.newTask(0)
		c.addPart(t, q, q.read, end)
		return t
	}
	t := c.newTask(ranked)
	c.addPart(t, q, 0, len(q.variants))
	return t
}

func (c *Class) newTask(ranked int) *Task {
	if c.training == nil {
		c.training = c.trainingSet()
	}
	return &Task{
		version:      c.version,
		setupVersion: c.ledger.setupVersion,
		training:     c.training,
		learns:       c.quiz.Rules.Learns,
		ranked:       ranked,
	}
}

// trainingSet leaves out an audit's grades, and repeats of a wording with its grade.
func (c *Class) trainingSet() *TrainingSet {
	type content struct {
		group *group
		label string
	}
	set := &TrainingSet{Labels: c.Labels(c.questions...)}
	if c.Classes() == nil {
		set.Scales = scalesOf(c.questions)
	}
	seen := map[content]bool{}
	for _, q := range c.questions {
		for _, a := range q.Answers {
			if a.hand == nil || a.heldOut || seen[content{a.variant.group, a.hand.Label}] {
				continue
			}
			seen[content{a.variant.group, a.hand.Label}] = true
			set.Answers = append(set.Answers, a.graded())
		}
	}
	return set
}

func (c *Class) addPart(t *Task, q *Question, from, to int) {
	p := &part{question: q, precedents: c.precedentsOf(q), read: to, whole: to-from == len(q.variants)}
	p.improved, p.numbers = q.improved, c.numbersOf(q)
	t.parts = append(t.parts, p)
	if p.precedents.graded == 0 {
		t.fresh++
	}
	for _, v := range q.variants[from:to] {
		if v.count == 0 {
			continue
		}
		it := item{part: p, variant: v, answer: v.answers[0].asked()}
		if v.given.source == nil && !v.apart {
			it.sameValue, it.settled = p.numbers.precedentOf(v.wording.Number)
		}
		if !v.given.settles() && !it.settled {
			it.open = len(v.ungraded())
		}
		t.items = append(t.items, it)
	}
}

// Run touches nothing of the class.
func (t *Task) Run(ctx context.Context, m Model) error {
	answers := make([]grader.Answer, len(t.items))
	for i, it := range t.items {
		answers[i] = it.answer
	}
	g, predictions, err := t.predict(ctx, m, answers)
	if err != nil {
		return err
	}
	opinions := parallel.Map(lists.UpTo(len(t.items)), func(i int) *opinion {
		return t.judge(t.items[i], predictions[i], m)
	})
	for i, o := range opinions {
		t.items[i].opinion = o
	}
	if asker, asks := g.(grader.Asker); asks && t.ranked > 0 {
		return t.rank(ctx, asker)
	}
	return nil
}

// predict fits the model to the task's training set, and returns the grader with its grades of some answers.
func (t *Task) predict(
	ctx context.Context, m Model, answers []grader.Answer,
) (grader.Grader, []grader.Prediction, error) {
	g, err := m.Fit(ctx, t.training)
	if err != nil {
		return nil, nil, err
	}
	predictions, err := g.Predict(ctx, answers)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrFailed, err)
	}
	return g, predictions, nil
}

func (t *Task) judge(it item, p grader.Prediction, m Model) *opinion {
	if p.Label == "" {
		return nil
	}
	o := &opinion{Prediction: p}
	switch {
	case p.Truncated:
		o.reason = TooLong
	case p.Imitates:
		o.reason = Imitates
	case !m.Reads(it.answer):
		o.reason = Foreign
	case it.part.numbers.HasNumber && it.variant.wording.SpellsANumber():
		o.reason = InWords
	default:
		o.reason = oddityOf(it.answer)
	}
	o.near = it.part.precedents.nearMiss(it.variant.wording, p.Label)
	switch {
	case o.reason != "":
	case o.near != "" && it.variant.wording.Means(wording.Of(o.near)):
		o.reason = Contradicted
	case o.near != "":
		o.reason = NearMiss
	case t.learns && isUnfamiliar(p):
		o.reason = Unfamiliar
	}
	if it.sameValue != nil {
		o.judgeNumber(it.part.numbers, it.sameValue, it.settled)
	}
	return o
}

// rank takes turns between the answers that the grader asks for and the near misses that it takes for right.
// Before those come its first answers to the questions that have no grade.
func (t *Task) rank(ctx context.Context, asker grader.Asker) error {
	var answers []grader.Answer
	var opinions []*opinion // of each of those
	var misses []item
	type value struct {
		part *part
		key  string
	}
	first := map[value]item{}
	for _, it := range t.items {
		if it.opinion == nil {
			continue
		}
		if v := (value{it.part, it.part.numbers.keyOf(it.variant.wording.Number)}); v.key != "" && it.open > 0 {
			if first[v].part == nil {
				first[v] = it
			}
			it.answer, it.opinion = first[v].answer, first[v].opinion // as one more copy
		}
		for range it.open { // the grader weighs an answer by its copies
			answers = append(answers, it.answer)
			opinions = append(opinions, it.opinion)
		}
		if it.open > 0 && it.opinion.near != "" && it.part.precedents.isBest(it.opinion.Label) {
			misses = append(misses, it)
		}
	}
	places, err := asker.Ask(ctx, answers, min(t.ranked, len(answers)))
	if err != nil {
		return fmt.Errorf("%w: %w", ErrFailed, err)
	}
	slices.SortStableFunc(misses, func(a, b item) int { return cmp.Compare(b.open, a.open) })
	next := 1
	place := func(o *opinion) {
		if o.rank == 0 {
			o.rank = next
			next++
		}
	}
	for turn, i := range places {
		place(opinions[i])
		if turn+1 >= t.fresh && len(misses) > 0 {
			place(misses[0].opinion)
			misses = misses[1:]
		}
	}
	return nil
}

// Publish gives the class what a task has found, unless the setup has changed meanwhile.
func (c *Class) Publish(t *Task) {
	if t.setupVersion != c.ledger.setupVersion {
		return
	}
	for _, it := range t.items {
		it.variant.opinion = it.opinion
	}
	for _, p := range t.parts {
		p.question.read = p.read
		if p.whole {
			p.question.fitted, p.question.consulted = t.version, p.improved
		}
	}
	c.setThreshold()
}

// Predict returns the model's grades of only some answers, and leaves the class as it is.
func (c *Class) Predict(ctx context.Context, m Model, answers []*Answer) ([]grader.Prediction, error) {
	asked := make([]grader.Answer, len(answers))
	for i, a := range answers {
		asked[i] = a.asked()
	}
	_, predictions, err := c.newTask(0).predict(ctx, m, asked)
	return predictions, err
}
