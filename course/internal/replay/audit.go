package replay

import (
	"runexp/course/internal/class"
	"runexp/grader"
)

// This file tries audits on a class, and holds them against the truth. None of them changes the class.

// audit plays some at the class's target. It then leaves the machine all that it will take, and plays as many at a
// target that is 10 points above that machine's true accuracy.
func (t *teacher) audit(out *Result) error {
	const repeats, shortfall, lowTarget = 20, 0.1, 0.5
	for seed := range int64(repeats) {
		if plan := t.class.PlanAudit(seed); len(plan.Draws) > 0 {
			out.Audits = append(out.Audits, t.playAudit(plan))
		}
	}
	target := t.class.Target()
	if err := t.class.SetTarget(lowTarget); err != nil {
		return err
	}
	for seed := range int64(repeats) {
		plan := t.class.PlanAudit(seed)
		plan.Target = t.accuracyOf(plan) + shortfall
		if len(plan.Draws) > 0 && plan.Target <= 1 {
			out.ShortAudits = append(out.ShortAudits, t.playAudit(plan))
		}
	}
	return t.class.SetTarget(target)
}

func (t *teacher) agrees(d class.Draw, key string) bool {
	return class.Agrees(grader.Grade{Label: d.Label}, t.truth[key], t.class.Question(d.Question).Scale())
}

func (t *teacher) accuracyOf(plan *class.Audit) float64 {
	right := 0.0
	for _, d := range plan.Draws {
		if t.agrees(d, d.Answer) {
			right++
		}
	}
	return right / float64(len(plan.Draws))
}

// playAudit grades until the audit decides. As on the page, a copy counts by the grade of the first that was drawn.
func (t *teacher) playAudit(plan *class.Audit) Audit {
	graded := map[string]bool{}
	groups := map[int]bool{}
	tally := plan.Begin()
	var f class.Finding
	for _, d := range plan.Draws {
		if d.Group != 0 && groups[d.Group] {
			continue
		}
		groups[d.Group] = true
		graded[d.Answer] = true
		f = tally.Find(graded, func(d class.Draw, key string) (right, known bool) { return t.agrees(d, key), true })
		if f.Verdict != class.Undecided || len(graded) == t.Audit {
			break
		}
	}
	const rounding = 1e-9
	accuracy := t.accuracyOf(plan)
	return Audit{
		Population: f.Population,
		Graded:     len(graded),
		Passed:     f.Verdict == class.Passed,
		Missed:     f.Verdict == class.Missed,
		Held:       f.Low <= accuracy+rounding && accuracy <= f.High+rounding,
	}
}
