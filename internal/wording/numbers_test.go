package wording

import (
	"fmt"
	"strings"
	"testing"

	"runexp/internal/rng"
	test "runexp/internal/testenv"
)

func TestWaysToWriteANumberHaveOneValue(t *testing.T) {
	groups := [][]string{
		{"0.5", "1/2", "0,5", ".5", "0.50", "0,500", "½", "2/4", "1 / 2", "5e-1", "5 × 10⁻¹", "0.5.", "０.５"},
		{"-0.5", "−1/2", "-0,5"},
		{"1.5", "3/2", "1 1/2", "1½", "1,5"},
		{"5", "5.0", "10/2"},
		{"0.5 m/s", "1/2 m/s", "0,5m/s"},
		{"0.5 km/s"},
		{"0.5%", "1/2 %"},
		{"x = 0.5", "x=1/2"},
		{"The answer is 0.5.", "the answer is 1/2"},
		{"x > 0.5", "x>1/2"},
		{"6.02e23", "6.02 x 10^23", "6,02×10^23", "6.02 × 10²³", "6.02 X 10^(23)"},
		{"9.8 m/s^2", "9,8 m/s²"},
		{"0.33"},
		{"1/3"},
	}
	seen := map[string]bool{"": true}
	for _, group := range groups {
		value := Of(group[0]).Number.Value
		test.Equal(t, group[0]+" has a value of its own", seen[value], false)
		seen[value] = true
		for _, text := range group {
			test.Equal(t, text, Of(text).Number.Value, value)
		}
	}
}

func TestAnUnclearNumberHasNoValue(t *testing.T) {
	for _, text := range []string{
		"1,500", "1.500", "1,000,000", "007", "1/0", "1/02", "3/4/2020", "1.2.3", "(1,5)", "1, 5", "f(0.5)", "2^0.5", "1/2x",
		"x^1/2", "H2O", "0.5 + 1", "10:30", "no number", strings.Repeat("9", 1000),
	} {
		test.Equal(t, text, Of(text).Number.Value, "")
	}
}

func TestFractionsHaveOneValueJustIfTheyAreEqual(t *testing.T) {
	random := rng.New(1)
	for range 2000 {
		a, b, c, d := random.IntN(9), 1+random.IntN(8), random.IntN(9), 1+random.IntN(8)
		one, other := fmt.Sprint(a, "/", b), fmt.Sprint(c, "/", d)
		test.Equal(t, one+" and "+other, Of(one).Number.Value == Of(other).Number.Value, a*d == b*c)
	}
}

func TestSomeQuestionsMakeTheFormCount(t *testing.T) {
	for question, want := range map[string]bool{
		"What is the chance of heads?":         false,
		"A car goes 3 km in 6 minutes. Speed?": false,
		"Work out 1 ÷ 2.":                      true,
		"Write 0,5 in another way.":            true,
		"Give the chance as a fraction.":       true,
		"Give it to 2 d.p.":                    true,
	} {
		test.Equal(t, question, NumericOf(question, nil).HeedsForm(Of("1/2").Number), want)
	}
}
