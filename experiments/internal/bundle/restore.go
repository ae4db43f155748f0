package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"runexp/internal/store"
	"runexp/results"
)

// Restore merges the bundle's records into a store, and its manifest into that of the experiment with a name.
// It returns how many records were new and how many the store had. It checks everything before it writes.
func (b *Bundle) Restore(ctx context.Context, s store.Store, name string) (added, held int, err error) {
	if b.index.Lean {
		return 0, 0, b.refuse(errors.New("it was made with --lean, so it serves only for reports; run its config again"))
	}
	records, manifest, err := b.checkedRecords()
	if err != nil {
		return 0, 0, b.refuse(err)
	}
	if _, err := b.mergedManifest(s, name, manifest); err != nil {
		return 0, 0, err
	}
	claim, err := s.AwaitManifest(ctx, name)
	if err != nil {
		return 0, 0, err
	}
	defer claim.Release(false)
	merged, err := b.mergedManifest(s, name, manifest) // again, now that no worker can change it
	if err != nil {
		return 0, 0, err
	}
	for _, file := range records {
		written, err := s.PutEncoded(file, b.files[storeFolder+file])
		if err != nil {
			return 0, 0, err
		}
		if written {
			added++
		}
	}
	return added, len(records) - added, s.PutManifest(name, merged)
}

// checkedRecords returns the places of the records in a store, and the manifest.
func (b *Bundle) checkedRecords() ([]string, *store.Manifest, error) {
	u, err := b.newUnpacker()
	if err != nil {
		return nil, nil, err
	}
	if _, err := u.experiment(results.Config{}); err != nil {
		return nil, nil, err
	}
	var records []string
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		file, isRecord := strings.CutPrefix(name, storeFolder)
		if !isRecord {
			continue
		}
		if _, err := store.Decode[struct{}](name, b.files[name], store.Version); err != nil {
			return nil, nil, err
		}
		records = append(records, file)
	}
	manifest, err := store.Decode[store.Manifest](manifestFile, b.files[manifestFile], store.Version)
	return records, manifest, err
}

// mergedManifest refuses two experiments whose runs have different names, since neither would find the other's.
func (b *Bundle) mergedManifest(s store.Store, name string, theirs *store.Manifest) (*store.Manifest, error) {
	ours, err := s.Manifest(name)
	if errors.Is(err, store.ErrMissing) || errors.Is(err, store.ErrDamaged) {
		return theirs, nil
	}
	if err != nil {
		return nil, err
	}
	if conflict := conflictOf(ours, theirs); conflict != "" {
		return nil, b.refuse(fmt.Errorf("%s in %s has %s, so their runs do not combine; restore it under another --out",
			name, s.Dir, conflict))
	}
	return &store.Manifest{
		Precision: cmp.Or(ours.Precision, theirs.Precision),
		GPU:       cmp.Or(ours.GPU, theirs.GPU),
		Fallback:  ours.Fallback && theirs.Fallback,
		Rules:     max(ours.Rules, theirs.Rules),
		Models:    union(theirs.Models, ours.Models),
		Data:      union(theirs.Data, ours.Data),
	}, nil
}

func conflictOf(ours, theirs *store.Manifest) string {
	if ours.Precision != "" && theirs.Precision != "" && ours.Precision != theirs.Precision {
		return fmt.Sprintf("the precision %s and the bundle %s", ours.Precision, theirs.Precision)
	}
	for _, key := range slices.Sorted(maps.Keys(theirs.Models)) {
		if model, pinned := ours.Models[key]; pinned && model.Digest != theirs.Models[key].Digest {
			return "other files for the model " + key
		}
	}
	for _, key := range slices.Sorted(maps.Keys(theirs.Data)) {
		if ids, pinned := ours.Data[key]; pinned && !slices.Equal(ids, theirs.Data[key]) {
			return "other content for the data " + key
		}
	}
	return ""
}

// union takes b's value for a key that both have.
func union[V any](a, b map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, a)
	maps.Copy(all, b)
	return all
}
