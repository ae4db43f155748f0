package saved

import (
	"fmt"
	"strings"
	"testing"

	"runexp/course/internal/class"
	"runexp/data"
	"runexp/internal/scheme"
	. "runexp/internal/testenv"
)

func changes(z *Quiz) (all []string) {
	for _, c := range z.Changes() {
		all = append(all, fmt.Sprintf("%s: %v, %v", c.Field, c.Yours, c.File))
	}
	return all
}

func TestACorrectionIsShownUntilTheTeacherHasChosen(test *testing.T) {
	Slow(test)
	cases := []struct {
		text   string
		labels []string
		want   string
	}{
		{text: replace(circuits, "There is a gap.", "It is open."), want: "references: [There is a gap.], [It is open.]"},
		{text: replace(circuits, "bulb", "lamp"), want: "text: Why is the bulb off?, Why is the lamp off?"},
		{text: replace(circuits, ",2\n", ",4\n"), want: "scale: 0-2, 0-4"},
		{text: circuits, labels: []string{"good", "bad"}, want: "classes: [], [good bad]"},
	}
	for _, c := range cases {
		for _, takes := range []bool{false, true} {
			t := newTeacher(test)
			t.gradeCircuits(t.read("quiz.csv", circuits))
			read := func() *Arrival {
				return t.readWith("quiz.csv", c.text, data.Options{Scheme: scheme.Spec{Classes: c.labels}})
			}
			Check(t, t.decide(read(), Decision{ID: "quiz", Questions: []int{0}}).Close())

			z := t.open(read())
			Equal(t, "changes after a restart", changes(z), []string{c.want})
			Equal(t, "confirmed", z.IsConfirmed(), false)
			Equal(t, "grades meanwhile", handGrades(z), circuitGrades())
			chosen, version := z.Class.Setup()
			if takes {
				chosen = new(z.stated.usable())
			}
			Check(t, z.Class.Confirm(*chosen, version))
			Equal(t, "changes after the choice", changes(z), nil)
			Check(t, z.Close())

			for _, a := range []*Arrival{read(), Must(t.Resume("quiz"))(t)} {
				z = t.open(a)
				setup, _ := z.Class.Setup()
				Equal(t, "after "+c.want, []any{z.IsConfirmed(), setup}, []any{true, chosen})
				Check(t, z.Close())
			}
		}
	}
}

func TestTheTeachersOwnReferenceIsNoChange(test *testing.T) {
	t := newTeacher(test)
	z := t.open(t.read("quiz.csv", circuits))
	own := z.Questions[1].Setup()
	own.References = []string{"It is a metal."}
	Check(t, z.Class.Confirm(class.Setup{Questions: map[string]class.QuestionSetup{z.Questions[1].Key: own}}, 0))
	Check(t, z.Close())

	first := strings.Join(strings.SplitAfter(circuits, "\n")[:5], "")
	z = t.decide(t.read("quiz.csv", first), Decision{ID: "quiz"})
	t.confirm(z)
	Check(t, z.Close())
	z = t.open(t.read("quiz.csv", circuits))
	Equal(t, "changes, after an export without the question", changes(z), nil)
	Equal(t, "setup", z.Questions[1].Setup(), own)
}
