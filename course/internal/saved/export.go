package saved

import (
	"fmt"
	"path/filepath"
	"strings"

	"runexp/course/internal/totals"
	"runexp/internal/advice"
	"runexp/internal/sheet"
)

// An Export says which file to write beside the journal.
type Export struct {
	// Kind is "xlsx" or "csv" for the graded sheet, "hand" for the hand grades, or "gradebook".
	Kind   string         `json:"kind"`
	Totals totals.Options `json:"totals"`
}

const handSuffix = "-hand-grades.csv"

// Export returns the file's path, and notes on it.
func (z *Quiz) Export(e Export) (path string, notes []*advice.Message, err error) {
	var name string
	var header []string
	var rows [][]string
	switch e.Kind {
	case "xlsx", "csv":
		graded := z.Graded(z.Class, true)
		name, header, rows = z.ID()+"-graded."+e.Kind, graded.Header, graded.Rows
	case "hand":
		name = z.ID() + handSuffix
		header, rows = z.HandGrades(z.Class)
	case "gradebook":
		name = z.ID() + "-" + strings.ToLower(e.Totals.Format) + ".csv"
		header, rows, notes, err = z.Totals(z.Class, e.Totals)
	default:
		err = fmt.Errorf("there is no export named %q", e.Kind)
	}
	if err != nil {
		return "", nil, err
	}
	if finding := z.Class.Finding(); finding != nil && e.Kind != "hand" {
		notes = append(notes, advice.Notef("%s", strings.Join(finding.Sentences(), " ")))
	}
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
