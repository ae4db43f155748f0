package answersheet

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"runexp/internal/answersheet/celltext"
	"runexp/internal/scheme"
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
		isSame := func(reference string) bool { return celltext.Collapse(reference) == celltext.Collapse(text) }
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
