// Package pinned opens checkpoints so that a name keeps meaning the same files throughout an experiment.
package pinned

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"runexp/grader"
	"runexp/internal/store"
	"runexp/models"
)

// Key names a checkpoint among an experiment's pins. It has all that the config says of it.
func Key(m grader.Model) string {
	key := m.Written
	if m.Revision != "" {
		key += "@" + m.Revision
	}
	if len(m.Classes) > 0 {
		key += fmt.Sprint(" ", m.Classes)
	}
	return key
}

// Open keeps the revision that a hub id meant when it was first pinned under a key, and the files that were read then.
func Open(ctx context.Context, key string, m grader.Model, r grader.Resources) (*models.Checkpoint, error) {
	source := sourceOf(m, r.Pinned(key), r)
	checkpoint, err := models.Open(ctx, source)
	if err != nil {
		checkpoint, err = outline(ctx, m, source, err, r)
	}
	if err != nil {
		return nil, err
	}
	r.Pin(key, PinOf(m, checkpoint))
	return checkpoint, nil
}

func sourceOf(m grader.Model, earlier grader.Pin, r grader.Resources) models.Source {
	files, _, _ := strings.Cut(earlier.Digest, modulesMark)
	return models.Source{
		Name:        m.Resolved,
		Revision:    cmp.Or(earlier.Revision, m.Revision),
		Digest:      files,
		Classes:     m.Classes,
		SkipWeights: r.Need < grader.NeedWeights,
		Progress:    r.Download,
	}
}

// outline stands in for a built-in model that could not be opened, if only its shape is needed. Otherwise it returns
// the cause.
func outline(
	ctx context.Context, m grader.Model, source models.Source, cause error, r grader.Resources,
) (*models.Checkpoint, error) {
	if r.Need != grader.NeedShape || ctx.Err() != nil || m.Revision != "" {
		return nil, cause
	}
	checkpoint := models.Outline(source)
	if _, err := os.Stat(source.Name); err == nil || checkpoint == nil { // a folder may have a built-in model's name
		return nil, cause
	}
	r.Note("%v\nThe plan takes the model's known size, and a token for each word. "+
		"Its runs get their names once it has been fetched.", cause)
	checkpoint.Digest = cmp.Or(checkpoint.Digest, grader.Unfetched+source.Name)
	return checkpoint, nil
}

// PinOf returns what a model's name has resolved to.
func PinOf(m grader.Model, c *models.Checkpoint) grader.Pin {
	pin := grader.Pin{Name: m.Written, Revision: c.Revision, Digest: c.Digest, Labels: c.Labels, NewHead: c.NewHead}
	pin.Task = (*store.Task)(c.Task())
	return pin
}
