package sampling

import (
	"cmp"
	"math"
	"slices"

	"runexp/data"
	"runexp/internal/lists"
	"runexp/internal/rng"
	"runexp/internal/scheme"
)

// A Labelling says which label an answer gets when it is graded for training or validation. That follows from the
// answer's id and the seed alone, so it is the same in every sample of a seed.
type Labelling struct {
	// Annotators each give an opinion of every answer. With none, the usual grade is the one opinion.
	Annotators []data.Annotator
	// Noise is the chance that an opinion is replaced by another class, or another step of the scale.
	Noise float64
	Seed  int64
}

// Apply returns some answers of a data set with the labels that they get. It leaves the given ones as they are.
func (l Labelling) Apply(d *data.Dataset, answers []data.Answer) []data.Answer {
	if len(l.Annotators) == 0 && l.Noise == 0 {
		return answers
	}
	labelled := make([]data.Answer, len(answers))
	for i, a := range answers {
		opinions := l.opinions(d, a)
		if d.Scores {
			labelled[i] = withMeanScore(d, opinions)
		} else {
			labelled[i] = l.majority(opinions)
		}
	}
	return labelled
}

// opinions returns a copy of an answer for each person, with that person's grade after any noise.
func (l Labelling) opinions(d *data.Dataset, a data.Answer) []data.Answer {
	if len(l.Annotators) == 0 {
		return []data.Answer{l.withNoise(d, a, "")}
	}
	var all []data.Answer
	for _, person := range l.Annotators {
		all = append(all, l.withNoise(d, d.WithGrade(a, person.Grades[a.ID]), person.Name))
	}
	return all
}

// withNoise may change an opinion. One that some noise changes is changed in the same way by any greater noise.
func (l Labelling) withNoise(d *data.Dataset, a data.Answer, annotator string) data.Answer {
	random := rng.New(l.Seed, "label noise", annotator, a.ID)
	if random.Float64() >= l.Noise {
		return a
	}
	grades := d.Labels
	if scale := d.Questions[a.Question].Scale; scale != nil {
		grades = scheme.StepsOf([]scheme.Scale{*scale})
	}
	others := lists.Filter(grades, func(grade string) bool { return grade != a.Label })
	return d.WithGrade(a, others[random.IntN(len(others))])
}

func withMeanScore(d *data.Dataset, opinions []data.Answer) data.Answer {
	if len(opinions) == 1 {
		return opinions[0]
	}
	total := 0.0
	for _, a := range opinions {
		total += a.Score
	}
	return d.WithGrade(opinions[0], scheme.Text(total/float64(len(opinions))))
}

// majority returns the opinion that most people have. The seed decides among those that are tied.
func (l Labelling) majority(opinions []data.Answer) data.Answer {
	votes := map[string]int{}
	for _, a := range opinions {
		votes[a.Label]++
	}
	lot := func(a data.Answer) uint64 { return rng.Key(l.Seed, "majority", a.ID, a.Label) }
	return slices.MaxFunc(opinions, func(a, b data.Answer) int {
		return cmp.Or(cmp.Compare(votes[a.Label], votes[b.Label]), cmp.Compare(lot(a), lot(b)))
	})
}

// SharedBy returns each person's part of a budget, when several people grade the same answers.
func (b Budget) SharedBy(people int) Budget {
	b.amount /= float64(people)
	if b == (Budget{amount: b.amount}) { // a number of answers, which must be whole
		b.amount = math.Floor(b.amount)
	}
	return b
}
