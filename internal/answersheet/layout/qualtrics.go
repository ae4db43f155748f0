package layout

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// qualtrics is a Qualtrics survey's responses. Below the header, one row has the questions' texts, and one has the
// survey's own id for each column. A workbook lacks the second.
func qualtrics() platform {
	return platform{name: "Qualtrics", slots: qualtricsSlots, readRows: readQualtricsRows}
}

var (
	qualtricsQuestion = regexp.MustCompile(`^(\d+_)?QID\d`)
	// A choice's box for "Other" has the choice's number too, as in QID3_4_TEXT.
	qualtricsTextEntry = regexp.MustCompile(`^(\d+_)?QID\d+_TEXT$`)
)

// qualtricsLabels are the rows below the header that describe its columns. One that the sheet lacks is -1.
type qualtricsLabels struct {
	sheet      *sheet.Sheet
	texts, ids int
}

func findQualtricsLabels(s *sheet.Sheet) qualtricsLabels {
	labels := qualtricsLabels{sheet: s, texts: -1, ids: -1}
	for row := range min(2, len(s.Rows)) {
		if slices.ContainsFunc(s.Rows[row], func(cell string) bool { return importID(cell) != "" }) {
			labels.ids = row
		}
	}
	repeatsName := func(name string) bool {
		column, _ := sheet.Find(s.Header, name)
		return sheet.Fold(s.Cell(0, column)) == name
	}
	if labels.ids == 1 || slices.ContainsFunc([]string{"responseid", "startdate", "recordeddate"}, repeatsName) {
		labels.texts = 0
	}
	return labels
}

// importID reads a cell such as {"ImportId":"QID1_TEXT"}, and returns "" for any other.
func importID(cell string) string {
	var label struct{ ImportID string }
	_ = json.Unmarshal([]byte(cell), &label)
	return label.ImportID
}

func (l qualtricsLabels) text(column int) string {
	if l.texts < 0 {
		return ""
	}
	return l.sheet.Cell(l.texts, column)
}

func qualtricsSlots(h *wideHeader) (slots []Slot) {
	signs := len(lists.Filter([]string{"responseid", "startdate", "enddate", "recordeddate"}, h.has))
	if signs == 0 || signs == 1 && !slices.ContainsFunc(h.folded, numbered.MatchString) {
		return nil
	}
	if h.sheet == nil {
		return []Slot{} // only the rows can tell
	}
	labels := findQualtricsLabels(h.sheet)
	if labels.texts < 0 && labels.ids < 0 {
		return nil
	}
	slots = []Slot{}
	for column := range h.header {
		text := labels.text(column)
		if !h.mayBeQuestion(column) || studentDetail(text) != "" {
			continue
		}
		s := h.plainSlot(column)
		if text != "" {
			s.ID, s.Text = s.Name, text
		}
		s.guess = weak
		isQuestion := numbered.MatchString(h.folded[column]) || isSentence(s.Text)
		if labels.ids >= 0 {
			id := importID(h.sheet.Cell(labels.ids, column))
			isQuestion = qualtricsQuestion.MatchString(id)
			s.isChoice = !qualtricsTextEntry.MatchString(id)
			s.guess = likely                                                      // it may ask for an e-mail address
			if _, err := sheet.Find(h.header, s.Name); err != nil && isQuestion { // another column has its name
				s.ID, s.Name = id, id
			}
		}
		if isQuestion {
			slots = append(slots, s)
		}
	}
	return slots
}

// readQualtricsRows leaves out the rows that are no student's, and finds the columns that say who responded.
func readQualtricsRows(l *Layout) {
	h := newWideHeader(&finder{header: l.Sheet.Header}, -1)
	responseID, status := h.column("ResponseId"), h.column("Status")
	labels := findQualtricsLabels(l.Sheet)
	l.Rows = l.Rows[max(labels.texts, labels.ids)+1:]
	previews := l.leaveOut(func(row int) bool {
		return slices.Contains([]string{"1", "Survey Preview"}, l.Sheet.Cell(row, status))
	})
	if len(previews) > 0 {
		l.note("Left out, as previews of the survey: %s.", l.quoteRows(previews))
	}
	if l.options.Columns["student"] == nil && !l.isEmpty(responseID) {
		l.Student = responseID
	}
	l.aliases = map[int]string{}
	// The survey may ask who a student is, and it knows those whom it has invited.
	for _, column := range lists.Filter(lists.UpTo(len(h.header)), func(column int) bool { return !l.isEmpty(column) }) {
		name := studentDetail(labels.text(column))
		if rest, found := strings.CutPrefix(h.folded[column], "recipient"); found {
			name = rest
		}
		isGraded := slices.ContainsFunc(l.Slots, func(s Slot) bool { return s.Answer == column })
		if isAboutStudent(name) && !isGraded && !hasName(l.ColumnNames(), name) {
			l.aliases[column] = name
		}
		if text := labels.text(column); !isGraded && asksForDetail.MatchString(text) && isSentence(text) {
			l.note("%q is taken to ask who the student is. To grade it, %s.", text, answersHint())
		}
	}
}

// asksForDetail matches a whole request such as "Please enter your full name:", and captures what it asks for.
var asksForDetail = regexp.MustCompile(`(?i)^(?:please,? )?` +
	`(?:(?:what is|what['’]s|enter|type|type in|write|give|provide|state|fill in) your |your )?` +
	`(?:(?:university|college|school|student|campus) )??` +
	`((?:full |first |last |first and last |user ?|sur)?name|e-?mail(?: address)?|` +
	`student (?:id|number)|(?:student )?id number)` +
	`(?: below| here)?(?:,? please)?[ ?.:]*(?:\([^()]*\))?[ ?.:*]*$`)

// studentDetail returns the usual name of what a survey's question asks about the student, or else "".
func studentDetail(text string) string {
	if name := strings.TrimRight(text, "?."); isAboutStudent(name) {
		return name
	}
	m := asksForDetail.FindStringSubmatch(text)
	if m == nil {
		return ""
	}
	switch name := sheet.Fold(m[1]); name {
	case "firstandlastname":
		return "full_name"
	case "studentnumber", "studentidnumber":
		return "student_id"
	default:
		return name
	}
}
