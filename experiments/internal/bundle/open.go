package bundle

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"

	"runexp/internal/store"
)

// The limits of a bundle, unpacked.
const (
	maxFiles     = 1_000_000
	maxFileBytes = 1 << 30
	maxBytes     = 4 << 30
)

// knownName matches the only names that a bundle has. None of them leaves a folder.
var knownName = regexp.MustCompile(
	`^(bundle\.json|config\.toml|manifest\.json|README\.txt|` +
		`(data|_store/(runs|rungs|evaluations|sets|data))/[0-9a-f-]+(-int8)?\.json)$`)

// A Bundle has been read whole, and each of its files is as it was written.
type Bundle struct {
	path  string
	index *index
	files map[string][]byte
}

// Open reads a bundle. Every error starts with its path.
func Open(path string) (*Bundle, error) {
	b := &Bundle{path: path, files: map[string][]byte{}}
	if err := b.read(); err != nil {
		return nil, b.refuse(err)
	}
	return b, nil
}

func (b *Bundle) refuse(err error) error { return fmt.Errorf("%s: %w", b.path, err) }

// Config returns the experiment's resolved config, as TOML.
func (b *Bundle) Config() string { return string(b.files[configFile]) }

func (b *Bundle) read() error {
	archive, err := zip.OpenReader(b.path)
	if errors.Is(err, zip.ErrFormat) {
		return errors.New("is no zip file, or is cut short; get it again")
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // checkNames names such a path
		return err
	}
	defer func() { _ = archive.Close() }()
	entries, err := entriesOf(archive.File)
	if err != nil {
		return err
	}
	if entries[indexFile] == nil {
		return fmt.Errorf("has no %s, so it is no bundle; `runexp bundle` makes one", indexFile)
	}
	text, err := unpack(entries[indexFile])
	if err != nil {
		return err
	}
	// A newer format may have other files, so its version is looked at before their names.
	b.index, err = store.Decode[index](indexFile, text, Version)
	if err != nil {
		return err
	}
	delete(entries, indexFile)
	if err := checkNames(entries, b.index.Files); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		b.files[name], err = unpack(entries[name])
		if err != nil {
			return err
		}
		if digest(b.files[name]) != b.index.Files[name] {
			return fmt.Errorf("%s %w: it has been changed since it was packed", name, store.ErrDamaged)
		}
	}
	return nil
}

// entriesOf checks the limits by the sizes that the archive declares, to which package zip holds each file.
func entriesOf(files []*zip.File) (map[string]*zip.File, error) {
	if len(files) > maxFiles {
		return nil, fmt.Errorf("has %d files; the limit is %d", len(files), maxFiles)
	}
	entries := map[string]*zip.File{}
	var total uint64
	for _, f := range files {
		if f.UncompressedSize64 > maxFileBytes {
			return nil, fmt.Errorf("%q unpacks to %d bytes; the limit is %d", f.Name, f.UncompressedSize64, maxFileBytes)
		}
		total += f.UncompressedSize64
		if total > maxBytes {
			return nil, fmt.Errorf("unpacks to more than the limit of %d bytes", uint64(maxBytes))
		}
		if entries[f.Name] != nil {
			return nil, fmt.Errorf("has %q twice", f.Name)
		}
		if !f.Mode().IsDir() { // which a program that packs it again may add
			entries[f.Name] = f
		}
	}
	return entries, nil
}

func checkNames(entries map[string]*zip.File, listed map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if !knownName.MatchString(name) || listed[name] == "" {
			return fmt.Errorf("has the file %q, which does not belong in it", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		if entries[name] == nil {
			return fmt.Errorf("lacks the file %q", name)
		}
	}
	return nil
}

func unpack(f *zip.File) ([]byte, error) {
	r, err := f.Open()
	if err != nil {
		return nil, fmt.Errorf("%s %w: %w", f.Name, store.ErrDamaged, err)
	}
	defer func() { _ = r.Close() }()
	content, err := io.ReadAll(r)
	if err != nil {
		return nil, fmt.Errorf("%s %w: %w", f.Name, store.ErrDamaged, err)
	}
	return content, nil
}
