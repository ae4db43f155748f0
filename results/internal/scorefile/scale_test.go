package scorefile

import (
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

func TestADeclaredScaleIsARangeOrAList(t *testing.T) {
	for declared, want := range map[string]string{
		"0-3":          "0 1 2 3",
		"1 .. 3":       "1 2 3",
		"-3--1":        "-3 -2 -1",
		"3-3":          "3",
		"0-0":          "0",
		"1 to 2":       "1 2",
		"0-0.3 by 0.1": "0 0.1 0.2 0.3",
		"0,0.5,2":      "0 0.5 2",
		"Poor, good":   "poor good",
		"0-4,5-9":      "0-4 5-9",
	} {
		s := Must(newScale(declared, nil))(t)
		Equal(t, declared, strings.Join(s.grades, " "), want)
	}
	Equal(t, "the longest range", len(Must(newScale("0-1000", nil))(t).grades), 1001)
	Equal(t, "exact steps", Must(newScale("0-0.3 by 0.1", nil))(t).values, []float64{0, 0.1, 0.2, 0.3})

	for _, declared := range []string{"0", "5-0", "0-1001", "0-2.5", "0-5 by 2", "3-3 by 1", "a-b", "a,a", "a,,b", "2,1"} {
		Fails(t, Err(newScale(declared, nil)), "--scale")
	}
}
