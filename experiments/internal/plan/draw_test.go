package plan

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/data"
	"runexp/experiments/internal/config"
	"runexp/grader"
	"runexp/grader/kinds"
	"runexp/internal/store"
	. "runexp/internal/testenv"
)

// drawConfig plans a config on data sets in memory.
func drawConfig(t *testing.T, rules Rules, text string, sets ...*data.Dataset) (*Plan, error) {
	t.Helper()
	return drawNoting(t, rules, text, func(string, ...any) {}, sets)
}

// notesOf returns the notes on a config that drawConfig plans.
func notesOf(t *testing.T, rules Rules, text string, sets ...*data.Dataset) (notes string) {
	t.Helper()
	note := func(format string, args ...any) { notes += fmt.Sprintf(format, args...) + "\n" }
	Must(drawNoting(t, rules, text, note, sets))(t)
	return notes
}

func drawNoting(
	t *testing.T, rules Rules, text string, note func(string, ...any), sets []*data.Dataset,
) (*Plan, error) {
	t.Helper()
	path := Write(t, filepath.Join(t.TempDir(), "test.toml"), "name = 'test'\ntrain.learning_rate = 1e-5\n"+
		"train.grad_accum = 1\n"+text)
	load := func(_ *config.Variant, place grader.Place) ([]Dataset, error) {
		d := sets[slices.IndexFunc(sets, func(d *data.Dataset) bool { return d.Name == place.Written })]
		return []Dataset{{d, store.ID(d)}}, nil
	}
	return Draw(Must(config.Load(path, nil, kinds.All()))(t), rules, load, note)
}

// course returns 12 questions, with a long answer to each by every one of some students.
func course(name string, students ...int) *data.Dataset {
	d := &data.Dataset{
		Name:      name,
		Labels:    []string{"correct", "incorrect", "contradictory"},
		Questions: map[string]data.Question{},
		Tests:     map[string][]data.Answer{},
	}
	for q := range 12 {
		id := fmt.Sprint("q", q)
		d.Questions[id] = data.Question{ID: id, Text: "What is " + id, References: []data.Reference{{Text: "It is " + id}}}
		for row, student := range students {
			d.Train = append(d.Train, data.Answer{
				ID:       fmt.Sprint(id, "/", row),
				Question: id,
				Text:     fmt.Sprintf("This is what student %d thinks of %s", student, id),
				Label:    d.Labels[(q*row+student)%3],
			})
		}
	}
	return d
}

func between(from, to int) (numbers []int) {
	for n := from; n < to; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

func questionsOf(s *Set) int {
	ids, _ := data.ByQuestion(s.Answers)
	return len(ids)
}

const unselected = "data.sets = ['a']\nvalidation.select = 'none'\n"

func TestWithNoSelectionTheStrategyChoosesEveryAnswer(t *testing.T) {
	d := course("a", between(0, 30)...)
	pool := len(Must(drawConfig(t, CurrentRules, "data.sets = ['a']\nsampling.budgets = [0]", d))(t).Corpora[0].Pool)
	text := unselected + fmt.Sprintf(`[sampling]
		budgets = [10, %d, "5%%", "30%%", "95%%", "100%%"]
		strategies = ["q2s", "q2a", "random", "diverse", "2-each", "margin", "mine"]
		commands.mine = ["choose"]`, pool)
	before := Must(drawConfig(t, FirstRules, text, d))(t)
	for i, c := range Must(drawConfig(t, CurrentRules, text, d))(t).Cells {
		was := before.Cells[i].Train
		switch {
		case c.Budget.String() == "100%":
			Equal(t, "the set at 100%", c.Train.ID, was.ID)
			continue
		case c.Budget.IsShare():
			Equal(t, c.String(), len(c.Train.Answers), len(was.Answers))
		default:
			Equal(t, c.String(), fmt.Sprint(len(c.Train.Answers)), c.Budget.String())
		}
		Equal(t, "chooses among the validation answers too", len(c.Pool) > pool, c.Budget.String() == "95%")
		offered := idsOf(c.Pool)
		for _, a := range c.Train.Answers {
			Equal(t, "in the pool", offered[a.ID], true)
		}
		if c.Active != nil {
			Equal(t, "answers to choose", len(c.Active.Template), len(c.Train.Answers))
			Equal(t, "answers before the first round", len(c.Active.Complete(nil)), 0)
		}
		if c.Strategy == "q2a" && c.Share() <= 0.05 {
			Equal(t, "q2a's questions", questionsOf(c.Train), 1)
		}
	}
}

func TestWithNoSelectionTheQuestionsNeverFall(t *testing.T) {
	var budgets []string
	for _, percent := range between(1, 101) {
		budgets = append(budgets, fmt.Sprintf(`"%d%%"`, percent))
	}
	text := unselected + "validation.share = 0.3\nsampling.shapes.a.q2a.'10%' = '3x4'\n" +
		"sampling.budgets = [" + strings.Join(budgets, ", ") + "]"
	last := map[string]int{}
	for _, c := range Must(drawConfig(t, CurrentRules, text, course("a", between(0, 30)...)))(t).Cells {
		if questionsOf(c.Train) < last[c.Strategy] {
			t.Errorf("%s has %d questions, after %d", c, questionsOf(c.Train), last[c.Strategy])
		}
		last[c.Strategy] = questionsOf(c.Train)
	}
}

func TestWithNoSelectionAListIsAllThatIsTrainedOn(t *testing.T) {
	d := course("a", between(0, 30)...)
	corpus := Must(drawConfig(t, CurrentRules, "data.sets = ['a']\nsampling.budgets = [0]", d))(t).Corpora[0]
	listing := func(budget string, n int) string {
		rows := fmt.Sprintf("answer_id,role,budget,strategy\n%s,val_uq,%s,mine\n", corpus.Validation[ByUQ][0].ID, budget)
		for _, a := range corpus.Pool[:n] {
			rows += fmt.Sprintf("%s,train,%s,mine\n", a.ID, budget)
		}
		path := Write(t, filepath.Join(t.TempDir(), "list.csv"), rows)
		return unselected + fmt.Sprintf("data.splits = %q\nsampling = {budgets = [%q], strategies = ['mine']}", path, budget)
	}
	for budget, n := range map[string]int{"20": 20, "10%": 26} {
		cell := Must(drawConfig(t, CurrentRules, listing(budget, n), d))(t).Cells[0]
		Equal(t, budget, cell.Train.Answers, corpus.Pool[:n])
	}
	Fails(t, Err(drawConfig(t, CurrentRules, listing("10%", 20), d)), "the budget is 26, since under validation.select")
}

func TestTheFirstRulesHeedAShapeOnlyAtItsBudget(t *testing.T) {
	text := "data.sets = ['a']\n[sampling]\nbudgets = [12, 15]\nstrategies = ['q2a']\nshapes.a.q2a.12 = '4x3'"
	for rules, want := range map[Rules][]int{FirstRules: {4, 1}, CurrentRules: {4, 4}} {
		cells := Must(drawConfig(t, rules, text, course("a", between(0, 30)...)))(t).Cells
		Equal(t, "questions", []int{questionsOf(cells[0].Train), questionsOf(cells[1].Train)}, want)
	}
}
