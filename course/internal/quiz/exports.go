package quiz

import (
	"slices"
	"strconv"

	"runexp/course/internal/class"
	"runexp/course/internal/totals"
	"runexp/internal/advice"
	"runexp/internal/answersheet"
	"runexp/internal/scheme"
	"runexp/internal/wording"
)

// HandGrades returns only a person's grades, under the names that an experiment reads.
func (z *Quiz) HandGrades(c *class.Class) (header []string, rows [][]string) {
	z = z.graded()
	var sources []*answersheet.Answer
	var graded []*class.Answer
	for i, a := range z.Answers {
		if a != nil && a.Hand() != nil {
			sources = append(sources, &z.Book.Answers[i])
			graded = append(graded, a)
		}
	}
	header, rows = ToGrade(sources, scheme.Spec{})
	gradeColumn := slices.Index(header, "grade")
	for i, a := range graded {
		seconds, suggested, turn := "", "", ""
		if r, total := c.Record(a); r.IsGrade() {
			seconds = strconv.FormatFloat(total, 'f', 2, 64)
			suggested = strconv.FormatBool(r.Suggested)
			turn = strconv.Itoa(c.Turn(a))
		}
		rows[i][gradeColumn] = a.Hand().Label
		rows[i] = append(rows[i], a.Hand().Feedback(), seconds, suggested, turn)
	}
	return append(header, "feedback", "seconds", "saw_suggestion", "turn"), rows
}

// Totals returns the file for a platform's gradebook, and notes on it.
func (z *Quiz) Totals(c *class.Class, o totals.Options) (
	header []string, rows [][]string, notes []*advice.Message, err error,
) {
	if c.Sample() != nil {
		return nil, nil, nil, errSample
	}
	if remaining := c.Count(c.Questions()...).Remaining; remaining > 0 && !o.Unreviewed {
		return nil, nil, nil, advice.Errorf("you have %s left to grade; grade on, or %s",
			wording.Count(remaining, "answer"), advice.Unreviewed.Hint("export the grades unreviewed"))
	}
	z = z.graded()
	file, notes, err := withPoints(o, c).File(z.Book, c.Classes(), z.marks(c))
	return file.Header, file.Rows, notes, err
}
