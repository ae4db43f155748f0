package stored

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"runexp/data"
	"runexp/experiments/internal/config"
	"runexp/experiments/internal/plan"
	"runexp/grader"
	"runexp/internal/store"
	"runexp/results"
)

// This file loads and pins the grades of single annotators. They are a record beside a data set's copy, so a data set
// has the same id whoever is named, and variants that name different people share its splits.

// An annotatorsRecord is the store's copy of a data set's annotators.
type annotatorsRecord struct {
	Annotators []data.Annotator `json:"annotators"`
}

// namedAnnotators returns everyone whom a variant trains on at a place.
func namedAnnotators(c *config.Config, place grader.Place) (names []string) {
	for _, v := range c.Variants {
		if slices.ContainsFunc(v.Sets, func(p grader.Place) bool { return p.Resolved == place.Resolved }) {
			names = append(names, v.Annotators...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// addAnnotators gives the data at a place its annotators. If the data is the store's copy, so are they, and the files
// are read only for people whom the config names and the store lacks.
func (l *loader) addAnnotators(
	ctx context.Context, v *config.Variant, place grader.Place, sets []plan.Dataset, copied bool,
) error {
	names := namedAnnotators(l.config, place)
	if len(sets) != 1 {
		if len(names) > 0 {
			return fmt.Errorf("data.annotators needs one data set at each path, and %s has %d", place.Written, len(sets))
		}
		return nil
	}
	key := strings.Join(append([]string{dataKey(v, place), "by annotator"}, names...), " ")
	var record *annotatorsRecord
	if copied && len(l.pinned[key]) == 1 {
		var err error
		record, err = store.Dataset[annotatorsRecord](l.store, l.pinned[key][0])
		if err != nil && !errors.Is(err, store.ErrMissing) && !errors.Is(err, store.ErrDamaged) {
			return err
		}
	}
	if record == nil && (!copied || len(names) > 0) {
		people, err := l.readAnnotators(ctx, v, place, sets[0].Dataset, names)
		if err != nil {
			return fmt.Errorf("data.annotators: %w", err)
		}
		record = &annotatorsRecord{people}
	}
	if record != nil && len(record.Annotators) > 0 {
		sets[0].Annotators = record.Annotators
		l.annotators[key] = record
	}
	return nil
}

// readAnnotators reads a copy's data again if it looks like a sheet, since a copy of a folder does too.
func (l *loader) readAnnotators(
	ctx context.Context, v *config.Variant, place grader.Place, d *data.Dataset, names []string,
) ([]data.Annotator, error) {
	reading := v.Reading.Resolved
	if l.options.StoredData && len(names) > 0 && d.IsSheet() {
		fresh, err := reading.Load(ctx, place.Resolved, l.options.Download)
		if err != nil {
			return nil, err
		}
		d = fresh[0]
	}
	return reading.Annotators(ctx, place.Resolved, d, names, l.options.Download)
}

// pinAnnotators copies those that were loaded into the store, and names them in the manifest.
func (e *Experiment) pinAnnotators() error {
	for key, record := range e.data.annotators {
		id := store.ID(record)
		e.Manifest.Data[key] = []string{id}
		if err := e.Store.PutDataset(id, record); err != nil {
			return err
		}
	}
	return nil
}

// AnnotatorIDs returns the names of the store's copies of the annotators that were loaded.
func (e *Experiment) AnnotatorIDs() (ids []string) {
	for _, record := range e.data.annotators {
		ids = append(ids, store.ID(record))
	}
	slices.Sort(ids)
	return ids
}

// opinionsOf returns each annotator's grades of a corpus's test sets, or nil unless there are two people.
func opinionsOf(c *plan.Corpus) (all []results.Opinions) {
	if len(c.Annotators) < 2 {
		return nil
	}
	for _, person := range c.Annotators {
		grades := map[string][]string{}
		for split, set := range c.TestSets {
			for _, a := range set.Answers {
				grades[split] = append(grades[split], person.Grades[a.ID])
			}
		}
		all = append(all, results.Opinions{Annotator: person.Name, Grades: grades})
	}
	return all
}
