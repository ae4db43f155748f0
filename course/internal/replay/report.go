package replay

import (
	"fmt"
	"slices"

	"runexp/data"
	"runexp/internal/figure"
	"runexp/internal/lists"
	"runexp/internal/overwrite"
	"runexp/internal/table"
)

// A Result is what became of some quizzes that a teacher was played on.
type Result struct {
	Data   *data.Dataset
	Orders []Order
	// Stops has each quiz's stage at which the page first said that no answer needs a person, given some Target.
	Target float64
	Stops  []Stage
	// Audits were played there. So were ShortAudits, of a machine that is 10 points under its target.
	Audits, ShortAudits []Audit
}

// An Audit is one that was held against the truth.
type Audit struct {
	Population, Graded int
	Passed, Missed     bool
	Held               bool // its interval has the machine's true accuracy
}

// An Order is a way of choosing what to grade next. Each of its quizzes has a stage for each fit, and ends with
// all graded by hand.
type Order struct {
	Name    string
	Quizzes [][]Stage
}

// A Stage counts a quiz's answers. A group that takes one grade is one of those by hand.
type Stage struct {
	Size, ByHand, Right int
	// Machine counts those that no person's grade has reached.
	Machine, MachineRight int
}

// sum returns a count over all the quizzes, when a percentage of each is graded by hand. It is linear between two fits.
func (o Order) sum(percentage int, count func(Stage) int) (total float64) {
	for _, stages := range o.Quizzes {
		byHand := float64(stages[0].Size*percentage) / 100
		i := max(1, slices.IndexFunc(stages, func(s Stage) bool { return float64(s.ByHand) >= byHand }))
		before, after := stages[i-1], stages[i]
		between := (byHand - float64(before.ByHand)) / float64(after.ByHand-before.ByHand)
		total += float64(count(before)) + between*float64(count(after)-count(before))
	}
	return total
}

// agreement returns the share of all answers that is right.
func (o Order) agreement(percentage int) float64 {
	return o.sum(percentage, func(s Stage) int { return s.Right }) / o.sum(0, func(s Stage) int { return s.Size })
}

// machineRight returns the share of the machine's own grades that is right, or "-" if it gives none.
func (o Order) machineRight(percentage int) string {
	given := o.sum(percentage, func(s Stage) int { return s.Machine })
	if given == 0 {
		return "-"
	}
	return percent(o.sum(percentage, func(s Stage) int { return s.MachineRight }) / given)
}

// needed returns the percentage graded by hand from which on some agreement holds.
func (o Order) needed(agreement float64) int {
	percentage := 100
	for percentage > 0 && o.agreement(percentage-1) >= agreement {
		percentage--
	}
	return percentage
}

func percent(share float64) string { return fmt.Sprintf("%.1f", 100*share) }

func (r *Result) table() *table.Table {
	t := table.New(r.Data.Name+": share of the class with the right grade × 100, by the share graded by hand", "Order")
	percentages := []int{0, 10, 20, 30, 40, 50, 60, 80}
	for _, p := range percentages {
		t.Numbers("", fmt.Sprint(p, "%"))
	}
	t.Numbers("", "By hand for 95%")
	t.Numbers("", "Machine right there")
	for _, o := range r.Orders {
		row := []any{o.Name}
		for _, p := range percentages {
			row = append(row, percent(o.agreement(p)))
		}
		needed := o.needed(0.95)
		t.Add(append(row, fmt.Sprint(needed, "%"), o.machineRight(needed))...)
	}
	t.Note("Over %d quizzes. A group of answers takes one hand grade, which counts as right for those that truly "+
		"have it. The last column has only the machine's own grades.", len(r.Orders[0].Quizzes))
	t.Note(`"doubt" grades as the page does, a question at a time, and goes on where the machine is least sure.`)
	t.Note(`"doubt, by sheets" grades what "runexp select" chooses from all the questions, a few answers at a time.`)
	t.Note(`"usual grade" has no model: in random order, every answer gets its question's most frequent hand grade.`)
	if r.Data.Scores {
		t.Note("A score counts as right at the true step, or within a tenth of the scale of the true score.")
	}
	r.noteStop(t)
	r.noteAudits(t)
	if r.Data.Credit != "" {
		t.Note("%s: %s.", r.Data.Name, r.Data.Credit)
	}
	return t
}

func (r *Result) noteStop(t *table.Table) {
	var all Stage
	for _, s := range r.Stops {
		all.Size += s.Size
		all.ByHand += s.ByHand
		all.Right += s.Right
		all.Machine += s.Machine
		all.MachineRight += s.MachineRight
	}
	share := func(part, whole int) string { return percent(float64(part) / float64(whole)) }
	text := fmt.Sprintf("With a target of %.0f%%, the page stops at %s%% by hand. Then %s%% of the class is right",
		100*r.Target, share(all.ByHand, all.Size), share(all.Right, all.Size))
	if all.Machine > 0 {
		text += fmt.Sprintf(", and %s%% of the machine's own grades", share(all.MachineRight, all.Machine))
	}
	t.Note("%s.", text)
}

func (r *Result) noteAudits(t *table.Table) {
	share := func(audits []Audit, is func(Audit) bool) string {
		return percent(float64(len(lists.Filter(audits, is))) / float64(len(audits)))
	}
	passed := func(a Audit) bool { return a.Passed }
	if len(r.Audits) > 0 {
		graded, population := 0, 0
		for _, a := range r.Audits {
			graded += a.Graded
			population += a.Population
		}
		t.Note("Of %d audits there, %s%% passed and %s%% missed. They took %d grades for %d answers on average, and "+
			"%s%% of their 90%% intervals held the machine's true accuracy.",
			len(r.Audits), share(r.Audits, passed), share(r.Audits, func(a Audit) bool { return a.Missed }),
			graded/len(r.Audits), population/len(r.Audits), share(r.Audits, func(a Audit) bool { return a.Held }))
	}
	if len(r.ShortAudits) > 0 {
		t.Note("A machine that is 10 points under its target passed %s%% of %d audits.",
			share(r.ShortAudits, passed), len(r.ShortAudits))
	}
}

func (r *Result) figure() figure.Figure {
	const spacing = 5
	panel := figure.Lines{Title: r.Data.Name, X: "graded by hand", Y: "class with the right grade × 100"}
	for p := 0; p <= 100; p += spacing {
		panel.Steps = append(panel.Steps, fmt.Sprint(p, "%"))
	}
	for _, o := range r.Orders {
		series := figure.Series{Name: o.Name}
		for step := 1; step < len(panel.Steps); step++ { // with no hand grade there is no usual one
			series.Points = append(series.Points, figure.Point{Step: step, Y: 100 * o.agreement(step*spacing)})
		}
		panel.Series = append(panel.Series, series)
	}
	return figure.Figure{Title: "Agreement against the share graded by hand", Panels: []figure.Panel{panel}}
}

// Write writes the table and the figure, and returns the table as text.
func (r *Result) Write(f overwrite.Folder) (string, error) {
	t := r.table()
	curves := r.figure()
	pdf, err := curves.PDF()
	if err != nil {
		return "", err
	}
	return t.Text(), f.Update(map[string]string{
		"replay.txt": t.Text(),
		"replay.md":  t.Markdown(),
		"replay.csv": t.CSV(),
		"replay.tex": t.LaTeX(table.Float{Name: "replay"}),
		"replay.svg": curves.SVG(),
		"replay.pdf": string(pdf),
	})
}
