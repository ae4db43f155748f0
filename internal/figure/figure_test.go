package figure

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"

	"runexp/internal/parallel"
	. "runexp/internal/testenv"
)

func curves() Lines {
	return Lines{
		Title: "beetle UA", X: "budget", Y: "macro-F1", Steps: []string{"0%", "5%", "10%"},
		Series: []Series{
			{Name: "Q2S", Points: []Point{{Step: 0, Y: 40, Lo: 32, Hi: 48}, {Step: 2, Y: 60, Ringed: true}}},
			{Name: "Q2A", Points: []Point{{Step: 1, Y: 50}}},
		},
	}
}

func matrix() HeatMap {
	return HeatMap{
		Title: "confusion", X: "predicted", Y: "graded", Rows: []string{"top", "bottom"}, Columns: []string{"left", "right"},
		Tiles: []Tile{
			{Row: 0, Column: 0, Text: "dark", Shade: 1, Framed: true},
			{Row: 1, Column: 1, Text: "light", Shade: 0.2},
		},
	}
}

// An svgText is a text element. X is its left end, and Y grows downward.
type svgText struct {
	Text  string  `xml:",chardata"`
	X     float64 `xml:"x,attr"`
	Y     float64 `xml:"y,attr"`
	Style string  `xml:"style,attr"`
}

// An svgPage has the elements of an SVG that are not rotated.
type svgPage struct {
	Texts []svgText `xml:"g>text"`
	Paths []struct {
		Data  string `xml:"d,attr"`
		Style string `xml:"style,attr"`
	} `xml:"g>path"`
}

func parse(t *testing.T, panels ...Panel) (page svgPage) {
	t.Helper()
	Check(t, xml.Unmarshal([]byte(Figure{Panels: panels}.SVG()), &page))
	return page
}

func (p svgPage) find(t *testing.T, text string) svgText {
	t.Helper()
	i := slices.IndexFunc(p.Texts, func(e svgText) bool { return e.Text == text })
	if i < 0 {
		t.Fatalf("no text is %q: %v", text, p.Texts)
	}
	return p.Texts[i]
}

// segments returns x and y of both ends of each straight line that has a style. Here y grows upward.
func (p svgPage) segments(style string) (all [][4]float64) {
	for _, path := range p.Paths {
		var s [4]float64
		_, err := fmt.Sscanf(path.Data+"\n", "M%g,%gL%g,%g\n", &s[0], &s[1], &s[2], &s[3])
		if err == nil && strings.Contains(path.Style, style) {
			all = append(all, s)
		}
	}
	return all
}

func TestCurvesAndIntervalsLieAtTheirValues(t *testing.T) {
	page := parse(t, curves())
	page.find(t, "30")
	page.find(t, "60")
	grid := page.segments("#DDDDDD")
	Equal(t, "grid lines", len(grid), 4)
	value := func(y float64) float64 { return math.Round(30 + 30*(y-grid[0][1])/(grid[3][1]-grid[0][1])) }

	curve := page.segments("#0072B2;stroke-width:1.2")[1] // the first is in the legend
	Equal(t, "curve", []float64{value(curve[1]), value(curve[3])}, []float64{40, 60})
	interval := page.segments("#0072B2;stroke-width:0.6")[0]
	Equal(t, "interval", []float64{value(interval[1]), value(interval[3])}, []float64{32, 48})
	Equal(t, "the interval's place", interval[0], curve[0])
}

func TestASeriesKeepsItsColourInEveryPanel(t *testing.T) {
	second := Lines{Steps: []string{"a", "b"}, Series: []Series{{Name: "Q2A", Points: []Point{{Y: 1}, {Step: 1, Y: 2}}}}}
	page := parse(t, curves(), second)
	Equal(t, "Q2A's lines, in the legend and the second panel", len(page.segments("#D55E00;stroke-width:1.2")), 2)
}

func TestTicksAreRoundAndEncloseTheValues(t *testing.T) {
	for want, values := range map[string][2]float64{
		"0 10 20 30":               {1.3, 27},
		"0.9 0.95 1 1.05 1.1 1.15": {0.94, 1.11},
		"1.095 1.1":                {1.0986, 1.0986},
		"-40 -20 0 20 40":          {-35, 25},
		"0 0.0002":                 {0, 0},
	} {
		axis := plot.Axis{Min: values[0], Max: values[1]}
		scaleValues(&axis)
		var labels []string
		for _, tick := range axis.Tick.Marker.Ticks(axis.Min, axis.Max) {
			labels = append(labels, tick.Label)
		}
		Equal(t, fmt.Sprint(values), strings.Join(labels, " "), want)
	}
}

func TestTilesLieInTheirRowsAndColumns(t *testing.T) {
	page := parse(t, matrix())
	dark, light := page.find(t, "dark"), page.find(t, "light")
	for what, distance := range map[string]float64{
		"first row":     dark.Y - page.find(t, "top").Y,
		"second row":    light.Y - page.find(t, "bottom").Y,
		"first column":  dark.X - page.find(t, "left").X,
		"second column": light.X - page.find(t, "right").X,
	} {
		if math.Abs(distance) > 4 {
			t.Errorf("the %s is %.1f points from its label", what, distance)
		}
	}
	Equal(t, "the first tile is at the top left", dark.X < light.X && dark.Y < light.Y, true)
	Has(t, dark.Style, "fill:#FFFFFF")
	Has(t, Figure{Panels: []Panel{matrix()}}.SVG(), "fill:#08519C", "stroke:#D55E00")
}

func TestPanelsWithNothingToShowSaySo(t *testing.T) {
	diverged := Lines{Steps: []string{"1", "2"}, Series: []Series{{Points: []Point{{Y: math.NaN()}, {Y: math.Inf(1)}}}}}
	for _, panel := range []Panel{Lines{}, diverged, HeatMap{}} {
		parse(t, panel).find(t, "missing")
		Must(Figure{Panels: []Panel{panel}}.PDF())(t)
	}
}

func TestLongTextsAreShortenedOrWrapped(t *testing.T) {
	Equal(t, "fits", shorten("contradictory", 50), "contradictory")
	Equal(t, "too long", shorten("partially_correct_incomplete", 50), "partia…plete")
	Equal(t, "no room", shorten("contradictory", 0), "c…")
	Equal(t, "lines", wrap("one two three four", 40), []string{"one two", "three four"})
}

func TestUsersTextStaysTextInSVG(t *testing.T) {
	const name = `<b>&"é" $x^2$ Ωж 電 😀`
	panel := curves()
	panel.Title = name + "\x00\n."
	parse(t, panel).find(t, name+"  .")

	svg := Figure{Panels: []Panel{panel}}.SVG()
	Equal(t, "starts as an element", strings.HasPrefix(svg, "<svg "), true)
	Equal(t, "fonts named", strings.Count(svg, "font-family"), 1)
}

func TestPDFKeepsLatinGreekAndCyrillicAsText(t *testing.T) {
	NeedProgram(t, "pdftotext")
	pdf := Must(Figure{Title: "Egaña (†) ελληνικά кириллица 😀", Panels: []Panel{curves(), matrix()}}.PDF())(t)
	c := exec.Command("pdftotext", "-enc", "UTF-8", "-", "-")
	c.Stdin = bytes.NewReader(pdf)
	Has(t, string(Must(c.Output())(t)), "Egaña (†) ελληνικά кириллица ?", "macro-F1", "10%", "dark")
}

func TestAFigureIsTheSameBytesEachTimeAndInParallel(t *testing.T) {
	f := Figure{Title: "é", Panels: []Panel{curves(), matrix()}}
	files := parallel.Map([]Figure{f, f, f, f}, func(f Figure) string {
		pdf, err := f.PDF()
		return fmt.Sprint(err, f.SVG(), string(pdf))
	})
	Has(t, files[0], "%PDF-", "/FontFile2", "/CreationDate (D:19700101", "/ModDate (D:19700101")
	Equal(t, "different results", len(slices.Compact(files)), 1)
}

func TestSevenBudgetsAreLabelledInFull(t *testing.T) {
	panel := curves()
	panel.Steps = []string{"0%", "0.5%", "1%", "2%", "5%", "10%", "100%"}
	panel.Series[0].Points[1].Y = 100
	page := parse(t, panel)
	for _, step := range panel.Steps {
		page.find(t, step)
	}
}

func TestACrowdedHeatMapLabelsOnlySomeRowsAndColumns(t *testing.T) {
	var h HeatMap
	for i := range 40 {
		h.Rows = append(h.Rows, fmt.Sprint("r", i))
		h.Columns = append(h.Columns, fmt.Sprint("c", i))
		h.Tiles = append(h.Tiles, Tile{Row: i, Column: i, Text: "tile", Shade: 0.5})
	}
	var rows []float64
	for _, text := range parse(t, h).Texts {
		if text.Text == "tile" {
			t.Fatal("a tile has a text that does not fit")
		}
		if strings.HasPrefix(text.Text, "r") {
			rows = append(rows, text.Y)
		}
	}
	Equal(t, "the rows' labels are a line apart", rows[1]-rows[0] >= lineHeight.Points(), true)
}

func TestAColumnSharesItsAxes(t *testing.T) {
	low := curves()
	low.Series = []Series{{Name: "Q2S", Points: []Point{{Y: 12}, {Step: 1, Y: 14}}}}
	svg := Figure{Panels: []Panel{curves(), low}, Size: Column}.SVG()
	Has(t, svg, `width="218pt"`)
	for text, n := range map[string]int{"10": 2, "60": 2, "budget": 1, "macro-F1": 1} {
		Equal(t, text, strings.Count(svg, ">"+text+"<"), n)
	}
}

func TestNineSeriesHaveNineMarks(t *testing.T) {
	marks := map[mark]bool{}
	for n := range 9 {
		marks[nthStyle(n).mark] = true
	}
	Equal(t, "marks", len(marks), 9)
}
