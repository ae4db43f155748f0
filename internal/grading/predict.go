package grading

import (
	"context"
	"fmt"
	"slices"
	"time"

	"runexp/data"
	"runexp/internal/compute"
	"runexp/internal/devices"
	"runexp/internal/gradebook"
	"runexp/internal/scheme"
	"runexp/models"
	"runexp/sampling"
	"runexp/train"
)

// encode pairs an answer with the references that training did.
func (g *grader) encode(q *gradebook.Question, answer string) models.Example {
	question := data.Question{ID: q.ID}
	for _, text := range q.References {
		question.References = append(question.References, data.Reference{Text: text})
	}
	references := sampling.References(question, g.ReferenceSeed, g.AllReferences)
	if graded := g.Graded[q.ID]; graded.Question == q.Wording() {
		references = append(references, sampling.FurtherReferences(answer, graded.Answers)...)
	}
	texts := models.Texts{Question: q.Wording(), Answer: answer, Reference: references[0]}
	example, _ := g.Encode(g.Template, texts, "") // with no label there is no error
	return g.WithReferences(example, g.Template, texts, references[1:])
}

// predict grades the answers that are wanted.
func (g *grader) predict(ctx context.Context, j Job, m Machine, wanted func(*gradebook.Answer) bool) error {
	device, err := devices.Open(m.Device, compute.Auto, j.note)
	if err != nil {
		return err
	}
	defer device.Close()
	if err := g.predictOn(ctx, device, m.Progress, wanted); err != nil {
		return fmt.Errorf("%w: %w", ErrFailed, err)
	}
	return nil
}

// predictOn reads each different answer to a question once.
func (g *grader) predictOn(ctx context.Context, device compute.Device, progress func(string, float64, time.Duration), wanted func(*gradebook.Answer) bool) error {
	type content struct {
		question *gradebook.Question
		text     string
	}
	var distinct []content
	same := map[content][]int{}
	for i, a := range g.book.Answers {
		if key := (content{a.Question, a.Text}); a.Text != "" && wanted(&g.book.Answers[i]) {
			if same[key] = append(same[key], i); len(same[key]) == 1 {
				distinct = append(distinct, key)
			}
		}
	}
	trainer, err := train.New(ctx, g.Checkpoint, device)
	if err != nil {
		return err
	}
	defer trainer.Close()
	if err := trainer.Reset(0); err != nil {
		return err
	}
	g.grades, g.truncated = make([]scheme.Grade, len(g.book.Answers)), make([]bool, len(g.book.Answers))
	start, done := time.Now(), 0
	for chunk := range slices.Chunk(distinct, 256) {
		examples := make([]models.Example, len(chunk))
		for i, c := range chunk {
			examples[i] = g.encode(c.question, c.text)
		}
		logits, err := trainer.Predict(ctx, examples)
		for i := 0; err == nil && i < len(chunk); i++ {
			var grade scheme.Grade
			grade, err = g.Grade(logits[i], chunk[i].question.Scale, g.Spread)
			for _, answer := range same[chunk[i]] {
				g.grades[answer], g.truncated[answer] = grade, examples[i].Truncated
			}
		}
		if err != nil {
			return err
		}
		done += len(chunk)
		progress("grading", float64(done)/float64(len(distinct)), time.Since(start)/time.Duration(done)*time.Duration(len(distinct)-done))
	}
	return nil
}
