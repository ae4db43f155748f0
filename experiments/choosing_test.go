package experiments

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"runexp/data"
	"runexp/experiments/internal/plan"
	"runexp/grader"
	"runexp/internal/lists"
	. "runexp/internal/testenv"
)

// ofBeetle is the id and the text of one of its questions.
const ofBeetle = "VOLTAGE_DEFINE_Q|What is voltage?"

func TestThePriorHasNotSeenTheCorporaInUse(t *testing.T) {
	beetle := "'" + semevalFolder(t, "renamed", ofBeetle) + "'"
	other := "'" + semevalFolder(t, "other", "") + "'"
	const both, heldOut = "fitted to both SemEval-2013 training sets", "SciEntsBank alone"
	for _, c := range []struct {
		want string
		sets []string
	}{
		{both, []string{"data.sets=" + other}},
		{heldOut, []string{"data.sets=" + beetle}},
		{heldOut, []string{"data={folds=2, labels='2-way', sets=" + beetle + "}"}},
		{heldOut, []string{"data.sets=" + other, "data.test_on=" + beetle}},
		{heldOut, []string{"data.sets=" + beetle, "model.kind=features", "sampling.strategies=doubt"}},
		{both, []string{"data.sets=" + beetle, "instant.prior=semeval"}},
	} {
		Has(t, priorOf(t, c.sets...), c.want)
	}
}

// priorOf returns the methods of the instant grader that grades or chooses a config's first cell.
func priorOf(t *testing.T, sets ...string) string {
	base := []string{"model.kind=instant", "instant.embeddings=none", "sampling.budgets=12"}
	cell := Must(tiny(t, append(base, sets...)...).open(t.Context(), access{models: grader.NeedShape}))(t).Cells[0]
	if cell.Active != nil {
		return cell.Active.Asker.Describe(nil)
	}
	return cell.Learner.Describe(nil)
}

func TestOnTheRealCorporaTheDefaultPriorIsTheHeldOutOneOrNone(t *testing.T) {
	NeedCorpus(t)
	Has(t, priorOf(t, "data.sets=scientsbank"), "Beetle alone")
	Has(t, priorOf(t, "data={sets='beetle', test_on='scientsbank'}"), "no weight fitted to SemEval-2013")
	base := []string{"model.kind=instant", "instant.embeddings=none", "data.sets=beetle"}
	Equal(t, "names", predictionNames(t, base...), predictionNames(t, append(base, "instant.prior=held-out")...))
}

func TestOtherDataAndEarlierStoresKeepThePriorOfBothCorpora(t *testing.T) {
	base := []string{"model.kind=instant", "instant.embeddings=none", "sampling.budgets=12"}
	Equal(t, "names", predictionNames(t, base...), predictionNames(t, append(base, "instant.prior=semeval")...))

	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	base = append(base, "data.sets="+semevalFolder(t, "renamed", ofBeetle))
	c := tiny(t, append(base, "instant.prior=semeval")...) // what the default was
	Check(t, c.run(t.Context()))
	before := resultsOf(t, c)
	byFirstRules(t, c)
	c.Overrides = c.Overrides[:len(c.Overrides)-1]
	Check(t, report(t.Context(), c))
	Equal(t, "results", resultsOf(t, c), before)
	Has(t, Read(t, c.Out, "quickstart", "tables.md"), "both SemEval-2013 training sets")
}

func TestWhatChoosesByDoubtIsAskedForAndNamed(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	sets := []string{"model.kind=features", "data.sets=sample", "sampling={budgets=12, strategies='doubt'}"}
	unnamed := newCommand(Options{Config: "fewshot", Out: t.TempDir(), Device: "cpu", Overrides: sets})
	Fails(t, unnamed.run(t.Context()), "doubt has the instant grader choose the answers, and that needs an NLI model")

	c := tiny(t, append(sets, "instant.embeddings="+Path("tiny-bert"))...)
	var out strings.Builder
	c.Results = &out
	Check(t, printPlan(t.Context(), c, false))
	Has(t, out.String(), fmt.Sprintf("The instant grader chooses the samples of doubt, with %s and %s.",
		Path("tiny-roberta"), Path("tiny-bert")))
	Check(t, c.run(t.Context()))
	Has(t, Read(t, c.Out, "quickstart", "tables.md"),
		"another grader chose the samples of doubt", "tiny-roberta", "tiny-bert")
}

func TestAGraderThatNeedsASampleStartsActiveLearningAtRandom(t *testing.T) {
	Slow(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	bases := kindBases(keyCases(t))
	for _, kind := range []string{"features", "embedding", "lstm"} {
		// At a budget of 4, the second round's grader has seen one answer.
		c := tiny(t, append(slices.Clone(bases[kind]), "sampling={budgets=[4, 24], strategies=['margin', 'entropy']}")...)
		Check(t, c.run(t.Context()))
		Has(t, Read(t, c.Out, "quickstart", "tables.md"), "The first round of active learning was drawn at random")
		e := Must(c.openStored(t.Context(), false))(t)
		sizes := lists.Distinct(e.Cells, func(cell *plan.Cell) int {
			Check(t, e.Records.ReadChosen(cell))
			return len(lists.Distinct(cell.Train.Answers, func(a data.Answer) string { return a.ID }))
		})
		Equal(t, kind+"'s samples", sizes, []int{4, 24})
	}
}
