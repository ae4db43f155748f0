package crossencoder

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"runexp/grader"
	"runexp/grader/internal/grades"
	"runexp/internal/compute"
	"runexp/internal/lists"
	"runexp/models"
	"runexp/train"
)

// chunkSize is how many answers are tokenized at a time. It bounds memory, and still fills a GPU.
const chunkSize = 512

// A logitsFunc gives a model's outputs, as train.Trainer's Predict does.
type logitsFunc func(ctx context.Context, examples []models.Example) ([]train.Logits, error)

// A model is the one path from answers to predictions, for experiments and for a teacher's sheet alike.
type model struct {
	input    input
	logits   logitsFunc
	trainer  *train.Trainer
	borrowed bool                  // the trainer is a training's, and stays open
	progress func(done, total int) // may be nil
}

// Load returns the grader that a checkpoint is as it stands, such as an exported one. It tells progress, if given,
// how many different answers it has read.
func Load(
	ctx context.Context, c *models.Checkpoint, metadata models.Metadata, d compute.Device, progress func(done, total int),
) (grader.Grader, error) {
	m, err := load(ctx, input{checkpoint: c, metadata: metadata}, d, train.Settings{})
	if err != nil {
		return nil, err
	}
	m.progress = progress
	return m, nil
}

// load puts the checkpoint's own weights on a device, for a training with some settings.
func load(ctx context.Context, in input, d compute.Device, s train.Settings) (*model, error) {
	trainer, err := train.NewFor(ctx, in.checkpoint, d, &s)
	if err != nil {
		return nil, err
	}
	if err := trainer.Reset(s.Seed); err != nil {
		trainer.Close()
		return nil, err
	}
	return &model{input: in, logits: trainer.Predict, trainer: trainer}, nil
}

// Predict reads each different answer to a question once.
func (m *model) Predict(ctx context.Context, answers []grader.Answer) ([]grader.Prediction, error) {
	contentOf := func(a grader.Answer) content { return content{a.Question, a.Text} }
	contents := lists.Distinct(answers, contentOf)
	found := make(map[content]grader.Prediction, len(contents))
	for chunk := range slices.Chunk(contents, chunkSize) {
		if err := m.predict(ctx, chunk, found); err != nil {
			return nil, err
		}
		if m.progress != nil {
			m.progress(len(found), len(contents))
		}
	}
	predictions := make([]grader.Prediction, len(answers))
	for i, a := range answers {
		predictions[i] = found[contentOf(a)]
	}
	return predictions, nil
}

func (m *model) predict(ctx context.Context, contents []content, into map[content]grader.Prediction) error {
	examples := make([]models.Example, len(contents))
	for i, c := range contents {
		examples[i] = m.input.example(c)
	}
	logits, err := m.logits(ctx, examples)
	if err != nil {
		return err
	}
	for i, c := range contents {
		grade, err := grades.OfLogits(m.input.checkpoint, logits[i], c.question.Scale, m.input.metadata.Spread)
		if err != nil {
			return err
		}
		into[c] = grader.Prediction{Grade: grade, Truncated: examples[i].Truncated, Imitates: examples[i].Imitates}
	}
	return nil
}

// Save writes a Hugging Face folder.
func (m *model) Save(dir string) error {
	if err := m.trainer.Export(dir); err != nil {
		return err
	}
	return m.input.metadata.Write(dir)
}

func isExport(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, models.MetadataFile))
	return err == nil
}

func (m *model) Close() error {
	if !m.borrowed {
		m.trainer.Close()
	}
	return nil
}
