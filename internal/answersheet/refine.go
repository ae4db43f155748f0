package answersheet

import (
	"cmp"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// refine looks at the rows to decide what the header alone leaves open.
func (b *Book) refine(l *layout) error {
	if l.wide {
		return b.refineWide(l)
	}
	s := &l.slots[0]
	if column := b.filledGradeColumn(l); column >= 0 {
		s.grade = column
	}
	b.refineID(l)
	if l.platform.name != "" {
		if err := b.refineExport(l); err != nil {
			return err
		}
	}
	if s.question < 0 && s.questionID < 0 {
		return b.assumeOneQuestion(l)
	}
	s.idsInSheet = map[string]bool{}
	for _, row := range b.rows {
		if id := b.Sheet.Cell(row, s.questionID); b.byID[id] != nil {
			s.idsInSheet[id] = true
		}
	}
	b.findSharedTexts(l)
	return nil
}

// refineID decides whether a column named just "id" is the answers', the questions' or the students'.
func (b *Book) refineID(l *layout) {
	if l.id < 0 || sheet.Fold(b.Sheet.Header[l.id]) != "id" {
		return
	}
	s := &l.slots[0]
	if s.questionID >= 0 || !b.identifiesQuestions(l) {
		l.idsRepeat = l.attempt >= 0
		return
	}
	if l.student == l.id {
		l.student = -1
	}
	s.questionID = l.id
	l.id = -1
}

// identifiesQuestions reports whether the ids belong to the questions and not to the answers, as in the flat copy
// of Mohler's data. They do if they repeat and match the questions' texts one to one, or if each has one text and
// there are two rows an id or more. With no texts, they do if most are in the sheet of questions.
func (b *Book) identifiesQuestions(l *layout) bool {
	question := l.slots[0].question
	rows := len(b.rows)
	ids := b.countDistinct(l.id)
	if question < 0 {
		known := b.countCells(l.id, func(id string) bool { return b.byID[id] != nil })
		return 2*known > rows && ids < rows || known == rows && len(b.Questions) > 1
	}
	if b.countCells(l.id, isFilled) < rows || !b.determines(l.id, question) {
		return false
	}
	return ids < rows && b.determines(question, l.id) || 2*ids <= rows && l.attempt < 0
}

// refineExport leaves out the rows of a platform's export that are not to be graded.
func (b *Book) refineExport(l *layout) error {
	s := &l.slots[0]
	if s.question >= 0 && s.questionID >= 0 && !b.determines(s.questionID, s.question) {
		s.questionID = -1 // it is a position, and the questions were shuffled or drawn at random
		s.isDrawn = true
		b.note(shuffledNote)
	}
	h := newWideHeader(&finder{header: b.Sheet.Header}, -1)
	s.unmarkedIsZero = l.platform.unmarkedIsZero && s.grade == h.column(l.platform.columns["grade"])
	var left []string
	l.skipped = map[int]bool{}
	l.answerIn = map[int]int{}
	for _, row := range b.rows {
		id := b.Sheet.Cell(row, s.questionID)
		text := collapseSpace(l.platform.text(b.Sheet.Cell(row, s.question)))
		isUnlisted := b.options.Questions != "" && b.byID[id] == nil && b.byText[text] == nil
		column := s.answer
		if l.platform.answerColumn != nil && b.options.Columns["answer"] == nil {
			cell := func(name string) string { return b.Sheet.Cell(row, h.column(name)) }
			column = h.column(l.platform.answerColumn(cell))
		}
		if isUnlisted || column < 0 {
			l.skipped[row] = true
			left = append(left, cmp.Or(text, id))
		} else if column != s.answer {
			l.answerIn[row] = column
		}
	}
	if len(left) == len(b.rows) && b.options.Questions != "" {
		return b.noQuestionMatches()
	}
	if len(left) == len(b.rows) {
		return b.noWrittenAnswers()
	}
	b.LeftOut = lists.Distinct(left, strings.TrimSpace)
	if len(left) > 0 {
		b.note("Left out, as multiple choice or as not in the sheet of questions: %s.",
			quoted(lists.Distinct(left, strings.TrimSpace)))
	}
	return nil
}

func (b *Book) noWrittenAnswers() error {
	return advice.Errorf("%s has only multiple-choice questions and the like, and no written answers", b.file())
}

// assumeOneQuestion reads a sheet that names no question, unless its rows suggest that there are several.
func (b *Book) assumeOneQuestion(l *layout) error {
	if len(b.Questions) == 1 {
		return nil
	}
	missing := advice.Errorf("%s: %v", b.file(), noQuestionColumn())
	if len(b.Questions) > 1 {
		return advice.Errorf("%w, and its ids are not those of the questions", missing)
	}
	s := l.slots[0]
	students := b.studentColumns(l)
	hasStudents := slices.Max(students) >= 0
	if hasStudents && l.attempt < 0 && b.countDistinct(students...) < b.countCells(slices.Max(students), isFilled) {
		return advice.Errorf("%w, but some students have several rows", missing)
	}
	for column, name := range b.Sheet.Header {
		isOther := !slices.Contains([]int{s.answer, s.grade, l.attempt}, column) && !isAboutStudent(name)
		mayBeQuestion := !hasStudents && column < s.answer || slices.Contains(s.references, column) || column == s.max
		if isOther && mayBeQuestion && b.varies(column, "") && b.countDistinct(column) < b.countCells(column, isFilled) {
			return advice.Errorf("%w, but the column %q may tell several apart; if there is only one, %s",
				missing, name, advice.OnlyQuestion.Hint("give it with --questions"))
		}
	}
	b.addQuestion("1", place{b.Sheet, 0})
	b.note("No column names a question, so all answers count as one question's. If not, %s.",
		ColumnHint("question", "NAME"))
	return nil
}

// filledGradeColumn returns the likeliest column of grades that is not empty. It returns -1 if there is
// none, or if the user or the platform has named the column.
func (b *Book) filledGradeColumn(l *layout) int {
	f := &finder{header: b.Sheet.Header, mapped: b.options.Columns}
	if len(f.mapping("grade")) > 0 || l.platform.name != "" && !b.isEmpty(l.slots[0].grade) {
		return -1
	}
	names := f.names("grade")
	if b.options.Scheme.WantsScores() && len(names) > 0 {
		// The likeliest name, "label", is the least likely for scores.
		names = slices.Concat(names[1:], names[:1])
	}
	for _, name := range names {
		if column := f.named(name); !b.isEmpty(column) {
			return column
		}
	}
	return -1
}
