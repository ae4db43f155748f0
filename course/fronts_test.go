package course

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/course/internal/class"
	"runexp/internal/answersheet"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
	. "runexp/internal/testenv"
	"runexp/internal/wording"
)

// This file has one teacher grade a quiz twice: with sheets on the command line, and on the page.

// A twoFronts is a quiz in both, with an account of what the teacher has done.
type twoFronts struct {
	t      *testing.T
	random *rand.Rand
	page   *page

	job     Job
	machine Machine
	review  Review
	totals  Totals

	grades  []string
	answers []answersheet.Answer
	given   map[string]string // the teacher's grades, by their answers' ids
}

// randomAnswer returns a blank, one of a few that have copies and near misses, or one that is unlike the others.
func randomAnswer(random *rand.Rand, question int) string {
	common := [][]string{
		{"x > 3", "x > 3", "x > 3.", "x < 3", "x >= 3", "It is polar", ""},
		{"It is polar", "it is polar.", "It is not polar", "x > 3", "Aa", "aa", ""},
	}[question]
	if random.IntN(3) == 0 {
		return common[random.IntN(len(common))]
	}
	words := strings.Fields("the bulb path battery gap switch light water heat energy closed open wire current flows")
	random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	return "because it is " + strings.Join(words[:5], " ")
}

func randomSheet(random *rand.Rand, wide bool) string {
	header, row := "username,question,reference,answer", "s%[1]d,Solve it.,x > 3,%[2]s\ns%[1]d,Why so?,It is polar,%[3]s"
	if wide {
		header = "Username,Question 1,Response 1,Right answer 1,Question 2,Response 2,Right answer 2"
		row = "s%d,Solve it.,%s,x > 3,Why so?,%s,It is polar"
	}
	lines := []string{header}
	for student := range 30 {
		lines = append(lines, fmt.Sprintf(row, student, randomAnswer(random, 0), randomAnswer(random, 1)))
	}
	return strings.Join(lines, "\n")
}

func newTwoFronts(t *testing.T, seed uint64) *twoFronts {
	f := &twoFronts{t: t, random: rand.New(rand.NewPCG(seed, 0)), given: map[string]string{}}
	f.job.Path = Write(t, filepath.Join(t.TempDir(), "quiz.csv"), randomSheet(f.random, seed/2%2 == 1))
	f.job.Reading.Scheme = scheme.Spec{Name: scheme.TwoWay}
	f.grades = scheme.Classes(scheme.TwoWay)
	if seed%2 == 1 {
		f.job.Reading.Scheme = scheme.Spec{Scale: &scheme.Scale{Max: 2, Step: 1}}
		f.grades = []string{"2", "0", "1"}
	}
	f.machine = Machine{Checkpoint: Path("tiny-roberta"), Embeddings: Path("tiny-bert"), Device: "cpu"}
	if seed%4 == 1 || seed%4 == 2 { // one waits for it, and the other reads in the background
		f.machine.Strong = Path("tiny-deberta")
	}
	f.totals = Totals{Format: "blackboard", Item: "Quiz"}
	f.answers = Must(answersheet.Open(f.job.Path, answersheet.Options{}))(t).Answers
	f.page = openPage(t, f.job, f.machine)
	f.setTarget()
	return f
}

func (f *twoFronts) setTarget() {
	f.review.Accuracy = []float64{0.5, 0.6, 0.7}[f.random.IntN(3)]
	Check(f.t, f.page.call("target", f.review.Accuracy, nil))
}

// run returns the table that a command writes, and its notes.
func (f *twoFronts) run(j Job, command func(Job) error) (table, notes string, err error) {
	var out strings.Builder
	j.Results = &out
	j.Note = func(text string) { notes += text + "\n" }
	err = command(j)
	return out.String(), notes, err
}

// selected returns the ids that Select chooses.
func (f *twoFronts) selected(strategy string, n int) (ids []string) {
	s := Selection{Budget: fmt.Sprint(n), Strategy: strategy, Seed: 1, Candidates: 1, Machine: f.machine, Review: f.review}
	table, _, err := f.run(f.job, func(j Job) error { return Select(f.t.Context(), j, s) })
	Check(f.t, err)
	for _, row := range Must(csv.NewReader(strings.NewReader(table)).ReadAll())(f.t)[1:] {
		ids = append(ids, row[0])
	}
	return ids
}

// sheetOf writes the teacher's grades of some answers, with a column that only an audit's sheet fills in.
func (f *twoFronts) sheetOf(ids []string, audit string) string {
	var rows [][]string
	for _, id := range ids {
		rows = append(rows, []string{id, f.given[id], audit})
	}
	path := filepath.Join(f.t.TempDir(), []string{"round.csv", "round.xlsx"}[f.random.IntN(2)])
	Check(f.t, sheet.Output{Path: path}.Write([]string{"answer_id", "grade", auditColumn}, rows))
	return path
}

func (f *twoFronts) answerWith(id string) answersheet.Answer {
	return f.answers[slices.IndexFunc(f.answers, func(a answersheet.Answer) bool { return a.ID == id })]
}

// idsOn returns those of a card's answers.
func (f *twoFronts) idsOn(shown pageCard) (ids []string) {
	for _, member := range shown.Answers {
		isIt := func(a answersheet.Answer) bool { return a.Student == member.Student && a.Question.Text == shown.Text }
		ids = append(ids, f.answers[slices.IndexFunc(f.answers, isIt)].ID)
	}
	return ids
}

// give grades a card's answers on the page, now and then after a slip that is undone. It returns their ids.
func (f *twoFronts) give(shown pageCard, grade string) []string {
	if f.random.IntN(5) == 0 {
		slip := f.page.grade(shown, f.grades[f.random.IntN(len(f.grades))])
		Check(f.t, f.page.call("undo", map[string]int{"entry": slip}, nil))
		for i, member := range shown.Answers {
			shown.Answers[i] = f.page.card(map[string]any{"answer": member.Key}).Answers[0]
		}
	}
	f.page.grade(shown, grade)
	ids := f.idsOn(shown)
	for _, id := range ids {
		f.given[id] = grade
	}
	return ids
}

// usualGrade is mostly the best one, so that the machine becomes sure. Copies may get different ones.
func (f *twoFronts) usualGrade() string {
	if len(f.given) > 0 && f.random.IntN(4) > 0 {
		return f.grades[0]
	}
	return f.grades[1+f.random.IntN(len(f.grades)-1)]
}

// gradeRound lets one of the fronts choose some answers, and gives both their grades.
func (f *twoFronts) gradeRound() {
	var ids []string
	if strategy := []string{"page", "page", "doubt", "random"}[f.random.IntN(4)]; strategy != "page" {
		for _, id := range f.selected(strategy, 5) {
			a := f.answerWith(id)
			shown := f.page.cardOf(a.Student, slices.Index([]string{"Solve it.", "Why so?"}, a.Question.Text))
			shown.Answers = shown.Answers[:1]
			ids = append(ids, f.give(shown, f.usualGrade())...)
		}
	} else {
		for _, q := range slices.Repeat(f.page.settle().Questions, 2) {
			ids = append(ids, f.give(f.page.card(map[string]any{"question": q.Key, "beyond": true}), f.usualGrade())...)
		}
	}
	f.job.Reading.Graded = append(f.job.Reading.Graded, f.sheetOf(ids, ""))
}

// auditRound grades the ten answers that both fronts draw, or fewer if the page's audit ends first.
func (f *twoFronts) auditRound(grade func(id string) string) {
	drawn := f.selected(auditStrategy, 10)
	var ids []string
	for range drawn {
		shown := f.page.card(map[string]any{"audit": true})
		if len(shown.Answers) > 0 {
			id := f.idsOn(shown)[0]
			Equal(f.t, "both fronts draw "+id, slices.Contains(drawn, id), true)
			ids = append(ids, f.give(shown, grade(id))...)
		}
	}
	f.review.Audits = append(f.review.Audits, f.sheetOf(ids, "random"))
}

// A mark is what a graded sheet says of an answer.
type mark struct{ grade, by, review, reason, audit string }

// marksIn reads a graded sheet's cells, by the answers' ids.
func (f *twoFronts) marksIn(table string) map[string]mark {
	rows := Must(csv.NewReader(strings.NewReader(table)).ReadAll())(f.t)
	marks := map[string]mark{}
	for _, a := range f.answers {
		cell := func(name string) string {
			if i := Must(sheet.Find(rows[0], fmt.Sprintf("Response %d %s", a.Slot+1, name), name))(f.t); i >= 0 {
				return rows[a.Row+1][i]
			}
			return ""
		}
		marks[a.ID] = mark{cell("grade"), cell("graded_by"), cell("review"), cell("reason"), cell("audit")}
	}
	return marks
}

// compare returns the marks on which the fronts agree.
func (f *twoFronts) compare() map[string]mark {
	t := f.t
	status := f.page.settle()
	table, notes, err := f.run(f.job, func(j Job) error { return Grade(t.Context(), j, f.machine, f.review) })
	Check(t, err)
	exported, err := f.page.export("csv", f.totals)
	Check(t, err)
	marks, onPage := f.marksIn(table), f.marksIn(exported)
	for _, a := range f.answers {
		Equal(t, fmt.Sprintf("the page's mark of %s, %q", a.ID, a.Text), onPage[a.ID], marks[a.ID])
	}
	if status.Audit != nil {
		Has(t, notes, status.Audit.Sentences...)
	}
	f.checkHandGrades(marks)

	graded := Job{Path: Write(t, filepath.Join(t.TempDir(), "graded.csv"), table), Reading: f.job.Reading}
	graded.Reading.Graded = nil
	for _, f.totals.Unreviewed = range []bool{false, true} {
		want, _, err := f.run(graded, func(j Job) error { return Gradebook(j, f.totals) })
		got, pageErr := f.page.export("gradebook", f.totals)
		refused := status.Total.Remaining > 0 && !f.totals.Unreviewed
		Equal(t, fmt.Sprint("refusals: ", err, pageErr), []bool{err != nil, pageErr != nil}, []bool{refused, refused})
		Equal(t, "the page's totals", got, want)
	}
	return marks
}

// checkHandGrades wants the teacher's grades and no others by a person, and each on its exact copies.
func (f *twoFronts) checkHandGrades(marks map[string]mark) {
	byHand := map[string]string{}
	for _, a := range f.answers {
		if marks[a.ID].by == answersheet.ByPerson {
			byHand[a.ID] = marks[a.ID].grade
			continue
		}
		ofCopies := map[string]bool{}
		for id, grade := range f.given {
			if other := f.answerWith(id); other.Question == a.Question && wording.Exact(other.Text) == wording.Exact(a.Text) {
				ofCopies[grade] = true
			}
		}
		if len(ofCopies) > 0 {
			got := []bool{marks[a.ID].review == "no", marks[a.ID].review == "yes" || ofCopies[marks[a.ID].grade]}
			Equal(f.t, "the copy "+a.ID, got, []bool{len(ofCopies) == 1, true})
		}
	}
	Equal(f.t, "the hand grades", byHand, f.given)
}

// audit goes on until it decides, and returns the verdict. The teacher agrees with the machine at some rate.
func (f *twoFronts) audit(rate float64) class.Verdict {
	marks := f.compare()
	if f.page.settle().NoAudit != "" {
		return class.NotAudited
	}
	Check(f.t, f.page.call("audit", struct{}{}, nil))
	for f.page.settle().Audit.Running {
		f.auditRound(func(id string) string {
			if f.random.Float64() < rate {
				return marks[id].grade
			}
			return f.grades[(slices.Index(f.grades, marks[id].grade)+1)%len(f.grades)]
		})
		f.page.restart()
		f.compare()
	}
	return f.page.settle().Audit.Verdict
}

func TestTheCommandLineAndThePageEndWithTheSameGradesFlagsAndTotals(t *testing.T) {
	Slow(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	verdicts := map[class.Verdict]bool{}
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := newTwoFronts(t, seed)
			for range 3 {
				f.gradeRound()
				switch f.random.IntN(4) {
				case 0:
					f.page.restart()
				case 1:
					f.setTarget()
				}
				f.compare()
			}
			verdicts[f.audit([]float64{0.95, 0.2}[seed/4%2])] = true
		})
	}
	Equal(t, "a pass and a miss", []bool{verdicts[class.Passed], verdicts[class.Missed]}, []bool{true, true})
}
