package totals

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/internal/advice"
	"runexp/internal/answersheet"
	"runexp/internal/rng"
	. "runexp/internal/testenv"
)

// totalsOf has a line for each student of a sheet of scores: the ids and the name that Canvas gets, and the total.
func totalsOf(t *testing.T, text string, o Options) (lines []string, notes string, err error) {
	t.Helper()
	book := Must(answersheet.Open(Write(t, filepath.Join(t.TempDir(), "f.csv"), text), answersheet.Options{}))(t)
	labels := Must(book.Interpret())(t)
	marks := make([]Mark, len(book.Answers))
	for i, a := range book.Answers {
		marks[i].Grade = a.Grade
	}
	o.Format = "canvas"
	file, all, err := o.File(book, labels, marks)
	for _, cells := range file.Rows {
		lines = append(lines, strings.Join(slices.DeleteFunc(cells, func(cell string) bool { return cell == "" }), "|"))
	}
	return lines, advice.Lines(all), err
}

const (
	long     = "username,name,question,answer,grade\n"
	withMail = "username,email,name,question,answer,grade\n"
	numbered = "username,name,attempt,question,answer,grade\n"
	form     = "ID,Start time,Email,Name,Why?,Points - Why?,Feedback - Why?\n"
)

func TestAStudentsRowsAreJoined(t *testing.T) {
	for name, c := range map[string]struct {
		text, want, note string
		options          Options
	}{
		"case, spacing and a blank name": {
			text: long + "s1,Student One,A,a,2\ns1,,B,b,2\ns2,Student Two,A,c,1\ns2,Student  Two,B,d,1\n" +
				"s3,Student Three,A,c,1\nS3,Student Three,B,d,1",
			want: "Student One|s1|4, Student Two|s2|2, Student Three|s3|2",
		},
		"a chain of ids": {text: withMail + "s1,,,A,a,1\n,A@b.c,,B,b,2\ns1,a@b.c,Ann,C,c,4", want: "Ann|s1|7"},
		"an id in only some rows": {
			text: long + ",Ann Lee,A,a,1\ns1,ann lee,B,b,2", want: "Ann Lee|s1|3", note: `one name: ["Ann Lee"]`,
		},
		"one name, written in several ways": {
			text: long + "s1,José Lee,A,a,1\ns1,\"Lee, Jose\",B,b,2\ns1,J. Lee,C,c,4", want: "José Lee|s1|7",
		},
		"the commonest spelling": {text: long + "S 1,,A,a,1\ns1,,B,b,2\ns1,,C,c,4", want: "s1|7"},
		"two sections": {
			text: "username,section,question,answer,grade\ns1,X,A,a,1\ns1,Y,B,b,2", want: "s1|X|3",
		},
		"only names":                  {text: long + ",Ann Lee,A,a,1\n,ANN  LEE,B,b,2\n,Ann,A,c,1", want: "Ann Lee|3, Ann|1"},
		"namesakes with ids":          {text: long + "s1,Ann,A,a,1\ns2,Ann,B,b,2", want: "Ann|s1|1, Ann|s2|2"},
		"ids that differ in a hyphen": {text: long + "1-23,,A,a,1\n12-3,,B,b,2", want: "1-23|1, 12-3|2"},
		"a dash for no id":            {text: long + "-,Ann,A,a,1\n-,Bo,A,b,2", want: "Ann|1, Bo|2"},
		"a column that is not the students'": {
			text:    "username,tutor,question,answer,grade\ns1,t@b.c,A,a,1\ns2,t@b.c,A,b,2",
			options: Options{IDs: map[string]string{"email": ""}},
			want:    "s1|1, s2|2",
		},
		"attempts under two spellings": {
			text: long + "s1,,A,a,1\ns1,,B,b,1\nS1,,A,c,2\nS1,,B,d,2", want: "s1|4", note: "1 have several attempts",
		},
		"attempts in a row each": {
			text: "username,Q1,Q1 score\ns1,a,3\nS1,b,1", options: Options{Attempt: "last"}, want: "s1|1",
		},
		"numbered attempts with no id": {
			text: numbered + ",Ann,900000000,A,a,1\n,Ann,2,A,b,3", options: Options{Attempt: "first"}, want: "Ann|3",
		},
		"names that are said to be ids": {
			text: "student,Q1,Q1 score\nAnn,a,3\nAnn,b,1", options: Options{IDs: map[string]string{"username": "student"}},
			want: "Ann|Ann|3",
		},
		"a form's responses": {text: form + "1,x,a@b.c,Ann,a,1,\n2,x,A@b.c,Ann,b,2,", want: "Ann|a@b.c|2"},
	} {
		t.Run(name, func(t *testing.T) {
			lines, notes, err := totalsOf(t, c.text, c.options)
			Check(t, err)
			Equal(t, "totals", strings.Join(lines, ", "), c.want)
			Has(t, notes, c.note)
		})
	}
}

func TestUnclearStudentsAreRefused(t *testing.T) {
	namesakes := []string{"f.csv:2", "f.csv:3", "may be two students", "column named username", "column named attempt"}
	for text, parts := range map[string][]string{
		long + "s1,Ann Lee,A,a,1\nS1,Bo Lee,B,b,2":       {"f.csv:2", "f.csv:3", `names "Bo Lee" and "Ann Lee"`},
		long + "s1,Student 1,A,a,1\ns1,Student 10,B,b,2": {"f.csv:2", "f.csv:3", "names"},
		withMail + "s1,a@b.c,,A,a,1\ns2,a@b.c,,B,b,2":    {"f.csv:2", "f.csv:3", `usernames "s2" and "s1"`},
		long + "s1,Ann,A,a,1\ns2,Ann,A,b,2\n,Ann,B,c,1":  {"f.csv:4: several students", "f.csv:2", "f.csv:3"},
		long + ",Ann Lee,A,a,1\n,\"Lee, Ann\",B,b,2":     {"f.csv:2", "f.csv:3", "write the name alike"},
		numbered + "s1,,1,A,a,1\ns1,,1,A,b,2":            {"f.csv:2", "f.csv:3", "both attempt 1 of s1"},

		form + "1,x,anonymous,,a,1,":                                   {"f.csv:2", "no student"},
		form + "1,x,a@b.c,,a,1,\n2,x,b@b.c,,a,1,\n3,x,anonymous,,a,1,": {"f.csv:4", "no student"},

		long + ",Ann Lee,A,a,1\n,Ann Lee,A,b,2":              namesakes,
		long + "s1,Ann Lee,A,a,1\n,Ann Lee,A,b,2":            namesakes,
		numbered + ",Ann,1,A,a,1\n,Ann,1,A,b,2":              namesakes,
		"name,Q1,Q1 score\nAnn Lee,a,1\nann lee,b,2":         namesakes,
		"student,Q1,Q1 score\nAnn,a,1\nAnn,b,2":              namesakes,
		"Cognome,Nome,Q1,Q1 score\nLee,Ann,a,1\nLee,Ann,b,2": namesakes,
	} {
		t.Run(text, func(t *testing.T) {
			_, _, err := totalsOf(t, text, Options{})
			Fails(t, err, parts...)
		})
	}
}

// respell changes the case and the spacing of a text at random.
func respell(random *rand.Rand, text string) string {
	if random.IntN(2) == 0 {
		text = strings.ToUpper(text)
	}
	return strings.ReplaceAll(text, " ", strings.Repeat(" ", random.IntN(3)))
}

func TestOrderAndSpellingChangeNoTotal(t *testing.T) {
	const students, questions = 8, 3
	for seed := range int64(40) {
		random := rng.New(seed, "totals")
		var rows, want []string
		for s := range students {
			best := 0
			for attempt := range 1 + random.IntN(2) {
				total := 0
				for q := range questions {
					// Students share names in pairs. The first row has all, and each other keeps an id.
					cells := []string{fmt.Sprint("s ", s), fmt.Sprint("no ", s), fmt.Sprint("Name ", s/2)}
					if attempt+q > 0 {
						cells[random.IntN(len(cells))] = ""
					}
					for i := range cells {
						cells[i] = respell(random, cells[i])
					}
					score := random.IntN(6)
					total += score
					rows = append(rows, fmt.Sprintf("%s,%d,Q%d,so,%d", strings.Join(cells, ","), attempt+1, q, score))
				}
				best = max(best, total)
			}
			want = append(want, fmt.Sprintf("name%d|no%d|s%[2]d|%d", s/2, s, best))
		}
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		const header = "username,id_number,name,attempt,question,answer,grade\n"
		got, _, err := totalsOf(t, header+strings.Join(rows, "\n"), Options{})
		Check(t, err)
		for i := range got {
			got[i] = foldID(got[i])
		}
		slices.Sort(got)
		Equal(t, fmt.Sprint("seed ", seed), got, want)
	}
}
