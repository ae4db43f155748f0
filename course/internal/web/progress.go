package web

import (
	"path/filepath"
	"slices"

	"runexp/course/internal/class"
	"runexp/internal/lists"
)

// This file tells a teacher how much is left, and whether it is safe to stop.

// A status is how far a class is.
type status struct {
	// Quiz is the token of this opening of the saved quiz with some ID.
	Quiz     string `json:"quiz"`
	ID       string `json:"id"`
	Name     string `json:"name"`
	Revision int    `json:"revision"`
	// Confirmed says that the teacher has checked the setup, and Sample that only a sample is being graded.
	Confirmed bool     `json:"confirmed"`
	Sample    bool     `json:"sample"`
	Classes   []string `json:"classes"`
	// Undo is nil if there is nothing to take back.
	Undo *lastStep `json:"undo"`

	Target    float64          `json:"target"`
	Machine   machineState     `json:"machine"`
	Total     class.Counts     `json:"total"`
	Questions []questionStatus `json:"questions"`

	Audit *auditStatus `json:"audit"` // nil if there has been none
	// NoAudit says why none can be started now, or is "".
	NoAudit string `json:"noAudit"`
	// HeldOut counts the audits' grades that the machine has not learned from.
	HeldOut int `json:"heldOut"`
}

type questionStatus struct {
	Key    string `json:"key"`
	Number int    `json:"number"`
	Text   string `json:"text"`
	// Behind says that the machine has yet to learn from the last grade here.
	Behind bool `json:"behind"`
	class.Counts
}

type auditStatus struct {
	class.Finding
	Sentences []string `json:"sentences"`
	// CanStop says that it vouches for all of the machine's grades at the present target, and that none needs a person.
	CanStop bool `json:"canStop"`
}

func (z *openQuiz) status() status {
	c := z.Class
	s := status{
		Quiz:      z.token,
		Name:      filepath.Base(z.Book.Sheet.Path),
		ID:        z.ID(),
		Revision:  z.revision,
		Confirmed: z.IsConfirmed(),
		Sample:    c.Sample() != nil,
		Classes:   c.Classes(),
		Target:    c.Target(),
		Machine:   z.state,
		HeldOut:   c.HeldOut(),
	}
	if step := c.LastStep(); step != nil {
		s.Undo = &lastStep{Entry: step.Number, Words: describe(c, step)}
	}
	if s.Machine.Task == "" && z.isLearning() {
		s.Machine.Task, s.Machine.Share = "Learning from your grades", 1
	}
	if s.Machine.Strong == "" && c.IsImproving() {
		s.Machine.Strong, s.Machine.StrongShare = readingStrongly, 0.99
	}
	for _, q := range c.Questions() {
		behind := c.IsBehind(q) && z.state.Error == ""
		counts := c.Count(q)
		s.Questions = append(s.Questions, questionStatus{
			Key: q.Key, Number: z.numberOf(q), Text: titleOf(q), Behind: behind, Counts: counts,
		})
		s.Total.Add(counts)
	}
	if finding := c.Finding(); finding != nil {
		s.Audit = &auditStatus{Finding: *finding, Sentences: finding.Sentences()}
		s.Audit.CanStop = vouchesFor(finding, s.Target) && s.Total.Remaining == 0
	}
	if err := c.AuditObstacle(); err != nil {
		s.NoAudit = err.Error()
	}
	return s
}

// numberOf counts the questions that are left out too, so that a question has one number on every screen.
func (z *openQuiz) numberOf(q *class.Question) int { return slices.Index(z.Questions, q) + 1 }

// vouchesFor reports whether a finding shows that all of the machine's present, unflagged grades reach a target.
func vouchesFor(f *class.Finding, target float64) bool {
	const rounding = 1e-9
	return f.Verdict == class.Passed && f.Low >= target-rounding && f.Uncovered == 0 && !f.Earlier
}

// A disagreement is two like answers that the teacher graded differently.
type disagreement struct {
	Question string      `json:"question"`
	Answers  [2]evidence `json:"answers"`
}

func (z *openQuiz) disagreements(struct{}) ([]disagreement, error) {
	const most, muchAlike = 50, 0.85
	all := []disagreement{}
	type content struct{ wording, grade string }
	for _, q := range z.Class.Questions() {
		listed := map[[2]content]bool{}
		firstOf := map[string]*class.Answer{}
		for _, a := range lists.Filter(q.Answers, func(a *class.Answer) bool { return a.Hand() != nil }) {
			if firstOf[a.Wording()] == nil {
				firstOf[a.Wording()] = a
			}
			for _, other := range append(z.Class.Like(a, muchAlike), firstOf[a.Wording()]) {
				one, two := content{a.Wording(), a.Hand().Label}, content{other.Wording(), other.Hand().Label}
				if one.grade == two.grade || listed[[2]content{one, two}] || listed[[2]content{two, one}] {
					continue
				}
				listed[[2]content{one, two}] = true
				all = append(all, disagreement{titleOf(q), [2]evidence{evidenceFor(other), evidenceFor(a)}})
			}
		}
	}
	return all[:min(len(all), most)], nil
}
