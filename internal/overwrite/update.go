package overwrite

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"runexp/internal/atomicfile"
)

// Update writes the files that differ, and removes those that the last call wrote and this one does not.
func (f Folder) Update(files map[string]string) error {
	const index = ".written"
	path := filepath.Join(f.Dir, index)
	earlier, _ := os.ReadFile(path)
	var stale []string
	for _, name := range strings.Fields(string(earlier)) {
		if _, stays := files[name]; !stays && filepath.IsLocal(name) {
			stale = append(stale, name)
		}
	}
	if err := f.Write(files, stale); err != nil {
		return err
	}
	names := strings.Join(slices.Sorted(maps.Keys(files)), "\n")
	if names == string(earlier) {
		return nil
	}
	return atomicfile.Write(path, []byte(names))
}
