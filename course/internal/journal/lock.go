package journal

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"runexp/internal/atomicfile"
)

// A LockedError says that another process has a journal open.
type LockedError struct{ Path string }

func (e *LockedError) Error() string {
	return fmt.Sprintf("another runexp has %s open; use its page, or stop it first", e.Path)
}

// A lock keeps other processes from a journal. It is held on a file beside the journal.
type lock struct {
	journal string
	file    *flock.Flock
	info    fs.FileInfo // of the locked file
}

func takeLock(journal string) (*lock, error) {
	file := flock.New(journal + ".lock")
	locked, err := file.TryLock()
	if err != nil {
		return nil, atomicfile.Failed(journal, err)
	}
	if !locked {
		return nil, &LockedError{Path: journal}
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Unlock()
		return nil, atomicfile.Failed(journal, err)
	}
	return &lock{journal: journal, file: file, info: info}, nil
}

// renew takes the lock again if its file was deleted or replaced, since a lock on that keeps nobody out.
func (l *lock) renew() error {
	if info, err := os.Stat(l.file.Path()); err == nil && os.SameFile(info, l.info) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(l.journal), 0o700); err != nil {
		return err
	}
	renewed, err := takeLock(l.journal)
	if err != nil {
		return err
	}
	_ = l.release() // nobody can be waiting for a file that has no name
	*l = *renewed
	return nil
}

func (l *lock) release() error { return l.file.Unlock() }
