// Package totals adds up each student's grades, for a platform's gradebook.
package totals

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runexp/course/internal/totals/internal/lms"
	"runexp/internal/advice"
	"runexp/internal/answersheet"
	"runexp/internal/lists"
	"runexp/internal/scheme"
	"runexp/internal/table"
	"runexp/internal/wording"
)

// Options say how answers' grades become a file for a platform's gradebook.
type Options struct {
	// Format is moodle, canvas, blackboard or d2l.
	Format string
	// Item is the gradebook's name for the quiz. If it is "", that is the sheet's name.
	Item string
	// Attempt is the one that counts: best, first or last. "" is best.
	Attempt string
	// Points are what each class is worth. Without them, a correct answer has 1.
	Points map[string]string
	// IDs name the columns that identify a student, by username, number, email, canvas, name or section.
	// A kind whose name is "" is not read.
	IDs map[string]string
	// Unreviewed takes flagged grades as they are, and gives an answer with no grade no points.
	Unreviewed bool
}

// A Mark is an answer's final grade.
type Mark struct {
	Grade    string // "" if it has none
	Review   bool   // it is the machine's, and awaits a person
	Feedback string
}

// File takes a mark for each of the book's answers. The labels are nil for scores.
func (o Options) File(
	book *answersheet.Book, labels []string, marks []Mark,
) (f lms.File, notes []*advice.Message, err error) {
	format, err := lms.Find(o.Format)
	if err != nil {
		return f, nil, advice.Errorf("the platform%s %w", advice.Detail(" in --format"), err)
	}
	if !slices.Contains([]string{"", "best", "first", "last"}, o.Attempt) {
		return f, nil, advice.Errorf("the attempt that counts must be best, first or last, not %q; %s",
			o.Attempt, advice.Attempt.Hint("correct --attempt"))
	}
	unreviewed, err := o.checkReviewed(book, marks)
	if err != nil {
		return f, nil, err
	}
	scoring, err := newPointTable(labels, o.Points)
	if err != nil {
		return f, nil, err
	}
	roster, err := newRoster(book, o.IDs)
	if err != nil {
		return f, nil, err
	}
	rows, err := readRows(book, roster)
	if err != nil {
		return f, nil, err
	}
	roll, err := rollOf(book.Sheet, rows)
	if err != nil {
		return f, nil, err
	}
	students, err := o.addUp(roll, marks, scoring)
	if err != nil {
		return f, nil, err
	}
	item := lms.Item{Name: cmp.Or(strings.TrimSpace(o.Item), book.Name())}
	repeated := 0
	for _, s := range students {
		item.Results = append(item.Results, s.result(book, marks, scoring))
		if len(s.Attempts) > 1 {
			repeated++
		}
	}
	f, err = format.Make(item)
	if err != nil {
		return f, nil, advice.Errorf("%s: %w", advice.File(book.Sheet.Path), err)
	}
	outOf := scheme.Text(book.OutOf(scoring.most))
	notes = append(notes, advice.Notef("The file has the totals of %s. %q is out of %s points.%s",
		wording.Count(len(students), "student"), item.Name, outOf,
		advice.Detail(" Students are known by "+roster.String()+".")))
	if possible := book.PointsPossible(); possible > 0 && scheme.Text(possible) != outOf {
		notes = append(notes, advice.Notef("The export says that the quiz is out of %s, and not %s. The totals cover only "+
			"the questions that were read; if their points are wrong, %s.",
			scheme.Text(possible), outOf, advice.Scale.Hint("give each its max_score in --questions")))
	}
	if repeated > 0 {
		notes = append(notes, advice.Notef("%d have several attempts, of which the %s counts; to change that, %s.",
			repeated, cmp.Or(o.Attempt, "best"), advice.Attempt.Hint("give --attempt")))
	}
	notes = append(notes, noteUnanswered(roll.students, book)...)
	notes = append(notes, noteJoinedByName(roll.students)...)
	notes = append(notes, unreviewed...)
	notes = append(notes, advice.Notef("%s", f.Advice))
	return f, append(notes, advice.Notef("This format has never been tried on the platform, so check its preview.")), nil
}

// QuoteAll reports whether the format's file must have every cell in quotes.
func (o Options) QuoteAll() bool {
	format, err := lms.Find(o.Format)
	return err == nil && format.QuoteAll
}

// checkReviewed refuses answers that await a person or, if they are to count, returns a note on them.
func (o Options) checkReviewed(book *answersheet.Book, marks []Mark) (notes []*advice.Message, err error) {
	var flagged, ungraded int
	var first *answersheet.Answer
	for i, m := range marks {
		switch {
		case book.Answers[i].Text == "":
			continue
		case m.Grade == "":
			ungraded++
		case m.Review:
			flagged++
		default:
			continue
		}
		first = cmp.Or(first, &book.Answers[i])
	}
	switch {
	case first == nil:
		return nil, nil
	case !o.Unreviewed:
		return nil, first.Errorf("%d answers await review and %d have no grade, starting with this one; grade them, "+
			"or %s to count the machine's grades, and 0 where there is none",
			flagged, ungraded, advice.Unreviewed.Hint("give --unreviewed"))
	}
	return []*advice.Message{advice.Notef("The totals count the machine's grade of %s left for review, and no points for "+
		"%s with no grade.", wording.Count(flagged, "answer"), wording.Count(ungraded, "answer"))}, nil
}

// noteUnanswered names the students who have no answer at all, since a title or a remark looks the same.
func noteUnanswered(students []student, book *answersheet.Book) (notes []*advice.Message) {
	hasAnswer := func(r *row) bool {
		return slices.ContainsFunc(r.answers, func(i int) bool { return book.Answers[i].Text != "" })
	}
	var names []string
	for _, s := range students {
		if !slices.ContainsFunc(s, hasAnswer) {
			names = append(names, s.identity().String())
		}
	}
	if names == nil {
		return nil
	}
	return []*advice.Message{advice.Notef("These students have a total, and no answer at all: %q. "+
		"If one is no student, remove its row.", names)}
}

// noteJoinedByName names the students who have an id in only some of their rows.
func noteJoinedByName(students []student) (notes []*advice.Message) {
	var names []string
	for _, s := range lists.Filter(students, student.isJoinedByName) {
		names = append(names, s.names()[0].writtenName)
	}
	if names == nil {
		return nil
	}
	return []*advice.Message{advice.Notef("Some rows have no id in common, and count as one student's since they "+
		"have one name: %q. If that is wrong, fill in their ids.", names)}
}

// feedbackLine names the question by the start of its text, since students never see its id.
func feedbackLine(a *answersheet.Answer, m Mark, points, most float64) string {
	const longest = 100
	question := wording.Shorten(cmp.Or(a.Question.Text, "Question "+a.Question.ID), longest)
	line := fmt.Sprintf("%s (%s/%s)", question, scheme.Text(points), scheme.Text(most))
	if a.Text == "" {
		line += " No answer."
	}
	line = strings.TrimSpace(line + " " + m.Feedback)
	if table.Inert(line) != line { // the student would see the apostrophe that keeps it from being a formula
		return "Question: " + line
	}
	return line
}
