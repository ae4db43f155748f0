// Package frozen reads answers with frozen models, and keeps what it has read on disk, by model and text.
package frozen

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"runexp/grader"
	"runexp/internal/compute"
	"runexp/internal/hub"
	"runexp/internal/lists"
	"runexp/models"
	"runexp/train"
)

// version is part of the cache's path. Raise it with any change to what a vector holds.
const version = 1

// chunkSize is how many vectors are computed between two writes to the cache, unless their shelves are large.
const chunkSize = 512

// A Host is what a model needs of its surroundings.
type Host struct {
	Device func() compute.Device
	// Progress, if set, is told how many of the vectors that the cache lacked have been computed.
	Progress func(done, total int)
	Note     func(format string, args ...any)
}

// HostOf returns the host that a learner's resources give to a model with some name.
func HostOf(r grader.Resources, name string) Host {
	host := Host{Device: r.Device, Note: r.Note}
	if r.Progress != nil {
		task := "reading with " + filepath.Base(name)
		host.Progress = func(done, total int) { r.Progress(task, done, total) }
	}
	return host
}

// A model computes vectors of one width, each only once. Its weights are loaded only while it does.
type model struct {
	checkpoint *models.Checkpoint
	host       Host
	kind       string
	width      int
	compute    func(context.Context, *train.Trainer, []models.Example) ([][]float32, error)

	cache    *cache
	readOnly bool // a write to the cache has failed
}

// A request is for one vector.
type request struct {
	shelf, key key
	encode     func() models.Example
}

// vectors returns each request's vector, which the caller must not change.
func (m *model) vectors(ctx context.Context, requests []request) ([][]float32, error) {
	if m.cache == nil {
		precision := m.host.Device().Info().Precision
		name := fmt.Sprintf("%.20s-%s-%s-%d.%d", m.checkpoint.Digest, m.kind, precision, compute.Numerics, version)
		dir := filepath.Join(hub.UserCache(), "runexp", "features", name)
		m.cache = &cache{dir: dir, width: m.width, shelves: map[key]map[key][]float32{}}
	}
	if err := m.fill(ctx, m.lacking(requests)); err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(requests))
	for i, r := range requests {
		vectors[i] = m.cache.shelf(r.shelf)[r.key]
	}
	return vectors, nil
}

// lacking returns the requests that the cache cannot answer, each once, with a shelf's together.
func (m *model) lacking(requests []request) []request {
	seen := map[[2]key]bool{}
	lacking := lists.Filter(requests, func(r request) bool {
		id := [2]key{r.shelf, r.key}
		isNew := m.cache.shelf(r.shelf)[r.key] == nil && !seen[id]
		if isNew {
			seen[id] = true
		}
		return isNew
	})
	slices.SortStableFunc(lacking, func(a, b request) int { return slices.Compare(a.shelf[:], b.shelf[:]) })
	return lacking
}

func (m *model) fill(ctx context.Context, requests []request) error {
	if len(requests) == 0 {
		return nil
	}
	trainer, err := train.NewFor(ctx, m.checkpoint, m.host.Device(), &train.Settings{})
	if err != nil {
		return err
	}
	defer trainer.Close()
	if err := trainer.Reset(0); err != nil {
		return err
	}
	unsaved := map[key]int{} // vectors, by shelf
	defer func() { m.save(unsaved, 0) }()
	done := 0
	for chunk := range slices.Chunk(requests, chunkSize) {
		examples := make([]models.Example, len(chunk))
		for i, r := range chunk {
			examples[i] = r.encode()
		}
		vectors, err := m.compute(ctx, trainer, examples)
		if err != nil {
			return err
		}
		for i, r := range chunk {
			if slices.ContainsFunc(vectors[i], notFinite) {
				return errors.New("the model's outputs are not numbers; its weights are damaged")
			}
			m.cache.shelf(r.shelf)[r.key] = vectors[i]
			unsaved[r.shelf]++
		}
		m.save(unsaved, 0.1) // so that a large shelf is not written again for every chunk
		done += len(chunk)
		if m.host.Progress != nil {
			m.host.Progress(done, len(requests))
		}
	}
	return nil
}

func notFinite(x float32) bool { return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) }

// save writes the shelves of which at least some share is new. Grading goes on without a cache that cannot be written.
func (m *model) save(unsaved map[key]int, share float64) {
	for shelf, n := range unsaved {
		if m.readOnly || float64(n) < share*float64(len(m.cache.shelf(shelf))) {
			continue
		}
		delete(unsaved, shelf)
		if err := m.cache.save(shelf); err != nil {
			m.readOnly = true
			m.host.Note("the features are not being cached, so the next command computes them again: %v", err)
		}
	}
}

// Normalize gives a vector the length 1, unless it is 0.
func Normalize(v []float32) {
	var sum float64
	for _, x := range v {
		sum += float64(x) * float64(x)
	}
	if sum == 0 {
		return
	}
	for i := range v {
		v[i] = float32(float64(v[i]) / math.Sqrt(sum))
	}
}
