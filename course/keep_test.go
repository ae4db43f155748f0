package course

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/internal/answersheet"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
	. "runexp/internal/testenv"
)

// A workplace is a teacher's folder, with an account of what the teacher has done in it.
type workplace struct {
	t            *testing.T
	random       *rand.Rand
	dir, answers string
	spec         scheme.Spec
	grades       []string
	truth        map[string]string // the grade that the teacher gives each answer, by its text
	given        map[string]bool   // the texts that the teacher has graded
	unreadable   []string          // the content of files that the teacher has saved, and runexp cannot read
}

func newWorkplace(t *testing.T, seed uint64) *workplace {
	d := &workplace{
		t:      t,
		random: rand.New(rand.NewPCG(seed, 0)),
		dir:    t.TempDir(),
		spec:   scheme.Spec{Name: scheme.ThreeWay},
		grades: scheme.Classes(scheme.ThreeWay),
		truth:  map[string]string{},
		given:  map[string]bool{},
	}
	if seed%2 == 1 {
		d.spec = scheme.Spec{Scale: &scheme.Scale{Max: 2, Step: 1}}
		d.grades = []string{"0", "1", "2"}
	}
	header, row := "student,question,reference,answer,Grade", "S%[1]d,Why?,So.,%[2]s,\nS%[1]d,How?,Thus.,%[3]s,"
	if seed/2%2 == 1 {
		header = "Surname,Question 1,Response 1,Right answer 1,Question 2,Response 2,Right answer 2"
		row = "S%d,Why?,%s,So.,How?,%s,Thus."
	}
	lines := []string{header}
	for student := range 6 {
		first, second := fmt.Sprint("light ", student), fmt.Sprint("heat ", student)
		d.truth[first], d.truth[second] = d.pick(d.grades), d.pick(d.grades)
		lines = append(lines, fmt.Sprintf(row, student, first, second))
	}
	d.answers = Write(t, filepath.Join(t.TempDir(), "answers.csv"), strings.Join(lines, "\n"))
	return d
}

func (d *workplace) pick(from []string) string { return from[d.random.IntN(len(from))] }

// sheets returns the files of the folder that runexp can read.
func (d *workplace) sheets() (paths []string) {
	for _, path := range Must(filepath.Glob(filepath.Join(d.dir, "[a-c].*")))(d.t) {
		if !slices.Contains(d.unreadable, Read(d.t, path)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// command runs select or grade on some of the sheets, and once more with the same files.
func (d *workplace) command() {
	j := Job{Path: d.answers, Output: filepath.Join(d.dir, d.pick([]string{"a.csv", "b.csv", "c.xlsx"}))}
	j.Reading.Scheme = d.spec
	for _, path := range d.sheets() {
		if path != j.Output && d.random.IntN(2) == 0 {
			j.Reading.Graded = append(j.Reading.Graded, path)
		}
	}
	run := func() error { return Select(d.t.Context(), j, Selection{Budget: "2", Strategy: "random", Seed: 1}) }
	if d.random.IntN(2) == 0 {
		run = func() error { return Grade(d.t.Context(), j, modelAt("tiny-roberta"), Review{Accuracy: 0.9}) }
	}
	err := run()
	if err != nil && (strings.Contains(err.Error(), "has grades in it") || strings.Contains(err.Error(), "--budget 2")) {
		return
	}
	Check(d.t, err)
	before := len(Must(os.ReadDir(d.dir))(d.t))
	Check(d.t, run())
	Equal(d.t, "files after a rerun", len(Must(os.ReadDir(d.dir))(d.t)), before)
}

// edit grades, corrects or confirms one answer of a sheet. Now and then it adds a row of totals too.
func (d *workplace) edit(path string) {
	s := Must(sheet.Open(path, func([]string) error { return nil }))(d.t)
	for i := range s.Rows {
		s.Rows[i] = append(s.Rows[i], make([]string, len(s.Header))...)[:len(s.Header)]
	}
	row := s.Rows[d.random.IntN(len(s.Rows))]
	column := func(names ...string) int { return Must(sheet.Find(s.Header, names...))(d.t) }
	slot := d.pick([]string{"Response 1", "Response 2"})
	text := row[column(slot, "answer")]
	grade := column(slot+" grade", "predicted_grade", "grade")
	if row[grade] == d.truth[text] {
		if by := column(slot+" graded_by", "graded_by"); by >= 0 {
			row[by] = answersheet.ByPerson
		}
	}
	row[grade] = d.truth[text]
	breaks := d.random.IntN(6) == 0 && !d.given[text] && len(d.gradesIn(path)) == 0
	if breaks {
		s.Rows = append(s.Rows, append([]string{"Total"}, make([]string, len(s.Header)-1)...))
	} else {
		d.given[text] = true
	}
	// A spreadsheet saves it, so it is written elsewhere first.
	saved := filepath.Join(d.t.TempDir(), filepath.Base(path))
	Check(d.t, sheet.Output{Path: saved}.Write(s.Header, s.Rows))
	Write(d.t, path, Read(d.t, saved))
	if breaks {
		d.unreadable = append(d.unreadable, Read(d.t, path))
	}
}

func (d *workplace) gradesIn(paths ...string) map[string]string {
	grades := map[string]string{}
	for _, a := range Must(answersheet.Open(d.answers, answersheet.Options{Graded: paths}))(d.t).Graded() {
		grades[a.Text] = a.Grade
	}
	return grades
}

func (d *workplace) check() {
	want := map[string]string{}
	for text := range d.given {
		want[text] = d.truth[text]
	}
	Equal(d.t, "the hand grades in the folder", d.gradesIn(d.sheets()...), want)
	var all []string
	for _, path := range Must(filepath.Glob(filepath.Join(d.dir, "*")))(d.t) {
		all = append(all, Read(d.t, path))
	}
	for _, content := range d.unreadable {
		Equal(d.t, "an unreadable sheet is still there", slices.Contains(all, content), true)
	}
}

func TestNoHandGradeIsLostOrInvented(t *testing.T) {
	Slow(t)
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := newWorkplace(t, seed)
			for range 20 {
				if sheets := d.sheets(); len(sheets) > 0 && d.random.IntN(2) == 0 {
					d.edit(d.pick(sheets))
				} else {
					d.command()
				}
				d.check()
			}
			Equal(t, "some were graded", len(d.given) > 0, true)
		})
	}
}

func TestAQuestionWithNoReferenceNeedsOneGoodAnswer(t *testing.T) {
	const text = "id,question_id,score,max_score,answer\n" +
		"1,Q,3,3,a\n2,Q,3,3,b\n3,Q,2,3,c\n4,Q,,3,d\n5,R,2,2,e\n6,R,0,2,f\n"
	j := Job{Path: Write(t, filepath.Join(t.TempDir(), "f.csv"), text), Results: io.Discard}
	Check(t, Grade(t.Context(), j, modelAt("tiny-roberta"), Review{Accuracy: 0.9}))

	Write(t, j.Path, strings.Replace(text, "5,R,2", "5,R,1", 1))
	Fails(t, Grade(t.Context(), j, modelAt("tiny-roberta"), Review{}), "question R has no reference")
}
