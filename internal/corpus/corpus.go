// Package corpus turns the public corpora that come as XML into rows, with the usual names for their columns.
package corpus

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"runexp/internal/advice"
)

// MaxFile is the most bytes in one XML file.
const MaxFile = 64 << 20

// A Table has a row for each answer, or for each question.
type Table struct {
	Header []string
	Rows   []Row
}

// A Row is some cells, and where they stand.
type Row struct {
	Cells []string
	File  string // inside a folder; "" for a file that is read alone
	Line  int
}

// add appends a row, without the white space that lays out the XML.
func (t *Table) add(file string, line int, cells ...string) {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	t.Rows = append(t.Rows, Row{Cells: cells, File: file, Line: line})
}

// A Located is an element, and the line that it starts on.
type Located[T any] struct {
	Value T
	Line  int
}

// UnmarshalXML notes the line before it decodes the element.
func (l *Located[T]) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	l.Line, _ = d.InputPos()
	return d.DecodeElement(&l.Value, &start)
}

// Parse reads one file, whose elements tell its corpus.
func Parse(text []byte) (*Table, error) {
	if len(text) > MaxFile {
		return nil, tooLarge(int64(len(text)))
	}
	var file struct {
		Question
		XMLName   xml.Name
		Instances []Located[dtGradeInstance] `xml:"Instance"`
		Marked    []Located[arasagAnswer]    `xml:"Answer"`
		Asked     []Located[arasagQuestion]  `xml:"Question"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = charset.NewReaderLabel
	if utf8.Valid(text) { // the caller may have decoded it, and left its declaration as it was
		decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	}
	if err := decoder.Decode(&file); err != nil {
		return nil, advice.Errorf("the XML is malformed%s; save the answers as CSV or xlsx", advice.Detailf(" (%v)", err))
	}
	switch {
	case file.XMLName.Local == "question":
		return questionTable([]questionFile{{Question: file.Question}})
	case file.Instances != nil:
		return dtGradeTable(file.Instances), nil
	case file.Marked != nil && file.Marked[0].Value.Text != nil:
		return arasagAnswerTable(file.Marked), nil
	case file.Asked != nil && file.Asked[0].Value.Reference != "":
		return arasagQuestionTable(file.Asked), nil
	}
	return nil, advice.Errorf("this XML has no answers or references%s; save the answers as CSV or xlsx",
		advice.Detail(" of SemEval, SAF, DT-Grade or AR-ASAG"))
}

func tooLarge(size int64) error {
	return fmt.Errorf("the file has %d bytes; the limit is %d", size, MaxFile)
}

// referenceCell returns one reference as it is, and several as a list in JSON.
func referenceCell(references []string) string {
	if len(references) <= 1 {
		return strings.Join(references, "")
	}
	var list strings.Builder
	encoder := json.NewEncoder(&list)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(references) // strings do not fail
	return list.String()
}
