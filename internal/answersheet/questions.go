package answersheet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
	"runexp/internal/wording"
)

const maxReferences = 100

// A Question is what students answered.
type Question struct {
	ID, Text   string
	References []string
	Scale      *scheme.Scale // nil for classes, and until Interpret if the sheets give none

	first, textAt, scaleAt place // the rows that first gave it, its text and its scale
	answered               bool
	referenceCells         map[string]bool // that have been read already
}

// Wording returns what a model reads. With no text and no reference, that still tells the questions apart.
func (q *Question) Wording() string {
	if q.Text == "" && len(q.References) == 0 {
		return "Question " + q.ID
	}
	return q.Text
}

// Errorf names the file and the row where the question first stands.
func (q *Question) Errorf(format string, args ...any) error { return q.first.errorf(format, args...) }

// collapseSpace makes texts equal that differ only in white space.
func collapseSpace(text string) string { return strings.Join(strings.Fields(text), " ") }

// readQuestions reads the sheet of questions, which has a row for each question or each reference.
func (b *Book) readQuestions(answersPath string) error {
	path := b.options.Questions
	if path == "" {
		return nil
	}
	sameFile := path == answersPath
	questions, err := sheet.Encoding(b.options.Encoding).Open(path, func(header []string) error {
		_, err := b.questionSheetColumns(header, sameFile)
		return err
	})
	if err != nil {
		return err
	}
	s, _ := b.questionSheetColumns(questions.Header, sameFile) // the header has passed
	s.references = withUnnamedColumns(questions, s.references)
	for row := range questions.Rows {
		at := place{questions, row}
		q, err := b.question(&s, at, &platform{})
		if err != nil {
			return err
		}
		if err := q.setScale(at.cell(s.min), at.cell(s.max), at); err != nil {
			return err
		}
	}
	l := layout{slots: []Slot{s}, id: -1, student: -1, split: -1}
	b.note("%s: %s.", advice.File(path), l.describeColumns(questions.Header))
	return nil
}

// questionSheetColumns reads the header of the sheet of questions. If that is in the same file as the
// answers, a header with a column of answers belongs to the other worksheet, and is refused.
func (b *Book) questionSheetColumns(header []string, sameFile bool) (Slot, error) {
	f := &finder{header: header, mapped: b.mappedInQuestions()}
	if sameFile {
		f.mapped = b.options.Columns
	}
	s := f.questionColumns(-1)
	if s.questionID < 0 {
		s.questionID = f.named("id")
	}
	if s.question < 0 && s.questionID < 0 || f.named("answers") >= 0 {
		f.lenient = true
		s.question = f.role("question")
		s.questionID = max(s.questionID, f.role("question_id"))
	}
	if column := f.named("answer", "answers"); s.references == nil && !sameFile && column >= 0 {
		s.references = []int{column}
	}
	if s.question < 0 && s.questionID < 0 {
		return s, f.missing(fmt.Errorf("%w question or question_id", sheet.ErrNoColumn))
	}
	addsSomething := s.question >= 0 && s.questionID >= 0 || s.references != nil || s.max >= 0
	if !addsSomething || sameFile && f.role("answer") >= 0 {
		return s, f.missing(fmt.Errorf("%w reference, in a sheet of questions", sheet.ErrNoColumn))
	}
	return s, f.err
}

// withUnnamedColumns adds the columns with no name that follow the last column of references.
func withUnnamedColumns(s *sheet.Sheet, references []int) []int {
	if len(references) == 0 {
		return nil
	}
	width := 0
	for _, row := range s.Rows {
		width = max(width, len(row))
	}
	for column := slices.Max(references) + 1; column < width; column++ {
		if column < len(s.Header) && isFilled(s.Header[column]) {
			break
		}
		references = append(references, column)
	}
	return references
}

// noteUnanswered names the rows of the sheet of questions that no answer belongs to, and refuses it if that is all.
func (b *Book) noteUnanswered(listed []*Question) error {
	var names []string
	for _, q := range listed {
		if !q.answered {
			names = append(names, cmp.Or(q.Text, q.ID))
		}
	}
	if len(names) == 0 {
		return nil
	}
	if len(names) == len(listed) {
		return b.noQuestionMatches()
	}
	b.note("%s: no answer belongs to %s. If some should, make the ids or the texts the same in both sheets.",
		advice.File(b.options.Questions), quoted(names))
	return nil
}

func (b *Book) noQuestionMatches() error {
	return advice.Errorf("%s: none of its questions is in %s; make the ids or the texts the same in both%s",
		advice.File(b.options.Questions), b.file(), advice.Detail(", or leave out --questions"))
}

// question returns the question that a row is about, after adding the row's text and references to it.
func (b *Book) question(s *Slot, at place, p *platform) (*Question, error) {
	id := cmp.Or(s.id, at.cell(s.questionID))
	text := cmp.Or(s.text, p.text(at.cell(s.question)))
	isShared := id == "" && s.sharedTexts != nil && s.sharedTexts[collapseSpace(text)]
	var q *Question
	switch {
	case len(text) > MaxText:
		return nil, at.errorf("a question has %d bytes; the limit is %d", len(text), MaxText)
	case s.isByReference && p.text(at.cell(s.references[0])) != "":
		q = b.questionWithReference(s, at)
	case id != "":
		q = b.questionWithID(s, id, text, at)
	case isShared:
		id = sharedTextID(s, at)
		q = b.byID[id]
		if q == nil {
			q = b.addQuestion(id, at)
		}
	case text == "" && s.question < 0 && s.questionID < 0:
		q = b.Questions[0] // there is only one
	case text == "":
		return nil, at.errorf("the row names no question; fill it in, in merged cells too")
	case b.byText[text] == nil && b.byID[text] != nil:
		q = b.byID[text] // the column of texts holds an id
		text = ""
	default:
		q = b.questionWithText(text, at)
	}
	if err := b.setText(q, text, at); err != nil {
		return nil, err
	}
	for _, column := range s.references {
		if err := q.addReferences(at.cell(column), at); err != nil {
			return nil, err
		}
	}
	return q, nil
}

// questionWithID finds or adds the question of a row that has an id.
func (b *Book) questionWithID(s *Slot, id, text string, at place) *Question {
	if q := b.byID[id]; q != nil {
		return q
	}
	// Another sheet may have the question under no id, or under a different one.
	if q := b.byText[collapseSpace(text)]; q != nil && q.first.sheet != at.sheet && !s.idsInSheet[q.ID] {
		return q
	}
	return b.addQuestion(id, at)
}

// questionWithText finds or adds the question of a row that has no id.
func (b *Book) questionWithText(text string, at place) *Question {
	if q := b.byText[text]; q != nil {
		return q
	}
	if q := b.byText[collapseSpace(text)]; q != nil {
		return q
	}
	id := "q" + digest(collapseSpace(text), 5)
	if len(text) <= len(id) && !strings.ContainsAny(text, " \n") {
		id = text // a short word, such as Q1, serves as the id
	}
	return b.addQuestion(id, at)
}

func (b *Book) addQuestion(id string, at place) *Question {
	q := &Question{ID: id, first: at, referenceCells: map[string]bool{}}
	b.Questions = append(b.Questions, q)
	b.byID[id] = q
	return q
}

// setText gives a question its first text, and checks any later one against that.
func (b *Book) setText(q *Question, text string, at place) error {
	if text == "" || text == q.Text {
		return nil
	}
	if q.Text == "" {
		q.Text = text
		q.textAt = at
		b.byText[text] = q
		b.byText[collapseSpace(text)] = q
		return nil
	}
	if wording.Key(text) != wording.Key(q.Text) {
		return at.errorf("question %s has the text %.200q, but in %s it has %.200q; if it is one question, make the "+
			"texts the same, and if they are two, give each an id of its own", q.ID, text, q.textAt.inFile(), q.Text)
	}
	return nil
}

// addReferences takes one text, or a list in JSON.
func (q *Question) addReferences(cell string, at place) error {
	if cell == "" || cell == "-" || q.referenceCells[cell] {
		return nil
	}
	q.referenceCells[cell] = true
	var texts []string
	if json.Unmarshal([]byte(cell), &texts) != nil || texts == nil {
		texts = []string{cell}
	}
	for _, text := range texts {
		text = strings.TrimSpace(text)
		if len(text) > MaxText || len(q.References) == maxReferences {
			return at.errorf("question %s: the limit is %d references, of %d bytes each", q.ID, maxReferences, MaxText)
		}
		isSame := func(reference string) bool { return collapseSpace(reference) == collapseSpace(text) }
		if text != "" && !slices.ContainsFunc(q.References, isSame) {
			q.References = append(q.References, text)
		}
	}
	return nil
}

// setScale gives a question its first scale, and refuses a different one later.
func (q *Question) setScale(minCell, maxCell string, at place) error {
	if maxCell == "" {
		return nil
	}
	minText := cmp.Or(minCell, "0")
	lowest, lowestOK := scheme.Number(minText)
	highest, highestOK := scheme.Number(maxCell)
	if !lowestOK || !highestOK || highest < lowest {
		return at.errorf("question %s: the scores cannot go from %q to %q", q.ID, minText, maxCell)
	}
	if highest == lowest {
		return nil // a survey's question, with no points
	}
	s := scheme.Scale{Min: lowest, Max: highest}
	if q.Scale == nil {
		q.Scale = &s
		q.scaleAt = at
		return nil
	}
	if q.Scale.Max != s.Max || minCell != "" && q.Scale.Min != s.Min {
		return at.errorf("question %s has the scale %s, but in %s it has %s", q.ID, s, q.scaleAt.inFile(), q.Scale)
	}
	return nil
}

// NeedReferences returns an error if a question has no reference.
func (b *Book) NeedReferences() error {
	for _, q := range b.Questions {
		if len(q.References) == 0 {
			return q.Errorf("question %s has no reference answer; add a column named reference, or %s",
				q.ID, advice.Reference.Hint("give --questions FILE"))
		}
	}
	return nil
}
