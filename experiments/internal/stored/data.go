package stored

import (
	"context"
	"errors"
	"fmt"

	"runexp/data"
	"runexp/experiments/internal/config"
	"runexp/experiments/internal/plan"
	"runexp/grader"
	"runexp/internal/store"
)

// A loader reads each entry of data.sets once, from its files or from the store's copy.
type loader struct {
	options Options
	store   store.Store
	pinned  map[string][]string // the manifest's names of the copies
	loaded  map[string][]plan.Dataset

	config     *config.Config
	annotators map[string]*annotatorsRecord // by their key in the manifest
}

// dataKey names an entry of data.sets, as a variant reads it, in the manifest.
func dataKey(v *config.Variant, place grader.Place) string {
	reading := store.ID(v.Reading.Written)
	if reading == store.ID(data.Options{}) {
		return place.Written
	}
	return place.Written + " read as " + reading
}

// load takes the store's copy where it may. That of a released corpus always serves, so a node needs neither the
// network nor the login node's cache. A store that was restored from a bundle may have no copy.
func (l *loader) load(ctx context.Context, v *config.Variant, place grader.Place) ([]plan.Dataset, error) {
	key := dataKey(v, place)
	if l.loaded[key] != nil {
		return l.loaded[key], nil
	}
	var sets []plan.Dataset
	var copyErr error
	if l.options.StoredData || data.Downloaded(place.Resolved) {
		sets, copyErr = l.readCopies(key)
	}
	if len(sets) == 1 && !l.options.AsStored && v.Reading.Resolved.WantsOtherScores(sets[0].Dataset) {
		sets = nil // a migration: the copy is from when data.columns.grade was passed over
	}
	copied := sets != nil
	if sets == nil {
		sets = l.meanScores(ctx, v, place)
	}
	if sets == nil {
		var err error
		sets, err = l.readFiles(ctx, v, place)
		if err != nil && copyErr != nil && !errors.Is(copyErr, store.ErrMissing) {
			return nil, fmt.Errorf("%w, and %w", copyErr, err)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := l.addAnnotators(ctx, v, place, sets, copied); err != nil {
		return nil, err
	}
	l.loaded[key] = sets
	return sets, nil
}

// meanScores is a migration for a restored store with no copy of Mohler's data, from when data.columns.grade was
// passed over. It returns the data with the mean scores if the manifest names that, and otherwise nil.
func (l *loader) meanScores(ctx context.Context, v *config.Variant, place grader.Place) []plan.Dataset {
	pinned := l.pinned[dataKey(v, place)]
	reading := v.Reading.Resolved
	if !l.options.AsStored || len(pinned) != 1 || reading.Annotator() == "" {
		return nil
	}
	reading.Columns = nil
	loaded, err := reading.Load(ctx, place.Resolved, l.options.Download)
	if err != nil || len(loaded) != 1 || store.ID(loaded[0]) != pinned[0] {
		return nil // reading it as the config says will name any fault
	}
	return []plan.Dataset{{Dataset: loaded[0], ID: pinned[0]}}
}

func (l *loader) readCopies(key string) ([]plan.Dataset, error) {
	var sets []plan.Dataset
	for _, id := range l.pinned[key] {
		d, err := store.Dataset[data.Dataset](l.store, id)
		if err != nil {
			return nil, err
		}
		sets = append(sets, plan.Dataset{Dataset: d, ID: id})
	}
	return sets, nil
}

func (l *loader) readFiles(ctx context.Context, v *config.Variant, place grader.Place) ([]plan.Dataset, error) {
	loaded, err := v.Reading.Resolved.Load(ctx, place.Resolved, l.options.Download)
	if err != nil {
		return nil, err
	}
	var sets []plan.Dataset
	for _, d := range loaded {
		sets = append(sets, plan.Dataset{Dataset: d, ID: store.ID(d)})
		for _, note := range d.Notes {
			l.options.Note("%s", config.Front().Text(note))
		}
	}
	return sets, nil
}
