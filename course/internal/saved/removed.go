package saved

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"runexp/course/internal/journal"
	"runexp/internal/atomicfile"
	"runexp/internal/overwrite"
)

// This file takes quizzes off the list, and brings them back. A removed quiz has a folder of its own in removedDir,
// with its journal and its exports. The copies of its sheets stay where they are.

const removedDir = "removed"

// errNotListed is returned for an id that the list does not have.
var errNotListed = errors.New("that quiz is no longer in the folder")

// Remove takes a quiz off the list, so that no sheet matches it. It refuses one that is open.
func (f Folder) Remove(id string) error {
	if !hasID(f.List(), id) {
		return errNotListed
	}
	parent := filepath.Join(f.Dir, removedDir)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return atomicfile.Failed(parent, err)
	}
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return atomicfile.Failed(parent, err)
	}
	err = moveQuiz(f, id, Folder{Dir: dir}, id, f.sourcePaths())
	_ = os.Remove(dir) // only if nothing was moved
	return err
}

// Removed lists the removed quizzes, the last changed first. Their ids differ even if they once had the same.
func (f Folder) Removed() []Summary {
	all := []Summary{}
	for _, own := range f.removedFolders() {
		for _, s := range own.List() {
			s.ID = filepath.Base(own.Dir) + "/" + s.ID
			all = append(all, s)
		}
	}
	sortByChange(all)
	return all
}

// Restore takes an id that Removed lists. It returns the one that the quiz has now, which is its old one unless another
// quiz has taken that.
func (f Folder) Restore(id string) (restored string, err error) {
	own, oldID, err := f.findRemoved(id)
	if err != nil {
		return "", err
	}
	restored = f.unusedID(oldID)
	if err := moveQuiz(own, oldID, f, restored, nil); err != nil {
		return "", err
	}
	own.removeIfEmpty()
	return restored, nil
}

func hasID(list []Summary, id string) bool {
	return slices.ContainsFunc(list, func(s Summary) bool { return s.ID == id })
}

func (f Folder) removedFolders() (all []Folder) {
	entries, _ := os.ReadDir(filepath.Join(f.Dir, removedDir)) // there may be none
	for _, entry := range entries {
		if entry.IsDir() {
			all = append(all, Folder{Dir: filepath.Join(f.Dir, removedDir, entry.Name())})
		}
	}
	return all
}

// findRemoved returns a removed quiz's own folder, and its id in that.
func (f Folder) findRemoved(id string) (own Folder, ownID string, err error) {
	if !hasID(f.Removed(), id) {
		return own, "", errNotListed
	}
	dir, ownID, _ := strings.Cut(id, "/")
	return Folder{Dir: filepath.Join(f.Dir, removedDir, dir)}, ownID, nil
}

// removeIfEmpty deletes a removed quiz's own folder, unless it has more than the record of what runexp wrote there.
func (f Folder) removeIfEmpty() {
	if entries, _ := os.ReadDir(f.Dir); len(entries) == 1 {
		_ = os.Remove(filepath.Join(f.Dir, overwrite.RecordFile))
	}
	_ = os.Remove(f.Dir)
}

// sourcePaths returns the files that any quiz, listed or removed, was read from.
func (f Folder) sourcePaths() (paths []string) {
	for _, own := range append(f.removedFolders(), f) {
		for _, h := range own.histories() {
			paths = append(paths, h.sourcePaths()...)
		}
	}
	return paths
}

// moveQuiz moves a journal and its exports. An export stays if the teacher has changed it, or if it is among the
// sources, since it is then the teacher's own file.
func moveQuiz(from Folder, id string, to Folder, newID string, sources []string) error {
	if err := journal.Move(from.journalPath(id), to.journalPath(newID)); err != nil {
		return err
	}
	for _, suffix := range exportSuffixes() {
		path := filepath.Join(from.Dir, id+suffix)
		if !overwrite.IsUnchanged(path) || overwrite.IsOneOf(path, sources) {
			continue
		}
		if err := moveExport(path, filepath.Join(to.Dir, newID+suffix)); err != nil {
			return fmt.Errorf("the quiz was moved, but not all of its exports: %w", err)
		}
	}
	return nil
}

// moveExport writes the file anew, so that it is known as runexp's own in its new folder too. It replaces nothing.
func moveExport(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(to); err == nil {
		to = overwrite.KeptName(to)
	}
	fill := func(f *os.File) error {
		_, err := f.Write(content)
		return err
	}
	if err := overwrite.File(to, nil, fill, from); err != nil {
		return err
	}
	if err := os.Remove(from); err != nil {
		return atomicfile.Failed(from, err)
	}
	return nil
}
