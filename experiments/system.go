package experiments

import (
	"fmt"
	"slices"
	"strings"

	"runexp/internal/scheme"
	"runexp/internal/store"
	"runexp/models"
	"runexp/train"
)

// A system is a variant's model, which reads answers through its template.
type system struct {
	pin        store.Model
	checkpoint *models.Checkpoint // nil when only the store is read
	template   models.Template
	encoded    map[*corpus]map[string]models.Example // by answer
	size       models.Size
	counts     map[string]tokenCount // by set
	untrained  map[untrainedKey][]train.Logits
}

// A tokenCount is what an epoch reads of a set, and what a prediction does.
type tokenCount struct{ trained, predicted int }

func newSystem(pin store.Model, c *models.Checkpoint, t models.Template) *system {
	return &system{
		pin: pin, checkpoint: c, template: t, size: c.Size(),
		encoded: map[*corpus]map[string]models.Example{}, counts: map[string]tokenCount{}, untrained: map[untrainedKey][]train.Logits{},
	}
}

// task returns what the cell's model must give. A later stage keeps its first one's head.
func (c *cell) task() models.Task {
	switch d := c.corpus.Dataset; {
	case c.parent != nil:
		return c.parent.task()
	case d.Scores && c.variant.Regression:
		return models.Task{Levels: 1}
	case d.Scores:
		return models.Task{Levels: models.LevelsFor(d.Scales())}
	case c.isThreeWay():
		return models.Task{Labels: d.Labels}
	default:
		return models.Task{Labels: d.Labels, NLI: c.variant.NLI, Frozen: c.train == nil}
	}
}

func (c *cell) isThreeWay() bool {
	return slices.Equal(c.corpus.Labels, scheme.Classes(scheme.ThreeWay))
}

// pinKey names the cell's model, with its head, in the manifest.
func (c *cell) pinKey() string {
	if c.isThreeWay() {
		return pinKey(c.variant.Model)
	}
	return pinKey(c.variant.Model) + " with the head " + store.ID(c.task())
}

// sameGrades returns an error unless one head serves both data sets.
func sameGrades(a, b *corpus) error {
	if a.Scores && b.Scores || a.Scores == b.Scores && slices.Equal(a.Labels, b.Labels) {
		return nil
	}
	return fmt.Errorf("%s has the grades %s, and %s has %s", a.Name, strings.Join(a.Labels, ", "), b.Name, strings.Join(b.Labels, ", "))
}

// encode tokenizes each answer of a corpus once.
func (s *system) encode(set *set) ([]models.Example, error) {
	known := s.encoded[set.corpus]
	if known == nil {
		known = map[string]models.Example{}
		s.encoded[set.corpus] = known
	}
	examples := make([]models.Example, len(set.answers))
	for i, a := range set.answers {
		example, ok := known[a.ID]
		if !ok {
			var err error
			if scale := set.corpus.Questions[a.Question].Scale; scale != nil {
				example, err = s.checkpoint.Encode(s.template, set.corpus.texts(a), "")
				example.Target = s.checkpoint.Aim(scale.Share(a.Score))
			} else {
				example, err = s.checkpoint.Encode(s.template, set.corpus.texts(a), a.Label)
			}
			if err != nil {
				return nil, fmt.Errorf("%s, answer %s: %w", set.corpus.Name, a.ID, err)
			}
			example = s.checkpoint.WithReferences(example, s.template, set.corpus.texts(a), set.corpus.others[a.Question])
			known[a.ID] = example
		}
		examples[i] = example
	}
	return examples, nil
}

// tokens counts the tokens of some sets, without their graded references.
func (s *system) tokens(sets ...*set) (total tokenCount, err error) {
	for _, set := range sets {
		n, counted := s.counts[set.id]
		if !counted {
			examples, err := s.encode(set)
			if err != nil {
				return total, err
			}
			for _, e := range examples {
				n.trained, n.predicted = n.trained+len(e.Tokens), n.predicted+len(e.Tokens)
				for _, other := range e.Others {
					n.predicted += len(other.Tokens)
				}
			}
			s.counts[set.id] = n
		}
		total.trained, total.predicted = total.trained+n.trained, total.predicted+n.predicted
	}
	return total, nil
}

func countTruncated(examples []models.Example) (n int) {
	for _, e := range examples {
		if e.Truncated {
			n++
		}
	}
	return n
}
