// Package outside is the grader whose predictions were made elsewhere, and are read from a file.
package outside

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"runexp/grader"
	"runexp/internal/hub"
	"runexp/internal/scheme"
	"runexp/internal/scope"
	"runexp/internal/sheet"
	"runexp/sampling"
)

const (
	key    = "model.predictions"
	advice = "to count such answers as wrong, set data.missing_as_wrong = true"
)

// Kind returns the kind "predictions".
func Kind() grader.Kind {
	files := map[string]*file{}
	return grader.Kind{
		Name:     "predictions",
		Reads:    []string{"data.missing_as_wrong"},
		Quick:    true,
		External: true,
		New: func(s grader.Spec) (grader.Learner, error) {
			path := s.Model.Predictions.Resolved
			if path == "" {
				return nil, &grader.KeyError{Key: "model.kind", Err: errors.New("name the file in " + key)}
			}
			if files[path] == nil {
				files[path] = &file{path: path}
			}
			return &learner{spec: s, file: files[path]}, nil
		},
	}
}

// A file is read once, for all the cells that take rows from it.
type file struct {
	path, digest string
	rows         scope.Rows
	noted        bool // that it has a text which is no grade
}

func (f *file) read(encoding string) (err error) {
	if f.rows != nil {
		return nil
	}
	f.rows, err = scope.Read(f.path, encoding, scope.PredictedNames(), sampling.ParseBudget)
	if err != nil {
		return err
	}
	onDisk, _ := sheet.File(f.path)
	f.digest, err = hub.SHA256(onDisk)
	return err
}

type learner struct {
	spec grader.Spec
	file *file
}

func (l *learner) Open(_ context.Context, r grader.Resources) error {
	if err := l.file.read(l.spec.Encoding); err != nil {
		return &grader.KeyError{Key: key, Err: err}
	}
	if l.spec.MissingAsWrong {
		l.noteRefusals(r.Note)
	}
	return nil
}

// noteRefusals quotes a text that is no grade, so that a label which is only spelt otherwise does not go unnoticed.
func (l *learner) noteRefusals(note func(format string, args ...any)) {
	for _, s := range l.file.rows.Scopes() {
		if s.Dataset != "" && s.Dataset != l.spec.Dataset {
			continue
		}
		for _, row := range l.file.rows[s] {
			text := row.Get("predicted")
			_, isNumber := scheme.Number(text)
			isGrade := isNumber && l.spec.Scales != nil || scheme.Coarsen(l.spec.Labels, text) != ""
			if text != "" && !isGrade && !l.file.noted {
				l.file.noted = true
				note("%v", row.Errorf("%.80q is no grade, so it counts as wrong, as does any other such text", text))
			}
		}
	}
}

// Rows returns the file's, so that an experiment can account for those that none of its cells takes.
func (l *learner) Rows() scope.Rows { return l.file.rows }

func (l *learner) Name() string { return filepath.Base(l.spec.Model.Predictions.Written) }

// Identity has the variant's name, since a row may be for one variant alone.
func (l *learner) Identity() []any {
	_, worksheet := sheet.File(l.file.path)
	identity := []any{l.file.digest, worksheet, l.spec.Variant}
	if l.spec.MissingAsWrong {
		identity = append(identity, "missing as wrong")
	}
	if l.spec.Encoding != "" {
		identity = append(identity, l.spec.Encoding) // the digest is of bytes, and not of texts
	}
	return identity
}

func (l *learner) Describe([]*grader.Run) string {
	text := "The predictions were made elsewhere, and read from " + l.Name() + "."
	if l.spec.MissingAsWrong {
		text += " A missing or refused one counted as wrong: as the commonest other class of its test set or, " +
			"for a score, as the end of the scale that is furthest from the true score."
	}
	return text
}

func (l *learner) Fit(_ context.Context, sample grader.Sample) (grader.Grader, error) {
	cell := scope.Scope{
		Variant:  l.spec.Variant,
		Strategy: sample.Strategy,
		Budget:   sample.Budget,
		Seed:     strconv.FormatInt(sample.Seed, 10),
	}
	return &lookup{file: l.file, labels: l.spec.Labels, cell: cell, missingAsWrong: l.spec.MissingAsWrong}, nil
}

// A lookup finds the rows that are for one cell.
type lookup struct {
	file   *file
	labels []string
	cell   scope.Scope // with no data set, which is the answers' own

	missingAsWrong bool
}

// Predict takes answers of one data set. The file must have all of them, or none, unless those that it lacks
// count as wrong.
func (l *lookup) Predict(_ context.Context, answers []grader.Answer) ([]grader.Prediction, error) {
	if len(answers) == 0 {
		return nil, nil
	}
	grades, err := l.find(answers)
	if err != nil {
		return nil, &grader.KeyError{Key: key, Err: err}
	}
	if len(grades) == 0 {
		return nil, grader.ErrNoPredictions
	}
	predictions := make([]grader.Prediction, len(answers))
	for i, a := range answers {
		grade, found := grades[a.ID]
		if !found && !l.missingAsWrong {
			err := fmt.Errorf("%s has %d of the %d answers; the first that it lacks is %s; %s",
				l.file.path, len(grades), len(answers), a.ID, advice)
			return nil, &grader.KeyError{Key: key, Err: err}
		}
		predictions[i].Grade = grade
		if grade.Label == "" { // the experiment, which knows the true grade, puts a wrong one in its place
			predictions[i].Label = l.labels[0]
			predictions[i].Usage.Ungraded = 1
		}
	}
	return predictions, nil
}

// find returns the grades that the file has for some answers, by their ids. A refusal has no label.
func (l *lookup) find(answers []grader.Answer) (map[string]grader.Grade, error) {
	wanted := map[string]*grader.Question{}
	for _, a := range answers {
		wanted[a.ID] = a.Question
	}
	cell := l.cell
	cell.Dataset = answers[0].Question.Dataset
	grades := map[string]grader.Grade{}
	for _, s := range cell.Covering() {
		for _, row := range l.file.rows[s] {
			id := row.Get("answer_id")
			if wanted[id] == nil {
				continue
			}
			grade, err := l.gradeIn(row, wanted[id].Scale)
			if err != nil {
				return nil, err
			}
			if _, repeated := grades[id]; repeated {
				return nil, row.Errorf("answer %s has a second prediction", id)
			}
			grades[id] = grade
		}
	}
	return grades, nil
}

func (l *lookup) gradeIn(row sheet.Row, scale *grader.Scale) (grader.Grade, error) {
	text := row.Get("predicted")
	if score, isNumber := scheme.Number(text); isNumber && scale != nil {
		return grader.Grade{Label: scale.Label(score), Score: score}, nil
	}
	label := scheme.Coarsen(l.labels, text)
	if label == "" && !l.missingAsWrong {
		return grader.Grade{}, row.Errorf("the prediction %q is none of %s; %s", text, strings.Join(l.labels, ", "), advice)
	}
	return grader.Grade{Label: label}, nil
}

func (*lookup) Close() error { return nil }
