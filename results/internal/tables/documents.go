package tables

import (
	_ "embed"
	"fmt"
	"html/template"
	"strings"

	"runexp/internal/table"
)

// This file sets a report as a whole document, in each format.

func (r *report) text(all bool) string {
	var parts []string
	for _, t := range r.tables {
		if all || t.headline {
			parts = append(parts, t.Text())
		}
	}
	findings := "Findings\n"
	for _, f := range r.findings {
		findings += table.Wrap(f.Question + " " + f.Answer)
	}
	return strings.Join(append(parts, findings), "\n")
}

func (r *report) markdown() string {
	text := "## Findings\n\n"
	for _, f := range r.findings {
		text += fmt.Sprintf("**%s** %s\n\n", table.EscapeMarkdown(f.Question), table.EscapeMarkdown(f.Answer))
	}
	for _, t := range r.tables {
		text += t.Markdown() + "\n"
	}
	return text + "## Methods\n\n" + strings.Join(escaped(r.methods, table.EscapeMarkdown), "\n\n") + "\n"
}

func escaped(paragraphs []string, escape func(string) string) (all []string) {
	for _, p := range paragraphs {
		all = append(all, escape(p))
	}
	return all
}

func (r *report) latex() string {
	text := `\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage{booktabs,graphicx}
\begin{document}
\section*{` + table.EscapeLaTeX(r.name) + "}\n"
	for _, f := range r.findings {
		text += fmt.Sprintf("\\paragraph{%s} %s\n", table.EscapeLaTeX(f.Question), table.EscapeLaTeX(f.Answer))
	}
	text += "\\paragraph{Methods} " + strings.Join(escaped(r.methods, table.EscapeLaTeX), "\n\n") + "\n\\clearpage\n"
	for _, t := range r.tables {
		if n := t.Number(); n != "" {
			text += fmt.Sprintf("\\setcounter{table}{\\numexpr%s-1\\relax}\n", n)
		} else {
			text += "\\clearpage\\ifnum\\value{table}<11 \\setcounter{table}{11}\\fi\n"
		}
		text += t.LaTeX(table.Float{Name: t.file})
	}
	return text + "\\end{document}\n"
}

//go:embed report.html
var page string

// A block is a table or a figure, which has escaped its own text.
type block struct {
	Title  string
	HTML   template.HTML
	Folded bool
}

func (r *report) html(svgs []string) (string, error) {
	var tables, figures, details []block
	for _, t := range r.tables {
		tables = append(tables, block{Title: t.Title, HTML: template.HTML(t.HTML()), Folded: t.Number() == ""})
	}
	for i, f := range r.figures {
		if f.caption != "" {
			figures = append(figures, block{Title: f.caption, HTML: template.HTML(svgs[i]), Folded: f.kind != "learning"})
		}
	}
	for _, t := range r.details {
		details = append(details, block{Title: t.Title, HTML: template.HTML(t.HTML()), Folded: true})
	}
	var b strings.Builder
	err := template.Must(template.New("").Parse(page)).Execute(&b, map[string]any{
		"Name":     r.name,
		"Findings": r.findings,
		"Methods":  r.methods,
		"Tables":   tables,
		"Figures":  figures,
		"Details":  details,
	})
	return b.String(), err
}
