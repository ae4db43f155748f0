package answersheet

import (
	"slices"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/answersheet/layout"
)

// A joiner adds the grades of other sheets to a book.
type joiner struct {
	book      *Book
	questions *questionIndex
	grades    gradeFormat
}

// join adds the grades of another sheet, such as one that `runexp select` wrote. An
// answer is known by its id or, where a spreadsheet has changed that, by its content.
func (j joiner) join(path string) error {
	others, err := j.read(path)
	if err != nil {
		return err
	}
	m := newMatcher(j.book.Answers, others)
	graded := 0
	var added, unused []Answer
	for _, g := range others {
		if g.Text == "" && g.Grade == "" {
			continue
		}
		i, err := m.match(&g)
		if i >= 0 && g.Feedback != "" {
			j.book.Answers[i].Feedback = g.Feedback
		}
		if i >= 0 && g.droppedZero {
			j.book.Answers[i].droppedZero = true
		}
		switch {
		case err != nil && g.Grade != "":
			return err
		case i < 0 && g.Grade == "":
			unused = append(unused, g)
		case i < 0:
			g.Slot = -1
			g.Joined = true
			j.book.Answers = append(j.book.Answers, g)
			added = append(added, g)
			graded++
		case g.Grade != "":
			if err := j.takeGrade(&j.book.Answers[i], &g); err != nil {
				return err
			}
			graded++
		case g.Machine != nil:
			j.book.Answers[i].setMachine(g.Machine)
		}
	}
	j.noteUnmatched(added, "They are added as examples to learn from.")
	j.noteUnmatched(unused, "They have no grade of yours, and are left out.")
	j.book.note("%s: %d of its %d answers are graded.", advice.File(path), graded, len(others))
	return nil
}

// read returns the answers of a sheet that grades the book's.
func (j joiner) read(path string) ([]Answer, error) {
	o := j.book.options
	l, err := layout.OpenGrades(path, j.book.Sheet.Header, o.forLayout(j.questions))
	if err != nil {
		return nil, err
	}
	r := newReader(l, o, j.questions)
	if l.Slots[0].Answer < 0 {
		err = r.readByID(j.book)
	} else {
		err = r.readAnswers()
	}
	return r.answers, err
}

// takeGrade gives an answer the grade that it has in another sheet.
func (j joiner) takeGrade(a, other *Answer) error {
	j.grades.dropReplaced(a, other.replaced)
	if a.Grade != "" && !j.grades.same(a.Grade, other.Grade) {
		return other.Errorf("answer %s has the grade %q, but in %s it has %q",
			other.ID, other.Grade, a.gradedAt.inFile(), a.Grade)
	}
	a.Grade = other.Grade
	a.gradedAt = other.gradedAt
	a.Joined = true
	a.Machine = nil
	return nil
}

func (j joiner) noteUnmatched(answers []Answer, outcome string) {
	if len(answers) == 0 {
		return
	}
	ids := make([]string, len(answers))
	for i, a := range answers {
		ids[i] = a.ID
	}
	j.book.note("%s: from here on, %d of the answers match none in %s: %s. %s",
		answers[0].gradedAt.inFile(), len(answers), j.book.file(), celltext.Quoted(ids), outcome)
}

// A content is an answer's question and text.
type content struct {
	question *Question
	text     string
}

func contentOf(a *Answer) content { return content{a.Question, celltext.Collapse(a.Text)} }

// A matcher finds another sheet's answers among a book's.
type matcher struct {
	answers   []Answer
	byID      map[string]int    // for each of the other sheet's ids, an index in answers, or -1
	byContent map[content][]int // the answers not matched yet; built only when an id is not found
}

func newMatcher(answers, others []Answer) *matcher {
	m := &matcher{answers: answers, byID: map[string]int{}}
	for _, a := range others {
		m.byID[a.ID] = -1
	}
	for i, a := range answers {
		if _, wanted := m.byID[a.ID]; wanted {
			m.byID[a.ID] = i
		}
	}
	return m
}

// match returns the index of the book's answer that another sheet's answer is, or -1.
func (m *matcher) match(other *Answer) (int, error) {
	c := contentOf(other)
	if i := m.byID[other.ID]; i >= 0 {
		if contentOf(&m.answers[i]) != c {
			return -1, other.Errorf("answer %s has another question or text in %s: %.60q there, and %.60q here; "+
				"if the student has changed it, delete this row and grade it again",
				other.ID, m.answers[i].gradedAt.inFile(), m.answers[i].Text, other.Text)
		}
		return i, nil
	}
	if m.byContent == nil {
		m.indexContent()
	}
	same := m.byContent[c]
	if len(same) == 0 {
		return -1, nil
	}
	// Texts that differ only in their spaces, as two programs may, are told apart where they can be.
	best := max(0, slices.IndexFunc(same, func(i int) bool { return m.answers[i].Text == other.Text }))
	same[0], same[best] = same[best], same[0]
	m.byContent[c] = same[1:]
	return same[0], nil
}

func (m *matcher) indexContent() {
	m.byContent = map[content][]int{}
	for i, a := range m.answers {
		if _, matched := m.byID[a.ID]; !matched {
			c := contentOf(&a)
			m.byContent[c] = append(m.byContent[c], i)
		}
	}
}
