package kinds

import (
	"context"

	"runexp/grader"
	"runexp/grader/internal/crossencoder"
	"runexp/grader/internal/instant"
	"runexp/internal/compute"
	"runexp/models"
	"runexp/train"
)

// This file says which kind does each job for a teacher, who has no config to name one in.

// NewAsker returns a learner that is quick enough to be fitted after each grade, and whose graders choose the answers
// to grade next. It is a grader.Opener. It reads with the spec's NLI model and a sentence encoder, which is the usual
// one if embeddings is "". scoredOn are the corpora that its prior must not have seen. strong may be nil.
func NewAsker(s grader.Spec, embeddings string, scoredOn []string, strong *StrongReader) (grader.Learner, error) {
	return instant.ForTeacher(s, embeddings, scoredOn, strong)
}

// A StrongReader reads again what an asker's first model is unsure of.
type (
	StrongReader  = instant.StrongReader
	StrongOptions = instant.StrongOptions
)

// NewStrongReader returns one that several askers may share, in turn.
func NewStrongReader(o StrongOptions, r grader.Resources) *StrongReader {
	return instant.NewStrongReader(o, r)
}

// IsExport reports whether a folder is one for ReadExport. Any other model is a checkpoint, for LoadCheckpoint.
func IsExport(dir string) bool { return instant.IsExport(dir) }

// ReadExport reads a saved grader that can go on learning. Its graders choose answers too.
func ReadExport(dir string) (*grader.Export, error) { return instant.ReadExport(dir) }

// LoadCheckpoint returns the grader that a checkpoint is as it stands. It tells progress, if given, how many different
// answers it has read.
func LoadCheckpoint(
	ctx context.Context,
	c *models.Checkpoint,
	metadata models.Metadata,
	d compute.Device,
	precision train.Precision,
	progress func(done, total int),
) (grader.Grader, error) {
	return crossencoder.Load(ctx, c, metadata, d, precision, progress)
}
