package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A style tells a series from the others, also in greyscale.
type style struct {
	colour color.Color
	dashes []vg.Length
	mark   mark
}

// nthStyle gives the first 9 series marks of their own, and the first 45 their own pair of mark and dashes.
// The colours are Okabe and Ito's, which colour-blind readers can tell apart.
func nthStyle(n int) style {
	colours := []color.Color{
		rgb(0, 114, 178), rgb(213, 94, 0), rgb(0, 158, 115), rgb(204, 121, 167),
		color.Black, rgb(230, 159, 0), rgb(86, 180, 233),
	}
	dashes := [][]vg.Length{nil, {4, 2}, {1.2, 1.5}, {5, 1.5, 1.2, 1.5}, {8, 2}}
	const circle = 16 // corners
	marks := []mark{
		{corners: circle, size: 0.8},
		{corners: 4, size: 1, turn: 0.125, hollow: true},
		{corners: 3, size: 1.1, turn: 0.25},
		{corners: 4, size: 1, hollow: true},
		{corners: 3, size: 1.1, turn: 0.75},
		{corners: circle, size: 0.8, hollow: true},
		{corners: 4, size: 1, turn: 0.125},
		{corners: 3, size: 1.1, turn: 0.25, hollow: true},
		{corners: 4, size: 1},
	}
	return style{colour: colours[n%len(colours)], dashes: dashes[n%len(dashes)], mark: marks[n%len(marks)]}
}

func (s style) line() draw.LineStyle {
	return draw.LineStyle{Color: s.colour, Width: 1.2, Dashes: s.dashes}
}

func (s style) glyph() draw.GlyphStyle {
	return draw.GlyphStyle{Color: s.colour, Radius: 2.6, Shape: s.mark}
}

// A mark is a regular polygon. Unlike gonum's glyphs, a hollow one hides the line beneath it.
type mark struct {
	corners int
	size    float64 // as a share of the glyph's radius
	turn    float64 // of the first corner from the right, as a share of a circle
	hollow  bool
}

func (m mark) DrawGlyph(c *draw.Canvas, s draw.GlyphStyle, at vg.Point) {
	var path vg.Path
	for i := range m.corners {
		sin, cos := math.Sincos(2 * math.Pi * (m.turn + float64(i)/float64(m.corners)))
		corner := at.Add(vg.Point{X: vg.Length(cos * m.size), Y: vg.Length(sin * m.size)}.Scale(s.Radius))
		if i == 0 {
			path.Move(corner)
		} else {
			path.Line(corner)
		}
	}
	path.Close()
	c.SetColor(s.Color)
	if m.hollow {
		c.SetColor(color.White)
	}
	c.Fill(path)
	c.SetLineStyle(draw.LineStyle{Color: s.Color, Width: 0.7})
	c.Stroke(path)
}

func rgb(r, g, b uint8) color.Color { return color.RGBA{R: r, G: g, B: b, A: 255} }
