package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"runexp/course/internal/class"
	"runexp/course/internal/language"
	"runexp/grader"
	"runexp/grader/kinds"
	"runexp/internal/advice"
	"runexp/internal/answersheet"
	"runexp/internal/compute"
	"runexp/internal/lists"
	"runexp/internal/scheme"
	"runexp/internal/wording"
)

// The instant grader's models. The English checkpoint is small enough for a laptop.
const (
	englishCheckpoint      = "cross-encoder/nli-MiniLM2-L6-H768"
	multilingualCheckpoint = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
	multilingualEmbeddings = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)

// Instant returns the instant grader, with models that read some texts. It opens them at its first fit.
func Instant(o Options, texts Texts, note Note) *Machine {
	m := &Machine{Rules: class.Rules{Learns: true}, options: o, note: note, languages: languagesOf(texts)}
	m.inputs = inputs{referenceSeed: new(int64(1)), allReferences: true}
	if m.languages.count(language.Multilingual) > 0 {
		m.options.Checkpoint = cmp.Or(o.Checkpoint, multilingualCheckpoint)
		m.options.Embeddings = cmp.Or(o.Embeddings, multilingualEmbeddings)
		if o.Checkpoint == "" {
			note("Some answers are not in English, so multilingual models read them. Those are slower, and take 1 GB to "+
				"download the first time.%s", advice.Detail(" --checkpoint and --embeddings name others."))
		}
	}
	if strong := m.chooseStrong(texts, m.options.Checkpoint == ""); strong != NoStrong {
		m.strong = m.newStrongReader(strong)
	}
	m.options.Checkpoint = cmp.Or(m.options.Checkpoint, englishCheckpoint)
	m.languages.readWith(m.options.Checkpoint, note)

	var learner grader.Learner
	var opened *class.TrainingSet // that the learner was made for
	m.fit = func(ctx context.Context, set *class.TrainingSet) (_ grader.Grader, err error) {
		if opened == nil || !slices.Equal(set.Labels, opened.Labels) || !slices.Equal(set.Scales, opened.Scales) {
			learner, err = m.newLearner(ctx, set)
			if err != nil {
				return nil, &OpenError{Err: err}
			}
			opened = set
		}
		return failed(learner.Fit(ctx, grader.Sample{Answers: m.inputs.graded(set.Answers)}))
	}
	return m
}

// CheckNLI refuses --nli for a class that there is not, or with an NLI class that there is not.
func (o Options) CheckNLI(classes []string) error {
	for _, name := range slices.Sorted(maps.Keys(o.NLI)) {
		if scheme.Find(classes, name) == "" || scheme.ThreeWayOf(o.NLI[name]) == "" {
			return fmt.Errorf("--nli %s=%s: give one of the labels %s the class entailment, neutral or contradiction",
				name, o.NLI[name], strings.Join(classes, ", "))
		}
	}
	return nil
}

// newLearner opens the instant grader for a training set's labels and scales.
func (m *Machine) newLearner(ctx context.Context, set *class.TrainingSet) (grader.Learner, error) {
	o := m.options
	spec := grader.Spec{Labels: set.Labels, Scales: set.Scales, Template: usualTemplate(), Precision: o.precision()}
	checkpoint := grader.Place{Written: o.Checkpoint, Resolved: o.Checkpoint}
	spec.Model = grader.Model{Place: checkpoint, Classes: o.Source.Classes}
	spec.NLI = maps.Clone(o.NLI) // on the page, the teacher may give the classes other names
	maps.DeleteFunc(spec.NLI, func(class, _ string) bool { return scheme.Find(set.Labels, class) == "" })
	learner, err := kinds.NewAsker(spec, o.Embeddings, o.ScoredOn, m.strong)
	if err != nil {
		return nil, err
	}
	err = learner.(grader.Opener).Open(ctx, m.resources())
	if fault, ok := errors.AsType[*grader.KeyError](err); ok {
		if fault.Key == "model.name" {
			return nil, fmt.Errorf("--checkpoint: %w", fault.Err)
		}
		return nil, fmt.Errorf("--embeddings: %w", fault.Err)
	}
	return learner, err
}

// resources pins nothing beyond one command.
func (m *Machine) resources() grader.Resources {
	pins := map[string]grader.Pin{}
	return grader.Resources{
		Need:     grader.NeedWeights,
		Pinned:   func(key string) grader.Pin { return pins[key] },
		Pin:      func(key string, pin grader.Pin) { pins[key] = pin },
		Device:   func() compute.Device { return m.device },
		Download: m.options.Source.Progress,
		Note:     m.note.detail,
		Progress: m.options.Reporter(),
	}
}

// openExport lets a sheet's grades join those that were exported. They replace any of the same text.
func (m *Machine) openExport(book *answersheet.Book) error {
	export, err := kinds.ReadExport(m.options.Source.Name)
	if err != nil {
		return fmt.Errorf("--model: %w", err)
	}
	m.Rules.Learns = true
	m.inputs = inputs{referenceSeed: export.Spec.ReferenceSeed, allReferences: export.Spec.AllReferences}
	trained := trainedScheme{labels: export.Spec.Labels}
	if export.Spec.Scales != nil {
		trained.scales = map[string]scheme.Scale{"": export.Spec.Scales[0]}
		for _, a := range export.Graded {
			trained.scales[a.Question.ID] = *a.Question.Scale
		}
	}
	if err := m.matchExport(book, trained); err != nil {
		return err
	}
	m.languages = languagesOf(TextsOf(book))
	m.languages.readWith(export.Spec.Model.Written, m.note)

	type content struct{ id, question, text string }
	regraded := map[content]bool{}
	for _, a := range book.Graded() {
		regraded[content{a.Question.ID, a.Question.Wording(), wording.Exact(a.Text)}] = true
	}
	m.Examples = lists.Filter(export.Graded, func(a grader.Graded) bool {
		return !regraded[content{a.Question.ID, a.Question.Text, wording.Exact(a.Text)}]
	})
	m.fit = func(ctx context.Context, set *class.TrainingSet) (grader.Grader, error) {
		graded := slices.Concat(m.Examples, m.inputs.graded(set.Answers))
		return failed(export.Fit(ctx, m.resources(), m.options.precision(), graded))
	}
	return nil
}
