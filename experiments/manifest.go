package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"runexp/internal/compute"
	"runexp/internal/config"
	"runexp/internal/devices"
	"runexp/internal/store"
	"runexp/internal/table"
	"runexp/models"
)

func (e *experiment) readManifest() (err error) {
	e.manifest, err = e.store.Manifest(e.config.Name)
	if e.pinned = err == nil; !e.pinned {
		e.manifest = &store.Manifest{Models: map[string]store.Model{}, Data: map[string][]string{}}
	}
	if e.config.Precision != compute.Auto {
		e.manifest.Precision = string(e.config.Precision)
	}
	if err = e.orAbsent(err); err != nil {
		return fmt.Errorf("--out %s: %w", e.Out, err)
	}
	return nil
}

// pin adds the models and the data to the stored manifest, and calls then, which
// may fix the precision. Of workers that start together, the first decides.
func (e *experiment) pin(ctx context.Context, then func() error) error {
	claim, err := e.store.Await(ctx, store.ID("manifest", e.config.Name))
	if err != nil {
		return err
	}
	defer claim.Release(false)
	mine := e.manifest.Models
	if err := e.readManifest(); err != nil {
		return err
	}
	stored, _ := e.store.Manifest(e.config.Name)
	for _, c := range e.trained() {
		for _, key := range []string{pinKey(c.variant.Model), c.pinKey()} {
			e.manifest.Models[key] = mine[key]
		}
	}
	for name, sets := range e.datasets {
		e.manifest.Data[name] = nil
		for _, d := range sets {
			e.manifest.Data[name] = append(e.manifest.Data[name], d.id)
			err = cmp.Or(err, e.store.PutDataset(d.id, d.Dataset))
		}
	}
	if err == nil {
		err = then()
	}
	if err == nil && !reflect.DeepEqual(stored, e.manifest) {
		err = e.store.PutManifest(e.config.Name, e.manifest)
	}
	return err
}

// Fetch downloads all that a config needs and pins it, so that running it needs no network.
func Fetch(ctx context.Context, o Options) error {
	e, err := fetch(ctx, o)
	if err != nil {
		return err
	}
	t := table.New("Fetched for "+e.config.Name, "What", "Pinned to")
	for _, key := range slices.Sorted(maps.Keys(e.manifest.Models)) {
		m := e.manifest.Models[key]
		t.Add(key, cmp.Or(m.Revision, m.Digest))
	}
	for _, name := range slices.Sorted(maps.Keys(e.datasets)) {
		t.Add(name, strings.Join(e.manifest.Data[name], " "))
	}
	_, err = io.WriteString(o.Results, t.Text())
	return err
}

// fetch leaves "auto" to the first worker, since a login node has no GPU.
func fetch(ctx context.Context, o Options) (*experiment, error) {
	e, err := open(ctx, o, reading{})
	if err == nil {
		err = e.openModels(ctx, true)
	}
	if err != nil {
		return nil, err
	}
	return e, e.pin(ctx, func() error { return nil })
}

// pinKey has all that a config says of a model.
func pinKey(m config.Model) string {
	key := m.Written
	if m.Revision != "" {
		key += "@" + m.Revision
	}
	if len(m.Classes) > 0 {
		key += fmt.Sprint(" ", m.Classes)
	}
	return key
}

// openDevice keeps the precision that "auto" meant the first time.
func (e *experiment) openDevice() (compute.Device, error) {
	device, err := devices.Open(e.Device, compute.Precision(cmp.Or(e.manifest.Precision, string(compute.Auto))), e.note)
	if err == nil {
		e.manifest.Precision = string(device.Info().Precision)
	}
	return device, err
}

// openModels keeps the revision that a hub id meant the first time.
func (e *experiment) openModels(ctx context.Context, weights bool) error {
	opened, headed, systems := map[string]*models.Checkpoint{}, map[string]*models.Checkpoint{}, map[string]*system{}
	for _, c := range e.trained() {
		v, base, key := c.variant, pinKey(c.variant.Model), c.pinKey()
		var err error
		if m := v.Model; opened[base] == nil {
			opened[base], err = models.Open(ctx, models.Source{
				Name: m.Resolved, Revision: cmp.Or(e.manifest.Models[base].Revision, m.Revision), Classes: m.Classes,
				SkipWeights: !weights, Progress: e.Download,
			})
			if err == nil {
				e.manifest.Models[base] = pinOf(m, opened[base])
			}
		}
		if err == nil && headed[key] == nil {
			headed[key], err = e.addHead(c, opened[base])
		}
		if errors.Is(err, context.Canceled) {
			return err
		} else if err != nil {
			return v.ErrorAt("model.name", err)
		}
		same := fmt.Sprintf("%s %#v", key, v.Template)
		if systems[same] == nil {
			systems[same] = newSystem(e.manifest.Models[key], headed[key], v.Template)
		}
		if c.system, err = systems[same], checkFrozen(v, systems[same].size); err != nil {
			return err
		}
	}
	return nil
}

func pinOf(m config.Model, c *models.Checkpoint) store.Model {
	return store.Model{Name: m.Written, Revision: c.Revision, Digest: c.Digest, Labels: c.Labels, NewHead: c.NewHead}
}

// addHead fits a checkpoint to a cell's grades, and pins the result.
func (e *experiment) addHead(c *cell, base *models.Checkpoint) (*models.Checkpoint, error) {
	m := c.variant.Model
	headed, err := base.For(c.task())
	if err != nil {
		return nil, fmt.Errorf("%s, for %s: %w", m.Written, c.corpus.Name, err)
	}
	pin := pinOf(m, headed)
	if headed != base {
		pin.Task = new(c.task())
	}
	if e.manifest.Models[c.pinKey()] = pin; base.NewHead {
		e.note("%s has no classifier, so each seed starts a new one", m.Written)
	} else if headed.NewHead && c.train != nil {
		e.note("%s: a class with no NLI class starts from random weights; data.nli gives it one", c.corpus.Name)
	}
	return headed, nil
}
