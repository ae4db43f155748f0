package crossencoder

import (
	"fmt"
	"slices"

	"runexp/grader"
	"runexp/models"
	"runexp/sampling"
	"runexp/train"
)

// A content is all that decides how an answer is read.
type content struct {
	question *grader.Question
	text     string
}

// An exampleCache has tokenized answers, with no target and no graded references.
type exampleCache map[content]models.Example

// An input turns answers into a model's examples.
type input struct {
	checkpoint *models.Checkpoint
	metadata   models.Metadata
	cache      exampleCache // nil where each answer is read only once
	precision  train.Precision
}

// example pairs an answer with its question's references, and then with the graded ones.
func (in input) example(c content) models.Example {
	q := c.question
	template := in.metadata.Template
	texts := models.Texts{Question: q.Text, Answer: c.text, Reference: q.References[0]}
	example, cached := in.cache[c]
	if !cached {
		example, _ = in.checkpoint.Encode(template, texts, "") // with no label there is no error
		example = in.checkpoint.WithReferences(example, template, texts, q.References[1:])
		if in.cache != nil {
			in.cache[c] = example
		}
	}
	graded, found := in.metadata.Graded[q.ID]
	if !found || graded.Question != q.Text {
		return example
	}
	return in.checkpoint.WithReferences(example, template, texts, sampling.FurtherReferences(c.text, graded.Answers))
}

// labelled returns examples with their targets.
func (in input) labelled(answers []grader.Graded) ([]models.Example, error) {
	examples := make([]models.Example, len(answers))
	for i, a := range answers {
		target, err := in.target(a)
		if err != nil {
			return nil, err
		}
		example := in.example(content{a.Question, a.Text})
		example.Target = target
		example.Others = slices.Clone(example.Others) // the cache's stay as they are
		for j := range example.Others {
			example.Others[j].Target = target
		}
		examples[i] = example
	}
	return examples, nil
}

func (in input) target(a grader.Graded) (float32, error) {
	if scale := a.Question.Scale; scale != nil {
		return in.checkpoint.Aim(scale.Share(a.Score)), nil
	}
	class := slices.Index(in.checkpoint.Labels, a.Label)
	if class < 0 {
		return 0, fmt.Errorf("%s, answer %s: the model has no class for the label %q", a.Question.Dataset, a.ID, a.Label)
	}
	return float32(class), nil
}
