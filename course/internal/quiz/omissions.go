package quiz

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"runexp/course/internal/class"
	"runexp/course/internal/totals"
	"runexp/internal/lists"
	"runexp/internal/scheme"
	"runexp/internal/wording"
)

// This file tells a teacher what an export lacks. Its sentences name no flag and no path.

// Omissions returns sentences on what an export lacks, or nil. With a format, it leaves out those that Totals has
// among its notes.
func (z *Quiz) Omissions(c *class.Class, o totals.Options) (sentences []string) {
	var skipped []string
	for _, q := range z.Questions {
		if q.Setup().Skipped {
			skipped = append(skipped, cmp.Or(q.Setup().Text, "Question "+q.ID))
		}
	}
	if skipped != nil {
		sentences = append(sentences, fmt.Sprintf("The grades and totals lack %s that you left out on the Questions "+
			"screen: %s.", wording.Count(len(skipped), "question"), listOf(skipped)))
	}
	if left := z.Book.LeftOut; len(left) > 0 {
		sentences = append(sentences, fmt.Sprintf("The grades and totals lack %s that runexp did not read, such as "+
			"multiple choice: %s.", wording.Count(len(left), "question"), listOf(left)))
	}
	if n := c.AbsentGrades(); n > 0 {
		sentences = append(sentences, fmt.Sprintf("This file lacks %s that you graded in an earlier one, or has other "+
			"text there. Those grades are kept, but are not exported.", wording.Count(n, "answer")))
	}
	if c.Sample() != nil {
		return sentences
	}
	return append(sentences, z.omissionsOfTotals(c, o)...)
}

func (z *Quiz) omissionsOfTotals(c *class.Class, o totals.Options) (sentences []string) {
	graded := z.graded()
	roll, err := z.rollOf(graded, o.IDs)
	switch {
	case errors.Is(err, totals.ErrNoStudents):
		return []string{"There are no totals, since the sheet does not say who the students are."}
	case err != nil:
		return []string{"There are no totals, since it is not clear which rows are one student's. " +
			"Give each row its student's username."}
	case roll.Unnamed != nil:
		sentences = append(sentences, fmt.Sprintf("The totals lack %s with no student. A file for your gradebook needs "+
			"a student in every row.", wording.Count(len(roll.Unnamed), "row")))
	}
	students, outOf, err := graded.addUp(c, o, roll)
	if err != nil {
		return sentences
	}
	if short := lists.Filter(students, lacksRows(students)); len(short) > 0 {
		sentences = append(sentences, fmt.Sprintf("The file has no row for some of the questions of %s. Those get no "+
			"points.", wording.Count(len(short), "student")))
	}
	possible := z.Book.PointsPossible()
	hasPoints := c.Classes() == nil || len(o.Points) > 0
	if possible > 0 && hasPoints && o.Format == "" && scheme.Text(outOf) != scheme.Text(possible) {
		sentences = append(sentences, fmt.Sprintf("The platform says that the quiz is out of %s, but the questions that "+
			"are graded here are out of %s.", scheme.Text(possible), scheme.Text(outOf)))
	}
	return sentences
}

// lacksRows goes by the student with the most answers, since each may have drawn only some of the questions.
func lacksRows(students []totals.Student) func(totals.Student) bool {
	answers := func(s totals.Student) int { return len(s.Attempts[s.Counted].Answers) }
	most := 0
	for _, s := range students {
		most = max(most, answers(s))
	}
	return func(s totals.Student) bool { return answers(s) < most }
}

// listOf quotes the starts of the first few questions, and counts the rest.
func listOf(questions []string) string {
	const most, longest = 5, 60
	var parts []string
	for _, text := range questions[:min(most, len(questions))] {
		parts = append(parts, "“"+wording.Shorten(text, longest)+"”")
	}
	if len(questions) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(questions)-most))
	}
	return strings.Join(parts, ", ")
}
