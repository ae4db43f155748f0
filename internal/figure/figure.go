// Package figure draws grids of charts with gonum/plot, and writes them as SVG or PDF.
package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lengths are in points.
const (
	panelWidth  vg.Length = 190
	panelHeight vg.Length = 155
	margin      vg.Length = 4  // on each side of a panel, and of the heading
	lineHeight  vg.Length = 11 // in the title and the legend

	// These fit the ACL's style, which is among the narrowest with two columns.
	columnWidth      vg.Length = 218
	pageWidth        vg.Length = 453
	paperPanelHeight vg.Length = 116
	minPanelHeight   vg.Length = 90
	paperHeight      vg.Length = 480 // of all panels, which leaves room for a legend and a caption

	maxColumns = 4
	minColumns = 2 // leaves room for the title of a figure with one panel
)

// A Size says where a figure goes.
type Size int

// In a Column or across a Page of a two-column paper, curves share their axes. A Sheet grows with its panels.
const (
	Sheet Size = iota
	Column
	Page
)

// A Figure is panels in rows, under a title, if it has one, and a legend of their series.
type Figure struct {
	Title  string
	Panels []Panel
	Size   Size
}

// A Panel is Lines or a HeatMap.
type Panel interface {
	draw(c draw.Canvas, l legend)
}

// A layout is a figure with its size worked out, which a canvas needs before anything is drawn.
type layout struct {
	title         []string // by line
	legend        legend
	panels        []Panel
	x, y          string // the names of shared axes
	tiles         draw.Tiles
	width, height vg.Length
}

func (f Figure) layout() layout {
	l := layout{legend: newLegend(f.Panels), panels: f.Panels}
	switch f.Size {
	case Sheet:
		l.tiles.Cols = min(max(len(f.Panels), minColumns), maxColumns)
		l.width = vg.Length(l.tiles.Cols) * panelWidth
	case Column:
		l.tiles.Cols = 1
		l.width = columnWidth
	case Page:
		l.tiles.Cols = min(max(len(f.Panels), 1), f.pageColumns())
		l.width = pageWidth
	}
	l.tiles.Rows = (len(f.Panels) + l.tiles.Cols - 1) / l.tiles.Cols
	l.title = wrap(f.Title, l.width-2*margin)
	rowHeight := panelHeight
	if f.Size != Sheet {
		l.shareAxes()
	}
	if f.Size != Sheet && l.tiles.Rows > 1 {
		tallest := paperPanelHeight
		if f.Size == Page {
			tallest = panelHeight
		}
		rowHeight = max(min(tallest, paperHeight/vg.Length(l.tiles.Rows)), minPanelHeight)
	}
	l.height = l.headingHeight() + vg.Length(l.tiles.Rows)*rowHeight
	return l
}

// pageColumns is 3, unless that would leave a panel alone in its row, or no room for the names of the steps.
func (f Figure) pageColumns() int {
	const stepsInAThird = 5
	crowded := func(p Panel) bool {
		lines, ok := p.(Lines)
		return ok && len(lines.Steps) > stepsInAThird
	}
	if len(f.Panels) == 4 || slices.ContainsFunc(f.Panels, crowded) {
		return 2
	}
	return 3
}

// shareAxes gives all curves one range of values, and names each axis once.
func (l *layout) shareAxes() {
	shared := &span{lo: math.Inf(1), hi: math.Inf(-1)}
	l.panels = slices.Clone(l.panels)
	for i, p := range l.panels {
		lines, ok := p.(Lines)
		if !ok {
			continue
		}
		shared.cover(lines)
		l.x = lines.X
		l.y = lines.Y
		l.panels[i] = Lines{Title: lines.Title, Steps: lines.Steps, Series: lines.Series, shared: shared}
	}
}

func (l layout) headingHeight() vg.Length {
	_, legendRows := l.legend.flow(l.width - 2*margin)
	return 2*margin + vg.Length(len(l.title)+legendRows)*lineHeight
}

func (l layout) draw(canvas vg.CanvasSizer) {
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())

	heading := inset(page)
	style := textStyle()
	style.YAlign = draw.YTop
	for _, line := range l.title {
		heading.FillText(style, vg.Point{X: heading.Min.X, Y: heading.Max.Y}, line)
		heading.Max.Y -= lineHeight
	}
	l.legend.draw(heading)

	body := draw.Crop(page, 0, 0, 0, -l.headingHeight())
	if l.x != "" || l.y != "" {
		body = l.nameAxes(body)
	}
	for i, p := range l.panels {
		tile := l.tiles.At(body, i%l.tiles.Cols, i/l.tiles.Cols)
		p.draw(inset(tile), l.legend)
	}
}

// nameAxes writes the names of the shared axes, and returns the room that is left.
func (l layout) nameAxes(c draw.Canvas) draw.Canvas {
	rest := draw.Crop(c, lineHeight, 0, fontSize+1, 0)
	style := textStyle()
	style.XAlign = draw.XCenter
	c.FillText(style, vg.Point{X: rest.Center().X + fontSize, Y: c.Min.Y + 1}, shorten(l.x, rest.Size().X))
	style.Rotation = math.Pi / 2
	style.YAlign = draw.YTop
	c.FillText(style, vg.Point{X: c.Min.X + 1, Y: rest.Center().Y}, shorten(l.y, rest.Size().Y))
	return rest
}

func inset(c draw.Canvas) draw.Canvas { return draw.Crop(c, margin, -margin, margin, -margin) }
