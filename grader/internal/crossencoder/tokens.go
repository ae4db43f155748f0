package crossencoder

import (
	"runexp/grader"
	"runexp/models"
)

// This file counts the tokens of a plan's answers.

// A length is the tokens of an example: in its first form, in all its forms together but for those that a decoder
// shares, and in the longest.
type length struct{ first, all, longest int }

func lengthOf(e models.Example) length {
	n := len(e.Tokens)
	l := length{first: n, all: n - e.Shared, longest: n}
	for _, other := range e.Others {
		l.all += len(other.Tokens) - other.Shared
		l.longest = max(l.longest, len(other.Tokens))
	}
	return l
}

// A tokenCount is what an epoch reads of some examples, and what a prediction does.
type tokenCount struct{ trained, predicted int }

func sumOf(lengths []length) (n tokenCount) {
	for _, l := range lengths {
		n.trained += l.first
		n.predicted += l.all
	}
	return n
}

// A counter counts a set once for each learner, and notes the answers that are truncated.
type counter struct {
	sets      map[learnerSet]int
	truncated map[variantDataset]map[string]bool // by the answer's id
}

type learnerSet struct {
	learner *learner
	set     string
}

type variantDataset struct{ variant, dataset string }

func newCounter() *counter {
	return &counter{sets: map[learnerSet]int{}, truncated: map[variantDataset]map[string]bool{}}
}

// predicted returns the tokens that a prediction reads of a set, without any graded references.
func (c *counter) predicted(l *learner, set grader.Set) (int, error) {
	key := learnerSet{l, set.ID}
	if _, counted := c.sets[key]; !counted {
		lengths, err := c.lengths(l, set.Answers())
		if err != nil {
			return 0, err
		}
		c.sets[key] = sumOf(lengths).predicted
	}
	return c.sets[key], nil
}

// lengths leaves out graded references too.
func (c *counter) lengths(l *learner, answers []grader.Graded) ([]length, error) {
	in := l.input(grader.Sample{})
	lengths := make([]length, len(answers))
	for i, a := range answers {
		if _, err := in.target(a); err != nil {
			return nil, err
		}
		example := in.example(content{a.Question, a.Text})
		lengths[i] = lengthOf(example)
		if example.Truncated {
			c.noteTruncated(variantDataset{l.spec.Variant, a.Question.Dataset}, a.ID)
		}
	}
	return lengths, nil
}

// sample returns the lengths of the examples that a workload trains on, with their graded references.
func (c *counter) sample(l *learner, w grader.Workload) ([]length, error) {
	if w.Sample == nil {
		return nil, nil
	}
	sample, answers := w.Sample()
	lengths, err := c.lengths(l, sample.Answers)
	if err != nil || len(answers) == len(sample.Answers) && l.spec.Template.GradedReferences == 0 {
		return lengths, err
	}
	examples, err := l.input(sample).labelled(answers)
	lengths = nil
	for _, e := range examples {
		lengths = append(lengths, lengthOf(e))
	}
	return lengths, err
}

func (c *counter) noteTruncated(key variantDataset, id string) {
	if c.truncated[key] == nil {
		c.truncated[key] = map[string]bool{}
	}
	c.truncated[key][id] = true
}

// mostTruncated returns the most answers of each data set that any one variant truncates.
func (c *counter) mostTruncated() map[string]int {
	most := map[string]int{}
	for key, ids := range c.truncated {
		most[key.dataset] = max(most[key.dataset], len(ids))
	}
	return most
}
