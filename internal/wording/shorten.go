package wording

import (
	"fmt"
	"strings"
)

// Shorten puts a text on one line, and cuts it after so many characters.
func Shorten(text string, most int) string {
	characters := []rune(strings.Join(strings.Fields(text), " "))
	if len(characters) > most {
		characters = append(characters[:most], '…')
	}
	return string(characters)
}

// Count writes a number with a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
