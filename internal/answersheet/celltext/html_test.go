package celltext

import (
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

func TestAnswersInHTML(t *testing.T) {
	for markup, want := range map[string]string{
		"H<sub>2</sub>O, 10<sup>3</sup>, the 1<sup>st</sup>": "H2O, 10^3, the 1st",
		"x<sup>n+1</sup> 10<sup><b>-3</b></sup>":             "x^(n+1) 10^-3",
		"101<sub>2</sub> log<sub>2</sub>8":                   "101_2 log_(2)8",
		`<img src="a.png" alt="a cell">`:                     "[media " + Digest("a.png", 4) + "] a cell",
		`&nbsp;<img src="b.png"/>`:                           "[media " + Digest("b.png", 4) + "]",
		`See <img src="a.png">`:                              "See",
		"<br>":                                               "",
	} {
		text := AnswerOfHTML("<p>" + markup + "</p>")
		Equal(t, markup, text, want)
		Equal(t, markup+" is media", IsMedia(text), strings.HasPrefix(want, "["))
	}
}

func TestAnAnswerFromARichTextEditorKeepsItsIndentation(t *testing.T) {
	const program = "<p>for x in xs:</p>\n<p>&nbsp; &nbsp; t += x</p>\n<p>print(t)</p>"
	Equal(t, "is HTML", IsHTML(program), true)
	Equal(t, "a program", AnswerOfHTML(program), "for x in xs:\n    t += x\nprint(t)")
	Equal(t, "a question", OfHTML(program), "for x in xs: t += x print(t)")
	Equal(t, "paragraphs", AnswerOfHTML("<p>It melts.</p>\n  <p>So it opens.</p>"), "It melts. So it opens.")
}
