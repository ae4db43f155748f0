package sheet

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"runexp/internal/advice"
)

// A jsonReader turns JSON objects into records. It makes a column of each key, in the order of first appearance.
type jsonReader struct {
	sheet    *Sheet
	isHeader HeaderTest

	object       map[string]json.RawMessage // the current one
	previousKeys []string                   // sorted
	byKey        map[string]int             // columns
	byFoldedKey  map[string]int
}

func (s *Sheet) newJSONReader(isHeader HeaderTest) *jsonReader {
	s.IsJSON = true
	return &jsonReader{
		sheet:       s,
		isHeader:    isHeader,
		object:      map[string]json.RawMessage{},
		byKey:       map[string]int{},
		byFoldedKey: map[string]int{},
	}
}

func (s *Sheet) readJSONLines(text []byte, isHeader HeaderTest) error {
	r := s.newJSONReader(isHeader)
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		record, err := r.record(line)
		if err != nil {
			return advice.Errorf("%s: %w (each line must be one JSON object)", s.line(number), err)
		}
		if err := r.add(record, number); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sheet) readJSONArray(text []byte, isHeader HeaderTest) error {
	// Unmarshal keeps no item here. Unlike a Decoder, it tells where in the text a fault is.
	if syntax, found := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &[0]any{})); found {
		return advice.Errorf("%s: %w (the file must be one JSON array)",
			s.line(lastLine(text[:syntax.Offset])), malformed(syntax))
	}
	r := s.newJSONReader(isHeader)
	items := json.NewDecoder(bytes.NewReader(text))
	_, _ = items.Token() // the opening bracket
	line, counted := 1, 0
	for number := 1; items.More(); number++ {
		var item json.RawMessage
		_ = items.Decode(&item) // the text is valid
		start := int(items.InputOffset()) - len(item)
		line += bytes.Count(text[counted:start], []byte("\n"))
		counted = start
		record, err := r.record(item)
		if err != nil {
			return advice.Errorf("%s: %w (each item must be a JSON object)",
				advice.Place{Path: s.Path, Line: line, Item: number}, err)
		}
		if err := r.add(record, line); err != nil {
			return err
		}
		if len(s.items) < len(s.Rows) { // an empty object makes no row
			s.items = append(s.items, number)
		}
	}
	return nil
}

func malformed(cause error) error {
	return advice.Errorf("the JSON is malformed%s", advice.Detailf(": %v", cause))
}

func (r *jsonReader) add(record []string, line int) error {
	if len(record) > maxColumns {
		return r.sheet.tooManyColumns()
	}
	return r.sheet.add(record, line)
}

// decode reads an object, checks that its keys would do as a header, and adds a column for each new one.
func (r *jsonReader) decode(object []byte) error {
	clear(r.object)
	if err := json.Unmarshal(object, &r.object); err != nil {
		return malformed(err)
	}
	sorted := slices.Sorted(maps.Keys(r.object))
	if r.previousKeys != nil && slices.Equal(sorted, r.previousKeys) {
		return nil // the check is slow, and most objects have the same keys
	}
	r.previousKeys = sorted
	keys := keysInOrder(object)
	if err := r.isHeader(keys); err != nil {
		return err
	}
	for _, key := range keys {
		folded := Fold(key)
		if _, known := r.byFoldedKey[folded]; !known {
			r.byFoldedKey[folded] = len(r.sheet.Header)
			r.sheet.Header = append(r.sheet.Header, key)
		}
		r.byKey[key] = r.byFoldedKey[folded]
	}
	return nil
}

// record returns an object's cells.
func (r *jsonReader) record(object []byte) ([]string, error) {
	if err := r.decode(object); err != nil {
		return nil, err
	}
	record := make([]string, len(r.sheet.Header))
	for key, value := range r.object {
		column := r.byKey[key]
		if record[column] != "" {
			return nil, fmt.Errorf("two keys are named %s", key)
		}
		record[column] = jsonCell(value)
	}
	return record, nil
}

// jsonCell returns a string's text, "" for null, and any other value as it was written.
func jsonCell(value json.RawMessage) string {
	if value[0] == '"' && bytes.IndexByte(value, '\\') < 0 {
		return string(value[1 : len(value)-1]) // much faster than decoding
	}
	var text string
	if err := json.Unmarshal(value, &text); err != nil {
		return string(value)
	}
	return text
}

// keysInOrder returns an object's keys as they were written. The object must be valid, so no step can fail.
func keysInOrder(object []byte) (keys []string) {
	d := json.NewDecoder(bytes.NewReader(object))
	_, _ = d.Token() // the opening brace
	for d.More() {
		key, _ := d.Token()
		keys = append(keys, fmt.Sprint(key))
		var value json.RawMessage
		_ = d.Decode(&value)
	}
	return keys
}
