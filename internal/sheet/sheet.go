// Package sheet reads and writes rows of text cells in CSV, TSV, JSON, xlsx
// and Parquet, as people and spreadsheets save them. It also reads the corpora that come as XML.
package sheet

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/corpus"
)

const (
	// MaxBytes is the size of the largest file that is read.
	MaxBytes         = 512 << 20
	maxUnpackedBytes = 2 * MaxBytes
	maxRows          = 2_000_000
	maxCells         = 40_000_000
	maxColumns       = 2000
	maxTitle         = 20 // rows that are tried as the header
)

// A Sheet is a header, and the rows below it that are not empty.
type Sheet struct {
	Path   string
	Header []string
	Rows   [][]string // with their white space; one may be shorter than the header

	// Delimited says that the file is CSV or TSV, whose rows have as many cells as were written.
	Delimited bool
	// IsJSON says that each row was an object, whose keys had to pass as a header.
	IsJSON bool
	// leastColumns is set for a file with no header.
	leastColumns int

	lines      []int32  // of each row in the file
	files      []string // of each row, if Path is a folder
	items      []int    // the number of each row, if the file is a JSON array
	encoding   Encoding
	worksheets []string            // the visible ones of a workbook
	hasNoLines bool                // the file is a workbook or Parquet, so the numbers in lines are those of rows
	guarded    bool                // the format may have an apostrophe before text that looks like a formula
	cells      int                 // read so far
	interned   []map[string]string // by column, while the file is read
}

// A HeaderTest returns an error that wraps ErrNoColumn for a row that is not the header.
type HeaderTest func(header []string) error

// ErrNoColumn is wrapped when a header lacks a column.
var ErrNoColumn = errors.New("no column is named")

// File returns the file that a path names. "book.xlsx#Answers" is one worksheet of book.xlsx, and
// "saf#german" is one part of the corpus in the folder saf.
func File(path string) (file, worksheet string) {
	const mark = ".xlsx#"
	if at := strings.LastIndex(path, mark); at >= 0 {
		return path[:at+len(mark)-1], path[at+len(mark):]
	}
	if at := strings.LastIndex(path, "#"); at >= 0 && corpus.IsFolder(path[:at]) {
		if _, err := os.Stat(path); err != nil {
			return path[:at], path[at+1:]
		}
	}
	return path, ""
}

// Open reads a file, whose content tells its format.
func Open(path string, isHeader HeaderTest) (*Sheet, error) { return Encoding("").Open(path, isHeader) }

// Open is the package's Open for a file that may be in this encoding.
func (e Encoding) Open(path string, isHeader HeaderTest) (*Sheet, error) {
	if err := e.Check(); err != nil {
		return nil, err
	}
	s := &Sheet{Path: path, encoding: e}
	if err := s.open(isHeader); err != nil {
		return nil, err
	}
	if len(s.Rows) == 0 {
		return nil, advice.Errorf("%s has no rows below its header", s.file())
	}
	s.interned = nil
	return s, nil
}

func (s *Sheet) open(isHeader HeaderTest) error {
	name, part := File(s.Path)
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if info.Size() > MaxBytes {
		return advice.Errorf("%s: the limit is %d MB", s.file(), MaxBytes>>20)
	}
	if corpus.IsFolder(name) {
		return s.readFolder(name, part, isHeader)
	}
	return s.read(f, info.Size(), isHeader)
}

// recoverDamage turns a panic into an error, since the libraries trust a file's offsets and indexes. Defer it.
func (s *Sheet) recoverDamage(err *error) {
	if r := recover(); r != nil {
		*err = s.damaged(r)
	}
}

// damaged takes the cause in a library's words.
func (s *Sheet) damaged(cause any) error {
	return advice.Errorf("%s is damaged%s; download it again, or open it in a spreadsheet and save it again",
		s.file(), advice.Detailf(" (%v)", cause))
}

// read chooses the format by the file's first bytes.
func (s *Sheet) read(f *os.File, size int64, isHeader HeaderTest) (err error) {
	defer s.recoverDamage(&err)
	start := make([]byte, 16)
	_, _ = f.ReadAt(start, 0) // a shorter file, or a pipe, is text
	switch string(start[:4]) {
	case "PK\x03\x04":
		s.hasNoLines = true
		return s.readWorkbook(f, size, isHeader)
	case "PAR1":
		s.hasNoLines = true
		return s.readParquet(f, size, isHeader)
	}
	if err := s.refuseSignature(start); err != nil {
		return err
	}
	return s.readText(f, size, isHeader)
}

// Cell returns a cell without outer white space, and "" for a column of -1.
func (s *Sheet) Cell(row, column int) string {
	if column < 0 || column >= len(s.Rows[row]) {
		return ""
	}
	return strings.TrimSpace(s.Rows[row][column])
}

// Place names a row's file and line.
func (s *Sheet) Place(row int) advice.Place {
	place := s.line(int(s.lines[row]))
	if s.items != nil {
		place.Item = s.items[row]
	}
	if s.files != nil {
		place.Path = s.files[row]
	}
	return place
}

func (s *Sheet) line(number int) advice.Place {
	return advice.Place{Path: s.Path, Line: number, IsRow: s.hasNoLines}
}

func (s *Sheet) file() advice.File { return advice.File(s.Path) }

// Errorf returns an error that starts with a row's place.
func (s *Sheet) Errorf(row int, format string, args ...any) error {
	return advice.Errorf("%s: %w", s.Place(row), advice.Errorf(format, args...))
}

func filled(cell string) bool { return strings.TrimSpace(cell) != "" }

// withPath starts an error with the sheet's path. It returns nil for nil.
func (s *Sheet) withPath(err error) error {
	if err == nil {
		return nil
	}
	return advice.Errorf("%s: %w", s.file(), err)
}

var total = regexp.MustCompile(`(?i)^\s*((grand |overall )?(totals?|average)|sum|mean)\s*:?\s*$`)

// RefuseTotal returns an error if the last row is a total. A cell in one of the
// columns of free text does not make it one.
func (s *Sheet) RefuseTotal(freeText ...int) error {
	last := len(s.Rows) - 1
	first := slices.IndexFunc(s.Rows[last], filled)
	if total.MatchString(s.Rows[last][first]) && !slices.Contains(freeText, first) {
		return s.Errorf(last, "the last row looks like a total (%q); remove it", s.Rows[last][first])
	}
	return nil
}
