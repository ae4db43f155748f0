package instant

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"runexp/data"
	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/rng"
	. "runexp/internal/testenv"
	"runexp/train"
)

func question(id string, references ...string) *grader.Question {
	return &grader.Question{ID: id, Text: "Why is the " + id + " off?", References: references}
}

func graded(q *grader.Question, label string, texts ...string) (all []grader.Graded) {
	for _, text := range texts {
		all = append(all, grader.Graded{Answer: grader.Answer{ID: text, Text: text, Question: q}, Label: label})
	}
	return all
}

func answers(q *grader.Question, texts ...string) []grader.Answer {
	return ungraded(graded(q, "", texts...))
}

func fit(t testing.TB, l grader.Learner, sample []grader.Graded) *model {
	return Must(l.Fit(t.Context(), grader.Sample{Answers: sample}))(t).(*model)
}

func labelsOf(predictions []grader.Prediction) (labels []string) {
	for _, p := range predictions {
		labels = append(labels, p.Label)
	}
	return labels
}

// The tiny models know nothing, so all that is learned here comes from the grades.
func TestItLearnsOwnClassesWithNoReference(t *testing.T) {
	s := tinySpec(t, nil)
	s.Labels = []string{"A", "B"}
	q := question("bulb", "")
	m := fit(t, open(t, s), slices.Concat(
		graded(q, "A", "there is a gap", "a gap in the circuit", "the path has a gap"),
		graded(q, "B", "the battery is flat", "a flat battery", "its battery went flat"),
	))
	got := Must(m.Predict(t.Context(), answers(q, "because of a gap", "flat old battery", "A flat battery!")))(t)
	Equal(t, "grades", labelsOf(got), []string{"A", "B", "B"})
	Equal(t, "evidence", []any{len(got[2].Nearest), got[2].Nearest[0].Text}, []any{3, "a flat battery"})

	other := Must(m.Predict(t.Context(), answers(question("lamp", ""), "because of a gap")))(t)[0]
	if len(other.Nearest) > 0 || other.Confidence >= got[0].Confidence {
		t.Errorf("on another question it has %v, against %v", other, got[0])
	}
}

func TestEachSchemesPriorSumsTo1AndFollowsTheBelief(t *testing.T) {
	sure := belief{correct: 0.9, incorrect: 0.06, contradictory: 0.04}
	for labels, want := range map[string][]float64{
		"correct incorrect contradictory": {0.9, 0.06, 0.04},
		"incorrect correct":               {0.1, 0.9},
		"correct partial irrelevant":      {0.9, 0.05, 0.05},
		"A B C D":                         {0.25, 0.25, 0.25, 0.25},
		"good wrong":                      {0.9, 0.1},
		"right weak":                      {0.9, 0.1},
	} {
		got := newClasses(grader.Spec{Labels: strings.Fields(labels)}, nil).prior(sure, nil)
		if !floats.EqualApprox(got, want, 1e-9) {
			t.Errorf("%s: got %v, want %v", labels, got, want)
		}
	}
	coarse := &grader.Question{Scale: &grader.Scale{Max: 2, Step: 1}}
	l := newLevels([]grader.Scale{*coarse.Scale, {Max: 5, Step: 0.5}})
	got := l.probabilities(l.prior(sure, coarse), coarse)
	if !floats.EqualApprox([]float64{got["0"], got["1"], got["2"]}, []float64{0.05, 0.05, 0.9}, 1e-9) {
		t.Errorf("scores: got %v", got)
	}
}

func TestAScoreIsTheExpectedOneOrTheLikeliestToAgree(t *testing.T) {
	q := &grader.Question{Scale: &grader.Scale{Max: 5, Step: 0.5}}
	l := newLevels([]grader.Scale{*q.Scale})
	split := map[string]float64{"5": 0.6, "1": 0.4}
	Equal(t, "expected", l.decide(split, q, true).Label, "3.5")
	Equal(t, "likeliest", l.decide(split, q, false).Label, "5")
	Equal(t, "between two", l.decide(map[string]float64{"5": 0.5, "4": 0.5}, q, false).Confidence, 1.0)
}

func TestDoubtCoversEveryQuestionAndPutsRepeatsLast(t *testing.T) {
	l := open(t, tinySpec(t, nil))
	for seed := range int64(10) {
		random := rng.New(seed)
		var pool []grader.Answer
		for _, id := range []string{"bulb", "lamp", "fan"} {
			pool = append(pool, answers(question(id, "a gap"), "a gap", "A gap!", "gap, a", "it is red", "no idea")...)
		}
		random.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
		m := fit(t, l, graded(question("bulb", "a gap"), "incorrect", "no idea"))
		var asked []string
		for _, i := range Must(m.Ask(t.Context(), pool, len(pool)))(t) {
			p := m.learner.reader.points[content{pool[i].Question, pool[i].Text}]
			asked = append(asked, pool[i].Question.ID+": "+p.wording)
		}
		first := slices.Sorted(slices.Values([]string{asked[0][:3], asked[1][:3]}))
		Equal(t, "the questions with no grade", first, []string{"fan", "lam"})
		const different = 8
		Equal(t, "different answers", len(slices.Compact(slices.Sorted(slices.Values(asked[:different])))), different)
		Equal(t, "the graded answer again", slices.Contains(asked[:different], "bulb: no idea"), false)
	}
}

func TestDoubtPassesOverTheSameAnswerInOtherWords(t *testing.T) {
	q := question("bulb", "There is a gap in the path.")
	pool := answers(q, "the switch was left open", "the switch has been left open", "someone left the switch open",
		"the battery has run out", "the battery ran out", "a wire has come loose")
	var topics []int
	for _, i := range Must(fit(t, open(t, realSpec(t, nil)), nil).Ask(t.Context(), pool, 3))(t) {
		topics = append(topics, []int{0, 0, 0, 1, 1, 2}[i])
	}
	Equal(t, "topics", slices.Sorted(slices.Values(topics)), []int{0, 1, 2})
}

func TestAQuestionWithManyGradesIsPartedIntoBlocks(t *testing.T) {
	q := question("bulb", "")
	var sample []grader.Graded
	for i := range 2*blockSize + 1 {
		label, text := "correct", "a gap number "
		if i%2 == 1 {
			label, text = "incorrect", "flat battery "
		}
		sample = append(sample, graded(q, label, fmt.Sprint(text, i))...)
	}
	s := tinySpec(t, nil)
	s.Options.(*Options).Embeddings = place("none")
	m := fit(t, open(t, s), sample)
	Equal(t, "members", slices.Sorted(slices.Values(slices.Concat(m.blocks...))), lists.UpTo(len(sample)))
	Equal(t, "blocks", len(m.blocks), 3)
	got := Must(m.Predict(t.Context(), answers(q, "a gap number one", "flat battery two")))(t)
	Equal(t, "grades", labelsOf(got), []string{"correct", "incorrect"})
}

func TestFeaturesAreComputedOnceAndADamagedCacheIsMended(t *testing.T) {
	s := tinySpec(t, nil)
	predict := func() (predictions []grader.Prediction, computed int) {
		r := resources(t)
		r.Progress = func(_ string, done, _ int) { computed += done }
		l := Must(Kind().New(s))(t)
		Check(t, l.(grader.Opener).Open(t.Context(), r))
		return Must(fit(t, l, nil).Predict(t.Context(), answers(question("bulb", "a gap"), "secret one", "two")))(t), computed
	}
	first, computed := predict()
	Equal(t, "vectors, of 2 answers both ways and of 4 texts", computed, 8)
	second, computed := predict()
	Equal(t, "from the cache", []any{second, computed}, []any{first, 0})

	for _, path := range Must(filepath.Glob(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "runexp/features/*/*")))(t) {
		Equal(t, "a text", strings.Contains(Read(t, path), "secret"), false)
		Write(t, path, "x"+Read(t, path)[1:])
	}
	third, computed := predict()
	Equal(t, "after damage", []any{third, computed}, []any{first, 8})

	t.Setenv("XDG_CACHE_HOME", Write(t, filepath.Join(t.TempDir(), "file"), ""))
	fourth, _ := predict()
	Equal(t, "with no cache", fourth, first)
}

func TestASavedGraderPredictsTheSame(t *testing.T) {
	q := question("bulb", "a gap")
	sample := slices.Concat(graded(q, "correct", "there is a gap"), graded(q, "incorrect", "it is red", "no idea"))
	for i := range sample {
		sample[i].ID = fmt.Sprint(i + 1) // as an export numbers them
	}
	others := answers(q, "the gap", "blue")
	var alone []grader.Prediction
	for _, stack := range []float64{0, 0.5} {
		s := tinySpec(t, nil)
		s.Options.(*Options).Stack, s.Options.(*Options).Features = stack, stack/2
		s.Options.(*Options).Strong = place(Path("tiny-deberta"))
		s.Options.(*Options).Also = []grader.Place{place(Path("tiny-deberta"))}
		m := fit(t, open(t, s), sample)
		want := Must(m.Predict(t.Context(), others))(t)
		dir := t.TempDir()
		Check(t, m.Save(dir))
		Check(t, m.Close())

		export := Must(ReadExport(dir))(t)
		loaded := Must(export.Fit(t.Context(), resources(t), train.Auto, export.Graded))(t)
		Equal(t, "predictions", Must(loaded.Predict(t.Context(), others))(t), want)
		Check(t, loaded.Close())
		if stack > 0 && want[0].Confidence == alone[0].Confidence {
			t.Error("the stack changes nothing")
		}
		alone = want
	}
}

func TestAnExportIsRefusedIfItOrItsModelHasChanged(t *testing.T) {
	s := tinySpec(t, nil)
	s.Model.Place = place(Copy(t, "tiny-roberta"))
	dir := t.TempDir()
	Check(t, fit(t, open(t, s), graded(question("bulb", "a gap"), "correct", "a gap")).Save(dir))
	Write(t, filepath.Join(s.Model.Resolved, "config.json"), Read(t, s.Model.Resolved, "config.json")+"\n")
	Fails(t, Err(Must(ReadExport(dir))(t).Fit(t.Context(), resources(t), train.Auto, nil)), "is no longer the model")

	good := Read(t, dir, exportFile)
	for text, want := range map[string]string{
		strings.Replace(good, `"label":"correct"`, `"label":"incorrect"`, 1): "instant.json is damaged",
		strings.Replace(good, `"version":2`, `"version":3`, 1):               "format version 3",
	} {
		Write(t, filepath.Join(dir, exportFile), text)
		Fails(t, Err(ReadExport(dir)), want)
	}
}

func TestItsProbabilitiesAreCalibratedOnRealAnswers(t *testing.T) {
	NeedCorpus(t)
	d := Must(data.Load(t.Context(), "scientsbank", nil))(t)[0]
	ids, groups := data.ByQuestion(d.Train)
	var chosen []data.Answer
	for _, id := range rng.Order(ids, func(id string) string { return id }, 1, "questions")[:10] {
		chosen = append(chosen, groups[id]...)
	}
	all := rng.Order(gradedOf(d, chosen), func(a grader.Graded) string { return a.ID }, 1, "answers")
	s := realSpec(t, nil)
	s.Options.(*Options).Decide = "likeliest"
	sample, rest := all[:len(all)/4], all[len(all)/4:]
	var confidence, accuracy float64
	for i, p := range Must(fit(t, open(t, s), sample).Predict(t.Context(), ungraded(rest)))(t) {
		confidence += p.Confidence / float64(len(rest))
		if p.Label == rest[i].Label {
			accuracy += 1 / float64(len(rest))
		}
	}
	if accuracy < 0.65 || math.Abs(confidence-accuracy) > 0.07 {
		t.Errorf("the accuracy is %.3f, and the mean confidence %.3f", accuracy, confidence)
	}
}

func TestTheUnfittedPriorHasTheNLIModelsOwnOdds(t *testing.T) {
	p := new(point)
	p.measures[forwardEntailment] = math.Log(3)
	p.measures[forwardContradiction] = math.Log(2)
	p.measures[recall] = 0.9
	c := semevalConstants(unfitted)
	b := c.belief(c.standardized(p))
	Equal(t, "the belief", fmt.Sprintf("%.4f", b), "{0.5000 0.1667 0.3333 []}")
}

func TestAPriorIsSettledByTheCorporaInUseAndThenKept(t *testing.T) {
	for _, c := range [][4]string{ // the option, the data set, the corpora, and what the weights were fitted to
		{automatic, "beetles", "", both},
		{automatic, "", beetle, scientsbank}, // a replay
		{automatic, "beetle-fold1", beetle, scientsbank},
		{automatic, "beetle-mine", scientsbank, beetle},
		{heldOut, "beetle", "scientsbank beetle", unfitted},
		{heldOut, "beetle-2way", "", scientsbank}, // an export
		{both, "beetle", beetle, both},
	} {
		s := specOf("", nil)
		s.Dataset = c[1]
		s.Options = Options{Prior: c[0], Decide: "balanced", Strong: place("none")}.For(c[1], strings.Fields(c[2]))
		l := Must(Kind().New(s))(t).(*learner)
		Equal(t, fmt.Sprint(c), fittedTo(l.options.Prior, c[1]), c[3])
	}
}
