package saved

import (
	"fmt"
	"path/filepath"
	"strings"

	"runexp/course/internal/quiz"
	"runexp/course/internal/totals"
	"runexp/internal/advice"
	"runexp/internal/sheet"
)

// An Export says which file to write beside the journal.
type Export struct {
	// Kind is "xlsx" or "csv" for the graded sheet, "hand" for the hand grades, or "gradebook".
	Kind string `json:"kind"`
	// Totals is for the graded sheet too, which takes its points, its attempt and its ids.
	Totals totals.Options `json:"totals"`
}

const handSuffix = "-hand-grades.csv"

// suffix follows the quiz's id in the file's name.
func (e Export) suffix() string {
	switch e.Kind {
	case "hand":
		return handSuffix
	case "gradebook":
		return "-" + strings.ToLower(e.Totals.Format) + ".csv"
	}
	return "-graded." + e.Kind
}

// exportSuffixes returns those of all the files that a quiz may have exported.
func exportSuffixes() (suffixes []string) {
	for _, kind := range []string{"xlsx", "csv", "hand"} {
		suffixes = append(suffixes, Export{Kind: kind}.suffix())
	}
	for _, format := range totals.Formats() {
		suffixes = append(suffixes, Export{Kind: "gradebook", Totals: totals.Options{Format: format}}.suffix())
	}
	return suffixes
}

// Export returns the file's path, and notes on it.
func (z *Quiz) Export(e Export) (path string, notes []*advice.Message, err error) {
	var header []string
	var rows [][]string
	switch e.Kind {
	case "xlsx", "csv":
		e.Totals.Format = "" // so that Omissions leaves nothing to a gradebook's notes
		var graded *quiz.GradedSheet
		graded, err = z.GradedWithTotals(z.Class, e.Totals)
		if err == nil {
			header, rows = graded.Header, graded.Rows
		}
	case "hand":
		header, rows = z.HandGrades(z.Class)
	case "gradebook":
		header, rows, notes, err = z.Totals(z.Class, e.Totals)
	default:
		err = fmt.Errorf("there is no export named %q", e.Kind)
	}
	if err != nil {
		return "", nil, err
	}
	if e.Kind != "hand" {
		for _, sentence := range z.Omissions(z.Class, e.Totals) {
			notes = append(notes, advice.Notef("%s", sentence))
		}
		if finding := z.Class.Finding(); finding != nil {
			notes = append(notes, advice.Notef("%s", strings.Join(finding.Sentences(), " ")))
		}
	}
	name := z.ID() + e.suffix()
	output := sheet.Output{Path: filepath.Join(z.folder.Dir, name), Sources: append(z.Source().paths(), z.Journal())}
	output.QuoteAll = e.Kind == "gradebook" && e.Totals.QuoteAll()
	output.Note = func(text string) {
		notes = append(notes, advice.Notef("An earlier file of this name may have your changes, so it is kept in the "+
			"folder of your grades under another name.%s", advice.Detail(" "+text)))
	}
	if err := output.Check(z.Source().paths()...); err != nil {
		return "", nil, err
	}
	err = output.Write(header, rows)
	return output.Path, notes, err
}
