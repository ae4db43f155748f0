package saved

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"runexp/course/internal/journal"
	. "runexp/internal/testenv"
)

// brief has each quiz's id, name and number of grades, sorted.
func brief(list []Summary) (lines []string) {
	for _, s := range list {
		lines = append(lines, fmt.Sprintf("%s: %s, %d", s.ID, s.Name, s.Grades))
	}
	slices.Sort(lines)
	return lines
}

// filesWith returns the names of the folder's files that have some text, without their folders.
func (t *teacher) filesWith(text string) (names []string) {
	Check(t, filepath.WalkDir(t.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(Read(t, path), text) {
			names = append(names, entry.Name())
		}
		return err
	}))
	slices.Sort(names)
	return names
}

func (t *teacher) upload(name, text string) *Arrival {
	time.Sleep(2 * time.Millisecond) // for a folder of its own
	return Must(t.Read(Source{Path: Write(t, t.UploadPath(name), text)}))(t)
}

// removeAndDelete needs there to be no other removed quiz of that name.
func (t *teacher) removeAndDelete(id string) {
	t.Helper()
	Check(t, t.Remove(id))
	removed := t.Removed()
	i := slices.IndexFunc(removed, func(s Summary) bool { return strings.HasSuffix(s.ID, "/"+id) })
	Check(t, t.Delete(removed[i].ID))
}

func TestTheListIsDatedAndHasTheLastChangeFirst(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.read("quiz.csv", circuits))
	begun := time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC)
	old, _, err := journal.Open[line](t.journalPath("old"), version)
	Check(t, err)
	for day := range 2 {
		Check(t, old.Append(line{Time: begun.AddDate(0, 0, day), Sheet: &sheetRecord{Source: Source{Path: "old.csv"}}}))
	}
	Check(t, old.Close())
	Check(t, os.Chtimes(Write(t, t.journalPath("broken"), "what?\n"), begun, begun))
	list := t.List()
	Equal(t, "is recent", time.Since(list[0].Begun) < time.Hour, true)
	Equal(t, "list", list, []Summary{
		{
			ID: "quiz", Name: "quiz.csv", Grades: 4, FirstQuestion: "Why is the bulb off?", Questions: 2, Answers: 8,
			Begun: list[0].Begun, Changed: list[0].Changed, HasWork: true,
		},
		{ID: "old", Name: "old.csv", Begun: begun, Changed: begun.AddDate(0, 0, 1)},
		{ID: "broken", Name: "broken", Begun: begun, Changed: begun, Damaged: true},
	})
	match := t.asked(t.read("quiz.csv", replace(circuits, "no battery", "a loose clip")))
	Has(t, string(Must(json.Marshal(match))(t)), `"id":"quiz"`, `"questions":[{"place":0`, `"answers":8`)
}

func TestARemovedQuizMatchesNoSheetAndComesBackUnderAFreeName(test *testing.T) {
	t := newTeacher(test)
	for range 2 {
		t.gradeCircuits(t.read("quiz.csv", circuits))
		Check(t, t.Remove("quiz"))
		Equal(t, "listed", brief(t.List()), nil)
	}
	t.expect(t.open(t.read("quiz.csv", circuits)), "quiz")
	for i, s := range t.Removed() {
		id := Must(t.Restore(s.ID))(t)
		Has(t, Read(t, t.Dir, id+handSuffix), "a gap")
		t.expect(t.resume(id), fmt.Sprint("quiz-", i+2), circuitGrades()...)
	}
	Equal(t, "listed", brief(t.List()), []string{"quiz-2: quiz.csv, 4", "quiz-3: quiz.csv, 4", "quiz: quiz.csv, 0"})
	Equal(t, "exports", t.filesWith("saw_suggestion"), []string{"quiz-2" + handSuffix, "quiz-3" + handSuffix})
	Equal(t, "left behind", len(t.removedFolders()), 0)
}

func TestAnOpenQuizAndAnUnknownIDAreRefused(test *testing.T) {
	t := newTeacher(test)
	z := t.open(t.read("quiz.csv", circuits))
	Fails(t, t.Remove("quiz"), "another runexp")
	Check(t, z.Close())
	Equal(t, "left behind", len(t.removedFolders()), 0)
	for _, id := range []string{"", "..", "../quiz", "../grades/quiz", "other"} {
		for _, err := range []error{t.Remove(id), t.Delete(id), Err(t.Restore(id))} {
			Equal(t, id, errors.Is(err, errNotListed), true)
		}
	}
	Equal(t, "deleting a listed quiz", errors.Is(t.Delete("quiz"), errNotListed), true)
	Equal(t, "listed", brief(t.List()), []string{"quiz: quiz.csv, 0"})
}

func TestDeletingLeavesNoStudentsAnswerInAFolderThatHasMoved(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.upload("quiz.csv", circuits))
	Check(t, t.open(t.upload("quiz.csv", circuits)).Close())
	z := t.open(t.upload("newer.csv", circuits+"s5,Is copper a conductor?,yes,maybe,1\n"))
	_, _, err := z.Export(Export{Kind: "csv"})
	Check(t, errors.Join(err, z.Close()))
	moved := filepath.Join(t.home, "moved")
	Check(t, os.Rename(t.Dir, moved))
	t.Dir = moved
	t.removeAndDelete("quiz")
	Equal(t, "files", t.filesWith("a gap"), nil)
	Equal(t, "left behind", len(t.removedFolders()), 0)
}

func TestDeletingKeepsTheTeachersOwnFiles(test *testing.T) {
	for _, dir := range []string{".", "grades", "grades/uploads/mine", "grades/sheets/mine"} {
		name := dir + "/quiz.csv"
		t := newTeacher(test)
		t.gradeCircuits(t.read(name, circuits))
		edited := t.write("grades/quiz"+handSuffix, "my notes")
		own := t.write("grades/quiz-moodle.csv", "my totals")
		t.removeAndDelete("quiz")
		Equal(t, name, []string{Read(t, t.home, name), Read(t, edited), Read(t, own)},
			[]string{circuits, "my notes", "my totals"})
	}
}

func TestDeletingFollowsNoLinkOutOfTheFolder(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.read("quiz.csv", circuits))
	outside := filepath.Join(t.home, "elsewhere")
	Check(t, os.Rename(filepath.Join(t.Dir, "sheets"), outside))
	if err := os.Symlink(outside, filepath.Join(t.Dir, "sheets")); err != nil {
		t.Skip(err)
	}
	t.removeAndDelete("quiz")
	Equal(t, "copies", len(Must(filepath.Glob(filepath.Join(outside, "*", "quiz.csv")))(t)), 1)
}

func TestDeletingKeepsACopyThatAnotherQuizMayNeed(test *testing.T) {
	for _, other := range []string{"listed", "removed", "damaged"} {
		t := newTeacher(test)
		t.gradeCircuits(t.upload("quiz.csv", circuits))
		Check(t, t.Remove("quiz"))
		first := t.Removed()[0].ID
		t.gradeCircuits(t.read("quiz.csv", circuits))
		Check(t, os.Remove(filepath.Join(t.home, "quiz.csv")))
		whole := Read(t, t.journalPath("quiz"))
		switch other {
		case "removed":
			Check(t, t.Remove("quiz"))
		case "damaged":
			Write(t, t.journalPath("quiz"), "what?\n")
		}
		Check(t, t.Delete(first))
		switch other {
		case "removed":
			Must(t.Restore(t.Removed()[0].ID))(t)
		case "damaged":
			Write(t, t.journalPath("quiz"), whole)
		}
		t.expect(t.resume("quiz"), "quiz", circuitGrades()...)
		t.removeAndDelete("quiz")
		Equal(t, other+", removed", brief(t.Removed()), nil)
	}
}

func TestADamagedQuizCanBeDeleted(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.upload("quiz.csv", circuits))
	Write(t, t.journalPath("quiz"), Read(t, t.journalPath("quiz"))+"what?\n")
	t.removeAndDelete("quiz")
	Equal(t, "files", t.filesWith("a gap"), nil)
}
