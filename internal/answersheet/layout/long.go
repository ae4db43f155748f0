package layout

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// This file looks at the rows of a long sheet.

// refineLong decides which columns hold the grades, and which tell the questions apart.
func refineLong(l *Layout) error {
	s := &l.Slots[0]
	if column := filledGradeColumn(l); column >= 0 {
		s.Grade = column
	}
	refineID(l)
	if l.platform.name != "" {
		if err := refineLongExport(l); err != nil {
			return err
		}
	}
	if s.Question < 0 && s.QuestionID < 0 {
		return assumeOneQuestion(l)
	}
	s.IDsInSheet = map[string]bool{}
	for _, row := range l.Rows {
		if id := l.Sheet.Cell(row, s.QuestionID); l.known.hasID(id) {
			s.IDsInSheet[id] = true
		}
	}
	findSharedTexts(l)
	return nil
}

// refineID decides whether a column named just "id" is the answers', the questions' or the students'.
func refineID(l *Layout) {
	if l.ID < 0 || sheet.Fold(l.Sheet.Header[l.ID]) != "id" {
		return
	}
	s := &l.Slots[0]
	if s.QuestionID >= 0 || !identifiesQuestions(l) {
		l.IDsRepeat = l.Attempt >= 0
		return
	}
	if l.Student == l.ID {
		l.Student = -1
	}
	s.QuestionID = l.ID
	l.ID = -1
}

// identifiesQuestions reports whether the ids belong to the questions and not to the answers, as in the flat copy
// of Mohler's data. They do if they repeat and match the questions' texts one to one, or if each has one text and
// there are two rows an id or more. With no texts, they do if most are in the sheet of questions.
func identifiesQuestions(l *Layout) bool {
	question := l.Slots[0].Question
	rows := len(l.Rows)
	ids := l.countDistinct(l.ID)
	if question < 0 {
		known := l.countCells(l.ID, l.known.hasID)
		return 2*known > rows && ids < rows || known == rows && l.known.Count > 1
	}
	if l.countFilled(l.ID) < rows || !l.determines(l.ID, question) {
		return false
	}
	return ids < rows && l.determines(question, l.ID) || 2*ids <= rows && l.Attempt < 0
}

// refineLongExport leaves out the rows of a platform's export that are not to be graded.
func refineLongExport(l *Layout) error {
	s := &l.Slots[0]
	if s.Question >= 0 && s.QuestionID >= 0 && !l.determines(s.QuestionID, s.Question) {
		s.QuestionID = -1 // it is a position, and the questions were shuffled or drawn at random
		s.IsDrawn = true
		l.note(shuffledNote)
	}
	h := newWideHeader(&finder{header: l.Sheet.Header}, -1)
	s.unmarkedIsZero = l.platform.unmarkedIsZero && s.Grade == h.column(l.platform.columns["grade"])
	var left []string
	l.skipped = map[int]bool{}
	l.answerIn = map[int]int{}
	for _, row := range l.Rows {
		id := l.Sheet.Cell(row, s.QuestionID)
		text := celltext.Collapse(l.Text(row, s.Question))
		isUnlisted := l.options.Questions != "" && !l.known.hasID(id) && !l.known.hasText(text)
		column := s.Answer
		if l.platform.answerColumn != nil && l.options.Columns["answer"] == nil {
			cell := func(name string) string { return l.Sheet.Cell(row, h.column(name)) }
			column = h.column(l.platform.answerColumn(cell))
		}
		if isUnlisted || column < 0 {
			l.skipped[row] = true
			left = append(left, cmp.Or(text, id))
		} else if column != s.Answer {
			l.answerIn[row] = column
		}
	}
	if len(left) == len(l.Rows) && l.options.Questions != "" {
		return NoQuestionMatches(l.options.Questions, l.Sheet.Path)
	}
	if len(left) == len(l.Rows) {
		return noWrittenAnswers(l)
	}
	l.LeftOut = lists.Distinct(left, strings.TrimSpace)
	if len(left) > 0 {
		l.note("Left out, as multiple choice or as not in the sheet of questions: %s.", celltext.Quoted(l.LeftOut))
	}
	return nil
}

// assumeOneQuestion accepts a sheet that names no question, unless its rows suggest that there are several.
func assumeOneQuestion(l *Layout) error {
	if l.known.Count == 1 {
		return nil
	}
	missing := advice.Errorf("%s: %v", l.file(), noQuestionColumn())
	if l.known.Count > 1 {
		return advice.Errorf("%w, and its ids are not those of the questions", missing)
	}
	s := l.Slots[0]
	students := studentColumns(l)
	hasStudents := slices.Max(students) >= 0
	if hasStudents && l.Attempt < 0 && l.countDistinct(students...) < l.countFilled(slices.Max(students)) {
		return advice.Errorf("%w, but some students have several rows", missing)
	}
	for column, name := range l.Sheet.Header {
		isOther := !slices.Contains([]int{s.Answer, s.Grade, l.Attempt}, column) && !isAboutStudent(name)
		mayBeQuestion := !hasStudents && column < s.Answer || slices.Contains(s.References, column) || column == s.Max
		if isOther && mayBeQuestion && l.varies(column, "") && l.countDistinct(column) < l.countFilled(column) {
			return advice.Errorf("%w, but the column %q may tell several apart; if there is only one, %s",
				missing, name, advice.OnlyQuestion.Hint("give it with --questions"))
		}
	}
	l.note("No column names a question, so all answers count as one question's. If not, %s.",
		ColumnHint("question", "NAME"))
	return nil
}

// filledGradeColumn returns the likeliest column of grades that is not empty. It returns -1 if there is
// none, or if the user or the platform has named the column.
func filledGradeColumn(l *Layout) int {
	f := &finder{header: l.Sheet.Header, mapped: l.options.Columns}
	if len(f.mapping("grade")) > 0 || l.platform.name != "" && !l.isEmpty(l.Slots[0].Grade) {
		return -1
	}
	names := f.names("grade")
	if l.options.WantsScores && len(names) > 0 {
		// The likeliest name, "label", is the least likely for scores.
		names = slices.Concat(names[1:], names[:1])
	}
	for _, name := range names {
		if column := f.named(name); !l.isEmpty(column) {
			return column
		}
	}
	return -1
}

// findSharedTexts tells apart questions that have one text and no ids, such as "Name the process" under two pictures.
// Under such a text, a student gives different answers to different references, and never two answers to one. Any
// other text with several references is one question's.
func findSharedTexts(l *Layout) {
	s := &l.Slots[0]
	if s.QuestionID >= 0 || len(s.References) == 0 || l.known.Count == 0 && l.determines(s.Question, s.References[0]) {
		return
	}
	type asking struct{ question, student, attempt string }
	type reply struct{ id, text string }
	students := studentColumns(l)
	first := map[asking]reply{}   // by the question's text
	answered := map[asking]bool{} // by its id
	shared, refuted := map[string]bool{}, map[string]bool{}
	s.SharedTexts = map[string]bool{}
	for _, row := range l.Rows {
		text := celltext.Collapse(l.Sheet.Cell(row, s.Question))
		now := reply{l.IDByReferences(s, row), l.Sheet.Cell(row, s.Answer)}
		if l.known.hasID(now.id) {
			s.SharedTexts[text] = true // an earlier sheet has shown it
		}
		byText := asking{question: text, student: l.joinCells(row, students), attempt: l.Sheet.Cell(row, l.Attempt)}
		byID := byText
		byID.question = now.id
		if byText.student == "" || answered[byID] || l.joinCells(row, s.References) == "" || l.known.hasText(text) {
			refuted[text] = true
		}
		answered[byID] = true
		earlier, seen := first[byText]
		if !seen {
			first[byText] = now
		} else if earlier.id != now.id && earlier.text != now.text {
			shared[text] = true
		}
	}
	var texts []string
	for _, text := range slices.Sorted(maps.Keys(shared)) {
		if !refuted[text] {
			s.SharedTexts[text] = true
			texts = append(texts, text)
		}
	}
	if len(texts) > 0 {
		l.note("Students answer %s once under each reference, so each reference counts as a question of its own. "+
			"A column named question_id settles that.", celltext.Quoted(texts))
	}
}
