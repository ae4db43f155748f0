package grades

import (
	"math"
	"math/rand/v2"
	"testing"

	"runexp/grader"
)

func TestAGradeWhoseLeadHoldsKeepsItsLabel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scale := &grader.Scale{Min: 1, Max: 5, Step: 0.5}
	labels := []string{"right", "wrong", "wrong", "partly"}
	for range 2000 {
		p := []float64{random.Float64(), random.Float64(), random.Float64(), random.Float64()}
		moved := []float64{p[0] * (0.5 + random.Float64()), p[1], p[2], p[3] * (0.5 + random.Float64())}
		share := 1.2*random.Float64() - 0.1
		for s, pair := range map[*grader.Scale][2]grader.Grade{
			nil:   {OfClasses(labels, p), OfClasses(labels, moved)},
			scale: {OfShare(*scale, share, 0.1), OfShare(*scale, share+0.1*(random.Float64()-0.5), 0.1)},
		} {
			own, under := Lead(pair[0], pair[0], s), Lead(pair[0], pair[1], s)
			if own < 0 || (under > 0) != (pair[0].Label == pair[1].Label) {
				t.Fatalf("%v leads by %g, and by %g in %v", pair[0], own, under, pair[1])
			}
		}
	}
}

func TestTheEndsOfAScaleAreNoTie(t *testing.T) {
	scale := &grader.Scale{Max: 2, Step: 1}
	for _, share := range []float64{-3, 0, 1, 3} {
		g := OfShare(*scale, share, 0.1)
		if lead := Lead(g, g, scale); math.Abs(lead-0.25) > 1e-12 {
			t.Errorf("the share %g leads by %g", share, lead)
		}
	}
}
