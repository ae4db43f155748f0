package data

import (
	"fmt"
	"slices"
	"strings"

	"runexp/internal/answersheet"
)

const maxText = answersheet.MaxText

// A builder checks a data set while a reader fills it.
type builder struct {
	*Dataset
	fileOf map[string]string // by answer id
}

func newBuilder(name string) *builder {
	return &builder{Dataset: newDataset(name), fileOf: map[string]string{}}
}

func (b *builder) addQuestion(q Question) error {
	q.Text = strings.TrimSpace(q.Text)
	longest := len(q.Text)
	for i := range q.References {
		q.References[i].Text = strings.TrimSpace(q.References[i].Text)
		longest = max(longest, len(q.References[i].Text))
	}
	earlier, seen := b.Questions[q.ID]
	switch {
	case q.ID == "":
		return fmt.Errorf("a question has no id")
	case len(q.References) == 0:
		return fmt.Errorf("question %s has no reference answer", q.ID)
	case longest > maxText:
		return fmt.Errorf("question %s has a text of %d bytes; the limit is %d", q.ID, longest, maxText)
	case seen && (earlier.Text != q.Text || !slices.Equal(earlier.References, q.References)):
		return fmt.Errorf("question %s appeared before with another text or other references", q.ID)
	}
	b.Questions[q.ID] = q
	return nil
}

// addAnswer adds an answer from a file to a test set, or to "train". One with no label goes to Ungraded.
func (b *builder) addAnswer(split string, a Answer, file string) error {
	a.Text = strings.TrimSpace(a.Text)
	a.Label = strings.ToLower(strings.TrimSpace(a.Label))
	earlier, seen := b.fileOf[a.ID]
	switch {
	case a.ID == "":
		return fmt.Errorf("an answer to question %s has no id", a.Question)
	case seen:
		return fmt.Errorf("answer %s is also in %s", a.ID, earlier)
	case len(a.Text) > maxText:
		return fmt.Errorf("answer %s has %d bytes; the limit is %d", a.ID, len(a.Text), maxText)
	case a.Label != "" && !slices.Contains(b.Labels, a.Label):
		return fmt.Errorf("answer %s has the label %q; the labels are %s", a.ID, a.Label, strings.Join(b.Labels, ", "))
	}
	b.fileOf[a.ID] = file
	if a.Label == "" {
		b.Ungraded = append(b.Ungraded, a)
		return nil
	}
	b.put(split, a)
	return nil
}
