package plan

import (
	"fmt"
	"slices"
	"strings"

	"runexp/data"
	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/rng"
)

// A Corpus is a data set with its references chosen and its validation sets cut.
type Corpus struct {
	*data.Dataset
	DataID     string                   // names the store's copy of the data that it was cut from
	Validation map[string][]data.Answer // by selection, before a budget shrinks them
	TestSets   map[string]*Set          // by split, after any cap
	Pool       []data.Answer            // what samples are drawn from: "100%"

	questions map[string]*grader.Question
	fixed     *fixedSplits
	answers   map[string]data.Answer // by id, before any were rearranged or set aside
	heldOut   bool                   // runexp made its test sets
	namer     namer
	// trainingAnswers returns the pool and the validation sets.
	trainingAnswers func() []data.Answer
}

// Question returns a question as graders get it.
func (c *Corpus) Question(id string) *grader.Question { return c.questions[id] }

// HasAnswer reports whether the data has an answer, be it in a set that the experiment does not use.
func (c *Corpus) HasAnswer(id string) bool {
	_, found := c.answers[id]
	return found
}

// A Set is answers of a corpus, named by their content and order.
type Set struct {
	ID      string
	Corpus  *Corpus
	Answers []data.Answer
	Bytes   int // of text that a grader reads
}

// Ungraded returns the answers as a grader gets those that it must grade.
func (s *Set) Ungraded() []grader.Answer {
	answers := make([]grader.Answer, len(s.Answers))
	for i, a := range s.Answers {
		answers[i] = grader.Answer{ID: a.ID, Text: a.Text, Question: s.Corpus.questions[a.Question]}
	}
	return answers
}

// Graded returns the answers with their grades.
func (s *Set) Graded() []grader.Graded {
	answers := make([]grader.Graded, len(s.Answers))
	for i, a := range s.Ungraded() {
		answers[i] = grader.Graded{Answer: a, Label: s.Answers[i].Label, Score: s.Answers[i].Score}
	}
	return answers
}

// A Test is one of a corpus's test sets.
type Test struct {
	*Set
	Split string
}

// sortedByID orders a sample, since the order in which a strategy chose is no part of a run.
func sortedByID(answers []data.Answer) []data.Answer {
	byID := func(a, b data.Answer) int { return strings.Compare(a.ID, b.ID) }
	if slices.IsSortedFunc(answers, byID) {
		return answers
	}
	places := lists.UpTo(len(answers)) // these are much quicker to move than answers
	slices.SortFunc(places, func(i, j int) int { return strings.Compare(answers[i].ID, answers[j].ID) })
	return lists.At(answers, places)
}

// capped returns at most so many answers, or all if most is 0. They are the same for every seed.
func capped(answers []data.Answer, most int) []data.Answer {
	if most == 0 || len(answers) <= most {
		return answers
	}
	return rng.Order(answers, func(a data.Answer) string { return a.ID }, 0, "cap")[:most]
}

// sameGrades returns an error unless one grader serves both data sets.
func sameGrades(a, b *Corpus) error {
	if a.Scores && b.Scores || a.Scores == b.Scores && slices.Equal(a.Labels, b.Labels) {
		return nil
	}
	return fmt.Errorf("%s has the grades %s, and %s has %s",
		a.Name, strings.Join(a.Labels, ", "), b.Name, strings.Join(b.Labels, ", "))
}
