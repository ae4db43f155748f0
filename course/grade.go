package course

import (
	"cmp"
	"context"
	"strings"

	"runexp/course/internal/class"
	"runexp/course/internal/machine"
	"runexp/course/internal/quiz"
	"runexp/internal/answersheet"
	"runexp/internal/lists"
	"runexp/internal/scheme"
)

// A Review says which of the machine's grades are flagged for a person to check, and how they are audited.
type Review struct {
	// Accuracy is aimed at for the answers that are not flagged.
	Accuracy float64
	// Threshold, unless it is nil, is their least confidence instead.
	Threshold *float64
	// Audits are sheets that Select drew by the strategy audit, and that a person has graded.
	Audits []string
}

// Grade writes the sheet with a grade, its probabilities and a flag for each answer.
func Grade(ctx context.Context, j Job, o Machine, review Review) error {
	book, audit, err := openAudited(&j, review.Audits)
	if err != nil {
		return err
	}
	g, err := openGrading(ctx, j, o, review, book, audit)
	if err != nil {
		return err
	}
	defer g.machine.Close()
	if err := g.update(ctx, 0); err != nil {
		return err
	}
	if note := g.class.ThresholdNote(); note != "" {
		j.note("%s", note)
	}
	s := g.quiz.Graded(g.class)
	if err := j.write(s.Header, s.Rows); err != nil {
		return err
	}
	j.note("%s", s.Summary())
	j.note("%s", strings.Join(auditReport(g.class), " "))
	return nil
}

// A grading is a sheet as a class, with the machine that grades for it.
type grading struct {
	quiz    *quiz.Quiz
	class   *class.Class
	machine *machine.Machine

	audit  *auditSheets             // may be nil
	blinds map[string]class.Grading // its grades, by their answers' keys
	// tickets are those of its answers, and of earlier audits' that the machine now learns from.
	tickets map[*class.Answer]class.Ticket
}

// openGrading keeps an audit's grades from the class, until update.
func openGrading(
	ctx context.Context, j Job, o Machine, review Review, book *answersheet.Book, audit *auditSheets,
) (*grading, error) {
	hand := lists.Filter(book.Graded(), func(a *answersheet.Answer) bool { return !audit.has(a.ID) })
	m, err := machine.Open(ctx, o, book, hand, j.note)
	if err != nil {
		return nil, err
	}
	j.noteReading(book)
	z := quiz.New(book, quiz.QuestionKeys(book))
	z.AddExamples(m.Examples)
	g := &grading{quiz: z, machine: m, audit: audit, blinds: map[string]class.Grading{}}
	g.tickets = map[*class.Answer]class.Ticket{}
	tickets := ticketsIn(j, len(book.Answers))
	for _, a := range lists.Filter(z.Answers, func(a *class.Answer) bool { return a != nil }) {
		if t, isDrawn := tickets[a.ID]; isDrawn {
			g.tickets[a] = t
		}
		if audit.has(a.ID) {
			g.blinds[a.Key] = class.Grading{Grade: a.Grade, Comment: a.Feedback}
			a.Grade = ""
		}
	}
	setup := z.Setup(m.Classes, func(q *answersheet.Question) *scheme.Scale { return m.Scales[q] })
	rules := m.Rules
	rules.Threshold = review.Threshold
	start := class.Quiz{Questions: z.Questions, Setup: setup, Rules: rules}
	g.class = class.New(start, []class.Entry{{Target: review.Accuracy}})
	return g, nil
}

// update has the machine grade, and rank so many answers. It then holds the audit's grades against the machine's.
func (g *grading) update(ctx context.Context, ranked int) error {
	if err := g.class.Update(ctx, g.machine, ranked); err != nil {
		return err
	}
	if len(g.tickets) > 0 {
		g.class.RecallAudits(g.tickets, cmp.Or(g.audit, new(auditSheets)).seed, g.blinds)
	}
	if g.audit == nil {
		return nil
	}
	return g.class.TakeAudit(g.audit.seed, g.blinds)
}
