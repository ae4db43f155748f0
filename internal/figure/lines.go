package figure

import (
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"runexp/internal/lists"
)

// With more steps than these, only some have a label or a mark.
const (
	maxLabelledSteps = 7
	maxMarks         = 12
)

// Lines is a chart of curves over evenly spaced steps.
type Lines struct {
	Title, X, Y string
	Steps       []string
	Series      []Series

	shared *span // of the values in all of a figure's panels, or nil
}

type span struct{ lo, hi float64 }

func (s *span) cover(l Lines) {
	for _, series := range l.Series {
		for _, p := range lists.Filter(series.Points, Point.isFinite) {
			s.lo = min(s.lo, p.Y)
			s.hi = max(s.hi, p.Y)
			if p.hasInterval() {
				s.lo = min(s.lo, p.Lo)
				s.hi = max(s.hi, p.Hi)
			}
		}
	}
}

// A Series has the style of its name throughout a figure.
type Series struct {
	Name   string
	Points []Point
}

// A Point has an interval if Lo is below Hi. One whose Y is not finite is left out.
type Point struct {
	Step      int
	Shift     float64 // from its step, in steps, on an axis that is a scale
	Y, Lo, Hi float64
	Ringed    bool
}

func (p Point) hasInterval() bool { return p.Lo < p.Hi }

func (p Point) isFinite() bool { return plotter.CheckFloats(p.Y) == nil }

func (l Lines) draw(c draw.Canvas, key legend) {
	p := newPlot(l.Title, l.X, l.Y)
	p.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: color.Gray{Y: 221}, Width: 0.5}})
	for i, s := range l.Series {
		l.addSeries(p, s, key.style(s.Name), l.offset(i))
	}
	if p.Y.Min > p.Y.Max { // no point has set the range
		drawMissing(c, p)
		return
	}
	if l.shared != nil {
		p.Y.Min = l.shared.lo
		p.Y.Max = l.shared.hi
	}
	scaleValues(&p.Y)
	// A paper's panels are too low to reach out to a round value.
	if s := l.shared; s != nil && s.hi-s.lo > math.Abs(s.hi)/10 {
		slack := (s.hi - s.lo) / 20
		p.Y.Min = max(p.Y.Min, s.lo-slack)
		p.Y.Max = min(p.Y.Max, s.hi+slack)
		p.Y.Tick.Marker = ticksWithin(p.Y)
	}
	spanSteps(&p.X, len(l.Steps))
	every := (len(l.Steps) + maxLabelledSteps - 1) / maxLabelledSteps
	stepWidth := p.DataCanvas(c).Size().X / vg.Length(len(l.Steps))
	p.X.Tick.Marker = nameTicks(l.Steps, every, stepWidth*vg.Length(every))
	p.Draw(c)
}

// offset moves the i-th series sideways by a part of a step, so that intervals do not hide each other.
// On a scale a point's place is its value, so nothing moves.
func (l Lines) offset(i int) float64 {
	for _, s := range l.Series {
		if slices.ContainsFunc(s.Points, func(p Point) bool { return p.Shift != 0 }) {
			return 0
		}
	}
	for _, s := range l.Series {
		if len(lists.Filter(s.Points, Point.hasInterval)) > 0 {
			// The gap is 2.5% of the axis, or less if the series would then reach the next step.
			gap := min(0.025*float64(len(l.Steps)), 0.6/float64(len(l.Series)))
			return gap * (float64(i) - float64(len(l.Series)-1)/2)
		}
	}
	return 0
}

func (l Lines) addSeries(p *plot.Plot, s Series, look style, offset float64) {
	colour := look.colour
	curve := &plotter.Line{LineStyle: look.line()}
	dots := &plotter.Scatter{GlyphStyle: look.glyph()}
	rings := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: colour, Radius: 4.5, Shape: draw.RingGlyph{}}}
	markEvery := 1 + len(l.Steps)/(maxMarks+1)
	for _, point := range lists.Filter(s.Points, Point.isFinite) {
		at := plotter.XY{X: float64(point.Step) + point.Shift + offset, Y: point.Y}
		curve.XYs = append(curve.XYs, at)
		if point.Step%markEvery == 0 || len(s.Points) <= maxMarks {
			dots.XYs = append(dots.XYs, at)
		}
		if point.Ringed {
			rings.XYs = append(rings.XYs, at)
		}
		if point.hasInterval() {
			// YErrorBars would assume that Y lies inside the interval, which percentiles do not ensure.
			p.Add(&plotter.Line{
				XYs:       plotter.XYs{{X: at.X, Y: point.Lo}, {X: at.X, Y: point.Hi}},
				LineStyle: draw.LineStyle{Color: colour, Width: 0.6},
			})
		}
	}
	p.Add(curve, unpadded{dots}, unpadded{rings})
}

// scaleValues widens an axis to round values, and gives it ticks. plot.DefaultTicks will not do: it often
// has only two, and it rounds labels too far, so that 1.05 and 1.1 may both read 1.1.
func scaleValues(axis *plot.Axis) {
	unit := tickUnit(max(axis.Max-axis.Min, math.Abs(axis.Max)/100, 1e-3))
	first := math.Floor(axis.Min / unit)
	last := max(math.Ceil(axis.Max/unit), first+1)
	var ticks plot.ConstantTicks
	for i := range int(last-first) + 1 {
		value := (first + float64(i)) * unit
		ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 4, 64)})
	}
	axis.Tick.Marker = ticks
	axis.Min = min(axis.Min, first*unit)
	axis.Max = max(axis.Max, last*unit)
}

func ticksWithin(axis plot.Axis) plot.ConstantTicks {
	within := func(t plot.Tick) bool { return t.Value >= axis.Min && t.Value <= axis.Max }
	return lists.Filter(axis.Tick.Marker.Ticks(axis.Min, axis.Max), within)
}

// tickUnit returns the smallest of 1, 2 or 5 times a power of ten that cuts a span into at most five parts.
func tickUnit(span float64) float64 {
	const maxParts = 5
	power := math.Pow(10, math.Floor(math.Log10(span/maxParts)))
	for _, factor := range []float64{1, 2, 5} {
		if span/(factor*power) <= maxParts {
			return factor * power
		}
	}
	return 10 * power
}

func drawMissing(c draw.Canvas, p *plot.Plot) {
	p.Draw(c)
	style := textStyle()
	style.XAlign = draw.XCenter
	area := p.DataCanvas(c)
	area.FillText(style, area.Center(), "missing")
}
