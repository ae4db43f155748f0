package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"

	"runexp/internal/advice"
)

var (
	// jsonArray matches the start of an array of objects, or of an empty one.
	jsonArray = regexp.MustCompile(`^\[\s*[{\]]`)
	// wrappedJSON matches JSON that starts after a Markdown fence or a comment.
	wrappedJSON = regexp.MustCompile("^(```|//|#).*\n[\\s[]*\\{")
)

// readText reads JSON, CSV, TSV or XML.
func (s *Sheet) readText(r io.Reader, size int64, isHeader HeaderTest) error {
	all := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := all.ReadFrom(io.LimitReader(r, maxUnpackedBytes)); err != nil {
		return s.withPath(err)
	}
	if s.encoding == "" && isXML(all.Bytes()) {
		return s.readXML(all.Bytes(), isHeader) // its declaration may name an encoding
	}
	text, err := s.decode(all.Bytes())
	if err != nil {
		return err
	}
	if isXML(text) {
		return s.readXML(text, isHeader)
	}
	if endsLinesWithCR(text) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	start := bytes.TrimSpace(text)
	start = start[:min(len(start), 1000)]
	if wrappedJSON.Match(start) {
		return advice.Errorf("%s: a fence or a comment comes before the JSON; "+
			"write one array of objects, or one object a line, and nothing else", s.line(1))
	}
	if jsonArray.Match(start) {
		return s.readJSONArray(text, isHeader)
	}
	if bytes.HasPrefix(start, []byte("{")) {
		return s.readJSONLines(text, isHeader)
	}
	return s.readDelimited(text, isHeader)
}

// endsLinesWithCR reports whether the first line ends with no line feed, as in Excel's "CSV (Macintosh)".
func endsLinesWithCR(text []byte) bool {
	end := bytes.IndexAny(text, "\r\n")
	if end < 0 {
		return false
	}
	inQuotes := bytes.Count(text[:end], []byte(`"`))%2 == 1
	if inQuotes && bytes.HasSuffix(text, []byte("\n")) {
		return false
	}
	afterCRs := bytes.TrimLeft(text[end:], "\r")
	return !bytes.HasPrefix(afterCRs, []byte("\n"))
}

// readDelimited takes the first delimiter that gives a header.
func (s *Sheet) readDelimited(text []byte, isHeader HeaderTest) error {
	s.guarded = true
	s.Delimited = true
	if s.leastColumns > 0 {
		return s.readWithoutHeader(text)
	}
	for _, delimiter := range ",;\t" {
		r := newCSVReader(text, delimiter)
		found, err := s.findHeader(s.csvRecords(r), isHeader)
		if err != nil {
			return err
		}
		if !found {
			continue
		}
		head, body := text[:r.InputOffset()], text[r.InputOffset():]
		if delimiter == '\t' && hasRowOnEachLine(body, len(s.Header)) {
			return s.readTabbedLines(body, bytes.Count(head, []byte("\n")))
		}
		return s.readCSVBody(r)
	}
	return s.noHeaderError(isHeader)
}

func newCSVReader(text []byte, delimiter rune) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma = delimiter
	r.FieldsPerRecord = -1
	r.ReuseRecord = true
	r.TrimLeadingSpace = delimiter != '\t'
	r.LazyQuotes = true // a title above the header may have a stray quote
	return r
}

func (s *Sheet) csvRecords(r *csv.Reader) recordReader {
	return func() ([]string, int, error) {
		record, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil, 0, err
		}
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, 0, advice.Errorf("%s: a quote is out of place or is not closed%s; "+
				"put a cell that holds a quote in quotes, and double that quote",
				s.line(fault.StartLine), advice.Detailf(" (%v)", fault))
		}
		if err != nil {
			return nil, 0, s.damaged(err)
		}
		line, _ := r.FieldPos(0)
		return record, line, nil
	}
}

// readCSVBody reads the rows below the header, and refuses one that is wider than it.
func (s *Sheet) readCSVBody(r *csv.Reader) error {
	r.LazyQuotes = false // or one stray quote would swallow rows
	next := s.csvRecords(r)
	return s.readBody(func() ([]string, int, error) {
		record, line, err := next()
		if err != nil {
			return nil, 0, err
		}
		if filledBeyond(record, len(s.Header)) {
			return nil, 0, advice.Errorf("%s: the row has %d cells and the header %d; put a cell that holds %q in quotes",
				s.line(line), len(record), len(s.Header), r.Comma)
		}
		return record, line, nil
	})
}

// hasRowOnEachLine reports whether each line of a TSV has a whole row. Such a file, as ASAP-SAS's
// is, need not follow CSV's rules for quotes.
func hasRowOnEachLine(body []byte, width int) bool {
	for line := range bytes.Lines(body) {
		if len(bytes.TrimSpace(line)) > 0 && bytes.Count(line, []byte("\t")) != width-1 {
			return false
		}
	}
	return true
}

// readTabbedLines splits each line at its tabs. The body starts after the line with the given number.
func (s *Sheet) readTabbedLines(body []byte, number int) error {
	for line := range bytes.Lines(body) {
		number++
		record := strings.Split(strings.TrimRight(string(line), "\r\n"), "\t")
		for i, cell := range record {
			record[i] = unquote(cell)
		}
		if err := s.add(record, number); err != nil {
			return err
		}
	}
	return nil
}

// unquote decodes a cell that is properly quoted as in CSV, and leaves any other as it is.
func unquote(cell string) string {
	if len(cell) < 2 || cell[0] != '"' || cell[len(cell)-1] != '"' {
		return cell
	}
	inner := cell[1 : len(cell)-1]
	hasLoneQuote := strings.Contains(strings.ReplaceAll(inner, `""`, ""), `"`)
	if hasLoneQuote {
		return cell
	}
	return strings.ReplaceAll(inner, `""`, `"`)
}
