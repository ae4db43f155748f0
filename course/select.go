package course

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"runexp/course/internal/class"
	"runexp/course/internal/machine"
	"runexp/course/internal/quiz"
	"runexp/data"
	"runexp/grader"
	"runexp/internal/answersheet"
	"runexp/internal/lists"
	"runexp/internal/scheme"
	"runexp/sampling"
)

// A Selection says which answers to choose.
type Selection struct {
	Budget, Strategy string
	Seed             int64
	// Candidates is as in sampling.Round, for margin and entropy. Those, doubt and audit need the Machine.
	Candidates int
	Machine    Machine
	// Review says which answers are left to the machine, for doubt and audit.
	Review Review

	// tickets gets those of an audit's draws, by their answers' ids.
	tickets map[string]class.Ticket
}

// Select writes a sheet of ungraded answers. With the same strategy and seed, a
// second round goes on where the first ended.
func Select(ctx context.Context, j Job, s Selection) error {
	budget, err := s.check()
	if err != nil {
		return err
	}
	book, audit, err := openAudited(&j, s.Review.Audits)
	if err != nil {
		return err
	}
	if earlier, err := answersheet.Open(j.Output, answersheet.Options{}); err == nil && len(earlier.Graded()) > 0 {
		return fmt.Errorf("--output %s has grades in it; choose another name", j.Output)
	}
	if s.Machine.Source.Name == "" { // a model checks the grades against its own
		if err := book.CheckGrades(); err != nil {
			return err
		}
	}
	if audit != nil {
		s.Seed = audit.seed
	}
	s.tickets = map[string]class.Ticket{}
	ids, err := s.choose(ctx, j, book, audit, budget)
	if err != nil {
		return err
	}
	chosen := byQuestion(book, ids)
	if s.Strategy == auditStrategy { // in the order of the draw, so that a person can stop at any row
		slices.SortFunc(chosen, func(a, b *answersheet.Answer) int {
			return slices.Index(ids, a.ID) - slices.Index(ids, b.ID)
		})
	}
	header, rows := quiz.ToGrade(chosen, j.Reading.Scheme)
	next := ""
	if s.Strategy == auditStrategy {
		header = append(header, auditColumn)
		for i := range rows {
			rows[i] = append(rows[i], writeTicket(s.tickets[chosen[i].ID]))
		}
		next = " Go from the top, and stop where you like. Then give the sheet to `runexp grade` as --audit."
	}
	if err := j.write(header, rows); err != nil {
		return err
	}
	j.note("Chose %d of %d answers by %s; %d were graded already. Fill in the column grade.%s",
		len(chosen), len(book.Answers), s.Strategy, len(book.Graded()), next)
	if err := book.NeedReferences(); err != nil {
		j.note("The machine grades better with references, and fine-tuning needs them: %v", err)
	}
	return nil
}

// check returns the budget, and gives the strategy its usual spelling.
func (s *Selection) check() (sampling.Budget, error) {
	budget, err := sampling.ParseBudget(s.Budget)
	if err != nil {
		return budget, fmt.Errorf("--budget: %w", err)
	}
	if budget.IsTime() {
		return budget, fmt.Errorf("--budget: %s is a time, and only an experiment has the costs to spend one; "+
			"write a number of answers, or a share such as 10%%", budget)
	}
	s.Strategy, err = parseStrategy(s.Strategy)
	if err != nil {
		return budget, err
	}
	return budget, s.checkActive()
}

func parseStrategy(text string) (string, error) {
	if strings.EqualFold(text, auditStrategy) {
		return auditStrategy, nil
	}
	strategy, err := sampling.ParseStrategy(text)
	if err != nil {
		return "", fmt.Errorf("--strategy %w; or audit", err)
	}
	return strategy, nil
}

func (s Selection) checkActive() error {
	const mostCandidates = 1 << 20
	active := sampling.IsActive(s.Strategy)
	name := s.Machine.Source.Name
	switch {
	case s.Strategy != auditStrategy && len(s.Review.Audits) > 0:
		return errors.New("--audit goes with --strategy audit; for another strategy, give its sheets as --graded")
	case s.Strategy == auditStrategy:
	case s.Strategy == sampling.Doubt && !s.Machine.Asks():
		return errors.New("--strategy doubt needs the instant grader; leave out --model, or give it as --checkpoint")
	case s.Strategy != sampling.Doubt && active != (name != ""):
		return errors.New("--model goes with --strategy margin or entropy, and each needs the other; " +
			"name an NLI model, or one that `runexp export` wrote")
	case active && (s.Candidates < 1 || s.Candidates > mostCandidates):
		return fmt.Errorf("--candidates must be from 1 to %d", mostCandidates)
	}
	return nil
}

// choose returns the ids of the answers to grade.
func (s Selection) choose(
	ctx context.Context, j Job, book *answersheet.Book, audit *auditSheets, b sampling.Budget,
) ([]string, error) {
	var written, graded []data.Answer // as package sampling takes them, with no grades
	for _, a := range book.Answers {
		if a.Text == "" {
			continue
		}
		written = append(written, data.Answer{ID: a.ID, Question: a.Question.ID, Text: a.Text})
		if a.Grade != "" {
			graded = append(graded, written[len(written)-1])
		}
	}
	open := len(written) - len(graded)
	n, err := b.Answers(open)
	if err != nil {
		return nil, fmt.Errorf("%s: --budget %s must be from 1 to the %d answers that are neither graded nor blank",
			j.Path, b, open)
	}
	if s.Strategy == sampling.Doubt && len(graded) == 0 { // the first choice is mostly of typical answers
		s.Machine.Strong = cmp.Or(s.Machine.Strong, machine.NoStrong)
	}
	if s.Strategy == auditStrategy || s.Strategy == sampling.Doubt {
		return s.consult(ctx, j, book, audit, func(g *grading) ([]string, error) { return s.fromClass(ctx, g, n) })
	}
	withGraded := sampling.Count(n + len(graded))
	sampler := sampling.NewSampler(written, nil, s.Seed)
	if sampling.IsActive(s.Strategy) {
		plan, _ := sampler.Sample("q2s", withGraded) // the budget fits
		round := sampling.Round{Strategy: s.Strategy, Plan: plan, Graded: graded, Size: n, Candidates: s.Candidates}
		return s.consult(ctx, j, book, nil, func(g *grading) ([]string, error) {
			return byUncertainty(ctx, g, sampler, round)
		})
	}
	j.noteReading(book)
	sample, err := sampler.Sample(s.Strategy, withGraded)
	if err != nil {
		return nil, err
	}
	return idsOf(slices.Concat(graded, sample))[len(graded):][:n], nil
}

// consult gives a function the sheet as a class. Interpreting the grades for it guesses scales, and the sheet that is
// written has only the user's, so they are put back.
func (s Selection) consult(
	ctx context.Context, j Job, book *answersheet.Book, audit *auditSheets, choose func(*grading) ([]string, error),
) ([]string, error) {
	given := map[*answersheet.Question]*scheme.Scale{}
	for _, q := range book.Questions {
		given[q] = nil
		if q.Scale != nil {
			given[q] = new(*q.Scale)
		}
	}
	defer func() {
		for q, scale := range given {
			q.Scale = scale
		}
	}()
	g, err := openGrading(ctx, j, s.Machine, s.Review, book, audit)
	if err != nil {
		return nil, err
	}
	defer g.machine.Close()
	return choose(g)
}

// fromClass returns the answers that the page would show next, for the strategy doubt or in an audit.
func (s Selection) fromClass(ctx context.Context, g *grading, n int) ([]string, error) {
	id := func(a *class.Answer) string { return a.ID }
	if s.Strategy == sampling.Doubt {
		err := g.update(ctx, n)
		return lists.Distinct(g.class.Queue(n), id), err
	}
	g.audit = &auditSheets{seed: s.Seed}
	if err := g.update(ctx, 0); err != nil {
		return nil, err
	}
	queue := g.class.AuditQueue(n)
	if len(queue) == 0 {
		return nil, errors.New("there is nothing to draw. " + strings.Join(auditReport(g.class), " "))
	}
	for _, a := range queue {
		s.tickets[a.ID] = g.class.TicketOf(a, s.Seed)
	}
	return lists.Distinct(queue, id), nil
}

// byUncertainty chooses the candidates that the machine is least sure of.
func byUncertainty(ctx context.Context, g *grading, sampler *sampling.Sampler, round sampling.Round) ([]string, error) {
	byID := map[string]*class.Answer{}
	for _, q := range g.quiz.Questions {
		for _, a := range q.Answers {
			byID[a.ID] = a
		}
	}
	chosen, err := sampler.Ask(round, func(candidates []data.Answer) ([][]float64, error) {
		var answers []*class.Answer
		for _, a := range candidates {
			answers = append(answers, byID[a.ID])
		}
		predictions, err := g.class.Predict(ctx, g.machine, answers)
		return grader.Distributions(predictions), err
	})
	return idsOf(chosen), err
}

// idsOf returns each id once.
func idsOf(answers []data.Answer) []string {
	return lists.Distinct(answers, func(a data.Answer) string { return a.ID })
}

// byQuestion returns some answers by question, and then in the sheet's order.
func byQuestion(book *answersheet.Book, ids []string) (chosen []*answersheet.Answer) {
	isChosen := map[string]bool{}
	for _, id := range ids {
		isChosen[id] = true
	}
	groups := map[*answersheet.Question][]*answersheet.Answer{}
	for i, a := range book.Answers {
		if isChosen[a.ID] {
			groups[a.Question] = append(groups[a.Question], &book.Answers[i])
		}
	}
	for _, q := range book.Questions {
		chosen = append(chosen, groups[q]...)
	}
	return chosen
}
