package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A HeatMap is a grid of shaded numbers. Its first row is at the top.
type HeatMap struct {
	Title, X, Y   string
	Columns, Rows []string
	Tiles         []Tile
}

// A Tile's Shade goes from 0, white, to 1. Its Text is left out if it does not fit.
type Tile struct {
	Row, Column int
	Text        string
	Shade       float64
	Framed      bool
}

func (h HeatMap) draw(c draw.Canvas, _ legend) {
	p := newPlot(h.Title, h.X, h.Y)
	if len(h.Tiles) == 0 {
		drawMissing(c, p)
		return
	}
	p.Add(unpadded{&plotter.HeatMap{GridXYZ: newShades(h), Palette: blues{}, Max: 1}})
	h.labelAxes(p, c)
	p.Add(unpadded{h.texts(h.tileSize(p, c))})
	p.Add(unpadded{outline(0, 0, len(h.Columns), len(h.Rows), draw.LineStyle{Color: color.Gray{Y: 170}, Width: 0.5})})
	for _, t := range h.Tiles {
		if t.Framed {
			p.Add(unpadded{outline(t.Column, h.y(t.Row), 1, 1, draw.LineStyle{Color: rgb(213, 94, 0), Width: 1.5})})
		}
	}
	p.Draw(c)
}

// y returns the height of a row. A plot counts from the bottom.
func (h HeatMap) y(row int) int { return len(h.Rows) - 1 - row }

func (h HeatMap) tileSize(p *plot.Plot, c draw.Canvas) vg.Point {
	area := p.DataCanvas(c).Size()
	return vg.Point{X: area.X / vg.Length(len(h.Columns)), Y: area.Y / vg.Length(len(h.Rows))}
}

// labelAxes names as many rows and columns as there is room for.
func (h HeatMap) labelAxes(p *plot.Plot, c draw.Canvas) {
	const maxRowLabel, minColumnLabel = panelWidth / 3, 2 * fontSize
	spanSteps(&p.X, len(h.Columns))
	spanSteps(&p.Y, len(h.Rows))

	every := 1 + int(lineHeight/h.tileSize(p, c).Y)
	rows := nameTicks(h.Rows, every, maxRowLabel)
	for i := range rows {
		rows[i].Value = float64(h.y(i * every))
	}
	p.Y.Tick.Marker = rows

	width := h.tileSize(p, c).X
	every = 1 + int(minColumnLabel/width)
	p.X.Tick.Marker = nameTicks(h.Columns, every, width*vg.Length(every))
}

func (h HeatMap) texts(tile vg.Point) *plotter.Labels {
	labels := &plotter.Labels{Offset: vg.Point{Y: -fontSize / 8}}
	for _, t := range h.Tiles {
		text := printable(t.Text)
		if tile.Y < fontSize || tile.X < textWidth(text) {
			continue
		}
		style := textStyle()
		style.XAlign = draw.XCenter
		style.YAlign = draw.YCenter
		if t.Shade > 0.6 {
			style.Color = color.White
		}
		labels.XYs = append(labels.XYs, plotter.XY{X: float64(t.Column), Y: float64(h.y(t.Row))})
		labels.Labels = append(labels.Labels, text)
		labels.TextStyle = append(labels.TextStyle, style)
	}
	return labels
}

// outline goes round a block of tiles, given the one at its bottom left.
func outline(x, y, columns, rows int, style draw.LineStyle) *plotter.Polygon {
	left, bottom := float64(x)-0.5, float64(y)-0.5
	right, top := left+float64(columns), bottom+float64(rows)
	corners := plotter.XYs{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}}
	return &plotter.Polygon{XYs: []plotter.XYs{corners}, LineStyle: style}
}

// shades is a plotter.GridXYZ, indexed by y and then x. It is NaN where there is no tile.
type shades [][]float64

func newShades(h HeatMap) shades {
	s := make(shades, len(h.Rows))
	for y := range s {
		for range h.Columns {
			s[y] = append(s[y], math.NaN())
		}
	}
	for _, t := range h.Tiles {
		s[h.y(t.Row)][t.Column] = min(max(t.Shade, 0), 1)
	}
	return s
}

func (s shades) Dims() (columns, rows int) { return len(s[0]), len(s) }
func (s shades) X(x int) float64           { return float64(x) }
func (s shades) Y(y int) float64           { return float64(y) }
func (s shades) Z(x, y int) float64        { return s[y][x] }

// blues is a palette from white to dark blue.
type blues struct{}

func (blues) Colors() []color.Color {
	colours := make([]color.Color, 256)
	for i := range colours {
		mix := func(dark int) uint8 { return uint8(255 - i*(255-dark)/255) }
		colours[i] = rgb(mix(8), mix(81), mix(156))
	}
	return colours
}
