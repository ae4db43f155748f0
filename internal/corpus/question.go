package corpus

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"runexp/internal/advice"
	"runexp/internal/lists"
	"runexp/internal/scheme"
)

// A Question is one file of SemEval or of SAF.
type Question struct {
	XMLName    xml.Name `xml:"question"`
	ID         string   `xml:"id,attr"`
	Module     string   `xml:"module,attr"`
	Text       string   `xml:"questionText"`
	References []struct {
		Category string `xml:"category,attr"`
		Text     string `xml:",chardata"`
	} `xml:"referenceAnswers>referenceAnswer"`
	Answers []Located[Answer] `xml:"studentAnswers>studentAnswer"`
}

// An Answer has a Text and a Label in SemEval, and a Response and a Score in SAF.
// Beetle's answerMatch attribute and SAF's feedback give the grade away, and are never read.
type Answer struct {
	ID       string  `xml:"id,attr"`
	Label    string  `xml:"accuracy,attr"`
	Text     string  `xml:",chardata"`
	Response *string `xml:"response"`
	Score    string  `xml:"score"`
	// Verdict serves only to find a question's full marks.
	Verdict string `xml:"verification_feedback"`
}

// ReadQuestion reads a file of a folder or an archive.
func ReadQuestion(files fs.FS, file string) (q Question, err error) {
	f, err := files.Open(file)
	if err != nil {
		return q, err
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err == nil && info.Size() > MaxFile {
		return q, tooLarge(info.Size())
	}
	decoder := xml.NewDecoder(f)
	decoder.CharsetReader = charset.NewReaderLabel
	if err := decoder.Decode(&q); err != nil {
		return q, advice.Errorf("not a question in XML%s", advice.Detailf(": %v", err))
	}
	return q, nil
}

// A questionFile is a question, with the place that it has if it is in a folder.
type questionFile struct {
	Question
	place
}

func (f questionFile) isSAF() bool {
	return slices.ContainsFunc(f.Answers, func(a Located[Answer]) bool { return a.Value.Response != nil })
}

func questionTable(files []questionFile) (*Table, error) {
	grade := "label"
	if slices.ContainsFunc(files, questionFile.isSAF) {
		grade = "score"
	}
	t := &Table{Header: []string{"answer_id", "question_id", "question", "reference", "answer", grade, "split"}}
	shared := idsInSeveralSplits(files)
	full := fullMarks(files)
	if len(full) > 0 {
		t.Header = append(t.Header, "max_score")
	}
	for _, f := range files {
		if f.ID == "" {
			return nil, fmt.Errorf("%s has no id", cmp.Or(f.file, "the question"))
		}
		t.addAnswers(f, shared, full)
	}
	return t, nil
}

// fullMarks returns, by a question's id, the highest score of its answers that SAF calls correct.
func fullMarks(files []questionFile) map[string]float64 {
	full := map[string]float64{}
	for _, f := range files {
		for _, a := range f.Answers {
			score, _ := scheme.Number(strings.TrimSpace(a.Value.Score))
			if strings.EqualFold(strings.TrimSpace(a.Value.Verdict), "correct") && score > full[f.ID] {
				full[f.ID] = score
			}
		}
	}
	return full
}

// An answerID is an id within one part of a corpus.
type answerID struct{ part, id string }

// idsInSeveralSplits finds the ids that SAF gives to one answer in its training set and to another in a test set.
func idsInSeveralSplits(files []questionFile) map[answerID]bool {
	splits := map[answerID]string{}
	shared := map[answerID]bool{}
	for _, f := range lists.Filter(files, questionFile.isSAF) {
		for _, a := range f.Answers {
			id := answerID{f.part, a.Value.ID}
			if split, seen := splits[id]; seen && split != f.split {
				shared[id] = true
			}
			splits[id] = f.split
		}
	}
	return shared
}

// addAnswers adds its split to the id of a test answer, if that is one of the shared ones.
func (t *Table) addAnswers(f questionFile, shared map[answerID]bool, full map[string]float64) {
	var texts []string
	for _, r := range f.References {
		if r.Category != "KEYWORD" { // these are words to look for, and no answers
			texts = append(texts, strings.TrimSpace(r.Text))
		}
	}
	references := referenceCell(texts)
	for i, located := range f.Answers {
		a := located.Value
		if a.Response != nil {
			a.Text = *a.Response
		}
		if a.ID == "" { // as in SAF's German files
			a.ID = fmt.Sprintf("%s.%s.%d", f.ID, cmp.Or(f.split, "answer"), i+1)
		}
		if f.split != "train" && shared[answerID{f.part, a.ID}] {
			a.ID += "." + f.split
		}
		cells := []string{a.ID, f.ID, f.Text, references, a.Text, cmp.Or(a.Label, a.Score), f.split}
		if full[f.ID] > 0 {
			cells = append(cells, scheme.Text(full[f.ID]))
		}
		t.add(f.file, located.Line, cells...)
	}
}
