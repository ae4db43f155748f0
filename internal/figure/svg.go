package figure

import (
	"strings"

	"gonum.org/v1/plot/vg/vgsvg"
)

// SVG returns an element that can stand in a page, and is also a file.
func (f Figure) SVG() string {
	l := f.layout()
	canvas := vgsvg.New(l.width, l.height)
	l.draw(canvas)
	var document strings.Builder
	_, _ = canvas.WriteTo(&document) // a Builder does not fail

	// A page may not hold an XML declaration.
	_, element, _ := strings.Cut(document.String(), "<svg ")
	// vgsvg names the font on each text, with no fallback for the many readers who lack it.
	// The pattern has a quotation mark, which is escaped in a user's text.
	const ownFont = `style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`
	element = strings.ReplaceAll(element, ownFont, `style="`)
	return `<svg role="img" font-family="Liberation Sans, Arial, Helvetica, sans-serif" ` + element
}
