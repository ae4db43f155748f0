package figure

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	sampleWidth vg.Length = 26 // of a series' line in the legend
	sampleGap   vg.Length = 3
	entryGap    vg.Length = 8
)

// A legend is the names of a figure's series, in the order of their styles.
type legend []string

func newLegend(panels []Panel) legend {
	var names legend
	for _, p := range panels {
		lines, ok := p.(Lines)
		if !ok {
			continue
		}
		for _, s := range lines.Series {
			if s.Name != "" && !slices.Contains(names, s.Name) {
				names = append(names, s.Name)
			}
		}
	}
	return names
}

func (l legend) style(series string) style { return nthStyle(max(0, slices.Index(l, series))) }

// flow sets the entries in rows of a width. It returns the left of each, from the top left, and the number of rows.
func (l legend) flow(width vg.Length) (places []vg.Point, rows int) {
	var x vg.Length
	for _, name := range l {
		entry := sampleWidth + sampleGap + textWidth(name)
		if rows == 0 || x+entry > width {
			x = 0
			rows++
		}
		places = append(places, vg.Point{X: x, Y: (0.5 - vg.Length(rows)) * lineHeight})
		x += entry + entryGap
	}
	return places, rows
}

func (l legend) draw(c draw.Canvas) {
	places, _ := l.flow(c.Size().X)
	words := textStyle()
	words.YAlign = draw.YCenter
	for i, name := range l {
		x := c.Min.X + places[i].X
		y := c.Max.Y + places[i].Y
		s := l.style(name)
		c.StrokeLine2(s.line(), x, y, x+sampleWidth, y)
		c.DrawGlyphNoClip(s.glyph(), vg.Point{X: x + sampleWidth/2, Y: y})
		text := shorten(name, c.Size().X-sampleWidth-sampleGap)
		c.FillText(words, vg.Point{X: x + sampleWidth + sampleGap, Y: y}, text)
	}
}
