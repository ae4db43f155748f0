package answersheet

import (
	"fmt"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// A Slot is the columns of one answer in each row. A column that it lacks is -1.
type Slot struct {
	Name string // short, for the names of added columns; "" if a row has one answer

	answer, grade, question, questionID, min, max int
	isGraded                                      int // says whether the grade counts
	status                                        int // says whether the question was given, and marked
	references                                    []int

	comment        int  // the platform's column for what a person wrote on marking the answer
	unmarkedIsZero bool // its grades are in a platform's own column, which has 0 where nobody marked

	id, text, outOf string // the question's id, text and highest score, where the header gives them
	guess           guess
	isChoice        bool            // the platform says that it is multiple choice or the like
	isDrawn         bool            // each student has only some of the questions in its rows
	isByReference   bool            // it holds several questions, which only their references tell apart
	idsInSheet      map[string]bool // the known questions that the sheet names by their ids
	sharedTexts     map[string]bool // texts that several questions have, which their references tell apart
}

// A guess is how sure it is that a column holds answers.
type guess int

const (
	certain guess = iota
	likely        // it does, unless its cells are clearly something else
	weak          // it does only if its cells look like answers
)

func newSlot(answer int) Slot {
	return Slot{
		answer: answer, grade: -1, question: -1, questionID: -1, min: -1, max: -1, isGraded: -1, status: -1, comment: -1,
	}
}

// A layout is what a header means.
type layout struct {
	wide                        bool // a row is a student's, with a slot for each question
	slots                       []Slot
	platform                    platform // has no name if none was recognised
	id, student, split, attempt int      // columns

	aliases   map[int]string // by column, the usual names for what a platform calls otherwise
	idsRepeat bool           // an id stands in a row for each attempt
	answerIn  map[int]int    // by row, where the answer is not in the slot's column
	skipped   map[int]bool   // rows that hold no answer to grade
}

// layoutOf reads a header. The sheet is nil while its header is still being looked for.
func (b *Book) layoutOf(header []string, s *sheet.Sheet) (*layout, error) {
	header = withoutGradings(header)
	p := longPlatform(header)
	mapped, err := b.mappedInAnswers(header)
	if err != nil {
		return nil, err
	}
	f := &finder{header: header, sheet: s, mapped: mapped, preset: p.columns}
	if err := b.checkMappedColumns(f); err != nil {
		return nil, err
	}
	if isMoodleGrades(f) {
		return nil, errMoodleGrades
	}
	l := b.layoutWith(f, p)
	if l.slots == nil {
		f.lenient = true
		l = b.layoutWith(f, p)
	}
	if l.slots != nil {
		return l, f.err
	}
	if f.role("answer") < 0 {
		hint := advice.Layout.Hint("to name another, give --column answer=NAME; with no header row, name each by its " +
			"position, as in --column answer=4; if a row is a student's, give --column answers=NAME for each question")
		return nil, f.missing(advice.Errorf("%w answer, student_answer or response; %s", sheet.ErrNoColumn, hint))
	}
	return nil, f.missing(noQuestionColumn())
}

func noQuestionColumn() error {
	return advice.Errorf("%w question or question_id (to name another, %s)",
		sheet.ErrNoColumn, ColumnHint("question", "NAME"))
}

// layoutWith returns a layout with no slots if the finder finds too few columns.
func (b *Book) layoutWith(f *finder, p platform) *layout {
	l := &layout{id: f.role("answer_id"), student: f.role("student"), split: f.role("split"), platform: p}
	l.attempt = f.named("attempt", "attempt#", "attempt_number", "attempt_no")
	wide := &layout{wide: true, id: -1, student: l.student, split: l.split, attempt: l.attempt}
	if f.role("answer") < 0 && isWideForCertain(f) {
		b.findWideSlots(f, wide)
		return wide
	}
	s := f.questionColumns(f.role("answer"))
	s.grade = f.role("grade")
	listsAnswers := f.mapped["answers"] != nil
	hasQuestion := s.question >= 0 || s.questionID >= 0
	// The sheet of questions has only one. A title such as "Answers" is no header.
	impliesQuestion := len(b.Questions) == 1 && len(lists.Filter(f.header, isFilled)) > 1
	if !listsAnswers && s.answer >= 0 && (hasQuestion || impliesQuestion) {
		l.slots = []Slot{s}
		return l
	}
	if hasQuestion && !listsAnswers {
		return l
	}
	// An English Moodle report or Google form is read with no column of students too, and its ids must not change.
	if wide.student < 0 && !listsAnswers && f.named("Timestamp", "Response 1") < 0 {
		wide.student = f.named(f.unmapped(otherNames("student"))...)
	}
	b.findWideSlots(f, wide)
	if wide.slots != nil || !f.lenient || s.answer < 0 {
		return wide
	}
	// The rows must show whether there is only one question, or whether the ids are the questions'.
	isOnlyQuestion := len(b.Questions) == 0 && (max(l.id, l.student, s.grade) >= 0 || s.references != nil)
	if isOnlyQuestion || len(b.Questions) > 0 && f.named("id") >= 0 {
		l.slots = []Slot{s}
	}
	return l
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

// names returns a header as the layout understands it.
func (l *layout) names(header []string) []string {
	names := slices.Clone(header)
	for column, name := range l.aliases {
		names[column] = name
	}
	return names
}

// describe says what a row is, and what the columns are.
func (l *layout) describe(header []string) string {
	row := "a row for each answer"
	if l.wide {
		row = "a row for each student"
	}
	if l.platform.name != "" {
		row = "read as from " + l.platform.name + ", with " + row
	}
	return row + "; " + l.describeColumns(header)
}

// describeColumns says which columns were taken for what, and which were not used.
func (l *layout) describeColumns(header []string) string {
	var answers, grades, questions, references, scales []int
	for _, s := range l.slots {
		answers = append(answers, s.answer)
		grades = append(grades, s.grade)
		questions = append(questions, s.questionID, s.question)
		references = append(references, s.references...)
		scales = append(scales, s.min, s.max)
	}
	id := l.id
	if id < 0 {
		id = l.student
	}
	var named []int
	for i, name := range header {
		if strings.TrimSpace(name) != "" {
			named = append(named, i)
		}
	}

	var parts []string
	listed := map[int]bool{}
	// list adds a part for those of the columns that no earlier part has.
	list := func(heading string, columns ...int) {
		var names []string
		for _, i := range columns {
			if i >= 0 && !listed[i] {
				listed[i] = true
				names = append(names, strings.TrimSpace(header[i]))
			}
		}
		if len(names) > 0 {
			parts = append(parts, heading+" "+quoted(names))
		}
	}
	list("answers in", answers...)
	list("grades in", grades...)
	list("questions in", questions...)
	list("references in", references...)
	list("scales in", scales...)
	list("ids in", id)
	list("splits in", l.split)
	list("not used:", named...)
	return strings.Join(parts, "; ")
}

// quoted lists the first few names in quotes, and counts the rest.
func quoted(names []string) string {
	const most = 12
	text := strings.Trim(fmt.Sprintf("%.40q", names[:min(len(names), most)]), "[]")
	if len(names) > most {
		text += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return text
}
