package sheet_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"runexp/internal/rng"
	"runexp/internal/sheet"
	. "runexp/internal/testenv"
)

func read(t *testing.T, text string) (cells []string, err error) {
	path := Write(t, filepath.Join(t.TempDir(), "f.csv"), text)
	rows, err := sheet.Read(path, sheet.Column{Names: []string{"answer_id", "id"}}, sheet.Column{Names: []string{"grade"}})
	for _, r := range rows {
		cells = append(cells, r.Get("answer_id"), r.Get("grade"))
	}
	return cells, err
}

func TestFilesAsPeopleSaveThemReadTheSame(t *testing.T) {
	for _, text := range []string{
		"answer_id,grade\n007,a\n1.10,b",
		"\ufeffAnswer ID; Grade ;\r\n007;a;\r\n;;\r\n\r\n1.10; b ;\r\n",
		"My 5\" results\n\nnote\tgrade\tID\n\"x\ny\"\ta\t007\n\tb\t1.10\n",
		"\xff\xfei\x00d\x00\t\x00g\x00r\x00a\x00d\x00e\x00\n\x00" +
			"0\x000\x007\x00\t\x00a\x00\n\x001\x00.\x001\x000\x00\t\x00b\x00",
		"id\tnote\tgrade\n007\t\"opens\t\"a\"\n1.10\tcloses\"\tb\n",
		"sep=,\rid,grade\r007,a\r1.10,b\r",
		"id, grade\n007, \"a\"\n1.10,b,,\n",
		"{\"id\": \"007\", \"grade\": \"a\"}\n\n{\"Grade\": \"b\", \"id\": 1.10, \"more\": [1]}\n",
		`[{"id": "007", "grade": "a"}, {"Grade": "b", "id": 1.10, "more": [1]}]`,
		"\ufeff\r\n[\r\n {\r\n  \"id\": \"007\",\r\n  \"grade\": \"a\"\r\n },\r\n {\"id\": 1.10, \"grade\": \"b\"}\r\n]\r\n",
		"[note],id,grade\n,007,a\n,1.10,b",
	} {
		Equal(t, text, Must(read(t, text))(t), []string{"007", "a", "1.10", "b"})
	}
}

func anyHeader([]string) error { return nil }

func TestParquetsTypesBecomeText(t *testing.T) {
	s := Must(sheet.Open(Path("formats", "answers.parquet"), anyHeader))(t)
	Equal(t, "values", s.Rows[0][3:], []string{`["Because."]`, "a\nb", "correct", "-2.50", "2024-05-06T07:08:09Z", "0.1"})
	Equal(t, "nulls", s.Rows[1][3:], []string{"", "=1+1", "contradictory", "", "", ""})
}

func TestJSONLinesAndParquetHaveTheLimitOnColumns(t *testing.T) {
	Check(t, Err(read(t, objectWithKeys(2000))))
	Fails(t, Err(read(t, objectWithKeys(2001))), "f.csv: the limit is 2000 columns")

	columns := parquet.Group{}
	for i := range 2001 {
		columns[strconv.Itoa(i)] = parquet.String()
	}
	var file strings.Builder
	Check(t, parquet.NewWriter(&file, parquet.NewSchema("wide", columns)).Close())
	Fails(t, Err(read(t, file.String())), "f.csv: the limit is 2000 columns")
}

func TestADamagedFileGivesAnErrorThatNamesIt(t *testing.T) {
	random := rng.New(1)
	for _, name := range []string{"answers.parquet", "answers.xlsx#Answers"} {
		file, _ := sheet.File(name)
		good := Read(t, Path("formats", file))
		dir := t.TempDir()
		for range 50 {
			Write(t, filepath.Join(dir, file), good[:4+random.IntN(len(good)-4)])
			Fails(t, Err(sheet.Open(filepath.Join(dir, name), anyHeader)), file)
		}
	}
	err := Err(sheet.Open(Path("formats", "answers.xlsx"), anyHeader))
	Fails(t, err, `the worksheets ["Sheet" "Answers"] could each be meant`)
}

func TestFaultsNameTheFileAndThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"id,mark\n1,a":               `no column is named grade; its columns seem to be "id" "mark"`,
		"id,grade,Grade\n1,a,b":      "two columns are named grade",
		"id,grade\n1,a\n2,3,5":       "f.csv:3: the row has 3 cells",
		"id,grade\n1,\"a\n2,b":       "line 2",
		strings.Repeat("a,", 3000):   "the limit is 2000 columns",
		"id,grade\n":                 "has no rows",
		"":                           "is empty",
		"id,grade\n1,2\nTotal,2":     "f.csv:3: the last row looks like a total",
		"```json\n[\n{}]":            "a fence or a comment",
		"id,grade\n1,caf\xe9":        "not UTF-8",
		"{\"id\":1,\"grade\":1}\n{}": "f.csv:2: no column is named",
	} {
		Fails(t, Err(read(t, text)), "f.csv", want)
	}
}

func TestAFaultInAJSONArrayNamesItsLineAndItem(t *testing.T) {
	const good = `{"id":1,"grade":2}`
	for text, want := range map[string]string{
		"[]":                             "f.csv has no rows",
		"[" + good + ",{}]":              "f.csv:1 (item 2): no column is named",
		"[\n" + good + ",\n\n7]":         "f.csv:4 (item 2): the JSON is malformed: json: cannot unmarshal number",
		"[\n" + good + ",\n]":            "f.csv:3: the JSON is malformed: invalid character ']'",
		"[\n" + good:                     "f.csv:2: the JSON is malformed: unexpected end",
		"[" + good + "]\n[" + good + "]": "f.csv:2: the JSON is malformed: invalid character '['",
		"[" + objectWithKeys(2001) + "]": "f.csv: the limit is 2000 columns",
	} {
		Fails(t, Err(read(t, text)), want)
	}
	const total = `[{"id":"","grade":null},` + good + ",\n" + `{"id":"Total","grade":2}]`
	Fails(t, Err(read(t, total)), "f.csv:2 (item 3): the last row looks like a total")
}
