package experiments

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/data"
	"runexp/experiments/internal/plan"
	"runexp/grader"
	"runexp/grader/kinds"
	. "runexp/internal/testenv"
)

// twiceGraded returns a sheet in which ann agrees with the usual grade, and bob never does.
func twiceGraded() string {
	sheet := "id,question_id,question,reference,answer,grade,ann,bob\n"
	for i := range 240 {
		sheet += fmt.Sprintf("a%d,q%d,Why %[2]d?,So.,Since %[1]d,%[3]d,%[3]d,%d\n", i, i%10, i%3, (i+1)%3)
	}
	return sheet
}

func sheetKey(t *testing.T, text string) string {
	return "data.sets=" + filepath.ToSlash(Write(t, filepath.Join(t.TempDir(), "twice.csv"), text))
}

func cellsOf(t *testing.T, sets ...string) []*plan.Cell {
	t.Helper()
	return Must(tiny(t, sets...).open(t.Context(), access{models: grader.NeedShape}))(t).Cells
}

func gradedIn(c *plan.Cell) []data.Answer {
	return slices.Concat(c.Train.Answers, c.Validation[plan.ByUA].Answers, c.Validation[plan.ByUQ].Answers)
}

func TestNoTestLabelIsEverChanged(t *testing.T) {
	sheet := sheetKey(t, twiceGraded())
	for _, scoreOn := range []string{"test", "validation"} {
		base := []string{sheet, "data.score_on=" + scoreOn, "sampling={budgets=['30%', '100%'], strategies='q2s'}"}
		usual := cellsOf(t, base...)[0].Corpus
		Equal(t, "test sets", len(usual.TestSets), 2)
		for _, c := range cellsOf(t, append(base, "data.label_noise=0.9", "data.annotators=bob", "seeds=[1, 2]")...) {
			for _, ch := range c.Choices {
				for _, test := range ch.Tests {
					Equal(t, "test answers", test.Answers, usual.TestSets[test.Split].Answers)
					Equal(t, "test set's name", test.ID, usual.TestSets[test.Split].ID)
				}
			}
			for _, set := range []*plan.Set{c.Train, c.Validation[plan.ByUA], c.Validation[plan.ByUQ]} {
				Equal(t, "labels are as usual", slices.Equal(set.Answers, c.Usual(set.Answers)), false)
			}
		}
	}
}

func TestAnAnswerHasOneNoisyLabelForEachSeed(t *testing.T) {
	cells := cellsOf(t, sheetKey(t, twiceGraded()), "data.label_noise=0.5", "seeds=[1, 2]",
		"sampling={budgets=['20%', '60%', '100%'], strategies=['q2s', 'q2a', 'random']}")
	labels := map[int64]map[string]string{1: {}, 2: {}}
	for _, c := range cells {
		for _, a := range gradedIn(c) {
			if earlier, seen := labels[c.Seed][a.ID]; seen {
				Equal(t, c.String()+": "+a.ID, a.Label, earlier)
			}
			labels[c.Seed][a.ID] = a.Label
		}
	}
	Equal(t, "the seeds agree", fmt.Sprint(labels[1]) == fmt.Sprint(labels[2]), false)
}

func TestASecondOpinionHalvesTheAnswers(t *testing.T) {
	sheet := sheetKey(t, twiceGraded())
	for _, budget := range []string{"40", "'50%'", "'100%'"} {
		for _, rule := range []string{"loss", "none"} {
			cells := cellsOf(t, sheet, "sampling={strategies='q2s', budgets="+budget+"}", "validation.select="+rule,
				"train.learning_rate=1e-2", "variants.one.data.annotators=bob", "variants.two.data.annotators=['ann', 'bob']")
			one, two := len(cells[0].Train.Answers), len(cells[1].Train.Answers)
			if max(one-2*two, 2*two-one) > 3 { // the sample and each validation set are rounded
				t.Errorf("at %s by %s, one person grades %d answers, and two grade %d", budget, rule, one, two)
			}
			for i, a := range cells[1].Usual(cells[1].Train.Answers) {
				bob := float64((int(a.Score) + 1) % 3)
				Equal(t, "mean", cells[1].Train.Answers[i].Score, (a.Score+bob)/2)
			}
		}
	}
}

func TestActiveLearningSeesTheNoisyLabels(t *testing.T) {
	c := tiny(t, "model.kind=toy", "data.label_noise=0.5", "sampling={budgets=24, strategies='margin', rounds=3}")
	var samples [][]grader.Graded
	fitted := func(s grader.Sample) { samples = append(samples, s.Answers) }
	c.kinds = func() []grader.Kind { return append(kinds.All(), toyKind(fitted)) }
	Check(t, c.run(t.Context()))
	cell := Must(c.open(t.Context(), access{models: grader.NeedShape}))(t).Cells[0]
	want := map[string]string{}
	for _, a := range cell.Labelled(cell.Pool) {
		want[a.ID] = a.Label
	}
	all := slices.Concat(samples...)
	Equal(t, "answers of the rounds and the last fit", len(all), 8+16+24)
	for _, a := range all {
		Equal(t, a.ID, a.Label, want[a.ID])
	}
}

func TestBadAnnotatorsAreRefused(t *testing.T) {
	sheet := sheetKey(t, twiceGraded())
	refusal := func(sets ...string) error {
		_, _, err := planned(t, sets...)
		return err
	}
	changed := func(old, text string) string { return sheetKey(t, strings.ReplaceAll(twiceGraded(), old, text)) }
	Fails(t, refusal("data.annotators=me"), "data.annotators", "sample has one grade for each answer")
	Fails(t, refusal(sheet, "data.annotators=cat"), "data.annotators", "twice.csv", `the column "cat"`)
	Fails(t, refusal(changed(",1,1,2\n", ",1,1,7\n"), "data.annotators=bob"), "twice.csv:3", `"7" in the column "bob"`)
	Fails(t, refusal(changed(",1,1,2\n", ",1,1,\n"), "data.annotators=bob"), "data.annotators", `"bob" has not graded`)
	Fails(t, refusal("data.label_noise=1"), "data.label_noise", "from 0 to below 1")
	Fails(t, refusal(sheet, "sampling.budgets=1", "data.annotators=['ann', 'bob']"), "raise the budget")
	Fails(t, refusal("sampling.budgets=0", "data.label_noise=0.1"), "data.label_noise", "has no effect")
	Fails(t, refusal(sheet, "sampling.budgets=0", "data.annotators=bob"), "data.annotators", "has no effect")
}

func TestMohlersAnnotatorsLeaveItsDataAndOlderStoresAsTheyAre(t *testing.T) {
	base := []string{"data.sets=" + mohlerFolder(t), "model.kind=majority", "sampling={budgets=24, strategies='q2s'}"}
	c := tiny(t, base...)
	Check(t, c.run(t.Context()))
	Has(t, Read(t, c.Out, "quickstart", "tables", "table11.txt"), "other against me", "100.0", "against their mean")

	e := Must(c.openStored(t.Context(), true))(t)
	delete(e.Manifest.Data, e.DataKeys()[1]) // as in a store from before annotators were kept
	Check(t, e.Store.PutManifest(e.Config.Name, &e.Manifest.Manifest))
	Check(t, report(t.Context(), c))
	Lacks(t, Read(t, c.Out, "quickstart", "report.html"), "other against me")

	c.Overrides = append(c.Overrides, "data.annotators=other")
	cell := Must(c.openStored(t.Context(), true))(t).Cells[0]
	Equal(t, "data", cell.Corpus.DataID, e.Corpora[0].DataID)
	for i, usual := range cell.Usual(cell.Train.Answers) {
		Equal(t, "score", cell.Train.Answers[i].Score, usual.Score+0.5)
	}
	_, _, err := planned(t, append(base, "data.annotators=ave")...)
	Fails(t, err, "data.annotators", `has the annotators "me" and "other", not "ave"`)
}
