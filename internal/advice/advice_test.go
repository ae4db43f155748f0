package advice

import (
	"errors"
	"fmt"
	"io"
	"testing"

	. "runexp/internal/testenv"
)

func TestAFrontWordsTheArgumentsThroughAnyWrapping(t *testing.T) {
	front := Front(func(argument any) any {
		if _, isHint := argument.(Hint); isHint {
			return "set the key"
		}
		return argument
	})
	// The quoted answer has the hint's words, and must keep them.
	inner := Errorf("%q: %w; %s", "give --scale 100%", io.EOF, Scale.Hint("give --scale"))
	err := errors.Join(fmt.Errorf("question 2: %w", Errorf("%s: %w", Place{Path: "a/f.csv", Line: 3}, inner)), io.EOF)
	Equal(t, "with flags", err.Error(), "question 2: a/f.csv:3: \"give --scale 100%\": EOF; give --scale\nEOF")
	Equal(t, "with keys", front.Text(err), "question 2: a/f.csv:3: \"give --scale 100%\": EOF; set the key\nEOF")
	Equal(t, "wraps", errors.Is(inner, io.EOF), true)
}
