package corpus

import "strings"

// AR-ASAG has a file of answers and a file of questions.

type arasagAnswer struct {
	ID       string  `xml:"Answer_ID"`
	Question string  `xml:"Question_ID"`
	Text     *string `xml:"Answer_Arabic"`
	Score    string  `xml:"Average_Mark"`
	Mark1    string  `xml:"Mark1"`
	Mark2    string  `xml:"Mark2"`
}

// ARASAGAnnotators returns the columns that have the marks of AR-ASAG's two people.
func ARASAGAnnotators() []string { return []string{"mark1", "mark2"} }

type arasagQuestion struct {
	Type      string `xml:"Question_Type"`
	Number    string `xml:"Question_ID"` // starts again at 1 for each type
	Text      string `xml:"Question_Arabic"`
	Reference string `xml:"Model_Arabic"`
}

func arasagAnswerTable(answers []Located[arasagAnswer]) *Table {
	const fullMarks = "5"
	t := &Table{Header: []string{"answer_id", "question_id", "answer", "score", "max_score"}}
	t.Header = append(t.Header, ARASAGAnnotators()...)
	for _, located := range answers {
		a := located.Value
		text := ""
		if a.Text != nil {
			text = *a.Text
		}
		t.add("", located.Line, a.ID, a.Question, text, a.Score, fullMarks, a.Mark1, a.Mark2)
	}
	return t
}

// arasagQuestionTable gives each question the id that its answers have, TYPE.NUMBER.
func arasagQuestionTable(questions []Located[arasagQuestion]) *Table {
	t := &Table{Header: []string{"question_id", "question", "reference"}}
	for _, located := range questions {
		q := located.Value
		id := strings.TrimSpace(q.Type) + "." + strings.TrimSpace(q.Number)
		t.add("", located.Line, id, q.Text, q.Reference)
	}
	return t
}
