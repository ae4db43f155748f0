// Package store keeps what experiments produce as versioned JSON files. A record
// is named by a hash of what it follows from and is written atomically, so
// configs share a store, and two stores merge by copying one over the other.
package store

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"runexp/internal/atomicfile"
)

// Version is that of every record's format.
const Version = 1

// The reasons why a record cannot be read, besides the file system's.
var (
	ErrMissing = fs.ErrNotExist
	ErrDamaged = errors.New("is damaged")
)

// A Store is the folder that --out names.
type Store struct{ Dir string }

// ID names the record that follows from the parts.
func ID(parts ...any) string {
	text, err := json.Marshal(parts)
	if err != nil {
		panic(err) // callers pass only plain data
	}
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:10])
}

// RunFile is the place of a run's record, as Path takes it. So are the two below.
func RunFile(id string) string { return "runs/" + id + ".json" }

// SetFile is the place of a set's record.
func SetFile(id string) string { return "sets/" + id + ".json" }

// DataFile is the place of a data set's copy.
func DataFile(id string) string { return "data/" + id + ".json" }

// An EvaluationName is all that tells one evaluation from another.
type EvaluationName struct {
	Run   string
	Epoch int
	Set   string
	Int8  bool
}

// File returns its place.
func (n EvaluationName) File() string {
	if n.Int8 {
		return fmt.Sprintf("evaluations/%s-%d-%s-int8.json", n.Run, n.Epoch, n.Set)
	}
	return fmt.Sprintf("evaluations/%s-%d-%s.json", n.Run, n.Epoch, n.Set)
}

// File returns its place.
func (e *Evaluation) File() string { return EvaluationName{e.Run, e.Epoch, e.Set, e.Int8}.File() }

// Path returns a place inside the shared part of the store.
func (s Store) Path(parts ...string) string {
	return filepath.Join(s.Dir, "_store", filepath.Join(parts...))
}

// List returns the files in one of the store's folders.
func (s Store) List(folder string) (names []string) {
	files, _ := os.ReadDir(s.Path(folder)) // there may be none yet
	for _, f := range files {
		names = append(names, f.Name())
	}
	return names
}

// Run reads a run.
func (s Store) Run(id string) (*Run, error) { return read[Run](s.Path(RunFile(id))) }

// PutRun writes a run, unless another worker has.
func (s Store) PutRun(r *Run) error { return s.put(r.File(), r) }

// Evaluation reads an evaluation.
func (s Store) Evaluation(n EvaluationName) (*Evaluation, error) {
	return read[Evaluation](s.Path(n.File()))
}

// HasEvaluation is quick, and takes a damaged record for a good one.
func (s Store) HasEvaluation(n EvaluationName) bool {
	_, err := os.Stat(s.Path(n.File()))
	return err == nil
}

// PutEvaluation writes an evaluation.
func (s Store) PutEvaluation(e *Evaluation) error { return s.put(e.File(), e) }

// Set reads a set.
func (s Store) Set(id string) (*Set, error) { return read[Set](s.Path(SetFile(id))) }

// PutSet writes a set.
func (s Store) PutSet(id string, set *Set) error { return s.put(SetFile(id), set) }

// Dataset reads the copy of a data set, whose type is package data's.
func Dataset[T any](s Store, id string) (*T, error) { return read[T](s.Path(DataFile(id))) }

// PutDataset keeps a copy of a data set.
func (s Store) PutDataset(id string, dataset any) error { return s.put(DataFile(id), dataset) }

// Manifest reads an experiment's manifest.
func (s Store) Manifest(name string) (*Manifest, error) { return read[Manifest](s.manifestPath(name)) }

// PutManifest writes an experiment's manifest.
func (s Store) PutManifest(name string, m *Manifest) error { return replace(s.manifestPath(name), m) }

func (s Store) manifestPath(name string) string { return filepath.Join(s.Dir, name, "manifest.json") }

func (s Store) put(file string, record any) error {
	text, err := Encode(record, Version)
	if err != nil {
		return fmt.Errorf("%s: %w", s.Path(file), err)
	}
	_, err = s.PutEncoded(file, text)
	return err
}

// PutEncoded writes a record that is in its envelope, and reports whether it did. An intact record stays as it is.
func (s Store) PutEncoded(file string, text []byte) (written bool, err error) {
	return putOnce(s.Path(file), text)
}

func putOnce(path string, text []byte) (written bool, err error) {
	_, err = read[struct{}](path)
	switch {
	case errors.Is(err, ErrDamaged):
		err = atomicfile.Write(path, text)
	case errors.Is(err, ErrMissing):
		err = atomicfile.Create(path, text)
		if errors.Is(err, fs.ErrExist) {
			return false, nil
		}
	default:
		return false, atomicfile.Failed(path, err)
	}
	return err == nil, err
}

func replace(path string, record any) error {
	text, err := Encode(record, Version)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return atomicfile.Write(path, text)
}

func read[T any](path string) (*T, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Decode[T](path, text, Version)
}
