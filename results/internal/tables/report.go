// Package tables lays out what package scores has computed: as tables, figures and sentences, and as whole documents.
// A new table is a function of an experiment, and a line in newReport.
package tables

import (
	"cmp"
	"slices"

	"runexp/internal/lists"
	"runexp/internal/parallel"
	"runexp/internal/table"
	"runexp/results/internal/scores"
)

// A report is all that is said of an experiment, before any format.
type report struct {
	name     string
	floats   table.Float // with no table's name
	findings []finding
	methods  []string
	tables   []namedTable
	figures  []namedFigure
	details  []*table.Table // only in the HTML
}

type namedTable struct {
	*table.Table
	file     string
	headline bool // shown in the terminal
}

func newReport(e *experiment) *report {
	r := &report{name: e.Config.Name, findings: findings(e), methods: methods(e), figures: figures(e)}
	latex := e.Config.LaTeX
	r.floats = table.Float{Scope: cmp.Or(latex.Label, r.name), Environment: latex.Float, NoNotes: latex.NoNotes}
	tables := []namedTable{
		{Table: dataTable(e), file: "table1"},
		{Table: setsTable(e), file: "table4"},
		{Table: sampleTable(e), file: "table5", headline: true},
		{Table: validationTable(e), file: "table6", headline: true},
		{Table: fewShotTable(e), file: "table7", headline: true},
		{Table: meanTable(e), file: "table8", headline: true},
		{Table: foldsTable(e), file: "folds", headline: true},
		{Table: transferTable(e), file: "table9", headline: true},
		{Table: crossDomainTable(e), file: "table10", headline: true},
		{Table: systemsTable(e), file: "table11", headline: true},
		{Table: secondsTable(e), file: "seconds", headline: true},
		{Table: agreementTable(e), file: "scores", headline: true},
		{Table: chosenTable(e), file: "chosen", headline: true},
		{Table: shapeTable(e), file: "shapes", headline: true},
		{Table: breakEvenTable(e), file: "break-even", headline: true},
		{Table: areaTable(e), file: "areas"},
		{Table: coverageTable(e), file: "coverage"},
		{Table: intervalTable(e), file: "intervals"},
		{Table: comparisonTable(e), file: "comparisons"},
		{Table: designTable(e), file: "design"},
		{Table: classTable(e), file: "classes"},
		{Table: prunedTable(e), file: "pruned"},
	}
	r.tables = lists.Filter(withUngraded(e, tables), func(t namedTable) bool { return len(t.Rows) > 0 })
	details := slices.Concat(
		parallel.Map(e.Groups, func(g *scores.Group) *table.Table { return questionTable(e, g) }),
		parallel.Map(e.Groups, func(g *scores.Group) *table.Table { return mistakeTable(e, g) }),
	)
	r.details = lists.Filter(details, func(t *table.Table) bool { return len(t.Rows) > 0 })
	return r
}
