package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

func TestATeacherChoosesHowAnswersAreRead(t *testing.T) {
	c := newClass(t, "answers.csv")
	for name, model := range map[string][]string{
		"the instant grader": tinyInstant(t),
		"a checkpoint":       {"--model", Path("tiny-roberta"), "--device", "cpu"},
	} {
		command := func(precision string) []string {
			return slices.Concat([]string{"grade", c.answers, "--precision", precision}, model)
		}
		grade := func(precision string) string { return runexp(t, 0, command(precision)...).stdout }
		exact, rounded := grade("exact"), grade("int8")
		Equal(t, name+" is read in int8", rounded != exact, true)
		Equal(t, name+" in int8 again", grade("int8"), rounded)
		Equal(t, name+" after int8", grade("exact"), exact)
		Equal(t, name+", which is too narrow for auto", grade("auto"), exact)

		want := rows(t, exact)
		for i, got := range rows(t, rounded) {
			if got["grade"] != "blank" && math.Abs(number(t, got["p_correct"])-number(t, want[i]["p_correct"])) > 0.1 {
				t.Fatalf("%s: got %v, want %v", name, got, want[i])
			}
		}
		Has(t, runexp(t, exitUsage, command("fp16")...).stderr, "--precision fp16", "auto, exact or int8")
	}
}

func TestTheOrderOfRowsDoesNotChangeWhatIsReadInInt8(t *testing.T) {
	lines := []string{"id,question,reference,answer"}
	for i := range 600 { // more than one guard reads
		lines = append(lines, fmt.Sprintf("a%d,Why?,It is light.,it has %d bubbles and %d holes", i, i, i%7))
	}
	grade := func() []string {
		path := Write(t, filepath.Join(t.TempDir(), "class.csv"), strings.Join(lines, "\n"))
		out := runexp(t, 0, "grade", path, "--model", Path("tiny-roberta"), "--device", "cpu", "--precision", "INT8")
		return slices.Sorted(strings.Lines(out.stdout))
	}
	want := grade()
	slices.Reverse(lines[1:])
	Equal(t, "the graded rows", grade(), want)
}
