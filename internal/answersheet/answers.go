package answersheet

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"runexp/internal/lists"
)

// read reads the sheet of answers.
func (b *Book) read(path string) error {
	l, err := b.openSheet(path)
	if err != nil {
		return err
	}
	var freeText []int
	for _, s := range l.slots {
		freeText = append(freeText, s.answer, s.question)
	}
	if err := b.Sheet.RefuseTotal(freeText...); err != nil {
		return err
	}
	b.rows = lists.UpTo(len(b.Sheet.Rows))
	if l.platform.readRows != nil {
		l.platform.readRows(b, l)
	}
	b.setAnnotatorAside(l)
	if err := b.leaveOutStrays(l); err != nil {
		return err
	}
	if err := b.refine(l); err != nil {
		return err
	}
	b.note("%s: %s.", b.file(), l.describe(b.Sheet.Header))
	b.Platform = l.platform.name
	b.Slots = l.slots
	b.names = l.names(b.Sheet.Header)
	b.Answers = make([]Answer, 0, len(b.rows)*len(l.slots))
	for _, row := range b.rows {
		if l.skipped[row] {
			continue
		}
		for slot := range l.slots {
			a, err := b.readAnswer(l, row, slot)
			if err != nil {
				return err
			}
			b.Answers = append(b.Answers, a)
		}
	}
	b.dropZeros(&l.platform)
	if err := b.readProvenance(); err != nil {
		return err
	}
	b.readFeedback()
	b.dropPlaceholders(l)
	b.assignStudents(l)
	b.columns = b.usedColumns(l)
	return b.assignIDs(l)
}

// readAnswer reads one slot of a row, and records what that says of its question.
func (b *Book) readAnswer(l *layout, row, slot int) (Answer, error) {
	s := &l.slots[slot]
	at := place{b.Sheet, row}
	a := Answer{Text: at.cell(s.answer), Split: at.cell(l.split), Row: row, Slot: slot, gradedAt: at}
	if column, ok := l.answerIn[row]; ok {
		a.Text = at.cell(column)
	}
	if len(a.Text) > MaxText {
		return Answer{}, at.errorf("an answer has %d bytes; the limit is %d", len(a.Text), MaxText)
	}
	a.Text = l.platform.answer(a.Text)
	if l.wide && a.Text == "-" { // Moodle's mark for no answer
		a.Text = ""
	}
	if a.Text == "" && l.isUnseen(s, at) {
		a.Question = new(Question) // a random question, which this student never saw
		return a, nil
	}
	q, err := b.question(s, at, &l.platform)
	if err != nil {
		return Answer{}, err
	}
	grade, outOf, err := b.gradeAt(at, s.grade)
	if err != nil {
		return Answer{}, err
	}
	if err := q.setScale(at.cell(s.min), cmp.Or(outOf, s.outOf, at.cell(s.max)), at); err != nil {
		return Answer{}, err
	}
	if strings.EqualFold(at.cell(s.isGraded), "false") {
		grade = ""
	}
	q.answered = true
	a.Question = q
	a.Grade = grade
	return a, nil
}

// gradeAt is splitGrade for a cell that may hold a list, as doccano writes. The list may have one grade, or none.
func (b *Book) gradeAt(at place, column int) (grade, outOf string, err error) {
	cell := at.cell(column)
	if items, isList := listItems(cell); isList && !slices.Contains(b.options.Scheme.Classes, cell) {
		if len(items) > 1 {
			return "", "", at.errorf("the answer has several labels, %.80s; keep the one that is its grade", cell)
		}
		cell = strings.Join(items, "")
	}
	grade, outOf = b.splitGrade(cell)
	return grade, outOf, nil
}

// listItems returns the different items of a list in JSON, or in the single quotes that pandas writes.
func listItems(cell string) (items []string, isList bool) {
	if !strings.HasPrefix(cell, "[") {
		return nil, false
	}
	if !strings.Contains(cell, `"`) {
		cell = strings.ReplaceAll(cell, "'", `"`)
	}
	var values []any
	if json.Unmarshal([]byte(cell), &values) != nil {
		return nil, false
	}
	values = slices.DeleteFunc(values, func(value any) bool { return value == nil })
	return lists.Distinct(values, func(value any) string { return strings.TrimSpace(fmt.Sprint(value)) }), true
}

// splitGrade reads "3 / 5" too, and returns "" for what platforms and pandas write for no grade.
func (b *Book) splitGrade(cell string) (grade, outOf string) {
	if slices.Contains(b.options.Scheme.Classes, cell) {
		return cell, ""
	}
	grade = norm.NFKC.String(cell)
	if before, after, found := strings.Cut(grade, "/"); found && isNumber(after) {
		grade, outOf = strings.TrimSpace(before), strings.TrimSpace(after)
	}
	switch strings.ToLower(grade) {
	case "-", "--", "n/a", "na", "nan", "null", "not yet graded", "requires grading", "needs grading":
		grade = ""
	}
	return grade, outOf
}

// assignIDs gives each answer its own id if those are distinct, and else QUESTION/OWN-ID,
// QUESTION/STUDENT or QUESTION/DIGEST. None depends on the order of the rows, but
// for the number after a second attempt or an identical answer.
func (b *Book) assignIDs(l *layout) error {
	for i := range b.Answers {
		b.Answers[i].ID = b.Sheet.Cell(b.Answers[i].Row, l.id)
	}
	if haveDistinctIDs(b.Answers) {
		return nil
	}
	rowOf := make(map[string]int, len(b.Answers))
	repeats := map[string]int{}
	for i := range b.Answers {
		a := &b.Answers[i]
		own := a.ID
		name := cmp.Or(own, b.Sheet.Cell(a.Row, l.student))
		if name == "" {
			name = digest(collapseSpace(a.Text), 4)
		}
		a.ID = a.Question.ID + "/" + name
		first, taken := rowOf[a.ID]
		if taken && own != "" && !l.idsRepeat {
			return a.Errorf("the id %q is also in %s, for the same question; if it is a student's, %s",
				own, b.Sheet.Place(first), ColumnHint("student", strings.TrimSpace(b.Sheet.Header[l.id])))
		}
		// A student's name may itself end in "#2", so the next number is not always free.
		base := a.ID
		for taken {
			repeats[base]++
			a.ID = base + "#" + strconv.Itoa(repeats[base]+1)
			_, taken = rowOf[a.ID]
		}
		rowOf[a.ID] = a.Row
	}
	return nil
}

func haveDistinctIDs(answers []Answer) bool {
	seen := map[string]bool{}
	for _, a := range answers {
		if a.ID == "" || seen[a.ID] {
			return false
		}
		seen[a.ID] = true
	}
	return true
}

// digest returns the first bytes of a text's SHA-256, in hexadecimal.
func digest(text string, bytes int) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:bytes])
}
