package data

import (
	"path/filepath"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/answersheet"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
)

// readSheet reads a teacher's sheet as a data set.
func readSheet(path string, o Options) (*Dataset, error) {
	book, err := answersheet.Open(path, answersheet.Options(o))
	if err != nil {
		return nil, err
	}
	d := newDataset(sheetName(path))
	d.Labels, err = book.Interpret()
	if err != nil {
		return nil, err
	}
	for _, q := range book.Questions {
		question := Question{ID: q.ID, Text: q.Wording(), Scale: q.Scale}
		for _, text := range q.References {
			question.References = append(question.References, Reference{Text: text})
		}
		d.Questions[q.ID] = question
	}
	if d.Labels == nil {
		d.Labels = scheme.StepsOf(d.Scales())
		d.Scores = true
	}
	graded := book.Graded()
	if err := d.addGraded(graded); err != nil {
		return nil, err
	}
	for _, a := range book.Answers {
		if a.Text != "" && a.Grade == "" {
			d.Ungraded = append(d.Ungraded, Answer{ID: a.ID, Question: a.Question.ID, Text: a.Text})
		}
	}
	blank := len(book.Answers) - len(graded) - len(d.Ungraded)
	counts := advice.Notef("Of %d answers, %d are graded, %d are not, and %d are blank. Experiments use the graded ones.",
		len(book.Answers), len(graded), len(d.Ungraded), blank)
	d.Notes = append(book.Notes, counts)
	if book.DroppedZeros > 0 {
		d.Notes = append(d.Notes, advice.Notef("If any of those zeros are real, the data set lacks its worst answers, "+
			"and an experiment's scores are biased."))
	}
	return d, nil
}

// sheetName names a data set after its file and worksheet.
func sheetName(path string) string {
	file, worksheet := sheet.File(path)
	if absolute, err := filepath.Abs(file); err == nil {
		file = absolute // so that the folder "." has a name
	}
	stem := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	name := strings.TrimSuffix(stem+"-"+worksheet, "-")
	if isBuiltIn(name) {
		// The built-in data set's shapes, counts and published figures do not apply.
		return name + "-sheet"
	}
	return name
}

// parseSplit returns "train", "test" or a test set's name for a cell of the split column, or else "".
func parseSplit(cell string) string {
	// "test-unseen-answers" and "test_ua" need no cases of their own.
	switch strings.Replace(sheet.Fold(cell), "testu", "u", 1) {
	case "", "train", "training", "dev", "val", "valid", "validation":
		return "train"
	case "test":
		return "test"
	case "ua", "unseenanswers":
		return "ua"
	case "uq", "unseenquestions":
		return "uq"
	case "ud", "unseendomains":
		return "ud"
	}
	return ""
}

// addGraded puts each answer in its split. One marked just "test" goes to UA if its question is
// trained on, and else to UQ.
func (d *Dataset) addGraded(answers []*answersheet.Answer) error {
	splits := map[string]string{} // by cell, so that each spelling is parsed once
	trained := map[string]bool{}
	for _, a := range answers {
		if splits[a.Split] == "" {
			splits[a.Split] = parseSplit(a.Split)
		}
		switch splits[a.Split] {
		case "":
			return a.Errorf("the split %q is none of train, validation, test, ua, uq and ud", a.Split)
		case "train":
			trained[a.Question.ID] = true
		}
	}
	for _, a := range answers {
		answer := Answer{ID: a.ID, Question: a.Question.ID, Text: a.Text, Label: a.Grade}
		if s := a.Question.Scale; s != nil {
			answer.Score, _ = scheme.Number(a.Grade)
			answer.Label = s.Label(answer.Score)
		}
		split := splits[a.Split]
		switch {
		case split == "test" && trained[answer.Question]:
			split = "ua"
		case split == "test":
			split = "uq"
		case (split == "uq" || split == "ud") && trained[answer.Question]:
			return a.Errorf("question %s is trained on, so its answer cannot be in a set of unseen questions", answer.Question)
		}
		d.put(split, answer)
	}
	return nil
}
