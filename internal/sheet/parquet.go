package sheet

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"runexp/internal/advice"
)

// A parquetColumn turns values into text.
type parquetColumn struct {
	logical any
	list    bool
	classes []string // that Hugging Face's datasets library has numbered
}

// readParquet makes a column of each leaf of the schema. A list becomes one cell, in JSON.
func (s *Sheet) readParquet(r io.ReaderAt, size int64, isHeader HeaderTest) error {
	f, err := parquet.OpenFile(r, size)
	if err != nil {
		return advice.Errorf("%s is not a readable Parquet file%s", s.file(), advice.Detailf(": %v", err))
	}
	if f.NumRows() > maxRows {
		return advice.Errorf("%s: the limit is %d rows", s.file(), maxRows)
	}
	var columns []parquetColumn
	s.Header, columns = parquetColumns(f)
	if len(s.Header) > maxColumns {
		return s.tooManyColumns()
	}
	if isHeader(s.Header) != nil {
		return s.noHeaderError(isHeader)
	}
	return s.readParquetRows(f, columns)
}

func parquetColumns(f *parquet.File) (names []string, columns []parquetColumn) {
	var metadata struct {
		Info struct {
			Features map[string]struct{ Names []string }
		}
	}
	text, _ := f.Lookup("huggingface")
	_ = json.Unmarshal([]byte(text), &metadata) // most files have none
	for _, path := range f.Schema().Columns() {
		leaf, _ := f.Schema().Lookup(path...)
		c := parquetColumn{list: leaf.MaxRepetitionLevel > 0, classes: metadata.Info.Features[path[0]].Names}
		if t := leaf.Node.Type().LogicalType(); t != nil {
			c.logical = t.Value
		}
		names = append(names, parquetName(path))
		columns = append(columns, c)
	}
	return names, columns
}

// parquetName joins a leaf's path with dots, without the levels that Parquet adds for a list.
func parquetName(path []string) string {
	name := path[0]
	for _, part := range path[1:] {
		if part != "list" && part != "element" && part != "item" {
			name += "." + part
		}
	}
	return name
}

func (s *Sheet) readParquetRows(f *parquet.File, columns []parquetColumn) error {
	reader := parquet.NewReader(f)
	defer func() { _ = reader.Close() }()
	rows := make([]parquet.Row, 256)
	record := make([]string, len(columns))
	var line, unpacked int
	for {
		n, readErr := reader.ReadRows(rows)
		for _, row := range rows[:n] {
			line++
			for i, values := range row.Range {
				record[i] = columns[i].cell(values)
				unpacked += len(record[i])
			}
			if unpacked > maxUnpackedBytes {
				return advice.Errorf("%s: the limit is %d MB unpacked", s.file(), maxUnpackedBytes>>20)
			}
			if err := s.add(record, line); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if readErr != nil {
			return s.damaged(readErr)
		}
	}
}

func (c parquetColumn) cell(values []parquet.Value) string {
	if len(values) == 0 || values[0].IsNull() && len(values) == 1 {
		return ""
	}
	if !c.list {
		return c.text(values[0])
	}
	var items []string
	for _, v := range values {
		items = append(items, c.text(v))
	}
	list, _ := json.Marshal(items) // strings do not fail
	return string(list)
}

func (c parquetColumn) text(v parquet.Value) string {
	if v.IsNull() {
		return ""
	}
	n, isInteger := integerOf(v)
	switch t := c.logical.(type) {
	case *format.TimestampType:
		unit := t.Unit.Value.Duration()
		perSecond := int64(time.Second / unit)
		return time.Unix(n/perSecond, n%perSecond*int64(unit)).UTC().Format(time.RFC3339Nano)
	case *format.DateType:
		return time.Unix(n*24*60*60, 0).UTC().Format(time.DateOnly)
	case *format.DecimalType:
		return decimalText(v, int(min(t.Scale, 100)))
	}
	isDouble := v.Kind() == parquet.Double
	switch {
	case isInteger && c.classes != nil && n == -1: // the datasets library's mark for no label
		return ""
	case isInteger && n >= 0 && n < int64(len(c.classes)):
		return c.classes[n]
	case isDouble && math.IsNaN(v.Double()):
		return ""
	case isDouble:
		return strconv.FormatFloat(v.Double(), 'f', -1, 64)
	}
	return strings.ToValidUTF8(v.String(), "\ufffd")
}

func integerOf(v parquet.Value) (n int64, ok bool) {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32()), true
	}
	return v.Int64(), v.Kind() == parquet.Int64
}

// decimalText writes v / 10^places, where v is an integer, or big-endian bytes in two's complement.
func decimalText(v parquet.Value, places int) string {
	n, isInteger := integerOf(v)
	unscaled := big.NewInt(n)
	if !isInteger {
		bytes := v.Bytes()
		bits := 8 * len(bytes)
		unscaled.SetBytes(bytes)
		if unscaled.BitLen() == bits { // the sign bit is set
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(bits)))
		}
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places)), nil)
	return new(big.Rat).SetFrac(unscaled, divisor).FloatString(places)
}
