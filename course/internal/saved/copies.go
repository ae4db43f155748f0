package saved

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"runexp/internal/answersheet"
	"runexp/internal/atomicfile"
	"runexp/internal/sheet"
)

// This file keeps copies of a quiz's files, so that it opens whatever becomes of them.

// withPaths returns the source with other paths for its files.
func (s Source) withPaths(change func(file string) string) Source {
	changed := func(path string) string {
		if path == "" {
			return ""
		}
		file, _ := sheet.File(path)
		return change(file) + path[len(file):] // which may name a worksheet
	}
	s.Path = changed(s.Path)
	s.Reading.Questions = changed(s.Reading.Questions)
	s.Reading.Graded = slices.Clone(s.Reading.Graded)
	for i, path := range s.Reading.Graded {
		s.Reading.Graded[i] = changed(path)
	}
	return s
}

func (s Source) paths() []string { return answersheet.Options(s.Reading).Inputs(s.Path) }

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// readFiles leaves out a corpus that is a folder.
func readFiles(s Source) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, path := range s.paths() {
		file, _ := sheet.File(path)
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		files[file] = content
	}
	return files, nil
}

// copyNames returns, by each file's path, that of its copy within the folder.
func copyNames(files map[string][]byte) map[string]string {
	names := map[string]string{}
	for path, content := range files {
		names[path] = fmt.Sprintf("sheets/%.8x/%s", sha256.Sum256(content), filepath.Base(path))
	}
	return names
}

// inCopies returns the source with the names of its copies for paths, so that it is equal wherever the files lie.
func (r *sheetRecord) inCopies() Source {
	return r.withPaths(func(file string) string { return cmp.Or(r.Copies[file], file) })
}

// hasFileOf reports whether a quiz's last sheet is an arrival's, however each was read.
func (h *history) hasFileOf(a *Arrival) bool {
	arrived := sheetRecord{Source: a.source, Copies: a.copies}
	return h.sheet != nil && h.sheet.inCopies().Path == arrived.inCopies().Path
}

// Recall fills in the columns, the encoding and the rule for zeros that a source leaves open, as the teacher last gave
// them for that very file.
func (f Folder) Recall(s Source) Source {
	own := Source{Path: s.Path}.withPaths(absolute)
	files, _ := readFiles(own) // Read names any fault
	unread := &Arrival{source: own, copies: copyNames(files)}
	for _, h := range f.histories() {
		if !h.hasFileOf(unread) {
			continue
		}
		last := h.sheet.Reading
		if len(s.Reading.Columns) == 0 {
			s.Reading.Columns = last.Columns
		}
		s.Reading.Encoding = cmp.Or(s.Reading.Encoding, last.Encoding)
		s.Reading.Zeros = s.Reading.Zeros || last.Zeros
	}
	return s
}

// sheetsOf reads what may be a quiz's last sheet: the copy, the file itself, and files of its name in the folder and
// beside it, since both may have moved.
func (f Folder) sheetsOf(h *history) iter.Seq[*Arrival] {
	copyOf := func(file string) string {
		if name := h.sheet.Copies[file]; filepath.IsLocal(name) {
			return filepath.Join(f.Dir, name)
		}
		return file
	}
	itself := func(file string) string { return file }
	inFolder := func(file string) string { return filepath.Join(f.Dir, filepath.Base(file)) }
	besideFolder := func(file string) string { return filepath.Join(f.Dir, "..", filepath.Base(file)) }
	return func(yield func(*Arrival) bool) {
		if h.sheet == nil {
			return
		}
		for _, place := range []func(string) string{copyOf, itself, inFolder, besideFolder} {
			if a, err := read(h.sheet.withPaths(place)); err == nil && !yield(a) {
				return
			}
		}
	}
}

// lastSheet returns the one that a quiz had last, or nil if that cannot be had.
func (f Folder) lastSheet(h *history) (*Arrival, *Match) {
	for a := range f.sheetsOf(h) {
		if m := h.match(a); m.certainty == identical {
			return a, m
		}
	}
	return nil, nil
}

// writeCopies writes those of a sheet's that are missing, or were cut short.
func (f Folder) writeCopies(a *Arrival) error {
	for path, name := range a.copies {
		copyPath := filepath.Join(f.Dir, name)
		if info, err := os.Stat(copyPath); err == nil && info.Size() == int64(len(a.files[path])) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(copyPath), 0o700); err != nil {
			return atomicfile.Failed(copyPath, err)
		}
		if err := atomicfile.Write(copyPath, a.files[path]); err != nil {
			return err
		}
	}
	return nil
}
