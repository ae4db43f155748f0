//go:build unix

package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"runexp/internal/atomicfile"
	"runexp/internal/testenv"
)

// opened returns a journal with the entries "one" and "two", and its notes.
func opened(t *testing.T) (*Journal[string], *strings.Builder) {
	j, _, err := Open[string](filepath.Join(t.TempDir(), "quiz.grades.jsonl"), 1)
	testenv.Check(t, err)
	notes := new(strings.Builder)
	j.Note = func(text string) { notes.WriteString(text) }
	testenv.Check(t, j.Append("one"))
	testenv.Check(t, j.Append("two"))
	return j, notes
}

func keptPath(j *Journal[string]) string {
	return filepath.Join(filepath.Dir(j.path), "quiz.grades.kept-1.jsonl")
}

func modeOf(t *testing.T, path string) fs.FileMode {
	return testenv.Must(os.Stat(path))(t).Mode().Perm()
}

func TestNoEntryIsLostWhenAnotherProgramChangesTheFile(t *testing.T) {
	testenv.Slow(t)
	ours := lines(t, "one", "two")
	changes := map[string]func(t *testing.T, path, text string){
		"renamed over": func(t *testing.T, path, text string) {
			testenv.Check(t, os.Rename(testenv.Write(t, path+"~", text), path))
		},
		"in place": func(t *testing.T, path, text string) {
			testenv.Write(t, path, text)
			testenv.Check(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Second))) // a file's clock is coarse
		},
		"deleted":        func(t *testing.T, path, _ string) { testenv.Check(t, os.Remove(path)) },
		"folder deleted": func(t *testing.T, path, _ string) { testenv.Check(t, os.RemoveAll(filepath.Dir(path))) },
	}
	texts := map[string]string{
		"copy": ours, "older": lines(t, "one"), "cut": ours[:len(ours)-9], "empty": "",
		"diverged": lines(t, "one", "six"), "longer": lines(t, "one", "two", "six"), "no journal": "notes",
	}
	for how, change := range changes {
		for what, text := range texts {
			isDeleted := strings.HasSuffix(how, "deleted")
			if isDeleted && what != "empty" {
				continue
			}
			for _, then := range []string{"append", "close"} {
				t.Run(how+", "+what+", "+then, func(t *testing.T) {
					j, notes := opened(t)
					change(t, j.path, text)
					want := ours
					if then == "append" {
						for _, entry := range []string{"three", "four"} {
							testenv.Check(t, j.Append(entry))
							want += lines(t, entry)
							testenv.Equal(t, "the open file", testenv.Read(t, j.path), want)
						}
						testenv.Equal(t, "mode", modeOf(t, j.path), 0o600)
					}
					testenv.Check(t, j.Close())
					testenv.Equal(t, "the closed file", testenv.Read(t, j.path), want)
					testenv.Equal(t, "is noted", notes.Len() > 0, text != ours)
					if strings.HasPrefix(ours, text) {
						testenv.Equal(t, "nothing is kept", errors.Is(testenv.Err(os.Stat(keptPath(j))), fs.ErrNotExist), true)
						return
					}
					testenv.Equal(t, "the kept file", testenv.Read(t, keptPath(j)), text)
					testenv.Has(t, notes.String(), keptPath(j))
				})
			}
		}
	}
}

func TestCloseFindsAChangeOfTheSameSizeAndTime(t *testing.T) {
	j, _ := opened(t)
	testenv.Check(t, os.Chtimes(testenv.Write(t, j.path, lines(t, "one", "six")), time.Time{}, j.written.ModTime()))
	testenv.Check(t, j.Close())
	testenv.Equal(t, "the file", testenv.Read(t, j.path), lines(t, "one", "two"))
	testenv.Fails(t, j.Append("late"), "closed")
}

func TestAnUnchangedFileIsNotWrittenAgain(t *testing.T) {
	j, _ := opened(t)
	testenv.Check(t, os.Link(j.path, j.path+".link"))
	testenv.Check(t, j.Append("three"))
	testenv.Check(t, j.Close())
	testenv.Equal(t, "the same file", testenv.Read(t, j.path+".link"), lines(t, "one", "two", "three"))
}

func TestTheLockHoldsAfterItsFolderWasDeleted(t *testing.T) {
	j, _ := opened(t)
	dir := filepath.Dir(j.path)
	testenv.Check(t, os.RemoveAll(dir))
	testenv.Check(t, j.Append("three"))
	testenv.Equal(t, "the folder's mode", modeOf(t, dir), 0o700)
	_, _, err := Open[string](j.path, 1)
	testenv.Fails(t, err, "another runexp")
	testenv.Check(t, j.Close())
}

func TestAJournalThatLostItsLockConfirmsNothingAndKeepsItsEntries(t *testing.T) {
	j, _ := opened(t)
	testenv.Check(t, errors.Join(os.Remove(j.path), os.Remove(j.path+".lock")))
	other, _, err := Open[string](j.path, 1)
	testenv.Check(t, err)
	testenv.Check(t, other.Append("six"))
	testenv.Fails(t, j.Append("three"), "another runexp")
	err = j.Close()
	testenv.Fails(t, err, keptPath(j))
	testenv.Equal(t, "a failed write", errors.Is(err, atomicfile.ErrWrite), true)
	testenv.Check(t, other.Close())
	testenv.Equal(t, "the other's", testenv.Read(t, j.path), lines(t, "six"))
	testenv.Equal(t, "ours", testenv.Read(t, keptPath(j)), lines(t, "one", "two"))
}
