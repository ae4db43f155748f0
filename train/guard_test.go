package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"runexp/internal/compute"
	"runexp/internal/lists"
	. "runexp/internal/testenv"
	"runexp/models"
)

// A simulation has made-up logits, and counts how often each reading is asked for. An example's Target is its place.
type simulation struct {
	exact, rounded       []Logits
	examples             []models.Example
	readExact, readRound []int
}

// simulate moves each logit by Laplace's noise of some mean size.
func simulate(seed uint64, n int, noise float64) *simulation {
	random := rand.New(rand.NewPCG(seed, 1))
	s := &simulation{readExact: make([]int, n), readRound: make([]int, n)}
	for i := range n {
		var exact, rounded Logits
		for range 3 {
			z := 2 * random.NormFloat64()
			exact = append(exact, float32(z))
			rounded = append(rounded, float32(z+noise*(random.ExpFloat64()-random.ExpFloat64())))
		}
		s.exact, s.rounded = append(s.exact, exact), append(s.rounded, rounded)
		s.examples = append(s.examples, models.Example{Target: float32(i)})
	}
	return s
}

func (s *simulation) guard() Guard {
	reader := func(logits []Logits, counts []int) PredictFunc {
		return func(_ context.Context, examples []models.Example) ([]Logits, error) {
			return lists.Map(examples, func(e models.Example) Logits {
				counts[int(e.Target)]++
				return logits[int(e.Target)]
			}), nil
		}
	}
	return Guard{Exact: reader(s.exact, s.readExact), Int8: reader(s.rounded, s.readRound), Lead: ClassLead}
}

func (s *simulation) run(t *testing.T, g Guard) (changed, reread int) {
	t.Helper()
	logits, rounded, err := g.Predict(t.Context(), s.examples)
	Check(t, err)
	for i := range logits {
		want := s.rounded[i]
		if !rounded[i] {
			want = s.exact[i]
			reread++
		}
		Equal(t, "the logits", logits[i], want)
		if logits[i].Best() != s.exact[i].Best() {
			changed++
		}
		if s.readExact[i] > 1 || s.readRound[i] > 1 {
			t.Fatalf("example %d was read twice in one way", i)
		}
	}
	return changed, reread
}

func TestTheGuardKeepsNearlyEveryGradeAndRereadsFew(t *testing.T) {
	const seeds = 100
	for noise, mostReread := range map[float64]float64{0.03: 0.1, 0.1: 0.3} {
		var unguarded, changed, reread int
		for seed := range uint64(seeds) {
			s := simulate(seed, ChunkSize, noise)
			c, r := s.run(t, s.guard())
			changed, reread = changed+c, reread+r
			for i := range s.exact {
				if s.exact[i].Best() != s.rounded[i].Best() {
					unguarded++
				}
			}
		}
		const all = seeds * ChunkSize
		if unguarded < all/200 || changed > all/1000 || float64(reread) > mostReread*all {
			t.Errorf("with noise %g, of %d grades %d changed with no guard and %d with it, and %d were read again",
				noise, all, unguarded, changed, reread)
		}
	}
}

func TestTheGuardGivesUpOnAModelThatInt8Spoils(t *testing.T) {
	for name, noise := range map[string]float64{"noise": 3, "NaN": math.NaN()} {
		s := simulate(1, ChunkSize, noise)
		changed, reread := s.run(t, s.guard())
		Equal(t, name+": changed and exact grades", []int{changed, reread}, []int{0, ChunkSize})
		Equal(t, name+": read in int8", len(lists.Filter(s.readRound, func(n int) bool { return n > 0 })), trialSize)

		s = simulate(1, ChunkSize, noise)
		g := s.guard()
		g.Insist = true
		s.run(t, g)
		Equal(t, name+": one that insists passes none over", slices.Contains(s.readRound, 0), false)
	}
}

func TestTheGuardTakesAnyNumberOfExamples(t *testing.T) {
	for n := range 2 * trialSize {
		for _, insist := range []bool{false, true} {
			s := simulate(2, n, 0.01)
			g := s.guard()
			g.Insist = insist
			_, reread := s.run(t, g)
			if reread < min(n, leastRereads) || !insist && n < trialSize && slices.Contains(s.readRound, 1) {
				t.Fatalf("of %d examples, %d were read exactly, and these in int8: %v", n, reread, s.readRound)
			}
		}
	}
}

func TestAutoRoundsOnlyWhereThatIsFaster(t *testing.T) {
	gpu, plain, fast := compute.Info{}, compute.Info{Int8: true}, compute.Info{Int8: true, FastInt8: true}
	wide, narrow := models.Size{Hidden: 384}, models.Size{Hidden: 32}
	for p, want := range map[Precision][]bool{
		Auto: {false, false, true, false}, Int8: {false, true, true, true},
		Exact: {false, false, false, false}, "": {false, false, false, false},
	} {
		got := []bool{p.Rounds(gpu, wide), p.Rounds(plain, wide), p.Rounds(fast, wide), p.Rounds(fast, narrow)}
		Equal(t, string(p), got, want)
	}
	Fails(t, Int8.Check(gpu), "is for the CPU", "--device cpu")
	Check(t, Auto.Check(gpu))
}
