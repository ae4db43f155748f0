package tables

import (
	"fmt"
	"regexp"
	"strings"

	"runexp/internal/parallel"
	"runexp/results/internal/scores"
)

// Files returns the report's files by their paths, and its main tables and findings as text.
func Files(scored *scores.Experiment) (files map[string]string, text string, err error) {
	e := newExperiment(scored)
	r := newReport(e)
	files = map[string]string{
		"results.csv": longTable(scored).CSV(),
		"tables.txt":  r.text(true),
		"tables.md":   r.markdown(),
		"tables.tex":  r.latex(),
	}
	for _, t := range r.tables {
		path := "tables/" + t.file
		files[path+".txt"] = t.Text()
		files[path+".md"] = t.Markdown()
		files[path+".csv"] = t.CSV()
		float := r.floats
		float.Name = t.file
		files[path+".tex"] = t.LaTeX(float)
		files[path+"-tabular.tex"] = t.Tabular()
		files[path+"-notes.tex"] = t.LaTeXNotes()
	}
	svgs, err := addFigures(files, r.figures)
	if err != nil {
		return nil, "", err
	}
	files["report.html"], err = r.html(svgs)
	if err != nil {
		return nil, "", err
	}
	if e.Config.TensorBoard {
		addEvents(files, e.Cells)
	}
	return files, r.text(false), nil
}

// addFigures draws each figure as SVG and as PDF, and returns the former.
func addFigures(files map[string]string, figures []namedFigure) (svgs []string, err error) {
	type drawing struct {
		svg string
		pdf []byte
		err error
	}
	drawings := parallel.Map(figures, func(f namedFigure) drawing {
		pdf, err := f.PDF()
		return drawing{svg: f.SVG(), pdf: pdf, err: err}
	})
	for i, d := range drawings {
		path := "figures/" + figures[i].path()
		if d.err != nil {
			return nil, fmt.Errorf("drawing %s: %w", path, d.err)
		}
		for files[path+".svg"] != "" {
			path += "_"
		}
		files[path+".svg"] = d.svg
		files[path+".pdf"] = string(d.pdf)
		svgs = append(svgs, d.svg)
	}
	return svgs, nil
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9.]+`)

func fileName(text string) string {
	return fmt.Sprintf("%.100s", strings.Trim(unsafeInName.ReplaceAllString(strings.ToLower(text), "-"), "-."))
}
