package machine

import (
	"context"
	"fmt"
	"slices"

	"runexp/course/internal/class"
	"runexp/grader"
	"runexp/grader/kinds"
	"runexp/internal/answersheet"
	"runexp/internal/lists"
	"runexp/internal/scheme"
	"runexp/models"
)

// openCheckpoint opens a checkpoint that grades as it stands: an exported one, or an NLI model.
func (m *Machine) openCheckpoint(ctx context.Context, book *answersheet.Book, hand []*answersheet.Answer) error {
	checkpoint, err := models.Open(ctx, m.options.Source)
	if err != nil {
		return fmt.Errorf("--model: %w", err)
	}
	metadata := models.Metadata{Template: usualTemplate()}
	if checkpoint.Metadata == nil {
		checkpoint, err = m.adaptNLI(checkpoint, book)
	} else {
		metadata = *checkpoint.Metadata
		m.Rules.Validation = metadata.Validation
		m.inputs = inputs{referenceSeed: metadata.ReferenceSeed, allReferences: metadata.AllReferences}
		err = m.matchExport(book, trainedScheme{metadata.Labels, metadata.Scales})
	}
	if err != nil {
		return err
	}
	m.languages = languagesOf(TextsOf(book))
	m.languages.readWith(m.options.Source.Name, m.note)
	m.fit = func(ctx context.Context, _ *class.TrainingSet) (grader.Grader, error) {
		var report func(done, total int)
		if progress := m.options.Reporter(); progress != nil {
			report = func(done, total int) { progress("grading", done, total) }
		}
		return failed(kinds.LoadCheckpoint(ctx, checkpoint, metadata, m.device, m.options.precision(), report))
	}
	if !metadata.Template.Reads("reference") {
		return nil
	}
	return m.findStandIns(book, hand)
}

// usualTemplate is the thesis's.
func usualTemplate() models.Template {
	return models.Template{
		Premise:    []string{"question", "answer"},
		Hypothesis: []string{"reference"},
		Separator:  " ",
		MaxTokens:  512,
	}
}

// adaptNLI gives an NLI model the head for a sheet's scheme.
func (m *Machine) adaptNLI(nli *models.Checkpoint, book *answersheet.Book) (*models.Checkpoint, error) {
	if nli.NewHead {
		return nil, fmt.Errorf("--model %s has no classifier; name an NLI model, or one that `runexp export` wrote",
			m.options.Source.Name)
	}
	if nli.Writes() && len(m.options.NLI) > 0 {
		return nil, fmt.Errorf("--nli: %s writes words, and has no NLI classes; give it as --checkpoint, "+
			"so that it learns your classes from your grades", m.options.Source.Name)
	}
	if err := m.interpret(book); err != nil {
		return nil, err
	}
	var scales []scheme.Scale
	for _, s := range m.Scales {
		scales = append(scales, *s)
	}
	task := models.Task{Labels: m.Classes, NLI: m.options.NLI, Levels: models.LevelsFor(scales), Frozen: true}
	assumedThreeWay := slices.Equal(m.Classes, scheme.Classes(scheme.ThreeWay)) && len(book.Graded()) == 0
	if assumedThreeWay && len(nli.Labels) == 2 {
		task.Labels = scheme.Classes(scheme.TwoWay)
	}
	adapted, err := nli.For(task)
	if err != nil && nli.Writes() {
		return nil, fmt.Errorf("--model %s cannot grade these classes: %w", m.options.Source.Name, err)
	}
	if err != nil {
		return nil, fmt.Errorf("--nli: %w", err)
	}
	if adapted.NewHead {
		return nil, fmt.Errorf("a model that is not trained needs an NLI class for each of %q; "+
			"give --nli CLASS=entailment, =neutral or =contradiction, or give --labels", task.Labels)
	}
	if m.Classes != nil {
		m.Classes = lists.Distinct(adapted.Labels, func(label string) string { return label })
	}
	return adapted, nil
}
