package course

import (
	"fmt"
	"slices"
	"strings"

	"runexp/course/internal/class"
	"runexp/internal/answersheet"
	"runexp/internal/sheet"
)

// This file has an audit in spreadsheets: Select writes its next draws, and Grade reads them back.

const (
	auditStrategy = "audit" // draws an audit
	auditColumn   = "audit" // marks an audit's sheets
)

// ticketFormat is that of the column: the seed, the target, the number of answers that could be drawn, and the seal.
const ticketFormat = "random %d %g %d %s"

func writeTicket(t class.Ticket) string {
	return fmt.Sprintf(ticketFormat, t.Seed, t.Target, t.Population, t.Seal)
}

// readTicket reports whether a cell is one of an audit's. With only the word "random" it has the seed 1, and no seal.
func readTicket(cell string) (t class.Ticket, isDrawn bool) {
	t.Seed = 1
	_, _ = fmt.Sscanf(cell, ticketFormat, &t.Seed, &t.Target, &t.Population, &t.Seal)
	return t, strings.HasPrefix(cell, "random")
}

// ticketsIn returns those that any of a job's graded sheets have, by their answers' ids. The class has so many answers.
func ticketsIn(j Job, answers int) map[string]class.Ticket {
	const id = "answer_id"
	tickets := map[string]class.Ticket{}
	for _, path := range j.Reading.Graded {
		columns := []sheet.Column{{Names: []string{auditColumn}}, {Names: []string{id}}}
		rows, _ := sheet.Encoding(j.Reading.Encoding).Read(path, columns...) // most are no audit's
		for _, row := range rows {
			if t, _ := readTicket(row.Get(auditColumn)); t.Seal != "" {
				t.Population = min(max(t.Population, 1), answers)
				tickets[row.Get(id)] = t
			}
		}
	}
	return tickets
}

// auditSheets are the graded sheets of one audit.
type auditSheets struct {
	seed int64
	ids  map[string]bool // of the answers that only they grade
}

func (s *auditSheets) has(id string) bool { return s != nil && s.ids[id] }

// openAudited opens a job's sheet with an audit's grades too, and adds the audit's sheets to the job's inputs. With no
// paths, the audit is nil.
func openAudited(j *Job, paths []string) (*answersheet.Book, *auditSheets, error) {
	without, err := j.open()
	if err != nil || len(paths) == 0 {
		return without, nil, err
	}
	j.Reading.Graded = slices.Concat(j.Reading.Graded, paths)
	book, err := j.open()
	if err != nil {
		return nil, nil, err
	}
	audit := &auditSheets{ids: map[string]bool{}}
	audit.seed, err = readSeed(paths, sheet.Encoding(j.Reading.Encoding))
	if err != nil {
		return nil, nil, err
	}
	for _, a := range book.Graded() {
		audit.ids[a.ID] = true
	}
	for _, a := range without.Graded() {
		delete(audit.ids, a.ID)
	}
	if len(audit.ids) == 0 {
		return nil, nil, fmt.Errorf("--audit %s grades no answer that the other sheets leave to the machine; "+
			"fill in its column grade, and leave it out of --graded, along with any sheet that has its grades", paths[0])
	}
	return book, audit, nil
}

// readSeed refuses answers that were not drawn at random in one order, or of which a person has skipped some.
func readSeed(paths []string, encoding sheet.Encoding) (seed int64, err error) {
	const need = "--audit needs a sheet that `runexp select --strategy audit` wrote"
	var rows []sheet.Row
	for _, path := range paths {
		own, err := encoding.Read(path, sheet.Column{Names: []string{auditColumn}}, sheet.Column{Names: []string{"grade"}})
		if err != nil {
			return 0, fmt.Errorf("%s: %w", need, err)
		}
		for len(own) > 0 && own[len(own)-1].Get("grade") == "" { // a person may stop at any draw
			own = own[:len(own)-1]
		}
		rows = append(rows, own...)
	}
	seed = 1
	for i, row := range rows {
		t, isDrawn := readTicket(row.Get(auditColumn))
		if i == 0 {
			seed = t.Seed
		}
		switch {
		case !isDrawn:
			return 0, row.Errorf("%s, and this row was not drawn at random", need)
		case t.Seed != seed:
			return 0, row.Errorf("this answer was drawn with another --seed; give --audit the sheets of one audit")
		case row.Get("grade") == "":
			return 0, row.Errorf("this answer has no grade; an audit that skips answers would overstate the accuracy")
		}
	}
	return seed, nil
}

// auditReport says all that is known of the machine's accuracy, and what to do next.
func auditReport(c *class.Class) []string {
	f := c.Finding()
	switch {
	case f == nil:
		return []string{"How many of these grades are right is not known. To find out, grade a random sample: " +
			"`runexp select --strategy audit` draws it, and --audit reads it."}
	case f.Population == 0 && f.Verdict != class.Missed:
		return []string{"No answer is left to the machine, so the audit has nothing to check."}
	}
	report := f.Sentences()
	if c.Classes() == nil {
		report = append(report, "A score counts as right within a tenth of its scale.")
	}
	if f.Uncounted > 0 && f.Running {
		report = append(report, fmt.Sprintf("%d of its answers do not count yet, since earlier draws have no grade. "+
			"Rows are missing, or they were drawn with other grades, another model or another --accuracy.", f.Uncounted))
	}
	switch f.Verdict {
	case class.Undecided:
		report = append(report, "To draw more, run `runexp select --strategy audit` with the same --graded and --audit.")
	case class.Missed:
		report = append(report, "Review the flagged grades. Or give the audit's sheets as --graded, so that the machine "+
			"learns from them. Its grades stay flagged unless --audit has a new audit that passes.")
	}
	return report
}
