package data

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

var writeMarks = flag.Bool("marks", false, "write marks.txt again")

func TestACorpusIsKnownByItsQuestionsUnderAnyName(t *testing.T) {
	NeedCorpus(t)
	var lines strings.Builder
	var copies []*Dataset
	for _, name := range []string{"scientsbank", "beetle", "mohler", "saf"} {
		source := name
		if name == "saf" {
			source = NeedData(t, "saf", "SAF2_0.zip")
		}
		var marks []string
		retyped := newDataset("mine")
		for _, q := range Must(Load(t.Context(), source, nil))(t)[0].Questions {
			marks = append(marks, markOf(q))
			id := fmt.Sprint(len(marks))
			retyped.Questions[id] = Question{ID: id, Text: strings.ToUpper(q.Text) + "\r\n"}
		}
		slices.Sort(marks)
		fmt.Fprintln(&lines, name, strings.Join(slices.Compact(marks), " "))
		copies = append(copies, retyped)
	}
	if *writeMarks {
		Check(t, os.WriteFile("marks.txt", []byte(lines.String()), 0o644))
		return
	}
	Equal(t, "the marks", corpusMarks, lines.String())
	Equal(t, "a copy", Corpora(copies[1]), []string{"beetle"})
	Equal(t, "all", Corpora(copies...), []string{"scientsbank", "beetle", "mohler", "saf"})
}

func TestOtherDataIsNotTakenForACorpus(t *testing.T) {
	d := newDataset("beetle")
	d.Questions["1"] = Question{ID: "1", Text: "What is voltage?"}
	Equal(t, "corpora", len(Corpora(d, Must(Load(t.Context(), courseName, nil))(t)[0])), 0)
}
