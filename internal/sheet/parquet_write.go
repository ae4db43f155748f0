package sheet

import (
	"io"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
)

// orderedGroup keeps its columns in the header's order, where a parquet.Group would sort them by name.
type orderedGroup struct {
	parquet.Group
	header []string
}

func (g orderedGroup) Fields() []parquet.Field {
	return slices.SortedFunc(slices.Values(g.Group.Fields()), func(a, b parquet.Field) int {
		return slices.Index(g.header, a.Name()) - slices.Index(g.header, b.Name())
	})
}

// A Type is how Parquet stores a column. In any but Text, a cell that holds no such value is null.
type Type int

const (
	Text Type = iota
	Float
	Integer
	Boolean
)

func (t Type) node() parquet.Node {
	switch t {
	case Float:
		return parquet.Optional(parquet.Leaf(parquet.DoubleType))
	case Integer:
		return parquet.Optional(parquet.Int(64))
	case Boolean:
		return parquet.Optional(parquet.Leaf(parquet.BooleanType))
	}
	return parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
}

func parquetWriter(typesByName map[string]Type) writer {
	return func(w io.Writer, header []string, rows [][]string) error {
		if err := checkDistinct(header, "Parquet"); err != nil {
			return err
		}
		group := parquet.Group{}
		types := make([]Type, len(header))
		for i, name := range header {
			types[i] = typesByName[name]
			group[name] = types[i].node()
		}
		schema := parquet.NewSchema("sheet", orderedGroup{group, header})
		out := parquet.NewWriter(w, schema, parquet.Compression(&parquet.Snappy))
		values := make(parquet.Row, len(header))
		for _, row := range rows {
			for i, cell := range row {
				values[i] = parquetValue(cell, types[i], i)
			}
			if _, err := out.WriteRows([]parquet.Row{values}); err != nil {
				return err
			}
		}
		return out.Close()
	}
}

// parquetValue gives a value that is present in an optional column the definition level 1.
func parquetValue(cell string, t Type, column int) parquet.Value {
	var value any
	var err error
	switch t {
	case Text:
		return parquet.ValueOf(cell).Level(0, 0, column)
	case Float:
		value, err = strconv.ParseFloat(cell, 64)
	case Integer:
		value, err = strconv.ParseInt(cell, 10, 64)
	case Boolean:
		value, err = strconv.ParseBool(cell)
	}
	if err != nil {
		return parquet.NullValue().Level(0, 0, column)
	}
	return parquet.ValueOf(value).Level(0, 1, column)
}
