package quiz

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"runexp/course/internal/class"
	"runexp/internal/answersheet"
	"runexp/internal/scheme"
)

// This file writes the column audit of a graded sheet, and reads it back.

// earlier marks a pass since which the machine has learned.
const earlier = " earlier"

// verdictOf returns what the column says of one of the machine's grades: a verdict and the target, as "passed 90%".
func verdictOf(c *class.Class, a *class.Answer, finding *class.Finding) string {
	verdict, flag := c.AuditOf(a), c.Flag(a)
	switch {
	case flag == class.AuditMissed:
		return fmt.Sprint(class.Missed, " ", class.Percent(finding.MissedTarget))
	case verdict == class.NotAudited || flag != "" && verdict != class.Missed:
		return string(class.NotAudited)
	case verdict == class.Passed && finding.Earlier:
		verdict += earlier
	}
	return fmt.Sprint(verdict, " ", class.Percent(finding.Target))
}

// missedTarget returns the target that an audit of a grade has missed, or 0.
func missedTarget(m *answersheet.MachineGrade) float64 {
	if m == nil || !strings.HasPrefix(m.Audit, string(class.Missed)) {
		return 0
	}
	percent, _ := scheme.Number(strings.Trim(strings.TrimPrefix(m.Audit, string(class.Missed)), " %"))
	return cmp.Or(percent/100, class.DefaultTarget)
}

// NeedsReview reports whether a grade that a sheet has from the machine awaits a person. After a miss it does,
// whatever its column review says.
func NeedsReview(m *answersheet.MachineGrade) bool { return m.Review || missedTarget(m) > 0 }

// AuditReport repeats the verdicts on the grades of a sheet that are still the machine's. It is "" if there are none.
func AuditReport(book *answersheet.Book) string {
	counts := map[string]int{}
	for _, a := range book.Answers {
		// A flagged grade is left to a person, so no audit could have drawn it.
		if m := a.Machine; m != nil && (m.Audit != string(class.NotAudited) || !m.Review) {
			counts[m.Audit]++
		}
	}
	formats := map[class.Verdict]string{
		class.Passed: "The audit passed for %d of the machine's grades, at a target of %s.",
		class.Passed + earlier: "The audit passed for %d of the machine's grades, at a target of %s. " +
			"That is an earlier figure: the machine has learned since.",
		class.Missed:    "The audit missed its target of %[2]s, so %[1]d of the machine's grades need a person.",
		class.Undecided: "The audit has not decided on %d of the machine's grades, at a target of %s.",
		class.Void:      "The audit is void for %[1]d of the machine's grades, since the classes or a scale have changed.",
	}
	var sentences []string
	for _, cell := range slices.Sorted(maps.Keys(counts)) {
		end := max(0, strings.LastIndex(cell, " "))
		if format, known := formats[class.Verdict(cell[:end])]; known {
			sentences = append(sentences, fmt.Sprintf(format, counts[cell], cell[end+1:]))
		}
	}
	if n := counts[string(class.NotAudited)]; n > 0 {
		sentences = append(sentences,
			fmt.Sprintf("The audit says nothing of %d of the machine's grades, which it could not have drawn.", n))
	}
	return strings.Join(sentences, " ")
}
