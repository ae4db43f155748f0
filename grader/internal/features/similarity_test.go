package features

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"runexp/grader/internal/grams"
	"runexp/internal/rng"
	. "runexp/internal/testenv"
)

// plain reads a text with a weight of 1 for every word.
func plain(written string, demoted ...string) *text { return vocabulary{}.read(written, demoted) }

func near(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func pair(a, b float64) []float64 { return []float64{a, b} }

func TestBLEUMatchesNLTK(t *testing.T) {
	var cases []struct {
		Answer, Reference string
		BLEU              float64
	}
	Check(t, json.Unmarshal(Must(os.ReadFile("testdata/bleu.json"))(t), &cases))
	Equal(t, "cases", len(cases), 23)
	for _, c := range cases {
		got := bleu(strings.Fields(c.Answer), strings.Fields(c.Reference))
		near(t, c.Answer+" against "+c.Reference, []float64{got}, c.BLEU)
	}
}

func TestMeasuresOfWorkedExamples(t *testing.T) {
	// "gap" and "gaps" share 3 of their 4 and 5 bigrams, so their similarity is 2/3, and its cube 8/27.
	of := func(answer, reference string) likeness {
		return newLikeness(plain(answer).words, plain(reference).words)
	}
	cardinality := func(text string) float64 {
		l := of(text, "")
		return l.softCardinality(l.answer, l.places)
	}
	cardinalities := pair(cardinality("gap gap"), cardinality("gap gaps"))
	near(t, "soft cardinality", cardinalities, 1, 2/(1+8.0/27))
	near(t, "soft overlap", pair(of("gap", "gap wire").softOverlap()), 1, 0.5)
	// A pair scores 0.6, and 0.2 more for each matching neighbour. The first "gap" has none, and is left over.
	near(t, "alignment", pair(of("gap x wire gap", "wire gap").alignment()), 1.6/4, 0.8)
	reference := plain("the terminals connect")
	overlaps := pair(overlap(plain("the terminal"), reference), overlap(plain("the bulb", "the"), reference))
	near(t, "overlap, by stems and demoted", overlaps, 1, 0)
}

func TestSimilaritiesAreShares(t *testing.T) {
	random := rng.New(1)
	words := strings.Fields("a an gap gaps terminal terminals not 電 1")
	draw := func() *text {
		written := ""
		for range random.IntN(9) {
			written += " " + words[random.IntN(len(words))]
		}
		return plain(written)
	}
	for range 300 {
		answer, reference := draw(), draw()
		for j, value := range similarities(answer, reference) {
			if math.IsNaN(value) || value < 0 || value > 1+1e-12 {
				t.Fatalf("measure %d of %q and %q is %v", j, answer.stems, reference.stems, value)
			}
		}
	}
}

func TestAGradedAnswerIsNotItsOwnNeighbour(t *testing.T) {
	gap := &example{words: grams.Set{1, 2}}
	red := &example{words: grams.Set{3}}
	n := newNeighbourhoods([]*example{gap, red}, [][]float64{{1, 0}, {0, 1}})[questionKey{}]
	near(t, "itself", n.measures(gap)[:6], 0, 0, 0, 0, 0, 0)
	near(t, "a copy", n.measures(&example{words: gap.words})[:6], 1, 0, 1/1.01, 0, -1, 0)
}
