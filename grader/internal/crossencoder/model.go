package crossencoder

import (
	"cmp"
	"context"
	"math"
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

// A model is the one path from answers to predictions, for experiments and for a teacher's sheet alike.
type model struct {
	input    input
	guard    train.Guard // its Int8 is nil if the model reads exactly, and its Lead is unset
	trainer  *train.Trainer
	borrowed bool                  // the trainer is a training's, and stays open
	progress func(done, total int) // may be nil
}

// Load returns the grader that a checkpoint is as it stands, such as an exported one. It tells progress, if given,
// how many different answers it has read.
func Load(
	ctx context.Context,
	c *models.Checkpoint,
	metadata models.Metadata,
	d compute.Device,
	precision train.Precision,
	progress func(done, total int),
) (grader.Grader, error) {
	m, err := load(ctx, input{checkpoint: c, metadata: metadata, precision: precision}, d, train.Settings{})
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
	return newModel(in, trainer, trainer.Predict, trainer.PredictInt8), nil
}

func newModel(in input, trainer *train.Trainer, exact, inInt8 train.PredictFunc) *model {
	m := &model{input: in, trainer: trainer, guard: train.Guard{Exact: exact, Insist: in.precision == train.Int8}}
	if trainer.Rounds(precisionFor(in.checkpoint, in.precision)) {
		m.guard.Int8 = inInt8
	}
	return m
}

// precisionFor keeps auto from reading scores in int8. Every score lies near an edge between two steps, so the guard
// would read about a third again and still miss some. Nor could it keep a correlation, which takes unrounded scores.
func precisionFor(c *models.Checkpoint, asked train.Precision) train.Precision {
	if c.Scores && asked == train.Auto {
		return train.Exact
	}
	return asked
}

// Predict reads each different answer to a question once.
func (m *model) Predict(ctx context.Context, answers []grader.Answer) ([]grader.Prediction, error) {
	contentOf := func(a grader.Answer) content { return content{a.Question, a.Text} }
	contents := lists.Distinct(answers, contentOf)
	if m.guard.Int8 != nil { // so that the order of a sheet's rows does not decide which are read again
		slices.SortStableFunc(contents, func(a, b content) int {
			return cmp.Or(cmp.Compare(a.question.ID, b.question.ID), cmp.Compare(a.text, b.text))
		})
	}
	found := make(map[content]grader.Prediction, len(contents))
	for _, chunk := range lists.EvenChunks(contents, train.ChunkSize) {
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
	gradeOf := func(i int, logits train.Logits) (grader.Grade, error) {
		return grades.OfLogits(m.input.checkpoint, logits, contents[i].question.Scale, m.input.metadata.Spread)
	}
	guard := m.guard
	guard.Lead = func(i int, graded, under train.Logits) float64 {
		of, err := gradeOf(i, graded)
		in, otherErr := gradeOf(i, under)
		if err != nil || otherErr != nil {
			return math.NaN() // the exact reading decides
		}
		return grades.Lead(of, in, contents[i].question.Scale)
	}
	logits, rounded, err := guard.Predict(ctx, examples)
	if err != nil {
		return err
	}
	for i, c := range contents {
		grade, err := gradeOf(i, logits[i])
		if err != nil {
			return err
		}
		e := examples[i]
		into[c] = grader.Prediction{Grade: grade, Truncated: e.Truncated, Imitates: e.Imitates, Int8: rounded[i]}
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
