package figure

import (
	"image/color"
	"sort"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

const fontSize vg.Length = 8

// textFont is the only font in a figure. It has the widths of Arial and Helvetica.
func textFont() font.Font { return font.Font{Typeface: "Liberation", Variant: "Sans", Size: fontSize} }

func textStyle() text.Style {
	return text.Style{Color: color.Black, Font: textFont(), Handler: plot.DefaultTextHandler}
}

func textWidth(s string) vg.Length {
	face := font.DefaultCache.Lookup(textFont(), fontSize)
	return face.Width(s)
}

// printable replaces line breaks and control codes, most of which XML forbids, with spaces.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, s)
}

// shorten fits a text to a width by replacing its middle with an ellipsis. The first letter always stays.
func shorten(s string, width vg.Length) string {
	s = printable(s)
	runes := []rune(s)
	if len(runes) <= 2 || textWidth(s) <= width {
		return s
	}
	keep := func(n int) string { return string(runes[:(n+1)/2]) + "…" + string(runes[len(runes)-n/2:]) }
	tooMany := sort.Search(len(runes), func(n int) bool { return textWidth(keep(n)) > width })
	return keep(max(1, tooMany-1))
}

// wrap breaks a text between words into lines of at most a width.
func wrap(s string, width vg.Length) []string {
	var lines []string
	for word := range strings.FieldsSeq(printable(s)) {
		last := len(lines) - 1
		if last >= 0 && textWidth(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, shorten(word, width))
		}
	}
	return lines
}
