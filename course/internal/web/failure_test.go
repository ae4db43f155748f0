package web

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/xuri/excelize/v2"

	"runexp/course/internal/class"
	"runexp/course/internal/journal"
	"runexp/course/internal/machine"
	"runexp/course/internal/totals"
	"runexp/internal/advice"
	"runexp/internal/answersheet"
	"runexp/internal/atomicfile"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
	. "runexp/internal/testenv"
)

// notForTeachers matches a flag, a config's key, a folder, a terminal's FILE:LINE, and a library's words.
var notForTeachers = regexp.MustCompile(`--[a-z]|\b(data|model)\.[a-z_]+|config|[/\\]Test|\.[a-z]+:\d|%!|EOF|` +
	`\b(zip|json|xml|csv|open|dial tcp|syntax error)(:| /| on)|invalid character|parse error|denied|SemEval|[{}]`)

func checkWords(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if word := notForTeachers.FindString(text); word != "" {
			t.Errorf("the page would show %q in: %s", word, text)
		}
		if text != sentence(text) {
			t.Errorf("this is not a sentence: %s", text)
		}
	}
}

func checkFailure(t *testing.T, err error, control string, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, where one with %q was expected", words)
	}
	f := failureOf(err)
	checkWords(t, f.Text)
	Has(t, f.Text, words...)
	Equal(t, "the control of "+f.Text, f.Control, control)
}

// zipOf takes each part's name and then its text.
func zipOf(t *testing.T, parts ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(parts); i += 2 {
		Must(Must(archive.Create(parts[i]))(t).Write([]byte(parts[i+1])))(t)
	}
	Check(t, archive.Close())
	return out.String()
}

// workbookOf has the same rows in each worksheet.
func workbookOf(t *testing.T, worksheets []string, rows ...string) string {
	book := excelize.NewFile()
	for _, name := range worksheets {
		Must(book.NewSheet(name))(t)
		for i, row := range rows {
			Check(t, book.SetSheetRow(name, fmt.Sprint("A", i+1), new(strings.Split(row, ","))))
		}
	}
	return Must(book.WriteToBuffer())(t).String()
}

// A sample is a file, and how it is read.
type sample struct {
	name, text string
	reading    answersheet.Options
}

// export takes a sample as far as it goes towards its totals, and returns the notes on the way.
func (s sample) export(t *testing.T, o totals.Options) (notes []*advice.Message, err error) {
	path := filepath.Join(t.TempDir(), s.name)
	file, _ := sheet.File(path)
	Write(t, file, s.text)
	book, err := answersheet.Open(path, s.reading)
	if err != nil {
		return nil, err
	}
	labels, err := book.Interpret()
	if err != nil {
		return book.Notes, err
	}
	var marks []totals.Mark
	for _, a := range book.Answers {
		marks = append(marks, totals.Mark{Grade: a.Grade})
	}
	_, notes, err = o.File(book, labels, marks)
	return append(book.Notes, notes...), err
}

const (
	header = "username,question,answer,grade\n"
	graded = header + "ann,Why?,so,2\nbob,Why?,no,0\n"
)

// A badFile has the control that mends it, and words that the page and the command line must each have.
type badFile struct {
	sample
	control, onPage, withFlags string
}

func badFiles(t *testing.T) []badFile {
	const types, mimetype = "[Content_Types].xml", "application/vnd.oasis.opendocument."
	workbook := workbookOf(t, []string{"A", "B"}, "question,answer", "Why?,so")
	other := func(name, text, words string) badFile {
		return badFile{sample{name: name, text: text}, "file", words, words}
	}
	plain := func(text string) sample { return sample{name: "quiz.csv", text: text} }
	with := func(text string, o answersheet.Options) sample { return sample{"quiz.csv", text, o} }
	named := func(columns map[string][]string) sample { return with(graded, answersheet.Options{Columns: columns}) }
	return []badFile{
		other("a.ods", zipOf(t, "mimetype", mimetype+"spreadsheet"), "(.ods); open it, and save or export it as .xlsx"),
		other("a.odt", zipOf(t, "mimetype", mimetype+"text"), "is an OpenDocument text"),
		other("a.docx", zipOf(t, types, "", "word/document.xml", ""), "is a Word document; runexp reads typed answers"),
		other("a.pptx", zipOf(t, types, "", "ppt/presentation.xml", ""), "is a PowerPoint presentation"),
		other("a.xlsb", zipOf(t, types, "", "xl/workbook.bin", ""), "is a binary Excel workbook"),
		other("a.numbers", zipOf(t, "Index/Document.iwa", ""), "Numbers or Pages; open it, and save or export it"),
		other("a.zip", zipOf(t, "quiz.csv", graded), "unpack or open it"),
		other("zip.xlsx", zipOf(t, "quiz.csv", graded), "is a zip archive; unpack it"),
		other("cut.zip", workbook[:100], "this zip archive is damaged or cut short"),
		other("a.pdf", "%PDF-1.7\n", "is a PDF"),
		other("a.png", "\x89PNG\r\n\x1a\n", "is an image"),
		other("a.jpg", "\xff\xd8\xff\xe0", "is an image"),
		other("a.heic", "\x00\x00\x00\x18ftypheic", "is an image"),
		other("a.xls", "\xd0\xcf\x11\xe0", "is an old .xls workbook"),
		other("a.csv", "", "is empty"),
		other("a.csv", header, "has no rows below its header"),
		other("cut.xlsx", workbook[:len(workbook)/2], "is cut short or damaged"),
		other("a.xlsx", zipOf(t, types, "<", "xl/workbook.xml", "<"), "save it again"),
		other("a.parquet", "PAR1 and no more", "is not a readable Parquet file"),
		other("a.xml", "<?xml version='1.0'?><quiz>", "the XML is malformed"),
		other("a.xml", "<?xml version='1.0'?><quiz/>", "this XML has no answers"),
		other("a.json", `[{"question": "Why?",`, "the JSON is malformed"),
		other("a.jsonl", `{"question": `, "the JSON is malformed"),
		other("a.csv", "Surname,Grade/2.00,Q. 1 /2.00\nA,1,1\n", "choose the Responses report"),
		{plain(graded + `cy,Why?,"so,1`), "file", `Line 4 of "quiz.csv": a quote`, "quiz.csv:4: a quote"},
		{plain(graded + "cy,Why?,so,1,1"), "file", `Line 4 of "quiz.csv": the row has 5 cells`, "quiz.csv:4"},
		{
			sample{name: "a.xlsx#B", text: workbookOf(t, []string{"B"}, "question,answer", "Why?,so", ",no")},
			"file", `Row 3 of "a.xlsx" (worksheet "B"): the row names no question`, "a.xlsx#B:3",
		},
		{sample{name: "a.xlsx", text: workbook}, "worksheet", "choose the worksheet", "a.xlsx#A"},
		{sample{name: "a.xlsx#C", text: workbook}, "worksheet", "has no such worksheet", "a.xlsx#Sheet1"},
		{plain(header + "ann,Why?,Gr\xf6\xdfe,1"), "encoding", "choose its encoding", "--encoding"},
		{with(graded, answersheet.Options{Encoding: "none"}), "encoding", `No encoding is named "none"`, "WHATWG"},
		{plain("Frage,Antwort\nWarum?,so"), "columns", `"Columns of answers"`, "--column answer=NAME"},
		{plain("student,answer\nann,so\nann,no"), "columns", `column for "Questions"`, "--column question=NAME"},
		{named(map[string][]string{"grade": {"Note"}}), "columns", `column for "Grades"`, "--column grade=NAME"},
		{
			named(map[string][]string{"answer": {"answer"}, "reference": {"answer"}}),
			"columns", `column for "Reference answers"`, "--questions",
		},
		{plain("id,question,answer\n1,Why?,so\n1,Why?,no\n2,Why?,ok"), "columns", `"Students"`, "--column student=id"},
		{plain(header + "ann,Why?,so,good\nbob,Why?,no,good"), "questions", `"Grade with"`, "--labels"},
		{plain("question,answer,grade\nWhy?,so,2\nWhy?,no,0"), "columns", `column for "Students"`, "--column student"},
	}
}

func TestAFileThatCannotBeReadSaysWhatItIsAndWhatToDo(t *testing.T) {
	for _, bad := range badFiles(t) {
		_, err := bad.export(t, totals.Options{Format: "moodle"})
		checkFailure(t, err, bad.control, bad.onPage)
		Fails(t, err, bad.withFlags)
	}
}

func TestTheTotalsErrorsNameTheExportsControls(t *testing.T) {
	const classes = header + "ann,Why?,so,good\nbob,Why?,no,poor\n"
	for _, c := range []struct {
		text                       string
		options                    totals.Options
		control, onPage, withFlags string
	}{
		{graded, totals.Options{Item: "Final Score"}, "item", `change "Name in the gradebook"`, "--item"},
		{graded, totals.Options{Attempt: "worst"}, "attempt", `"Attempt that counts"`, "--attempt"},
		{graded, totals.Options{IDs: map[string]string{"username": "Login"}}, "username", `no column "Login"`, "--id"},
		{"name,answer,grade\nA B,so,1\nC D,no,0", totals.Options{Format: "d2l"}, "username", "Column of usernames", "--id"},
		{classes, totals.Options{}, "points", `"Points for good"`, "--points good=1"},
		{classes, totals.Options{Points: map[string]string{"poor": "x"}}, "points", `"Points for poor"`, "--points"},
		{graded + "cy,Why?,hm,\n", totals.Options{}, "unreviewed", `tick "Export although…"`, "--unreviewed"},
	} {
		if c.options.Format == "" {
			c.options.Format = "canvas"
		}
		_, err := sample{name: "quiz.csv", text: c.text}.export(t, c.options)
		checkFailure(t, err, c.control, c.onPage)
		Fails(t, err, c.withFlags)
	}
}

func TestNoErrorOrNoteHasAFlagAFolderAKeyOrALibrarysWords(t *testing.T) {
	Slow(t)
	var samples []sample
	for _, bad := range badFiles(t) {
		samples = append(samples, bad.sample)
	}
	for _, text := range []string{
		graded,
		graded + "ann,Why?,again,1\n",
		graded + "cy,Why?,so,0.37\n",
		graded + "cy,Why?,so,lots\n",
		graded + "Total,,,2\n",
		graded + header,
		header + "ann,Why?,so,-1\nbob,Why?,no,-1\n",
		header + "ann,Why?,so,correct\nbob,Why?,no,correct\ncy,Why?,no,corect\ndi,Why?,no,wrong\n",
		"name,answer,grade\nAnn Lee,so,1\nBob Ray,no,0\n",
		"name,question,answer,grade\nAnn Lee,Why?,so,1\nAnn Lee,Why?,no,0\n",
		"username,email,question,answer,grade\nann,a@x.org,Why?,so,1\nann,b@x.org,How?,no,0\n",
		"question_id,question,answer,max_score\nq1,Why?,so,2\nq1,How?,no,2\n",
		"question,answer,max_score\nWhy?,so,2\nWhy?,no,3\n",
		"question,answer,grade,max_score\nWhy?,so,1,777\n",
		"name,Why is it so?,Explain the tides\nAnn,because it is,the moon pulls\nAverage,1,2\n",
		"Email address,Grade/9.00,Response 1,Right answer 1\na@x.org,1,so,So.\nb@x.org,1,no,No.\n",
		"Timestamp,Username,Total score,Why?,Why? [Score]\n1,a@x.org,0,so it is,0 / 2\n2,b@x.org,0,it is not,0 / 2\n",
		"Username,Attempt #,Q #,Q Type,Q Text,Bonus?,Answer,Answer Match,Score,Out Of\na,1,1,MC,Which?,FALSE,red,,1,1\n",
		"ann,Why?,so,1\nbob,Why?,no,0\n",
	} {
		samples = append(samples, sample{name: "quiz.csv", text: text})
	}
	questions := Write(t, filepath.Join(t.TempDir(), "questions.csv"), "question,reference\nWhy?,So.\nWho?,He.\n")
	grades := Write(t, filepath.Join(t.TempDir(), "grades.csv"), header+"ann,Why?,so,1\nzed,Why?,new,1\n")
	readings := []answersheet.Options{
		{},
		{Encoding: "shift_jis"},
		{Questions: questions},
		{Graded: []string{grades}},
		{Columns: map[string][]string{"answer": {"3"}, "question": {"2"}}},
		{Columns: map[string][]string{"answers": {"answer"}}},
		{Columns: map[string][]string{"reference": {"answer"}}},
		{Scheme: scheme.Spec{Classes: []string{"good", "poor"}}},
		{Scheme: scheme.Spec{Scale: &scheme.Scale{Max: 1}}},
	}
	exports := []totals.Options{
		{Format: "none"},
		{Format: "moodle", Unreviewed: true},
		{Format: "d2l", Unreviewed: true, Points: map[string]string{"none": "1"}},
		{Format: "blackboard", Unreviewed: true, IDs: map[string]string{"none": "answer"}},
	}
	shown := map[string]bool{}
	for _, s := range samples {
		for _, s.reading = range readings {
			for _, o := range exports {
				notes, err := s.export(t, o)
				for _, text := range pageNotes(notes) {
					shown[text] = true
				}
				if err != nil {
					shown[failureOf(err).Text] = true
				}
				if notes == nil { // it was not read, so no other export would differ
					break
				}
			}
		}
	}
	for text := range shown {
		checkWords(t, text)
	}
	if len(shown) < 100 {
		t.Errorf("only %d different texts were shown", len(shown))
	}
}

func TestAQuotedCellStaysAsItIs(t *testing.T) {
	const text = "ls --all /tmp/x: EOF"
	s := sample{name: "quiz.csv", text: "question_id,question,answer\nq1,Why?,so\nq1," + text + ",no"}
	_, err := s.export(t, totals.Options{})
	Has(t, failureOf(err).Text, `"`+text+`"`)
}

func TestAPlainErrorBecomesASentence(t *testing.T) {
	Equal(t, "failure", failureOf(errors.New("no audit is under way")), failure{Text: "No audit is under way."})
	err := fmt.Errorf("question 2: %w", scheme.Scale{Max: 2.5, Step: 1}.Check())
	checkFailure(t, err, "questions", "Question 2: ", "change the step, for example to 0.5.")
}

func TestFaultsOfTheComputerAreWordedForATeacher(t *testing.T) {
	path := filepath.Join(t.TempDir(), "quiz.journal")
	writing := func(cause error) error {
		return atomicfile.Failed(path, &fs.PathError{Op: "open", Path: path, Err: cause})
	}
	checkFailure(t, writing(syscall.ENOSPC), "", "The disk is full")
	checkFailure(t, writing(fs.ErrPermission), "", "cannot be written to")
	checkFailure(t, writing(syscall.ENOTDIR), "", "Nothing could be saved")
	checkFailure(t, os.Rename(path, path+".old"), "", "Nothing could be saved")
	checkFailure(t, Err(os.ReadFile(path)), "file", `"quiz.journal" is no longer where it was`)
	checkFailure(t, json.Unmarshal([]byte("{"), new(int)), "", "reload the page")
	checkFailure(t, json.Unmarshal([]byte(`"x"`), new(int)), "", "reload the page")
	checkFailure(t, fmt.Errorf("%w: %w", class.ErrFailed, errors.New("cuda: error 2")), "", "Your own grades are kept")
	output := sheet.Output{Path: filepath.Join(t.TempDir(), "a.xlsx")}
	checkFailure(t, output.Write([]string{"answer"}, [][]string{{strings.Repeat("a", 40000)}}), "", "Row 2", "CSV")

	open, _, err := journal.Open[int](path, 2)
	Check(t, err)
	_, _, err = journal.Open[int](path, 2)
	checkFailure(t, err, "", `Another runexp has the grades in "quiz.journal" open`)
	Check(t, errors.Join(open.Append(1), open.Close()))
	checkFailure(t, Err(journal.Read[int](path, 1)), "", "A newer runexp")
	Write(t, path, Read(t, path)+"oops\n")
	checkFailure(t, Err(journal.Read[int](path, 2)), "", `damaged at line 2 of "quiz.journal"`)
}

func TestTheMachinesErrorsAndNotesAreWordedForATeacher(t *testing.T) {
	var notes []*advice.Message
	note := func(format string, args ...any) { notes = append(notes, advice.Notef(format, args...)) }
	russian := machine.Texts{"q": {strings.Repeat("Дерево плавает, потому что его плотность меньше, чем у воды. ", 9)}}
	machine.Instant(machine.Options{}, russian, note).Close()
	m := machine.Instant(machine.Options{Checkpoint: t.TempDir(), Embeddings: t.TempDir(), Device: "cpu"}, russian, note)
	defer m.Close()
	_, err := m.Fit(context.Background(), &class.TrainingSet{Labels: scheme.Classes(scheme.TwoWay)})
	checkFailure(t, err, "", "The model could not be downloaded or opened", "by hand")
	Fails(t, err, "--checkpoint")
	Has(t, advice.Lines(notes), "--checkpoint")
	Has(t, strings.Join(pageNotes(notes), " "), "multilingual models read them")
	checkWords(t, pageNotes(notes)...)

	offline := &url.Error{Op: "Get", URL: "https://example.org", Err: errors.New("dial tcp: no such host")}
	checkFailure(t, &machine.OpenError{Err: offline}, "", "Check the connection to the internet")
}
