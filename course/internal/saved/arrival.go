package saved

import (
	"path/filepath"
	"slices"

	"runexp/course/internal/quiz"
	"runexp/internal/advice"
	"runexp/internal/answersheet"
)

// An Arrival is a sheet that has been read, and is not open yet.
type Arrival struct {
	// Matches are the saved quizzes that it may be a newer export of. If there are any, the teacher must decide.
	Matches []*Match

	source Source
	book   *answersheet.Book
	files  map[string][]byte // by path
	copies map[string]string // as in a sheetRecord

	// own and asked have the keys that it would get as a new quiz.
	own   *quiz.Quiz
	asked []askedQuestion
	// occurrences says, for each answer's fingerprint, which questions have it.
	occurrences map[string][]occurrence

	certain     *Match // nil unless it is known to be a saved quiz
	newID       string
	hasNamesake bool // a saved quiz has its file's name
}

// An occurrence is how often the question at some place has an answer.
type occurrence struct{ place, count int }

// Name returns the sheet's.
func (a *Arrival) Name() string { return filepath.Base(a.book.Sheet.Path) }

// Source returns what it was read from.
func (a *Arrival) Source() Source { return a.source }

func read(source Source) (*Arrival, error) {
	book, err := answersheet.Open(source.Path, answersheet.Options(source.Reading))
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(book.Answers, func(a answersheet.Answer) bool { return a.Text != "" }) {
		return nil, advice.Errorf("%s has no answers", advice.File(source.Path))
	}
	a := &Arrival{book: book, source: source.withPaths(absolute), occurrences: map[string][]occurrence{}}
	a.files, err = readFiles(a.source)
	if err != nil {
		return nil, err
	}
	a.copies = copyNames(a.files)
	a.own = quiz.New(book, quiz.QuestionKeys(book))
	for place, q := range a.own.Questions {
		asked := askedQuestion{Key: q.Key, ID: q.ID, Text: book.Questions[place].Text, Answers: []string{}}
		asked.HasOwnText = quiz.HasOwnText(book, book.Questions[place])
		for _, answer := range q.Answers {
			asked.Answers = append(asked.Answers, quiz.Fingerprint(answer.Student, answer.Text))
		}
		slices.Sort(asked.Answers)
		a.asked = append(a.asked, asked)
		for fingerprint, count := range counts(asked.Answers) {
			a.occurrences[fingerprint] = append(a.occurrences[fingerprint], occurrence{place, count})
		}
	}
	return a, nil
}

func counts(texts []string) map[string]int {
	all := make(map[string]int, len(texts))
	for _, text := range texts {
		all[text]++
	}
	return all
}

// sharedWith returns how many of a saved question's answers each of the sheet's questions has.
func (a *Arrival) sharedWith(old askedQuestion) []int {
	shared := make([]int, len(a.asked))
	for fingerprint, count := range counts(old.Answers) {
		for _, o := range a.occurrences[fingerprint] {
			shared[o.place] += min(count, o.count)
		}
	}
	return shared
}

func answerCount(questions []askedQuestion) (n int) {
	for _, q := range questions {
		n += len(q.Answers)
	}
	return n
}

// namesStudents reports whether the sheet says who gave some answer.
func (a *Arrival) namesStudents() bool {
	return slices.ContainsFunc(a.book.Answers, func(answer answersheet.Answer) bool {
		id, name := a.book.Identify(&answer)
		return id != "" || name != ""
	})
}

// A Decision is the teacher's on an arrival's matches. The zero one makes a new quiz.
type Decision struct {
	// ID is the saved quiz's.
	ID string `json:"id"`
	// Questions has the places of those that are the quiz's, though that is not certain.
	Questions []int `json:"questions"`
	// Students confirms the match's renaming.
	Students bool `json:"students"`
}

// ID returns that of the quiz that a decision opens.
func (a *Arrival) ID(d Decision) string {
	if m := a.matchFor(d); m != nil {
		return m.ID
	}
	return a.newID
}

func (a *Arrival) matchFor(d Decision) *Match {
	if i := slices.IndexFunc(a.Matches, func(m *Match) bool { return m.ID == d.ID }); i >= 0 {
		return a.Matches[i]
	}
	return a.certain
}
