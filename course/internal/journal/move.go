package journal

import (
	"io/fs"
	"os"

	"runexp/internal/atomicfile"
)

// Move gives a journal another path, even if it is damaged. It refuses one that is open, and a path that is taken.
func Move(from, to string) error {
	for _, path := range []string{from, to} {
		lock, err := takeLock(path)
		if err != nil {
			return err
		}
		defer lock.discard()
	}
	if _, err := os.Lstat(to); err == nil {
		return atomicfile.Failed(to, fs.ErrExist)
	}
	if err := os.Rename(from, to); err != nil {
		return atomicfile.Failed(to, err)
	}
	syncFolder(to)
	return nil
}

// discard releases a lock and deletes its file. A process that has taken it meanwhile renews it.
func (l *lock) discard() {
	_ = l.release()
	_ = os.Remove(l.file.Path())
}
