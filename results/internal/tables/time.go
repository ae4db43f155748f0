package tables

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"runexp/internal/figure"
	"runexp/results/internal/input"
	"runexp/results/internal/scores"
	"runexp/sampling"
)

// This file has what a report says and draws only if the config has costs of annotation.

func costWords(c *input.Costs) string {
	return fmt.Sprintf("%s for a new question and %s for an answer",
		sampling.FormatTime(c.Question), sampling.FormatTime(c.Answer))
}

// describeCosts returns the methods' paragraph on the costs, if there are any.
func describeCosts(c *input.Costs) []string {
	if c == nil {
		return nil
	}
	source := "These costs were given, and not measured by runexp."
	if c.FittedTo > 0 {
		source = fmt.Sprintf("These costs were fitted to the times of %d grades, without breaks.", c.FittedTo)
	}
	return []string{fmt.Sprintf("Times of annotation are counted at %s. %s", costWords(c), source)}
}

// timedContests returns those that can be held only at equal time, and so have no break-even.
func timedContests(e *experiment) (all []contest) {
	for _, g := range e.Groups {
		wide, narrow := scores.CurveOf(g, "q2s"), scores.CurveOf(g, "q2a")
		if e.Config.Costs == nil || len(wide) == 0 || len(narrow) == 0 {
			continue
		}
		for _, scope := range scores.Scopes(slices.Concat(wide, narrow)) {
			held := slices.ContainsFunc(e.contests, func(c contest) bool {
				return c.group == g && slices.Equal(c.scope.Sets, scope.Sets)
			})
			if !held && wide.LeadInTime(narrow, scope.Sets) != nil {
				all = append(all, contest{group: g, scope: scope, wide: wide, narrow: narrow})
			}
		}
	}
	return all
}

// timeSentences say who leads at the config's costs.
func timeSentences(e *experiment, c contest) []string {
	costs := e.Config.Costs
	if costs == nil {
		return nil
	}
	at := "At the given costs, " + costWords(costs)
	if costs.FittedTo > 0 {
		at = "At the fitted costs, " + costWords(costs)
	}
	lead := c.wide.LeadInTime(c.narrow, c.scope.Sets)
	if lead == nil {
		return []string{at + ", the two curves cover no time in common; budgets of time would compare them."}
	}
	var verdict string
	switch {
	case c.testQuestions() < scores.EnoughQuestions:
		verdict = "there are too few test questions to say which leads"
	case lead.EquivalenceP(e.margin()) < scores.Alpha:
		verdict = "neither leads by more than " + e.marginWords()
	case lead.P() >= scores.Alpha:
		verdict = "it is not settled which leads"
	case lead.Mean < 0:
		verdict = "Q2A leads"
	default:
		verdict = "Q2S leads"
	}
	return []string{fmt.Sprintf("%s, %s: for equal time, Q2S's lead over Q2A is %s.", at, verdict, e.difference(lead))}
}

// timeFigures draw each group's scores against the minutes of annotation.
func timeFigures(e *experiment) (all []namedFigure) {
	for _, g := range e.Groups {
		if e.Config.Costs == nil || g.Variant.UnknownLabels {
			continue
		}
		var panels []figure.Panel
		for _, set := range scores.Plain(g.TestSets) {
			if panel := timePanel(e, g, set); len(panel.Series) > 0 {
				panels = append(panels, panel)
			}
		}
		if len(panels) > 0 {
			caption := fmt.Sprintf("%s: scores by the time of annotation, at %s, with 95%% intervals",
				e.names.group(g), costWords(e.Config.Costs))
			f := figure.Figure{Panels: panels, Size: figure.Page}
			all = append(all, namedFigure{kind: "minutes", name: names{}.group(g), caption: caption, Figure: f})
		}
	}
	return all
}

// timePanel has a step for each doubling of the minutes.
func timePanel(e *experiment, g *scores.Group, set scores.TestSet) figure.Lines {
	panel := figure.Lines{Title: e.names.testSet(set), X: "minutes of annotation", Y: e.metric()}
	first, last := math.MaxInt, math.MinInt
	for _, strategy := range scores.Strategies(g.Systems) {
		series := figure.Series{Name: e.names.strategy(strategy)}
		for _, s := range scores.CurveOf(g, strategy) {
			p := levelPoint(set)(scores.Axis{}, s)
			if p == nil {
				continue
			}
			doublings := math.Log2(scores.Minutes(s, set))
			p.Step = int(math.Round(doublings))
			p.Shift = doublings - float64(p.Step)
			first, last = min(first, int(math.Floor(doublings))), max(last, int(math.Ceil(doublings)))
			series.Points = append(series.Points, *p)
		}
		if len(series.Points) > 0 {
			panel.Series = append(panel.Series, series)
		}
	}
	for step := first; step <= last; step++ {
		panel.Steps = append(panel.Steps, strconv.FormatFloat(math.Exp2(float64(step)), 'f', -1, 64))
	}
	for _, series := range panel.Series {
		for i := range series.Points {
			series.Points[i].Step -= first
		}
	}
	return panel
}
