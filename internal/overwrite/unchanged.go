package overwrite

import "path/filepath"

// IsUnchanged reports whether a file is known to be runexp's own output, just as it was written.
func IsUnchanged(path string) bool {
	dir, name := filepath.Split(path)
	digest := digestFile(path)
	return digest != "" && digest == readRecord(dir)[name]
}
