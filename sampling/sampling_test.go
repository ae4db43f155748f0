package sampling

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"runexp/data"
	. "runexp/internal/testenv"
)

// eachCourse tests random data sets, with 2 to 30 questions of 2 to 40 answers.
func eachCourse(t *testing.T, test func(d *data.Dataset, r *rand.Rand)) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		d := &data.Dataset{Labels: []string{"a", "b", "c"}, Questions: map[string]data.Question{}}
		for q := range 2 + r.IntN(29) {
			id := fmt.Sprint("q", q)
			d.Questions[id] = data.Question{ID: id, References: make([]data.Reference, 1+r.IntN(4))}
			for a := range 2 + r.IntN(39) {
				d.Train = append(d.Train, data.Answer{
					ID:       fmt.Sprint(id, ".", a),
					Question: id,
					Label:    d.Labels[min(r.IntN(4), 2)],
					Text:     fmt.Sprint(r.IntN(300)),
				})
			}
		}
		test(d, r)
		if t.Failed() {
			t.Fatal("at seed", seed)
		}
	}
}

func ids(answers ...[]data.Answer) (all []string) {
	for _, a := range slices.Concat(answers...) {
		all = append(all, a.ID)
	}
	slices.Sort(all)
	return all
}

func within(small, large []data.Answer) bool {
	all := ids(large)
	for _, a := range small {
		if _, found := slices.BinarySearch(all, a.ID); !found {
			return false
		}
	}
	return true
}

func questions(answers []data.Answer) []string {
	list, _ := data.ByQuestion(answers)
	return list
}

func reversed(answers []data.Answer) []data.Answer {
	answers = slices.Clone(answers)
	slices.Reverse(answers)
	return answers
}

func TestASplitIsAPartitionWithUQsQuestionsApart(t *testing.T) {
	eachCourse(t, func(d *data.Dataset, r *rand.Rand) {
		rule := Validation{Seed: r.Int64(), Share: 0.05 + 0.4*r.Float64()}
		s := Must(rule.Split(d))(t)
		Equal(t, "answers", ids(s.Pool, s.UA, s.UQ), ids(d.Train))
		Equal(t, "questions", len(questions(s.Pool))+len(questions(s.UQ)), len(d.Questions))
		Equal(t, "questions with UA's", questions(slices.Concat(s.Pool, s.UA)), questions(s.Pool))
		if len(s.UA) == 0 || len(s.UQ) == 0 {
			t.Error("a validation set is empty")
		}
		d.Train = reversed(d.Train)
		Equal(t, "in another order", Must(rule.Split(d))(t), s)
	})
}

func TestCountsThatOneSplitHasAreMetExactly(t *testing.T) {
	eachCourse(t, func(d *data.Dataset, _ *rand.Rand) {
		count := func(answers []data.Answer) *Counts {
			c := &Counts{Questions: len(questions(answers)), Labels: map[string]int{}}
			for _, a := range answers {
				c.Labels[a.Label]++
			}
			for _, id := range questions(answers) {
				c.References += len(d.Questions[id].References)
			}
			return c
		}
		want := count(Must(Validation{Seed: 1, Share: 0.2}.Split(d))(t).UQ)
		Equal(t, "counts", count(Must(Validation{Seed: 2, Share: 0.1, UQ: want}.Split(d))(t).UQ), want)
		Fails(t, Err(Validation{Share: 0.1, UA: &Counts{Labels: map[string]int{"a": 9999}}}.Split(d)), "ua counts")
	})
}

func TestAShrunkSetKeepsTheLabelShares(t *testing.T) {
	eachCourse(t, func(d *data.Dataset, r *rand.Rand) {
		all := stratify(d.Train, 1)
		part := Shrink(all, r.Float64())
		for i, n := range countLabels(d, part) {
			if off := float64(n) - float64(countLabels(d, all)[i]*len(part))/float64(len(all)); off*off > 1.5*1.5 {
				t.Errorf("label %d is off by %.1f answers", i, off)
			}
		}
		Equal(t, "least", len(Shrink(all, 1e-9)), 1)
	})
}

func TestSamplesAreNestedBlindToLabelsAndFollowTheSeed(t *testing.T) {
	eachCourse(t, func(d *data.Dataset, r *rand.Rand) {
		large := 1 + r.IntN(len(d.Train))
		small := 1 + r.IntN(large)
		seed := r.Int64()
		unlabelled := reversed(d.Train)
		for i := range unlabelled {
			unlabelled[i].Label = ""
		}
		covered := map[string]int{}
		for _, strategy := range append(Strategies(), "1-each", "3-each", "40-each") {
			draw := func(pool []data.Answer, n int, seed int64) []data.Answer {
				return Must(NewSampler(pool, nil, seed).Sample(strategy, Budget{amount: float64(n)}))(t)
			}
			got := draw(d.Train, large, seed)
			Equal(t, "distinct answers", len(slices.Compact(ids(got))), large)
			Equal(t, "with no labels, in another order", ids(draw(unlabelled, large, seed)), ids(got))
			Equal(t, "nested", within(draw(d.Train, small, seed), got), true)
			hasChoice := strategy != "diverse" && large > 40 && large < len(d.Train)-40
			if hasChoice && slices.Equal(ids(draw(d.Train, large, seed+1)), ids(got)) {
				t.Error(strategy, "ignores the seed")
			}
			covered[strategy] = len(questions(got))
		}
		Equal(t, "q2s's questions", covered["q2s"], min(large, len(d.Questions)))
		Equal(t, "1-each's questions", covered["1-each"], covered["q2s"])
		Equal(t, "40-each's questions", covered["40-each"], covered["q2a"])
		Equal(t, "diverse's questions", covered["diverse"], covered["q2s"])
		if covered["3-each"] > covered["q2s"] || covered["3-each"] < min((large+2)/3, len(d.Questions)) {
			t.Error("3-each is out of its range:", covered)
		}
		if large > 20 && covered["q2a"] > covered["random"] {
			t.Error("q2a covers more questions than chance:", covered)
		}
	})
}

func TestShapesAreExactOrRefused(t *testing.T) {
	eachCourse(t, func(d *data.Dataset, r *rand.Rand) {
		one, two := Budget{amount: 1, percent: true}, Budget{amount: 2, percent: true}
		small := Shape{1 + r.IntN(5), 1 + r.IntN(15)}
		large := Shape{small.Questions + r.IntN(5), small.Each + r.IntN(15)}
		s := NewSampler(d.Train, Shapes{"q2a": {one: small, two: large}}, 1)
		_, groups := data.ByQuestion(d.Train)
		enough := 0
		for _, g := range groups {
			if len(g) >= large.Each {
				enough++
			}
		}
		got, err := s.Sample("q2a", two)
		if enough < large.Questions {
			Fails(t, err, fmt.Sprintf("needs %d questions with %d answers each, but only %d",
				large.Questions, large.Each, enough))
			return
		}
		_, groups = data.ByQuestion(got)
		Equal(t, "questions", len(groups), large.Questions)
		for _, g := range groups {
			Equal(t, "answers each", len(g), large.Each)
		}
		Equal(t, "nested", within(Must(s.Sample("q2a", one))(t), got), true)
		Equal(t, "the control's size", len(Must(s.Sample("random", two))(t)), len(got))
	})
}

func TestBudgets(t *testing.T) {
	for text, want := range map[string]string{
		"10%": "10%", " 2.50 %": "2.5%", "040": "40", "-0%": "0%",
		"20m": "20m", "90s": "1m30s", "60m": "1h", "1.5h": "1h30m",
	} {
		Equal(t, text, Must(ParseBudget(text))(t).String(), want)
	}
	for _, text := range []string{"", "%", "101%", "-1", "0.1", "NaN%", "ten", "1e99", "-5m", "0s", "20min"} {
		Fails(t, Err(ParseBudget(text)), "is not a budget")
	}
}

func TestShapes(t *testing.T) {
	Equal(t, "shape", Must(ParseShape("40 × 10"))(t), Shape{Questions: 40, Each: 10})
	for _, text := range []string{"", "40", "0x1", "1x-1", "1x2x3", "99999999999x1"} {
		Fails(t, Err(ParseShape(text)), "is not a shape")
	}
}

func TestAKeywordReferenceIsALastResort(t *testing.T) {
	q := data.Question{References: []data.Reference{{Text: "k", Category: "KEYWORD"}, {Text: "a"}, {Text: "b"}}}
	drawn := map[string]bool{}
	for seed := range int64(30) {
		drawn[drawReference(q, seed).Text] = true
	}
	Equal(t, "drawn", drawn, map[string]bool{"a": true, "b": true})
	q.References = q.References[:1]
	Equal(t, "alone", drawReference(q, 1).Text, "k")
}

func TestStrategyNames(t *testing.T) {
	for text, want := range map[string]string{"Q2S": "q2s", "12-each": "12-each", "Margin": "margin"} {
		Equal(t, text, Must(ParseStrategy(text))(t), want)
	}
	for _, text := range []string{"", "4", "0-each", "-1-each", "04-each", "-each", "99999999999-each"} {
		Fails(t, Err(ParseStrategy(text)), "such as 4-each")
	}
}

func TestAllReferencesStartWithTheDrawnOne(t *testing.T) {
	q := data.Question{References: []data.Reference{
		{Text: "k", Category: "KEYWORD"}, {Text: "a"}, {Text: "b"}, {Text: "a"},
	}}
	for seed := range int64(5) {
		all := References(q, &seed, true)
		Equal(t, "first", all[:1], References(q, &seed, false))
		Equal(t, "all", slices.Sorted(slices.Values(all)), []string{"a", "b"})
	}
	Equal(t, "not itself", FurtherReferences("It is  OFF", []string{"it is off ", "it is on"}), []string{"it is on"})
}

func TestDiverseTakesAnAnswerFromEachCluster(t *testing.T) {
	var pool []data.Answer
	for i := range 700 { // more than a block, and mostly of one kind
		kind := []string{"the battery is flat", "no idea, sorry", "a gap in my path"}[max(0, i%10-7)]
		pool = append(pool, data.Answer{ID: fmt.Sprint(i), Question: "q", Label: kind, Text: fmt.Sprint(kind, i)})
	}
	for seed := range int64(3) {
		kinds := map[string]bool{}
		for _, a := range Must(NewSampler(pool, nil, seed).Sample("diverse", Budget{amount: 3}))(t) {
			kinds[a.Label] = true
		}
		Equal(t, "kinds", len(kinds), 3)
	}
	nearlyAll := Must(NewSampler(pool, nil, 1).Sample("diverse", Budget{amount: 699}))(t)
	Equal(t, "distinct answers", len(slices.Compact(ids(nearlyAll))), 699)
}

func TestTheQuestionsNeverFallAlongACurve(t *testing.T) {
	percent := func(amount float64) Budget { return Budget{amount: amount, percent: true} }
	// Of 1,010 answers, so the shapes are rounded up and down.
	shapes := Shapes{
		"q2s": {percent(1): {12, 1}, percent(2): {20, 1}, percent(5): {24, 2}, percent(10): {24, 4}},
		"q2a": {percent(1): {1, 12}, percent(2): {2, 10}, percent(5): {2, 24}, percent(10): {8, 12}},
	}
	var pool []data.Answer
	for i := range 1010 {
		pool = append(pool, data.Answer{ID: fmt.Sprint(i), Question: fmt.Sprint(i % (30 + i/200))})
	}
	var shares, counts []Budget
	for i := 1; i <= 250; i++ {
		shares = append(shares, percent(float64(i)/10))
		counts = append(counts, Count(i))
	}
	for seed := range int64(2) {
		s := NewSampler(pool, shapes, seed)
		for _, strategy := range []string{"q2s", "q2a"} {
			for _, curve := range [][]Budget{shares, counts} {
				var last []data.Answer
				for _, b := range curve {
					got := Must(s.Sample(strategy, b))(t)
					Equal(t, "the control's size", Must(s.Size("random", b))(t), len(slices.Compact(ids(got))))
					if len(got) < len(last) || len(questions(got)) < len(questions(last)) {
						t.Fatalf("%s falls to %d answers to %d questions at %s", strategy, len(got), len(questions(got)), b)
					}
					last = got
				}
			}
			Equal(t, "a shape as a count", Must(s.Sample(strategy, Count(48)))(t), Must(s.Sample(strategy, percent(5)))(t))
		}
		Equal(t, "a question that has enough", len(questions(Must(s.Sample("q2a", Count(15)))(t))), 1)
		Equal(t, "halfway from 2x24 to 8x12", len(questions(Must(s.Sample("q2a", Count(72)))(t))), 5)
	}
}
