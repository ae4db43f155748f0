package class

import (
	"fmt"
	"math/rand/v2"
	"testing"

	test "runexp/internal/testenv"
)

func TestTheBoundsAreThoseOfSciPysDistribution(t *testing.T) {
	type expected struct {
		Population   int
		Draws        string // 1 if right
		Fewest, Most []int
	}
	for _, want := range test.JSON[[]expected](t, "audit.json") {
		got := expected{Population: want.Population, Draws: want.Draws}
		s := newSequence(want.Population)
		for _, draw := range want.Draws {
			s.add(draw == '1')
			got.Fewest = append(got.Fewest, s.fewest)
			got.Most = append(got.Most, s.most)
		}
		test.Equal(t, "bounds", got, want)
	}
}

// shuffled returns a population's grades in random order, as true if they are right.
func shuffled(random *rand.Rand, population, wrong int) []bool {
	right := make([]bool, population)
	for i, place := range random.Perm(population) {
		right[place] = i >= wrong
	}
	return right
}

// findings returns an audit's after each draw, until every answer is graded.
func findings(right []bool, target float64) (all []Finding) {
	plan := &Audit{Target: target}
	for i, isRight := range right {
		plan.Draws = append(plan.Draws, Draw{Answer: fmt.Sprint(i), Label: fmt.Sprint(isRight)})
	}
	tally := plan.Begin()
	graded := map[string]bool{}
	for _, d := range plan.Draws {
		graded[d.Answer] = true
		all = append(all, tally.Find(graded, func(d Draw, _ string) (right, known bool) { return d.Label == "true", true }))
	}
	return all
}

func firstVerdict(all []Finding) Verdict {
	for _, f := range all {
		if f.Verdict != Undecided {
			return f.Verdict
		}
	}
	return Undecided
}

func TestTheIntervalHoldsAtEveryLook(t *testing.T) {
	test.Slow(t)
	const population, repeats, rounding = 100, 400, 1e-9
	random := rand.New(rand.NewPCG(1, 0))
	for _, wrong := range []int{3, 10, 25, 50} {
		truth := 1 - float64(wrong)/population
		held := 0
		for range repeats {
			always := true
			for _, f := range findings(shuffled(random, population, wrong), 0.9) {
				always = always && f.Low <= truth+rounding && truth <= f.High+rounding
			}
			if always {
				held++
			}
		}
		if held < 0.9*repeats {
			t.Errorf("with %d wrong, it held in %d of %d audits", wrong, held, repeats)
		}
	}
}

func TestAnAuditSeldomGivesTheWrongVerdict(t *testing.T) {
	test.Slow(t)
	const repeats = 300
	random := rand.New(rand.NewPCG(2, 0))
	for _, c := range []struct {
		population, wrong int
		target            float64
		mistake           Verdict
	}{
		{40, 8, 0.9, Passed}, {100, 15, 0.95, Passed}, {100, 30, 0.8, Passed}, {150, 30, 0.9, Passed}, // 10 points under
		{100, 12, 0.9, Passed}, {100, 8, 0.9, Missed},
	} {
		verdicts := map[Verdict]int{}
		for range repeats {
			verdicts[firstVerdict(findings(shuffled(random, c.population, c.wrong), c.target))]++
		}
		if verdicts[c.mistake] > 0.05*repeats || verdicts[Undecided] > 0 {
			t.Errorf("%+v: %v", c, verdicts)
		}
	}
}

func TestAMissStaysAMissUnlessEnoughGradesAreKnownToBeRight(t *testing.T) {
	const population, target = 100, 0.8
	random := rand.New(rand.NewPCG(3, 0))
	for range 200 {
		right := shuffled(random, population, 12+random.IntN(12))
		clear(right[:4]) // a bad start, which later draws contradict
		missed := false
		for _, f := range findings(right, target) {
			if missed && f.Verdict != Missed && f.Right < target*population {
				t.Fatalf("after a miss: %+v", f)
			}
			missed = missed || f.Verdict == Missed
		}
		test.Equal(t, "missed", missed, true)
	}
}

func TestThirtyAnswersCanShowAMissOf95PercentButNoPass(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	for wrong, want := range map[int]Verdict{0: Undecided, 3: Undecided, 12: Missed} {
		right := append(shuffled(random, 30, wrong), shuffled(random, 106, 0)...)
		f := findings(right, 0.95)[29]
		test.Equal(t, "the finding", []any{f.Verdict, f.Right, f.Drawn}, []any{want, 30 - wrong, 30})
	}
}
