package grader

import (
	"context"

	"runexp/train"
)

// An Export is a saved grader that keeps the answers it learned from, so that it can learn from more.
type Export struct {
	// Spec has the grades that it gives, and how its references were chosen.
	Spec Spec
	// Graded are the answers that it learned from. Their ids need not be those of any sheet.
	Graded []Graded
	// Fit opens the very models that the grader was saved with, and fits it to some answers, such as its own Graded.
	Fit func(ctx context.Context, r Resources, precision train.Precision, graded []Graded) (Grader, error)
}
