package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"

	"runexp/internal/advice"
	"runexp/internal/store"
)

// A LineError is the fault of one line. Its text names the line.
type LineError struct {
	Place advice.Place
	err   error
}

func (e *LineError) Error() string { return e.err.Error() }

func (e *LineError) Unwrap() error { return e.err }

// Read returns a journal's entries, of any version up to the given one. If some lines are at fault, it returns the
// entries of all the others, and a LineError for the first fault. That wraps store.ErrDamaged, unless the line is of
// a newer version. A byte-order mark is a fault, but its line is among the entries. An entry with a method SetVersion
// is told its own version.
func Read[T any](path string, version int) ([]T, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	entries, _, err := parse[T](path, text, version)
	return entries, err
}

// parse also returns the bytes that the entries take. A last line that was cut short is left out, since its Append
// never returned.
func parse[T any](path string, text []byte, version int) (entries []T, size int, fault error) {
	faultAt := func(line int, err error) {
		if fault == nil {
			fault = &LineError{Place: advice.Place{Path: path, Line: line}, err: err}
		}
	}
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM) // the mark gives the real order
	if decoded, err := utf16.NewDecoder().Bytes(text); err == nil && len(text) > 1 {
		text = decoded
		faultAt(1, markError(path+": line 1"))
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		place := fmt.Sprintf("%s: line %d", path, number)
		content, hasMark := bytes.CutPrefix(line, []byte("\ufeff"))
		if hasMark {
			faultAt(number, markError(place))
		}
		entry, err := store.Decode[T](place, content, version)
		switch {
		case err == nil:
			if v, wantsIt := any(entry).(interface{ SetVersion(int) }); wantsIt {
				v.SetVersion(store.VersionOf(content))
			}
			entries = append(entries, *entry)
		case len(bytes.TrimSpace(content)) == 0:
		case !errors.Is(err, store.ErrDamaged):
			faultAt(number, err)
		case isCutShort(content, number):
			return entries, size, fault
		default:
			faultAt(number, damageError(err, content))
		}
		size += len(line)
	}
	return entries, size, fault
}

func markError(place string) error {
	return fmt.Errorf("%s %w: it starts with a byte-order mark, which some editors add; "+
		"save the file as UTF-8 without one", place, store.ErrDamaged)
}

func damageError(err error, line []byte) error {
	cause := "it is not a whole entry"
	if json.Valid(line) {
		cause = "it is not the text that runexp wrote"
	}
	return fmt.Errorf("%w: %s; restore the file, or delete that line to go on without it", err, cause)
}

// isCutShort reports whether a line is only the start of an entry, as an interrupted write leaves it.
func isCutShort(line []byte, number int) bool {
	if bytes.HasSuffix(line, []byte("\n")) {
		return false
	}
	if number > 1 {
		// After a power cut, zeros can stand for the rest of the write. In the first line they may be a whole journal.
		line = bytes.TrimRight(line, "\x00")
	}
	start := []byte(`{"version":`)
	if bytes.HasPrefix(start, line) {
		return true
	}
	err := json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage))
	return bytes.HasPrefix(line, start) && errors.Is(err, io.ErrUnexpectedEOF)
}
