package data

import (
	"errors"
	"fmt"
	"io/fs"

	"runexp/internal/advice"
	"runexp/internal/corpus"
	"runexp/internal/scheme"
)

var errNoQuestions = errors.New("no questions found; " + corpus.Layouts)

// readSemEval returns each corpus of an archive or a folder.
func readSemEval(files fs.FS) ([]*Dataset, error) {
	var sets []*Dataset
	builders := map[string]*builder{}
	err := fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		name, split, labels := corpus.SemEvalPlace(file)
		if err != nil || entry.IsDir() || name == "" {
			return err
		}
		if split == "" {
			return fmt.Errorf("%s: a test set's folder must be test-unseen-answers, -questions or -domains", file)
		}
		if builders[name] == nil {
			builders[name] = newBuilder(name)
			builders[name].Labels = scheme.Classes(labels)
			sets = append(sets, builders[name].Dataset)
		}
		if err := builders[name].addSemEval(files, file, split); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(sets) == 0 {
		return nil, errNoQuestions
	}
	for _, d := range sets {
		if hasUngraded(d) {
			d.Notes = append(d.Notes, advice.Notef("Of %d answers, %d have no label. Experiments use the others.",
				len(d.All())+len(d.Ungraded), len(d.Ungraded)))
		}
	}
	return sets, nil
}

func (b *builder) addSemEval(files fs.FS, file, split string) error {
	x, err := corpus.ReadQuestion(files, file)
	if err != nil {
		return err
	}
	q := Question{ID: x.ID, Text: x.Text, Domain: x.Module}
	for _, r := range x.References {
		q.References = append(q.References, Reference{Text: r.Text, Category: r.Category})
	}
	if err := b.addQuestion(q); err != nil {
		return err
	}
	for _, located := range x.Answers {
		a := located.Value
		if err := b.addAnswer(split, Answer{ID: a.ID, Question: q.ID, Text: a.Text, Label: a.Label}, file); err != nil {
			return err
		}
	}
	return nil
}
