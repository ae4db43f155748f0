package answersheet

import (
	"fmt"
	"strings"
	"testing"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/scheme"
	. "runexp/internal/testenv"
)

func TestQuestionsWithOneText(t *testing.T) {
	const header = "student,question,reference,answer\n"
	one, two := "q"+celltext.Digest("Why?\nSo.", 5), "q"+celltext.Digest("Why?\nThus.", 5)
	const twoIDs = "student,question_id,question,reference,answer\nA,W2,Why?,Thus.,b\nA,W1,Why?,So.,a"
	apart := []string{"W2/A|Why?|Thus.|b|", "W1/A|Why?|So.|a|"}
	checkReadings(t, []reading{
		{
			name: "a student answers under each reference",
			text: header + "A,Why?,So.,a\nA,Why?,Thus.,b",
			want: []string{one + "/A|Why?|So.|a|", two + "/A|Why?|Thus.|b|"},
			note: "question_id settles",
		},
		{
			name:    "and a graded sheet has only one of them",
			text:    header + "A,Why?,So.,a\nA,Why?,Thus.,b",
			options: Options{Graded: []string{file(t, header[:len(header)-1]+",grade\nA,Why?,So.,a,correct")}},
			want:    []string{one + "/A|Why?|So.|a|correct", two + "/A|Why?|Thus.|b|"},
		},
		{
			name: "several references in several rows",
			text: header + "A,Why?,So.,a\nB,Why?,Thus.,b",
			want: []string{"Why?/A|Why?|So.+Thus.|a|", "Why?/B|Why?|So.+Thus.|b|"},
		},
		{name: "two ids", text: twoIDs, want: apart},
		{name: "two ids, one listed", text: twoIDs, questions: "question_id,question\nW1,Why?", want: apart},
		{name: "two ids, both listed", text: twoIDs, questions: "question_id,question\nW1,Why?\nW2,Why?", want: apart},
	})
}

func TestWhatAnIDColumnIs(t *testing.T) {
	const questions = "id,question,reference\n1,Why?,So.\n2,How?,Thus.\n3,Who?,I."
	checkReadings(t, []reading{
		{
			name:      "the question's, by the sheet of questions",
			text:      "id,student,answer\n1,A,a\n1,B,b\n2,A,c",
			questions: questions,
			want:      []string{"1/A|Why?|So.|a|", "1/B|Why?|So.|b|", "2/A|How?|Thus.|c|"},
			note:      `no answer belongs to "Who?"`,
		},
		{name: "unknown ids", text: "id,answer\n7,a\n8,b", questions: questions, refusal: "--column question=NAME"},
		{
			name: "the question's, with few answers",
			text: "id,question,answer\n1.1,Why?,a\n1.1,Why?,b\n1.2,How?,a",
			want: []string{
				"1.1/" + celltext.Digest("a", 4) + "|Why?||a|",
				"1.1/" + celltext.Digest("b", 4) + "|Why?||b|",
				"1.2/" + celltext.Digest("a", 4) + "|How?||a|",
			},
		},
		{name: "repeated by mistake", text: "id,question,answer\n1,Q,a\n2,Q,b\n1,Q,c", refusal: "--column student=id"},
		{
			name: "the student's, beside attempts",
			text: "id,attempt,question,answer\n7,1,Q,a\n7,2,Q,b\n8,1,Q,c\n8,2,Q,d",
			want: []string{"Q/7|Q||a|", "Q/7#2|Q||b|", "Q/8|Q||c|", "Q/8#2|Q||d|"},
		},
	})
}

func TestPlainHeaders(t *testing.T) {
	sentence := "Ice floats on water because"
	checkReadings(t, []reading{
		{
			name: "plurals",
			text: "Students,Questions,Model Answers,Answers,Scores\nA,Why?,So.,a,2",
			want: []string{"Why?/A|Why?|So.|a|2|0-2"},
		},
		{
			name: "further names change no ids",
			text: "Students,Q#,question,answer\nA,1,Why?,a",
			want: []string{"Why?/" + celltext.Digest("a", 4) + "|Why?||a|"},
		},
		{
			name: "sentences, and columns that are no questions",
			text: "Name,Define ice," + sentence + ",Minutes spent on the quiz,Late?,Remark\nA,cold,it is light,12,FALSE,ok",
			want: []string{
				"q" + celltext.Digest("Define ice", 5) + "/A|Define ice||cold|",
				"q" + celltext.Digest(sentence, 5) + "/A|" + sentence + "||it is light|",
			},
			note: "--column answers=NAME",
		},
		{name: "no question at all", text: "Name,Late?\nA,FALSE", refusal: "no column seems to hold answers"},
		{
			name: "one question",
			text: "Answers,,\nstudent,answer,grade\nA,a,correct\nB,b,",
			want: []string{"1/A|||a|correct", "1/B|||b|"},
			note: "all answers count as one question's",
		},
		{name: "perhaps several", text: "Task,answer,grade\nx,a,\nx,b,\ny,c,", refusal: `"Task" may tell several apart`},
	})
}

func TestPowergrading(t *testing.T) {
	const (
		header    = "student,Q#,answer,G1,G2,G3\n"
		questions = "Q#,Question,Answers,,\n1,Why?,So.,Thus.,Hence.\n2,How?,Well.,,"
		rows      = "A,1,a,1,1,0\nB,1,b,0,1,0\nA,2,c,-1,-1,-1"
	)
	want := func(last, scale string) []string {
		return []string{
			"1/A|Why?|So.+Thus.+Hence.|a|1|" + scale, "1/B|Why?|So.+Thus.+Hence.|b|0|" + scale,
			"2/A|How?|Well.|c|" + last + "|" + scale,
		}
	}
	checkReadings(t, []reading{
		{name: "-1 is no grade", text: header + rows, questions: questions, platform: "Powergrading", want: want("", "0-1")},
		{
			name:      "unless the scale has it",
			text:      header + rows,
			questions: questions,
			options:   Options{Scheme: scheme.Spec{Scale: &scheme.Scale{Min: -1, Max: 1}}},
			platform:  "Powergrading",
			want:      want("-1", "-1-1"),
		},
		{
			name:     "or it stands among other grades",
			text:     header + "A,1,a,1,1,1\nB,1,b,-1,0,0\nA,2,c,-1,-1,-1",
			platform: "Powergrading",
			want:     []string{"1/A|||a|1|-1-1", "1/B|||b|-1|-1-1", "2/A|||c|-1|-1-1"},
		},
	})
}

// gradedSheet has a question for each list of grades.
func gradedSheet(t *testing.T, grades string) string {
	text := "question,answer,grade"
	for q, list := range strings.Split(grades, " / ") {
		for i, grade := range strings.Fields(list) {
			text += fmt.Sprintf("\nQ%d,a%d,%s", q, i, grade)
		}
	}
	return file(t, text)
}

func TestGuessedScales(t *testing.T) {
	for grades, want := range map[string]string{
		"3 3 1 0 / 8 7 4 0":          "0-3, 0-8",
		"3 3 1 0 0 / 2 2 1 1 0":      "0-3, 0-2",
		"4 3 1 0 / 5 5 5 4":          "0-5, 0-5", // one highest score may not be the full mark
		"3 3 / 5 5 5 5":              "0-5, 0-5",
		"0 0 0 0 / 5 5 4":            "0-5, 0-5",
		"4 4 3 / 5 3 2 1 / -":        "0-5, 0-5, 0-5",
		"3 2.875 0.125 / 3 1.5 0.25": "0-3 by 0.125, 0-3 by 0.125",
	} {
		b := Must(Open(gradedSheet(t, grades), Options{}))(t)
		Must(b.Interpret())(t)
		var scales []string
		for _, q := range b.Questions {
			scales = append(scales, q.Scale.String())
		}
		Equal(t, grades, strings.Join(scales, ", "), want)
	}
}

func TestNoOddStepIsTakenInSilence(t *testing.T) {
	const header = "question,answer,score,max_score\n"
	checkReadings(t, []reading{
		{
			name:    "given",
			text:    header + "Q,a,7,",
			options: Options{Scheme: scheme.Spec{Scale: &scheme.Scale{Max: 201}}},
			refusal: "--scale '0-201 by 3'",
		},
		{name: "in the sheet", text: header + "Q,a,7,201", refusal: "--scale '0-201 by 3'"},
		{name: "guessed", text: header + "Q,a,201,", refusal: "--scale '0-201 by 3'"},
		{
			name:    "settled",
			text:    "id," + header + "1,Q,a,6,201",
			options: Options{Scheme: scheme.Spec{Scale: &scheme.Scale{Max: 201, Step: 3}}},
			want:    []string{"1|Q||a|6|0-201 by 3"},
		},
		{
			name: "scores on no usual step",
			text: "id," + header + "1,Q,a,1.23,5",
			want: []string{"1|Q||a|1.23|0-5 by 0.05"},
			note: "--scale '0-5 by STEP'",
		},
	})
}

func TestMisspeltClasses(t *testing.T) {
	for _, slip := range []string{"storng", "strng", "stronng"} {
		path := gradedSheet(t, "strong strong weak "+slip)
		want := fmt.Sprintf(`f.csv:5: the label %q looks like a misspelling of "strong"`, slip)
		Fails(t, Err(understood(path, Options{})), want)
		Must(understood(path, Options{Scheme: scheme.Spec{Classes: []string{"strong", "weak", slip}}}))(t)
	}
	for grades, note := range map[string]string{
		"fair fair fail":           `f.csv:4: the label "fail" counts as a class of its own`,
		"pass pass pass+":          "classes pass, pass+",
		"typical typical atypical": "classes atypical, typical",
		"tier_i tier_i tier_ii":    "classes tier_i, tier_ii",
	} {
		b := Must(Open(gradedSheet(t, grades), Options{}))(t)
		Must(b.Interpret())(t)
		Has(t, advice.Lines(b.Notes), note)
	}
}
