// Package frozen reads answers with frozen models, and keeps what it has read on disk, by model and text.
package frozen

import (
	"cmp"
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
	Device    func() compute.Device
	Precision train.Precision
	// Keep says to keep the weights on the device between calls, until Unload.
	Keep bool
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

// A model computes vectors of one width, each only once. Its weights are loaded only while it does, as a rule.
type model struct {
	checkpoint *models.Checkpoint
	host       Host
	kind       string
	width      int
	compute    computeFunc
	request    func(models.Texts) request // for the trial of int8

	trainer  *train.Trainer // nil between calls
	cache    *cache         // nil until the first call
	readOnly bool           // a write to the cache has failed
}

type computeFunc func(ctx context.Context, t *train.Trainer, all []models.Example, inInt8 bool) ([][]float32, error)

// A request is for one vector.
type request struct {
	shelf, key key
	encode     func() models.Example
}

// vectors returns each request's vector, which the caller must not change.
func (m *model) vectors(ctx context.Context, requests []request) ([][]float32, error) {
	if len(requests) == 0 {
		return nil, nil
	}
	if !m.host.Keep {
		defer m.Unload()
	}
	if m.cache == nil {
		chosen, err := m.choose(ctx)
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, err
		}
		m.cache = chosen
	}
	return m.vectorsIn(ctx, m.cache, requests, m.host.Progress)
}

// InInt8 reports whether the vectors so far were computed in int8.
func (m *model) InInt8() bool { return m.cache != nil && m.cache.inInt8 }

func (m *model) newCache(inInt8 bool) *cache {
	precision := string(m.host.Device().Info().Precision)
	if inInt8 {
		precision += "-int8"
	}
	name := fmt.Sprintf("%.20s-%s-%s-%d.%d", m.checkpoint.Digest, m.kind, precision, compute.Numerics, version)
	dir := filepath.Join(hub.UserCache(), "runexp", "features", name)
	return &cache{dir: dir, width: m.width, inInt8: inInt8, shelves: map[key]map[key][]float32{}}
}

// vectorsIn computes what a cache lacks. progress may be nil.
func (m *model) vectorsIn(
	ctx context.Context, c *cache, requests []request, progress func(done, total int),
) ([][]float32, error) {
	if err := m.fill(ctx, c, c.lacking(requests), progress); err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(requests))
	for i, r := range requests {
		vectors[i] = c.shelf(r.shelf)[r.key]
	}
	return vectors, nil
}

// lacking returns the requests that the cache cannot answer, each once, with a shelf's together.
func (c *cache) lacking(requests []request) []request {
	seen := map[[2]key]bool{}
	lacking := lists.Filter(requests, func(r request) bool {
		id := [2]key{r.shelf, r.key}
		isNew := c.shelf(r.shelf)[r.key] == nil && !seen[id]
		if isNew {
			seen[id] = true
		}
		return isNew
	})
	slices.SortStableFunc(lacking, func(a, b request) int { return slices.Compare(a.shelf[:], b.shelf[:]) })
	return lacking
}

// load puts the weights on the device, unless they are there.
func (m *model) load(ctx context.Context) (err error) {
	if m.trainer != nil {
		return nil
	}
	m.trainer, err = train.NewFor(ctx, m.checkpoint, m.host.Device(), &train.Settings{})
	if err == nil {
		err = m.trainer.Reset(0)
	}
	if err != nil {
		m.Unload()
	}
	return err
}

// Unload frees the weights.
func (m *model) Unload() {
	if m.trainer != nil {
		m.trainer.Close()
	}
	m.trainer = nil
}

func (m *model) fill(ctx context.Context, c *cache, requests []request, progress func(done, total int)) error {
	if len(requests) == 0 {
		return nil
	}
	if err := m.load(ctx); err != nil {
		return err
	}
	unsaved := map[key]int{} // vectors, by shelf
	defer func() { m.save(c, unsaved, 0) }()
	done := 0
	for chunk := range slices.Chunk(requests, chunkSize) {
		examples := make([]models.Example, len(chunk))
		for i, r := range chunk {
			examples[i] = r.encode()
		}
		vectors, err := m.compute(ctx, m.trainer, examples, c.inInt8)
		if err != nil {
			return err
		}
		for i, r := range chunk {
			if slices.ContainsFunc(vectors[i], notFinite) {
				return errors.New("the model's outputs are not numbers; its weights are damaged")
			}
			c.shelf(r.shelf)[r.key] = vectors[i]
			unsaved[r.shelf]++
		}
		m.save(c, unsaved, 0.1) // so that a large shelf is not written again for every chunk
		done += len(chunk)
		if progress != nil {
			progress(done, len(requests))
		}
	}
	return nil
}

func notFinite(x float32) bool { return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) }

// save writes the shelves of which at least some share is new. Grading goes on without a cache that cannot be written.
func (m *model) save(c *cache, unsaved map[key]int, share float64) {
	for shelf, n := range unsaved {
		if m.readOnly || float64(n) < share*float64(len(c.shelf(shelf))) {
			continue
		}
		delete(unsaved, shelf)
		if err := c.save(shelf); err != nil {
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
