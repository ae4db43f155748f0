package figure

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"strings"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// PDF returns one page with its font embedded, as publishers ask. The font has
// Latin, Greek and Cyrillic letters.
func (f Figure) PDF() ([]byte, error) {
	l := f.layout()
	canvas := newPDFCanvas(l.width, l.height)
	l.draw(canvas)
	var b bytes.Buffer
	err := canvas.doc.Output(&b)
	return b.Bytes(), err
}

// A pdfCanvas is a vg.Canvas with one font. It stands in for gonum's vgpdf, which garbles all text
// outside ASCII ("é" becomes "Ã©"), embeds the whole font, and writes the time into the file.
type pdfCanvas struct {
	doc           *fpdf.Fpdf
	width, height vg.Length
}

func newPDFCanvas(width, height vg.Length) pdfCanvas {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	// A fixed order and fixed dates make a figure the same bytes each time.
	doc.SetCatalogSort(true)
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	// fpdf writes to the font's bytes, and figures are drawn in parallel.
	doc.AddUTF8FontFromBytes("sans", "", bytes.Clone(liberationsansregular.TTF))
	doc.SetFont("sans", "", fontSize.Points())
	doc.AddPage()
	return pdfCanvas{doc: doc, width: width, height: height}
}

// place converts from vg's origin, at the bottom left, to fpdf's, at the top left.
func (c pdfCanvas) place(p vg.Point) (x, y float64) { return p.X.Points(), (c.height - p.Y).Points() }

func degrees(radians float64) float64 { return radians * 180 / math.Pi }

func (c pdfCanvas) Size() (width, height vg.Length) { return c.width, c.height }

func (c pdfCanvas) Push()                { c.doc.TransformBegin() }
func (c pdfCanvas) Pop()                 { c.doc.TransformEnd() }
func (c pdfCanvas) Translate(p vg.Point) { c.doc.TransformTranslate(p.X.Points(), -p.Y.Points()) }
func (c pdfCanvas) Rotate(radians float64) {
	c.doc.TransformRotate(degrees(radians), 0, c.height.Points())
}
func (c pdfCanvas) Scale(x, y float64) { c.doc.TransformScale(100*x, 100*y, 0, c.height.Points()) }

func (c pdfCanvas) SetLineWidth(width vg.Length) { c.doc.SetLineWidth(width.Points()) }

func (c pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	var dashes []float64
	for _, dash := range pattern {
		dashes = append(dashes, dash.Points())
	}
	c.doc.SetDashPattern(dashes, offset.Points())
}

func (c pdfCanvas) SetColor(colour color.Color) {
	if colour == nil {
		colour = color.Black
	}
	v := color.RGBAModel.Convert(colour).(color.RGBA)
	r, g, b := int(v.R), int(v.G), int(v.B)
	c.doc.SetDrawColor(r, g, b)
	c.doc.SetFillColor(r, g, b)
	c.doc.SetTextColor(r, g, b)
}

// Stroke draws nothing at a width of 0, which PDF would take to mean the thinnest line.
func (c pdfCanvas) Stroke(path vg.Path) {
	if c.doc.GetLineWidth() > 0 {
		c.drawPath(path, "D")
	}
}

func (c pdfCanvas) Fill(path vg.Path) { c.drawPath(path, "F") }

func (c pdfCanvas) drawPath(path vg.Path, style string) {
	for _, part := range path {
		x, y := c.place(part.Pos)
		switch part.Type {
		case vg.MoveComp:
			c.doc.MoveTo(x, y)
		case vg.LineComp:
			c.doc.LineTo(x, y)
		case vg.ArcComp:
			radius := part.Radius.Points()
			c.doc.ArcTo(x, y, radius, radius, 0, degrees(part.Start), degrees(part.Start+part.Angle))
		case vg.CloseComp:
			c.doc.ClosePath()
		default:
			c.doc.SetErrorf("a PDF figure cannot hold a Bézier curve")
		}
	}
	c.doc.DrawPath(style)
}

func (c pdfCanvas) FillString(_ font.Face, at vg.Point, text string) {
	const lastRune = 0xFFFF // that fpdf can write
	text = strings.Map(func(r rune) rune {
		if r > lastRune {
			return '?'
		}
		return r
	}, text)
	x, y := c.place(at)
	c.doc.Text(x, y, text)
}

func (c pdfCanvas) DrawImage(vg.Rectangle, image.Image) {
	c.doc.SetErrorf("a PDF figure cannot hold an image")
}
