package saved

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"runexp/internal/overwrite"
	"runexp/internal/sheet"
)

// This file deletes a removed quiz for good. Its names are relative to the folder, with slashes.

// Delete takes an id that Removed lists. It also deletes the copies and uploads that no other quiz uses. If another
// quiz's journal is damaged, that is not known: they all stay, and Note is told.
func (f Folder) Delete(id string) error {
	own, ownID, err := f.findRemoved(id)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(f.Dir) // so that no link leads outside the folder
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	h := own.history(ownID)
	var names []string
	if needed, isKnown := f.usedByOthers(own.journalPath(ownID)); isKnown {
		names = unneededFiles(root.FS(), h.usedFiles(), needed)
	} else if f.Note != nil {
		f.Note("The copies of " + h.summary().Name + " are kept, since a damaged quiz may need them.")
	}
	for _, name := range names {
		if err := root.Remove(name); err != nil {
			return err
		}
		_ = root.Remove(path.Dir(name)) // only if it is empty
	}
	for _, suffix := range exportSuffixes() {
		if overwrite.IsUnchanged(filepath.Join(own.Dir, ownID+suffix)) {
			err = errors.Join(err, root.Remove(path.Join(removedDir, id+suffix)))
		}
	}
	if err != nil {
		return err
	}
	// The journal goes last, so that the teacher can try again after a failure.
	if err := root.Remove(path.Join(removedDir, id+journalSuffix)); err != nil {
		return err
	}
	own.removeIfEmpty()
	return nil
}

// A fileSet has names in lower case, since some file systems do not tell cases apart.
type fileSet map[string]bool

func (s fileSet) add(name string)      { s[strings.ToLower(name)] = true }
func (s fileSet) has(name string) bool { return s[strings.ToLower(name)] }

// usedByOthers returns the files of all quizzes, listed or removed, but the one with some journal.
func (f Folder) usedByOthers(journal string) (used fileSet, isKnown bool) {
	used = fileSet{}
	for _, folder := range append(f.removedFolders(), f) {
		for _, h := range folder.histories() {
			if folder.journalPath(h.id) == journal {
				continue
			}
			if h.err != nil {
				return nil, false
			}
			for name := range h.usedFiles() {
				used.add(name)
			}
		}
	}
	return used, true
}

// usedFiles returns the copies of all the quiz's sheets, and the names that those would have as uploads or as copies.
// These go by the ends of their paths, since the folder may have moved.
func (h *history) usedFiles() fileSet {
	used := fileSet{}
	for _, r := range h.sheets() {
		for _, name := range r.Copies {
			used.add(name)
		}
	}
	for _, file := range h.sourcePaths() {
		const depth = 3 // of an upload or a copy in the folder
		parts := strings.Split(filepath.ToSlash(file), "/")
		used.add(path.Join(parts[max(0, len(parts)-depth):]...))
	}
	return used
}

// sheets returns all that the quiz has had, from the first.
func (h *history) sheets() (all []*sheetRecord) {
	for _, l := range h.lines {
		if l.Sheet != nil {
			all = append(all, l.Sheet)
		}
	}
	return all
}

// sourcePaths returns the files of all the quiz's sheets.
func (h *history) sourcePaths() (files []string) {
	for _, r := range h.sheets() {
		for _, source := range r.paths() {
			if file, _ := sheet.File(source); file != "" {
				files = append(files, file)
			}
		}
	}
	return files
}

// unneededFiles returns the copies and uploads that one quiz uses, and no other needs. A copy must still have the
// content that its name stands for. An upload is also known by its content, since no journal names a repeated one.
func unneededFiles(folder fs.FS, used, needed fileSet) (names []string) {
	usedNames := fileSet{}
	for name := range used {
		usedNames.add(path.Base(name))
	}
	copies, _ := fs.Glob(folder, "sheets/*/*") // the pattern is valid
	uploads := uploadsIn(folder)
	for _, name := range slices.Concat(copies, uploads) {
		if needed.has(name) || !usedNames.has(path.Base(name)) {
			continue
		}
		content, err := fs.ReadFile(folder, name)
		if err != nil {
			continue
		}
		asCopy := copyNames(map[string][]byte{name: content})[name]
		isOwnCopy := name == asCopy && used.has(name)
		isOwnUpload := slices.Contains(uploads, name) && (used.has(name) || used.has(asCopy) && !needed.has(asCopy))
		if isOwnCopy || isOwnUpload {
			names = append(names, name)
		}
	}
	return names
}
