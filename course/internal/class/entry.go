package class

import (
	"runexp/internal/scheme"
)

// This file has the changes that a teacher makes. They are stored as JSON, so a field must keep its name and meaning.

// An Entry is one thing that the teacher did. Only one of the fields from Setup to Learn is set.
type Entry struct {
	Setup  *Setup  `json:"setup,omitempty"`
	Target float64 `json:"target,omitempty"`
	Item   *Item   `json:"item,omitempty"`
	// CountsUp says, by questions' keys, whether their rubrics count up from the lowest score or down from the highest.
	CountsUp  map[string]bool `json:"counts_up,omitempty"`
	Grades    []GradeRecord   `json:"grades,omitempty"`
	Gradebook *Gradebook      `json:"gradebook,omitempty"`
	Audit     *Audit          `json:"start_audit,omitempty"`
	// StopAudit leaves the last audit undecided, until ResumeAudit.
	StopAudit   bool `json:"stop_audit,omitempty"`
	ResumeAudit bool `json:"resume_audit,omitempty"`
	// Learn ends the last audit, and lets the machine learn from all audits' grades.
	Learn bool `json:"learn,omitempty"`

	// Undoes is the number of an entry that this one takes back. The other fields have what that one replaced.
	Undoes int `json:"undoes,omitempty"`
	// Apart goes with Grades, and has answers that the teacher took out of their group.
	Apart []string `json:"apart,omitempty"`
	// OpensSheet stands for the opening of another export. What came before it cannot be undone.
	OpensSheet bool `json:"-"`
}

// A Gradebook is what the teacher has chosen for the students' totals, as in totals.Options.
type Gradebook struct {
	Format   string            `json:"format"`
	Item     string            `json:"item"`
	Attempt  string            `json:"attempt"`
	Username string            `json:"username"` // the column
	Points   map[string]string `json:"points"`   // by class
}

// A Setup is how a quiz is graded.
type Setup struct {
	Classes   []string                 `json:"classes"`   // nil for scores
	Questions map[string]QuestionSetup `json:"questions"` // by key
}

// A QuestionSetup is how one question is graded. Its scale counts only if the grades are scores.
type QuestionSetup struct {
	Text       string       `json:"text"`
	References []string     `json:"references"`
	Scale      scheme.Scale `json:"scale"`
	// Skipped leaves out a column that was taken for a question, and is none.
	Skipped bool `json:"skipped,omitempty"`
}

// An Item of a rubric is a comment with points, for any answer to a question. A later one with its ID replaces it.
type Item struct {
	ID       int     `json:"id"`
	Question string  `json:"question"`
	Text     string  `json:"text"`
	Points   float64 `json:"points"`
	Removed  bool    `json:"removed,omitempty"`
}

// A GradeRecord is a person's grade for an answer. One with no Class, ByRubric or Base takes the grade away.
type GradeRecord struct {
	Answer string `json:"answer"` // its key
	Class  string `json:"class,omitempty"`
	// ByRubric says that the items' points count from where the question's rubric starts.
	ByRubric bool `json:"by_rubric,omitempty"`
	// Base is a score of the teacher's own without the items' points, so that a change to an item changes the score.
	Base *float64 `json:"base,omitempty"`
	// Given is that score as the teacher gave it beside some items. The grade counts only while the scale reaches it.
	Given   *float64 `json:"given,omitempty"`
	Items   []int    `json:"items,omitempty"`
	Comment string   `json:"comment,omitempty"`
	// Seconds is how long the answer was on the screen, and Suggested says that the machine's grade was too.
	Seconds   float64 `json:"seconds,omitempty"`
	Suggested bool    `json:"suggested,omitempty"`
	// Blind says that it was given for the last audit.
	Blind bool `json:"blind,omitempty"`
	// Replaces is the grade that the sheet had for the answer then.
	Replaces string `json:"replaces,omitempty"`
	// Text is the answer's. The grade counts only while that has the same wording.
	Text string `json:"text,omitempty"`
}

// IsGrade is false for a record that takes a grade away.
func (r GradeRecord) IsGrade() bool { return r.Class != "" || r.ByRubric || r.Base != nil }

// An Audit is the answers that were left to the machine when it began, in random order.
type Audit struct {
	Target float64 `json:"target"`
	Draws  []Draw  `json:"draws"`
	// Population, if it is above 0, says that Draws are only a random sample of at most so many answers.
	Population int `json:"population,omitempty"`
}

// A Draw is an answer in an audit, with the grade that the machine gave it before the teacher saw it.
type Draw struct {
	Answer   string  `json:"answer"`
	Question string  `json:"question,omitempty"`
	Label    string  `json:"label"`
	Score    float64 `json:"score,omitempty"`
	// Group is a number that copies share, and 0 for an answer with none.
	Group int `json:"group,omitempty"`
}
