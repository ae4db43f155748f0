package answersheet

import (
	"fmt"
	"testing"

	. "runexp/internal/testenv"

	"runexp/internal/advice"
)

const (
	partlyMarked = "name,id,7: Why?,5.0\nA,1,a,4.0\nB,2,b,0.0\nC,3,c,0.0\nD,4,,0.0"
	d2lHeader    = "Username,Q #,Q Text,Answer,Score,Out Of"
)

func TestAPlatformsZerosAreNoGrades(t *testing.T) {
	for name, text := range map[string]string{
		"Canvas": partlyMarked,
		"D2L":    d2lHeader + "\nA,7,Why?,a,4,5\nB,7,Why?,b,0,5\nC,7,Why?,c,0,5\nD,7,Why?,,0,5",
		"Google": "Timestamp,Name,Why?,Why? [Score],Why? [Feedback]\n" +
			"x,A,a,4.00 / 5,\nx,B,b,0.00 / 5,\nx,C,c,0.00 / 5,\nx,D,,0.00 / 5,",
		"Google, with columns deleted": "Name,Why?,Why? [Score]\nA,a,4 / 5\nB,b,0 / 5\nC,c,0 / 5\nD,,0 / 5",
		"Microsoft":                    "ID,Why?,Points - Why?,Feedback - Why?\n1,a,4,\n2,b,0,\n3,c,0,\n4,,0,",
	} {
		b := Must(Open(file(t, text), Options{}))(t)
		Must(b.Interpret())(t)
		Equal(t, name, origins(b), "4 - - -")
		Equal(t, name, b.DroppedZeros, 2)
		Has(t, advice.Lines(b.Notes), "not graded: 2,", "--keep-zeros")

		kept := Must(Open(file(t, text), Options{Zeros: true}))(t)
		Equal(t, name+", kept", []int{len(kept.Graded()), kept.DroppedZeros}, []int{3, 0})
		Lacks(t, advice.Lines(kept.Notes), "--keep-zeros")
	}
}

func TestAPersonsZerosAreGrades(t *testing.T) {
	const added = "\nA,7,Why?,a,0,5,0,person,\nB,7,Why?,b,0,5,3,machine,2\nC,7,Why?,c,0,5,2,machine,2"
	const unmarked = "name,id,7: Why?,5.0\nA,1,a,\nB,2,b,\nC,3,c,\nD,4,,"
	for name, c := range map[string]struct {
		text    string
		options Options
		want    string // the grades, and the number of dropped zeros
	}{
		"in a graded sheet": {
			partlyMarked, Options{Graded: []string{file(t, "answer_id,grade\n7/2,0\n7/3,2")}}, "4.0 0 2 -, 0",
		},
		"not in a later export": {unmarked, Options{Graded: []string{file(t, partlyMarked)}}, "4.0 - - -, 2"},
		"kept in a later export": {
			unmarked, Options{Graded: []string{file(t, partlyMarked)}, Zeros: true}, "4.0 0.0 0.0 0.0, 0",
		},
		"in the added columns": {d2lHeader + ",grade,graded_by,machine_grade" + added, Options{}, "0 3 (2), 1"},
		"in a column of their own, beside D2L's": {
			d2lHeader + ",Mine\nA,7,Why?,a,0,5,0", Options{Columns: map[string][]string{"grade": {"Mine"}}}, "0, 0",
		},
		"in a column of their own, in a form": {"Timestamp,Why?,Why? points\nx,a,0\nx,b,0", Options{}, "0 0, 0"},
		"with a comment in Google": {
			"Timestamp,Why?,Why? [Score],Why? [Feedback]\nx,a,0 / 5,Not a\nx,b,0 / 5,See p. 3\nx,c,0 / 5,See p. 3",
			Options{}, "0 - -, 2",
		},
		"with a comment in Microsoft": {"ID,Why?,Points - Why?,Feedback - Why?\n1,a,0,No\n2,b,0,", Options{}, "0 -, 1"},
		"not with a comment on the machine's grade": {
			"name,id,7: Why?,5,7 grade,7 graded_by,7 machine_grade,7 feedback\nA,1,a,0,4,machine,4,Good", Options{}, "(4), 1",
		},
		"on no platform": {"student,Q1,Q1 score\nA,a,0\nB,b,0", Options{}, "0 0, 0"},
	} {
		b := Must(Open(file(t, c.text), c.options))(t)
		Equal(t, name, fmt.Sprint(origins(b), ", ", b.DroppedZeros), c.want)
	}
}
