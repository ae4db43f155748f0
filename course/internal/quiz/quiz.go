// Package quiz turns a sheet into what a class starts from, and a class back into sheets.
package quiz

import (
	"slices"
	"strings"

	"runexp/course/internal/class"
	"runexp/grader"
	"runexp/internal/answersheet"
	"runexp/internal/scheme"
	"runexp/internal/store"
)

// A Quiz is a sheet, with a class's question and answer for each of its own.
type Quiz struct {
	Book *answersheet.Book
	// Questions and Answers are in the order of the book's. A blank answer is nil.
	Questions []*class.Question
	Answers   []*class.Answer

	roll *cachedRoll // nil until one is needed
}

// HasOwnText reports whether a question's text tells it from the sheet's others.
func HasOwnText(book *answersheet.Book, q *answersheet.Question) bool {
	isTwin := func(other *answersheet.Question) bool { return other != q && other.Text == q.Text }
	return q.Text != "" && !slices.ContainsFunc(book.Questions, isTwin)
}

// QuestionKeys goes by a question's own text, so that it may move, or else by its id too.
func QuestionKeys(book *answersheet.Book) []string {
	keys := make([]string, len(book.Questions))
	for i, q := range book.Questions {
		keys[i] = store.ID(q.Text, q.ID)
		if HasOwnText(book, q) {
			keys[i] = store.ID(q.Text)
		}
	}
	return keys
}

// Fingerprint is a digest of an answer's student and text.
func Fingerprint(student, text string) string { return store.ID(student, strings.Fields(text))[:12] }

// AnswerKeys returns those of a question's answers, if it has some key. Journals hold them, so they must not change.
func AnswerKeys(question string, answers []*class.Answer) []string {
	keys := make([]string, len(answers))
	repeats := map[string]int{}
	for i, a := range answers {
		content := question + Fingerprint(a.Student, a.Text)
		repeats[content]++
		keys[i] = store.ID(content, repeats[content])
	}
	return keys
}

// New takes a key for each of the book's questions. It takes the grades as the book has them now.
func New(book *answersheet.Book, keys []string) *Quiz {
	z := &Quiz{Book: book, Answers: make([]*class.Answer, len(book.Answers))}
	questions := map[*answersheet.Question]*class.Question{}
	for i, source := range book.Questions {
		questions[source] = &class.Question{Key: keys[i], ID: source.ID}
		z.Questions = append(z.Questions, questions[source])
	}
	for i, source := range book.Answers {
		q := questions[source.Question]
		if q == nil || source.Text == "" {
			continue
		}
		z.Answers[i] = &class.Answer{
			ID:       source.ID,
			Text:     source.Text,
			Student:  source.Student,
			Grade:    source.Grade,
			Feedback: source.Feedback,
			Flagged:  source.IsMedia() || source.Machine != nil && source.Machine.Review && missedTarget(source.Machine) == 0,

			MissedTarget: missedTarget(source.Machine),
		}
		q.Answers = append(q.Answers, z.Answers[i])
	}
	for _, q := range z.Questions {
		for i, key := range AnswerKeys(q.Key, q.Answers) {
			q.Answers[i].Key = key
		}
	}
	return z
}

// Setup returns the sheet's texts and references, with some grades. A question with no scale gets the zero one.
func (z *Quiz) Setup(classes []string, scaleOf func(*answersheet.Question) *scheme.Scale) class.Setup {
	s := class.Setup{Classes: classes, Questions: map[string]class.QuestionSetup{}}
	for i, source := range z.Book.Questions {
		own := class.QuestionSetup{Text: source.Text, References: source.References}
		if scale := scaleOf(source); scale != nil {
			own.Scale = scale.Fit(nil)
		}
		s.Questions[z.Questions[i].Key] = own
	}
	return s
}

// AddExamples gives each question those of some graded answers that are to it.
func (z *Quiz) AddExamples(examples []grader.Graded) {
	for _, g := range examples {
		i := slices.IndexFunc(z.Book.Questions, func(q *answersheet.Question) bool {
			return q.ID == g.Question.ID && q.Wording() == g.Question.Text
		})
		if i < 0 {
			continue
		}
		example := &class.Answer{Text: g.Text, Grade: g.Label}
		if g.Question.Scale != nil {
			example.Grade = scheme.Text(g.Score)
		}
		z.Questions[i].Examples = append(z.Questions[i].Examples, example)
	}
}

// Blank counts the blank answers to the question at some place.
func (z *Quiz) Blank(place int) (n int) {
	for _, a := range z.Book.Answers {
		if a.Text == "" && a.Question == z.Book.Questions[place] {
			n++
		}
	}
	return n
}

// graded returns a copy of the quiz whose book has a class's setup and feedback, and no skipped question.
func (z *Quiz) graded() *Quiz {
	book := *z.Book
	book.Questions = nil
	book.Answers = make([]answersheet.Answer, 0, len(z.Answers))
	copied := &Quiz{Book: &book, Answers: make([]*class.Answer, 0, len(z.Answers))}
	questions := map[*answersheet.Question]*answersheet.Question{}
	for i, q := range z.Questions {
		if s := q.Setup(); !s.Skipped {
			own := &answersheet.Question{ID: q.ID, Text: s.Text, References: s.References, Scale: q.Scale()}
			questions[z.Book.Questions[i]] = own
			book.Questions = append(book.Questions, own)
			copied.Questions = append(copied.Questions, q)
		}
	}
	for i, source := range z.Book.Answers {
		source.Question = questions[source.Question]
		if source.Question == nil {
			continue
		}
		if a := z.Answers[i]; a != nil && a.Hand() != nil {
			source.Feedback = a.Hand().Feedback()
		}
		book.Answers = append(book.Answers, source)
		copied.Answers = append(copied.Answers, z.Answers[i])
	}
	return copied
}

// questionsBySource returns the class's question for each of the book's.
func (z *Quiz) questionsBySource() map[*answersheet.Question]*class.Question {
	questions := map[*answersheet.Question]*class.Question{}
	for i, source := range z.Book.Questions {
		questions[source] = z.Questions[i]
	}
	return questions
}
