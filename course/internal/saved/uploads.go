package saved

import (
	"io/fs"
	"path"
	"path/filepath"
	"time"
)

// This file says where the page's uploads lie, so that they can be told from a teacher's own files.

const (
	uploadsDir = "uploads"
	// uploadLayout is that of the time which names an upload's own folder.
	uploadLayout = "2006-01-02T150405.000"
)

// UploadPath returns the place for a file that is uploaded now. Delete takes only files in such places for uploads.
func (f Folder) UploadPath(name string) string {
	return filepath.Join(f.Dir, uploadsDir, time.Now().Format(uploadLayout), name)
}

// uploadsIn returns the names of the uploads in a folder of quizzes, with slashes.
func uploadsIn(folder fs.FS) (names []string) {
	all, _ := fs.Glob(folder, uploadsDir+"/*/*") // the pattern is valid
	for _, name := range all {
		if _, err := time.Parse(uploadLayout, path.Base(path.Dir(name))); err == nil {
			names = append(names, name)
		}
	}
	return names
}
