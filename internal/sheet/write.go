package sheet

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/overwrite"
)

// A writer needs rows as long as the header.
type writer func(w io.Writer, header []string, rows [][]string) error

func (o Output) writers() map[string]writer {
	return map[string]writer{
		".csv":     o.delimited(','),
		".tsv":     o.delimited('\t'),
		".jsonl":   writeJSONLines,
		".xlsx":    writeWorkbook,
		".parquet": parquetWriter(o.Types),
	}
}

// An Output is a file, whose extension gives its format, or else CSV on Stream.
type Output struct {
	Path   string
	Stream io.Writer
	// Sources are the files that its rows come from. It is no easier to read than any of them.
	Sources []string
	// Types names the columns that Parquet does not store as text.
	Types map[string]Type
	// QuoteAll puts every cell of CSV or TSV in quotes.
	QuoteAll bool
	// Note is told where a file was kept that Write had to replace. It may be nil.
	Note func(text string)
}

// Check refuses an unknown format, and a file that is one of the inputs.
func (o Output) Check(inputs ...string) error {
	if o.Path == "" {
		return nil
	}
	for _, input := range inputs {
		file, _ := File(input)
		if overwrite.IsOneOf(o.Path, []string{file}) {
			return advice.Errorf("%s%s is an input file, which is never overwritten; %s",
				advice.Detail("--output "), advice.File(o.Path), advice.Output.Hint("choose another name"))
		}
	}
	if o.writer() == nil {
		extensions := slices.Sorted(maps.Keys(o.writers()))
		return fmt.Errorf("--output %s: the name must end in one of %s", o.Path, strings.Join(extensions, ", "))
	}
	return nil
}

func (o Output) writer() writer { return o.writers()[strings.ToLower(filepath.Ext(o.Path))] }

// Write needs an Output that has passed Check. It follows the rule of package overwrite.
func (o Output) Write(header []string, rows [][]string) error {
	if o.Path == "" {
		return o.delimited(',')(o.Stream, header, rows)
	}
	write := o.writer()
	var sources []string
	for _, source := range o.Sources {
		file, _ := File(source)
		sources = append(sources, file)
	}
	return overwrite.File(o.Path, o.Note, func(f *os.File) error { return write(f, header, rows) }, sources...)
}

func checkDistinct(header []string, format string) error {
	if distinct := slices.Compact(slices.Sorted(slices.Values(header))); len(distinct) < len(header) {
		return fmt.Errorf("two columns have one name, which %s cannot hold; write CSV or xlsx", format)
	}
	return nil
}

// writeJSONLines writes each cell as a string, in the order of the columns.
func writeJSONLines(w io.Writer, header []string, rows [][]string) error {
	if err := checkDistinct(header, "JSON"); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for _, row := range rows {
		pairs := make([]string, len(row))
		for i, cell := range row {
			key, _ := json.Marshal(header[i]) // strings do not fail
			value, _ := json.Marshal(cell)
			pairs[i] = string(key) + ":" + string(value)
		}
		_, _ = fmt.Fprintf(out, "{%s}\n", strings.Join(pairs, ",")) // Flush gives the error
	}
	return out.Flush()
}
