package instant

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"runexp/grader"
	"runexp/grader/internal/crossencoder"
	"runexp/internal/atomicfile"
	"runexp/internal/store"
	"runexp/models"
	"runexp/train"
)

// This file exports a grader. A fit takes a moment, so the export is only what the fit is made from.

const (
	exportVersion = 2
	exportFile    = "instant.json"
	tunedFolder   = "fine-tuned"
)

// A folder is where a grader was saved, with the models that it read with.
type folder struct {
	dir       string
	spec      grader.Spec
	pins      map[string]grader.Pin
	constants *constants
}

// saved is the format of exportFile.
type saved struct {
	Models        []savedModel      `json:"models"`
	Options       Options           `json:"options"`
	Dataset       string            `json:"dataset"`
	Labels        []string          `json:"labels"`
	Scales        []grader.Scale    `json:"scales,omitempty"`
	NLI           map[string]string `json:"nli,omitempty"`
	MaxTokens     int               `json:"max_tokens"`
	ReferenceSeed *int64            `json:"reference_seed,omitempty"`
	AllReferences bool              `json:"all_references"`
	Questions     []savedQuestion   `json:"questions"`
	Answers       []savedAnswer     `json:"answers"`
	// Version 1 has no constants. Its are SemEval's, which Options name.
	Constants *constants `json:"constants"`
}

type savedModel struct {
	Name     string            `json:"name"` // a hub id, or an absolute path
	Revision string            `json:"revision,omitempty"`
	Digest   string            `json:"digest"`
	Classes  map[string]string `json:"classes,omitempty"`
	Encoder  bool              `json:"encoder,omitempty"`
	Strong   bool              `json:"strong,omitempty"`
}

type savedQuestion struct {
	ID         string        `json:"id"`
	Text       string        `json:"text"`
	References []string      `json:"references"`
	Scale      *grader.Scale `json:"scale,omitempty"`
}

type savedAnswer struct {
	ID       string  `json:"id"`       // a number from 1, since an answer's own id may have a student's name in it
	Question int     `json:"question"` // its place among the questions
	Text     string  `json:"text"`
	Label    string  `json:"label"`
	Score    float64 `json:"score,omitempty"`
}

const readme = "# An instant grader\n\n" +
	"Grade a sheet with `runexp grade FILE --model FOLDER`. With `--graded`, it learns from those grades too.\n\n" +
	"**This folder holds the %d graded answers that it learned from, with their text.** " +
	"They are numbered, and have no student's name or id, unless a student wrote one in an answer.\n\n" +
	"It makes mistakes, and more of them on questions that it has no grade for. " +
	"A person should check any grade that matters to a student.\n"

func (m *model) Save(dir string) error {
	s, err := m.saved()
	if err != nil {
		return err
	}
	text, err := store.Encode(s, exportVersion)
	if err != nil {
		return err
	}
	if m.others.tuned != nil {
		if err := m.others.tuned.(grader.Saver).Save(filepath.Join(dir, tunedFolder)); err != nil {
			return err
		}
	}
	if err := atomicfile.Write(filepath.Join(dir, "README.md"), fmt.Appendf(nil, readme, len(m.graded))); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, exportFile), text)
}

func (m *model) saved() (*saved, error) {
	spec := m.learner.spec
	s := &saved{
		Options:       m.learner.options,
		Dataset:       spec.Dataset,
		Labels:        spec.Labels,
		Scales:        spec.Scales,
		NLI:           spec.NLI,
		MaxTokens:     spec.Template.MaxTokens,
		ReferenceSeed: spec.ReferenceSeed,
		AllReferences: spec.AllReferences,
		Constants:     m.constants,
	}
	if m.others.tuned == nil {
		s.Options.Stack = 0
	}
	for _, source := range m.learner.sources {
		name := source.model.Resolved
		if source.pin.Revision == "" { // a folder
			var err error
			name, err = filepath.Abs(name)
			if err != nil {
				return nil, err
			}
		}
		s.Models = append(s.Models, savedModel{
			Name:     name,
			Revision: source.pin.Revision,
			Digest:   source.pin.Digest,
			Classes:  source.model.Classes,
			Encoder:  source.encoder,
			Strong:   source.strong,
		})
	}
	places := map[*grader.Question]int{}
	for _, a := range numbered(m.graded).Answers {
		q := a.Question
		if _, known := places[q]; !known {
			places[q] = len(s.Questions)
			s.Questions = append(s.Questions, savedQuestion{ID: q.ID, Text: q.Text, References: q.References, Scale: q.Scale})
		}
		answer := savedAnswer{ID: a.ID, Question: places[q], Text: a.Text, Label: a.Label, Score: a.Score}
		s.Answers = append(s.Answers, answer)
	}
	return s, nil
}

// IsExport reports whether a folder holds an instant grader.
func IsExport(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, exportFile))
	return err == nil
}

// ReadExport reads a folder that a grader of this kind was saved to.
func ReadExport(dir string) (*grader.Export, error) {
	path := filepath.Join(dir, exportFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s, err := store.Decode[saved](path, text, exportVersion)
	if err != nil {
		return nil, err
	}
	if s.Constants == nil {
		s.Constants = semevalConstants(fittedTo(s.Options.Prior, s.Dataset))
	}
	if !s.valid() {
		return nil, fmt.Errorf("%s %w", path, store.ErrDamaged)
	}
	f := &folder{dir: dir, pins: map[string]grader.Pin{}, constants: s.Constants}
	f.spec = grader.Spec{
		Dataset:       s.Dataset,
		Labels:        s.Labels,
		Scales:        s.Scales,
		NLI:           s.NLI,
		Template:      models.Template{MaxTokens: s.MaxTokens},
		ReferenceSeed: s.ReferenceSeed,
		AllReferences: s.AllReferences,
		Options:       &s.Options,
	}
	s.Options.Embeddings.Written, s.Options.Strong.Written = "none", "none"
	for i, m := range s.Models {
		model := grader.Model{Place: grader.Place{Written: m.Name, Resolved: m.Name}, Classes: m.Classes}
		f.pins[source{model: model}.pinKey()] = grader.Pin{Revision: m.Revision, Digest: m.Digest}
		switch {
		case i == 0:
			f.spec.Model = model
		case m.Encoder:
			s.Options.Embeddings = model.Place
		case m.Strong:
			s.Options.Strong = model.Place
		default:
			s.Options.Also = append(s.Options.Also, model.Place)
		}
	}
	e := &grader.Export{Spec: f.spec, Fit: f.fit}
	var questions []*grader.Question
	for _, q := range s.Questions {
		questions = append(questions, &grader.Question{ID: q.ID, Text: q.Text, References: q.References, Scale: q.Scale})
	}
	for _, a := range s.Answers {
		answer := grader.Answer{ID: a.ID, Text: a.Text, Question: questions[a.Question]}
		e.Graded = append(e.Graded, grader.Graded{Answer: answer, Label: a.Label, Score: a.Score})
	}
	return e, nil
}

func (s *saved) valid() bool {
	badScale := func(scale grader.Scale) bool { return scale.Step <= 0 || scale.Check() != nil }
	badQuestion := func(q savedQuestion) bool {
		return (q.Scale != nil) != (s.Scales != nil) || q.Scale != nil && badScale(*q.Scale)
	}
	badAnswer := func(a savedAnswer) bool {
		return a.Question < 0 || a.Question >= len(s.Questions) || !slices.Contains(s.Labels, a.Label)
	}
	hasStrong := slices.IndexFunc(s.Models, func(m savedModel) bool { return m.Strong && !m.Encoder }) > 0
	return s.Constants.valid() && (hasStrong || !s.Constants.hasStrong()) &&
		len(s.Models) > 0 && len(s.Labels) > 0 && s.MaxTokens >= models.MinTokens && s.Options.check() == nil &&
		!slices.ContainsFunc(s.Scales, badScale) &&
		!slices.ContainsFunc(s.Questions, badQuestion) &&
		!slices.ContainsFunc(s.Answers, badAnswer)
}

// fit refuses a model that has changed since the grader was saved.
func (f *folder) fit(
	ctx context.Context, r grader.Resources, precision train.Precision, graded []grader.Graded,
) (grader.Grader, error) {
	f.spec.Precision = precision
	if precision == train.Auto { // its features have no guard, and an export keeps its grades
		f.spec.Precision = train.Exact
	}
	l := &learner{spec: f.spec, options: *f.spec.Options.(*Options), library: newLibrary(), constants: f.constants}
	var changed error
	r.Exported = true
	r.Pinned = func(key string) grader.Pin { return f.pins[key] }
	r.Pin = func(key string, pin grader.Pin) {
		if pin.Digest != f.pins[key].Digest {
			changed = fmt.Errorf("%s is no longer the model that %s was exported with", pin.Name, f.dir)
		}
	}
	if err := l.Open(ctx, r); err != nil {
		return nil, err
	}
	if changed != nil {
		return nil, changed
	}
	m, err := l.fitProcess(ctx, graded)
	if err == nil && l.options.Features > 0 {
		err = m.fitStack(ctx, stack[grader.Learner]{features: newFeatures(f.spec)}, grader.Sample{Answers: graded})
	}
	if err != nil || l.options.Stack == 0 {
		return m, err
	}
	tuned, err := models.Open(ctx, models.Source{Name: filepath.Join(f.dir, tunedFolder)})
	if err != nil {
		return nil, err
	}
	if tuned.Metadata == nil {
		return nil, fmt.Errorf("%s is no model that runexp exported", filepath.Join(f.dir, tunedFolder))
	}
	m.others.tuned, err = crossencoder.Load(ctx, tuned, *tuned.Metadata, r.Device(), f.spec.Precision, nil)
	return m, err
}
