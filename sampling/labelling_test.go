package sampling

import (
	"fmt"
	"math"
	"testing"

	"runexp/data"
	"runexp/internal/scheme"
	. "runexp/internal/testenv"
)

// allGraded returns a data set whose answers all have one grade, and a person for each of some other grades.
func allGraded(scale *scheme.Scale, usual string, grades ...string) (*data.Dataset, []data.Annotator) {
	d := &data.Dataset{Labels: []string{"a", "b", "c"}, Scores: scale != nil}
	d.Questions = map[string]data.Question{"q": {ID: "q", Scale: scale}}
	for i := range 2000 {
		d.Train = append(d.Train, d.WithGrade(data.Answer{ID: fmt.Sprint(i), Question: "q"}, usual))
	}
	var people []data.Annotator
	for i, grade := range grades {
		people = append(people, data.Annotator{Name: fmt.Sprint("person ", i), Grades: map[string]string{}})
		for _, a := range d.Train {
			people[i].Grades[a.ID] = grade
		}
	}
	return d, people
}

func checkLabelShares(t *testing.T, answers []data.Answer, want map[string]float64) {
	t.Helper()
	got := map[string]float64{}
	for _, a := range answers {
		got[a.Label] += 1 / float64(len(answers))
	}
	Equal(t, "different labels", len(got), len(want))
	for label, share := range want {
		if math.Abs(got[label]-share) > 0.03 {
			t.Errorf("%q has a share of %.3f, want %.3f", label, got[label], share)
		}
	}
}

func TestNoiseChangesItsShareOfLabelsToEachOtherGrade(t *testing.T) {
	d, _ := allGraded(nil, "a")
	noisy := Labelling{Noise: 0.3, Seed: 1}.Apply(d, d.Train)
	checkLabelShares(t, noisy, map[string]float64{"a": 0.7, "b": 0.15, "c": 0.15})
	checkLabelShares(t, d.Train, map[string]float64{"a": 1})
	for i, a := range (Labelling{Noise: 0.1, Seed: 1}).Apply(d, d.Train) {
		if a.Label != "a" {
			Equal(t, "with more noise", noisy[i], a)
		}
	}

	d, _ = allGraded(&scheme.Scale{Max: 1, Step: 0.5}, "1")
	noisy = Labelling{Noise: 0.3, Seed: 1}.Apply(d, d.Train)
	checkLabelShares(t, noisy, map[string]float64{"1": 0.7, "0.5": 0.15, "0": 0.15})
	for _, a := range noisy {
		Equal(t, "score", scheme.Text(a.Score), a.Label)
	}
}

func TestSeveralPeopleGiveTheirMeanOrTheirMajority(t *testing.T) {
	d, people := allGraded(&scheme.Scale{Max: 5, Step: 1}, "0", "2", "4.5")
	a := Labelling{Annotators: people}.Apply(d, d.Train)[0]
	Equal(t, "mean", fmt.Sprint(a.Score, " ", a.Label), "3.25 3")

	d, people = allGraded(nil, "a", "b", "c", "c")
	checkLabelShares(t, Labelling{Annotators: people}.Apply(d, d.Train), map[string]float64{"c": 1})
	checkLabelShares(t, Labelling{Annotators: people[:2]}.Apply(d, d.Train), map[string]float64{"b": 0.5, "c": 0.5})

	// Each person errs apart. The majority is right if two or three are, and in a third of the three-way ties.
	d, people = allGraded(nil, "a", "a", "a", "a")
	right := 0.343 + 3*0.49*0.3 + 6*0.7*0.15*0.15/3
	checkLabelShares(t, Labelling{Annotators: people, Noise: 0.3}.Apply(d, d.Train),
		map[string]float64{"a": right, "b": (1 - right) / 2, "c": (1 - right) / 2})
}
