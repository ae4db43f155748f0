package scorefile

import (
	"encoding/csv"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"runexp/internal/scheme"
	. "runexp/internal/testenv"
)

func TestScoreMatchesScikitLearnAndSciPy(t *testing.T) {
	for _, want := range JSON[[]struct {
		Classes         int
		Gold, Predicted []int
		Scores          map[string]*float64
	}](t, "metrics.json") {
		text := "Gold;Prediction\n"
		for i, gold := range want.Gold {
			text += fmt.Sprintf("%d,0;%d\n", gold, want.Predicted[i])
		}
		path := Write(t, filepath.Join(t.TempDir(), "p.csv"), text)
		out, _, err := Score(path, Scoring{Scale: fmt.Sprint("0-", want.Classes-1)})
		Check(t, err)
		records := Must(csv.NewReader(strings.NewReader(out)).ReadAll())(t)[2:]
		Equal(t, "metrics", len(records), len(want.Scores))
		for _, r := range records {
			got, _ := scheme.Number(r[1])
			if w := want.Scores[r[0]]; (w == nil) != (r[1] == "") || w != nil && math.Abs(got-*w) > 1e-12 {
				t.Errorf("%s is %s", r[0], r[1])
			}
		}
	}
}

func TestScoreReadsScalesAndRefusesWhatIsOffThem(t *testing.T) {
	for _, c := range [][3]string{
		{"poor,Good\nfair,fair\ngood,good", "poor, fair, good", "rmse,1.154700538"},
		{"b,a\na,a\nb,x", "", `never true, so each counts as a class with an F1 of 0: ["x"]`},
		{"1,1.4\n2,2.6", "1,2,3", "accuracy,0.5\n"},
		{"1.5,1\n2,2.5", "", "answers,2\nrmse,0.5\n"},
		{"1,1\n4,4", "", "the scale to be 1 to 4"},
		{"1,1\n7,1", "0-5", `p.csv:3: "7" is not on the scale`},
		{"1,1\n2,n/a", "", `p.csv:3: "n/a" is not a number`},
		{"1,", "", "p.csv:2: a grade is empty"},
		{"1,1", "3,1,2", "from lowest to highest"},
	} {
		path := Write(t, filepath.Join(t.TempDir(), "p.csv"), "label,predicted\n"+c[0])
		out, notes, err := Score(path, Scoring{Scale: c[1]})
		Has(t, fmt.Sprint(out, notes, err), c[2])
	}
}
