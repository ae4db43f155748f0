package quiz

import (
	"path/filepath"
	"testing"

	"runexp/internal/answersheet"
	. "runexp/internal/testenv"
)

func TestAnImageIsFlagged(t *testing.T) {
	const text = "Name,ItemID,ItemType,Why?,EarnedPoints,Status\nA,7,essay,<p><img src=a.png></p>,,\nB,7,essay,<p>so</p>,,"
	book := Must(answersheet.Open(Write(t, filepath.Join(t.TempDir(), "f.csv"), text), answersheet.Options{}))(t)
	z := New(book, QuestionKeys(book))
	Equal(t, "flags", []bool{z.Answers[0].Flagged, z.Answers[1].Flagged}, []bool{true, false})
}
