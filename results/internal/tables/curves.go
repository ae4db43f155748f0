package tables

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"runexp/internal/table"
	"runexp/results/internal/scores"
)

// This file has the areas under learning curves, and the cost of a question at which Q2A catches up.

func areaTable(e *experiment) *table.Table {
	t := table.New("Area under the learning curves of "+e.metric(), "Variant", "Test", "Strategy").
		Numbers("", "Area").Numbers("Lead over the first strategy", "mean", "95% interval")
	for _, g := range e.Groups {
		var curves []scores.Curve
		for _, strategy := range scores.Strategies(g.Systems) {
			if c := scores.CurveOf(g, strategy); len(c) > 1 {
				curves = append(curves, c)
			}
		}
		if curves == nil {
			continue
		}
		for _, scope := range scores.Scopes(slices.Concat(curves...)) {
			for i, c := range curves {
				area := c.Area(scope.Sets)
				if area == nil {
					continue
				}
				row := []any{e.names.group(g), e.scope(scope), e.names.strategy(c[0].Strategy), e.unit.format(area.Mean), "", ""}
				if lead := c.Lead(curves[0], scope.Sets, 0); i > 0 && lead != nil {
					row[4], row[5] = e.unit.signed(lead.Mean), e.interval(lead)
				}
				t.Add(row...)
			}
		}
	}
	t.Note("An area is the curve's mean height over the logarithm of the labels used, without the budgets 0%% and 100%%.")
	noteScopes(t)
	noteComponents(t)
	return t
}

// A contest is between a group's Q2S and its Q2A, on some test sets.
type contest struct {
	group     *scores.Group
	scope     scores.Scope
	wide      scores.Curve
	narrow    scores.Curve
	breakEven *scores.BreakEven
}

// contests leaves out a group with too few budgets or seeds.
func contests(e *scores.Experiment) (all []contest) {
	for _, g := range e.Groups {
		wide, narrow := scores.CurveOf(g, "q2s"), scores.CurveOf(g, "q2a")
		if len(wide) < 2 || len(narrow) < 2 {
			continue
		}
		for _, scope := range scores.Scopes(slices.Concat(wide, narrow)) {
			if b := wide.BreakEven(narrow, scope.Sets); b != nil {
				all = append(all, contest{group: g, scope: scope, wide: wide, narrow: narrow, breakEven: b})
			}
		}
	}
	return all
}

func breakEvenTable(e *experiment) *table.Table {
	t := table.New("Q2S's lead over Q2A in "+e.metric()+", and the cost of a question that ends it", "Variant", "Test").
		Numbers("With equal labels", "lead", "95% interval").Numbers("Break-even, in answers", "at", "from", "to")
	for _, c := range e.contests {
		lead, b := c.wide.Lead(c.narrow, c.scope.Sets, 0), c.breakEven
		t.Add(e.names.group(c.group), e.scope(c.scope), e.unit.signed(lead.Mean), e.interval(lead),
			answersWord(b.At, b), answersWord(b.Lo, b), answersWord(b.Hi, b))
	}
	t.Note("The break-even is how many answers could be graded in the time that it takes to take in a new question, " +
		"when both strategies score the same for the same time. It needs no measured cost. Below \"from\" Q2S is clearly " +
		"ahead, and above \"to\" Q2A is. A lead is the mean over the costs that both curves cover, so \"over\" gives the " +
		"dearest question at which they could be compared.")
	noteScopes(t)
	noteComponents(t)
	return t
}

// answersWord words a cost of a break-even.
func answersWord(cost float64, b *scores.BreakEven) string {
	if math.IsInf(cost, 1) {
		return "over " + answersWord(b.Limit, b)
	}
	if cost >= 10 {
		return fmt.Sprintf("%.0f", cost)
	}
	return strconv.FormatFloat(math.Round(10*cost)/10, 'f', -1, 64)
}
