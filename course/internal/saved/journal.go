package saved

import (
	"cmp"
	"maps"
	"time"

	"runexp/course/internal/class"
	"runexp/data"
)

// This file has the stored format of a teacher's work.

// version is that of the lines. The fixtures testdata/grades-v* must open in every later release.
const version = 3

const journalSuffix = ".grades.jsonl"

// A line is one thing that the teacher did: opening a sheet, or a class's entry.
type line struct {
	Time  time.Time    `json:"time"`
	Sheet *sheetRecord `json:"sheet,omitempty"`
	class.Entry
	// Stated goes with a setup, and is what the sheet said when the teacher confirmed that.
	Stated *stated `json:"stated,omitempty"`
	version1Line

	version int // that it was read at; 0 for a new one
}

// SetVersion is called by the journal.
func (l *line) SetVersion(version int) { l.version = version }

// A Source is a sheet, and how to read it.
type Source struct {
	Path    string       `json:"path"`
	Reading data.Options `json:"reading"`
}

// A sheetRecord says which export was opened.
type sheetRecord struct {
	Source
	// Copies has, by each file's path, that of its copy in the folder.
	Copies map[string]string `json:"copies,omitempty"`
	Asked  []askedQuestion   `json:"asked,omitempty"`
	// Renamed has the keys that some answers had while their students had other names, by the keys that they would have.
	Renamed map[string]string `json:"renamed,omitempty"`
	version1Sheet
}

// An askedQuestion is one as a sheet had it.
type askedQuestion struct {
	Key  string `json:"key"`
	ID   string `json:"id"`
	Text string `json:"text"`
	// HasOwnText says that its text tells it from the sheet's others.
	HasOwnText bool `json:"own_text,omitempty"`
	// Answers are their fingerprints, sorted. It is nil if the journal has no more than the question's key and id.
	Answers []string `json:"answers"`
}

// A history is what a journal's lines say of its quiz, as far as they can be read.
type history struct {
	id    string // the name of its files, with no extension
	lines []line
	err   error

	sheet     *sheetRecord             // the last; nil if there is none
	questions map[string]askedQuestion // of all sheets and setups, by key
	setup     class.Setup              // the last
	stated    stated                   // with the last setup, or for each question with the last that had it
	grades    map[string]class.GradeRecord
	hasWork   bool // the teacher has done more than open a sheet
}

func newHistory(id string, lines []line, err error) *history {
	h := &history{id: id, err: err}
	h.questions = map[string]askedQuestion{}
	h.stated.Questions = map[string]class.QuestionSetup{}
	h.grades = map[string]class.GradeRecord{}
	for _, l := range lines {
		h.add(l)
	}
	return h
}

func (h *history) add(l line) {
	h.lines = append(h.lines, l)
	if l.Sheet != nil {
		h.sheet = l.Sheet
		for _, q := range h.lastQuestions() {
			h.questions[q.Key] = q
		}
		return
	}
	h.hasWork = true
	if l.Setup != nil {
		h.setup = *l.Setup
		for key := range l.Setup.Questions {
			h.addQuestion(key)
		}
	}
	if l.Stated != nil {
		h.stated.Scheme, h.stated.Classes = l.Stated.Scheme, l.Stated.Classes
		maps.Copy(h.stated.Questions, l.Stated.Questions)
	}
	for _, r := range l.Grades {
		h.grades[r.Answer] = r
		if !r.IsGrade() {
			delete(h.grades, r.Answer)
		}
	}
}

// addQuestion is for one that no sheet may have, since the teacher may have deleted a damaged line.
func (h *history) addQuestion(key string) {
	if _, known := h.questions[key]; !known {
		h.questions[key] = askedQuestion{Key: key}
	}
}

// lastQuestions returns those of the last sheet.
func (h *history) lastQuestions() []askedQuestion {
	switch {
	case h.sheet == nil:
		return nil
	case h.sheet.isVersion1():
		return h.sheet.version1Questions()
	}
	return h.sheet.Asked
}

// textOf returns a question's text as its sheet had it or, with none there, as the teacher confirmed it.
func (h *history) textOf(key string) string {
	return cmp.Or(h.questions[key].Text, h.setup.Questions[key].Text)
}

func (h *history) hasGrade(key, text string) bool {
	r, found := h.grades[key]
	return found && r.Fits(text)
}

// entries returns one for each line, since entries are known by their numbers.
func (h *history) entries() []class.Entry {
	entries := make([]class.Entry, len(h.lines))
	for i, l := range h.lines {
		entries[i] = l.Entry
		entries[i].OpensSheet = l.Sheet != nil
	}
	h.migrateAudits(entries)
	h.migrateRubrics(entries)
	return entries
}
