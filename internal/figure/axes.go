package figure

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// newPlot returns a panel with its title and the names of its axes, and no ticks yet.
func newPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.Text = shorten(title, panelWidth-2*margin)
	p.Title.TextStyle.Font = textFont()
	p.Title.Padding = 4
	p.X.Label.Text = shorten(x, panelWidth*2/3)
	p.Y.Label.Text = shorten(y, panelHeight*2/3)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font = textFont()
		axis.Label.Padding = 2
		axis.Tick.Label.Font = textFont()
		axis.Tick.Length = 0
		axis.Tick.Marker = plot.ConstantTicks{}
		axis.Width = 0
	}
	p.X.Padding = 3
	p.Y.Padding = 6 // so that a label still fits where an SVG is shown in a wider font
	return p
}

// nameTicks labels the whole numbers 0, every, 2·every and so on with their names, each shortened to a width.
func nameTicks(names []string, every int, width vg.Length) plot.ConstantTicks {
	var ticks plot.ConstantTicks
	for i := 0; i < len(names); i += every {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: shorten(names[i], width)})
	}
	return ticks
}

// spanSteps gives each of the whole numbers from 0 to n − 1 an equal share of an axis.
func spanSteps(axis *plot.Axis, n int) {
	axis.Min = -0.5
	axis.Max = float64(n) - 0.5
}

// unpadded hides a plotter's range and glyph boxes, for which a plot would move its data away from the axes.
type unpadded struct{ plot.Plotter }
