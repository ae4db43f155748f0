package plan

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/data"
	"runexp/internal/lists"
	. "runexp/internal/testenv"
	"runexp/sampling"
)

// withOwnSplit returns a data set as a column named split would give it.
func withOwnSplit(t *testing.T, d *data.Dataset, seed int64) *data.Dataset {
	return Must(sampling.HoldOut{Seed: seed, Share: 0.2, UA: true, UQ: true}.Apply(d))(t)[0]
}

const (
	allLabels = "sampling.budgets = ['100%']\n"
	crossed   = allLabels + "data.sets = ['a']\ndata.test_on = ['bb']\n"
)

func TestSheetsOfSeveralGradersShareASplit(t *testing.T) {
	students := between(0, 20)
	sheets := []*data.Dataset{course("a", students...), course("bb", students...), course("ccc", students...)}
	r := rand.New(rand.NewPCG(1, 0))
	for _, d := range sheets {
		for i := range d.Train {
			d.Train[i].Label = d.Labels[r.IntN(len(d.Labels))]
		}
	}
	text := allLabels + "data.sets = ['a', 'bb', 'ccc']\ndata.test_on = ['bb']"
	sameSplit := func(rules Rules) bool {
		corpora := Must(drawConfig(t, rules, text, sheets...))(t).Corpora
		tested := func(c *Corpus) string { return fmt.Sprint(idsOf(c.Tests["ua"]), idsOf(c.Tests["uq"])) }
		return len(lists.Distinct(corpora, tested)) == 1
	}
	Equal(t, "one split", sameSplit(CurrentRules), true)
	Equal(t, "one split in an earlier store", sameSplit(FirstRules), false)
}

func TestALeakIsRefusedWithItsRemedy(t *testing.T) {
	students := between(0, 20)
	a := course("a", students...)
	own := []*data.Dataset{withOwnSplit(t, a, 1), withOwnSplit(t, course("bb", students...), 2)}
	Fails(t, Err(drawConfig(t, CurrentRules, crossed, own...)), "of bb are in the training set of a (such as answer")
	Fails(t, Err(drawConfig(t, CurrentRules, crossed, own...)), "a column named split")
	Must(drawConfig(t, FirstRules, crossed, own...))(t)

	folds := allLabels + "data = {sets = ['a'], test_on = ['a'], folds = 3}"
	Fails(t, Err(drawConfig(t, CurrentRules, folds, a)), "leave out data.test_on or data.folds")

	stages := allLabels + "data.sets = ['a']\nvariants.first.data.split_seed = 2\nvariants.later.start.variant = 'first'"
	Fails(t, Err(drawConfig(t, CurrentRules, stages, a)), "in the earlier stage first")

	// A list may name an answer that the rows with no budget have left out of every set.
	rows := "answer_id,role,budget\nq0/0,uq,\nq1/0,ua,\nq0/1,train,1\nq2/0,val_ua,1\nq3/0,val_uq,1\n"
	for _, answer := range a.Train[2*len(students):] {
		rows += answer.ID + ",train,\n"
	}
	path := Write(t, filepath.Join(t.TempDir(), "splits.csv"), rows)
	listed := fmt.Sprintf("sampling.budgets = [1]\ndata = {sets = ['a'], splits = %q}", path)
	Fails(t, Err(drawConfig(t, CurrentRules, listed, a)), "(such as question q0); take those rows out of")
}

func TestAnswersGiveAwayAQuestionThatASheetRewords(t *testing.T) {
	students := between(0, 20)
	reworded := course("bb", students...)
	for id := range reworded.Questions {
		reworded.Questions[id] = data.Question{ID: id, Text: "Item " + id, References: []data.Reference{{Text: "None"}}}
	}
	sheets := []*data.Dataset{withOwnSplit(t, course("a", students...), 1), withOwnSplit(t, reworded, 2)}
	Fails(t, Err(drawConfig(t, CurrentRules, crossed, sheets...)), "in the training set of a")
}

func TestTheSameShortAnswersAndWordingsAreNoLeak(t *testing.T) {
	sheets := []*data.Dataset{course("a", between(0, 20)...), course("bb", between(20, 40)...)}
	for i, d := range sheets {
		for id, q := range d.Questions {
			q.Text = "Explain your reasoning."
			d.Questions[id] = q
		}
		twin := d.Questions["q0"]
		twin.ID = "q1"
		d.Questions["q1"] = twin
		for j := range d.Train {
			if j%2 == 0 {
				d.Train[j].Text = "I don't know" // with the same id in both
			}
		}
		sheets[i] = Must(sampling.HoldOut{Seed: int64(i), Share: 0.2, UA: true}.Apply(d))(t)[0]
	}
	Must(drawConfig(t, CurrentRules, crossed, sheets...))(t)
	Must(drawConfig(t, CurrentRules, allLabels+"data = {sets = ['a'], folds = 11}", sheets...))(t)
}

// randomSheet returns some students' answers to a course, as one of several exports might have them.
func randomSheet(r *rand.Rand, name string) *data.Dataset {
	first := []int{0, 0, 5, 100}[r.IntN(4)]
	students := between(first, first+20)
	if r.IntN(2) == 0 {
		r.Shuffle(len(students), func(i, j int) { students[i], students[j] = students[j], students[i] })
	}
	d := course(name, students...)
	d.Train = d.Train[r.IntN(3)*len(students):]
	prefix := []string{"", name}[r.IntN(2)]
	shouts := r.IntN(3) == 0
	questions := map[string]data.Question{}
	for i, a := range d.Train {
		q := d.Questions[a.Question]
		q.ID = prefix + q.ID
		if shouts {
			q.Text = strings.ToUpper(q.Text)
			a.Text = strings.ToUpper(a.Text)
		}
		questions[q.ID] = q
		d.Train[i] = data.Answer{ID: prefix + a.ID, Question: q.ID, Text: a.Text, Label: d.Labels[r.IntN(3)]}
	}
	d.Questions = questions
	return d
}

// leaks reports whether a cell learns from what it is tested on. The texts of course say whose answer each is, and
// to which question.
func leaks(c *Cell) bool {
	whose := func(a data.Answer) string { return fold(a.Text) }
	question := func(a data.Answer) string { return whose(a)[strings.LastIndex(whose(a), " "):] }
	learned := map[string]bool{}
	for stage := c; stage != nil; stage = stage.Parent {
		answers := slices.Clone(stage.Pool)
		for _, set := range []*Set{stage.Train, stage.Validation[ByUA], stage.Validation[ByUQ]} {
			if set != nil {
				answers = append(answers, set.Answers...)
			}
		}
		for _, a := range answers {
			learned[whose(a)], learned[question(a)] = true, true
		}
	}
	for _, ch := range c.Choices {
		for _, test := range ch.Tests {
			for _, a := range test.Answers {
				if learned[whose(a)] || test.Split != "ua" && learned[question(a)] {
					return true
				}
			}
		}
	}
	return false
}

func TestNoRandomConfigLearnsFromWhatItIsTestedOn(t *testing.T) {
	Slow(t)
	planned, refused, leakedBefore := 0, 0, 0
	for seed := range uint64(80) {
		r := rand.New(rand.NewPCG(seed, 0))
		oneOf := func(lines ...string) string { return lines[r.IntN(len(lines))] + "\n" }
		sheets := []*data.Dataset{randomSheet(r, "a"), randomSheet(r, "b"), randomSheet(r, "c")}
		text := "data.sets = ['a']\n" +
			oneOf("sampling.budgets = [9]", "sampling.budgets = ['95%']", "sampling.budgets = ['100%']") +
			oneOf("", "validation.select = 'none'")
		mustPlan := r.IntN(2) == 0 // since runexp makes all the splits, by one rule
		if !mustPlan {
			i := r.IntN(len(sheets))
			sheets[i] = withOwnSplit(t, sheets[i], r.Int64())
			text += oneOf("", "", "data.score_on = 'validation'")
		}
		text += "[variants.first]\n" + oneOf("sampling.strategies = ['q2a']", "sampling.strategies = ['margin']") +
			oneOf("", "data.test_on = ['b']", "data.test_on = ['c', 'a']") +
			"[variants.later]\nsampling.strategies = ['random']\n" +
			oneOf("start.variant = 'first'", "start = {variant = 'first', take = 'settings'}") +
			oneOf("", "data.sets = ['b']", "data.sets = ['b', 'c']") + oneOf("", "data.test_on = ['a', 'b']")
		if !mustPlan {
			text += oneOf("", "", "data.split_seed = 2", "data.folds = 3", "validation.seed = 2")
		}
		if before, err := drawConfig(t, FirstRules, text, sheets...); err == nil && slices.ContainsFunc(before.Cells, leaks) {
			leakedBefore++
		}
		p, err := drawConfig(t, CurrentRules, text, sheets...)
		switch {
		case err != nil && !mustPlan && strings.Contains(err.Error(), "data.split_seed: has no effect"):
			// The later stage's only sheet has its own split.
		case err != nil && (mustPlan || !strings.Contains(err.Error(), "in the training set of")):
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		case err != nil:
			refused++
		case slices.ContainsFunc(p.Cells, leaks):
			t.Fatalf("seed %d leaks:\n%s", seed, text)
		default:
			planned++
		}
	}
	if planned < 40 || refused < 10 || leakedBefore <= refused {
		t.Errorf("the configs are too alike: %d planned, %d refused, %d leak with no check", planned, refused, leakedBefore)
	}
}
