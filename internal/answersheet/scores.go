package answersheet

import (
	"math"
	"slices"
	"sort"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/scheme"
)

// A scoreInterpreter reads a book's grades as scores.
type scoreInterpreter struct {
	book   *Book
	graded []*Answer
}

// interpret gives each question a scale with a step, and checks the scores against it.
func (in scoreInterpreter) interpret() error {
	scores := make([]float64, len(in.graded))
	for i, a := range in.graded {
		score, ok := scheme.Number(a.Grade)
		if !ok {
			return a.Errorf("the score %q is not a number", a.Grade)
		}
		scores[i] = score
	}
	guessed, err := in.assignScales(scores)
	if err != nil {
		return err
	}
	byScale := map[scheme.Scale][]float64{}
	for i, a := range in.graded {
		s := *a.Question.Scale
		if scores[i] < s.Min || scores[i] > s.Max {
			return a.Errorf("the score %s is off question %s's scale, %s", a.Grade, a.Question.ID, s)
		}
		a.Grade = scheme.Text(scores[i])
		byScale[s] = append(byScale[s], scores[i])
	}
	for _, q := range in.book.Questions {
		if err := q.Scale.CheckStep(); err != nil {
			return q.Errorf("question %s: %w", q.ID, err)
		}
	}
	names := in.fitSteps(byScale)
	in.book.note("The grades are scores, on the scales %s.", celltext.Quoted(names))
	if guessed {
		in.book.note("That is a guess from the scores, with the highest as the best. "+
			"If it is wrong, %s; or if the numbers are classes, %s.", scaleHint(), advice.Labels.Hint("give --labels"))
	}
	return nil
}

// assignScales gives a question the first there is of: its own scale in the options, its scale in the
// sheets, the options' common scale, and a guess from the scores. It reports whether it used the last.
func (in scoreInterpreter) assignScales(scores []float64) (guessed bool, err error) {
	spec := in.book.options.Scheme
	guess := rangeOf(scores)
	lower := lowerMaximums(in.graded, scores)
	var lowered []string
	for _, q := range in.book.Questions {
		own, hasOwn := spec.Scales[q.ID]
		switch {
		case hasOwn:
			q.Scale = &own
		case q.Scale != nil:
			q.Scale = withStepOf(*q.Scale, spec.Scale)
		case spec.Scale != nil:
			q.Scale = new(*spec.Scale)
		case lower[q] > 0:
			q.Scale = &scheme.Scale{Min: guess.Min, Max: lower[q]}
			lowered = append(lowered, q.ID+": "+q.Scale.String())
			guessed = true
		case guess != nil:
			q.Scale = new(*guess)
			guessed = true
		default:
			return false, q.Errorf("question %s has no scale; add a column named max_score, or %s", q.ID, scaleHint())
		}
	}
	if len(lowered) > 0 {
		in.book.note("Some questions seem to be out of fewer points than the others: %s. "+
			"If not, %s; a column named max_score gives each its own.", celltext.Quoted(lowered), scaleHint())
	}
	return guessed, nil
}

// rangeOf returns the narrowest scale between whole numbers that has 0, 1 and the scores, or nil for no scores.
func rangeOf(scores []float64) *scheme.Scale {
	if len(scores) == 0 {
		return nil
	}
	return &scheme.Scale{Min: min(0, math.Floor(slices.Min(scores))), Max: max(1, math.Ceil(slices.Max(scores)))}
}

// lowerMaximums returns the highest score of each question that seems to be out of fewer points than the others. A few
// grades may have no full mark among them by chance. So two of them must have that score and one a lower score, and it
// must be unlikely that so many grades of the questions with the highest scale would all be as low.
func lowerMaximums(graded []*Answer, scores []float64) map[*Question]float64 {
	if len(scores) == 0 {
		return nil
	}
	byQuestion := map[*Question][]float64{}
	for i, a := range graded {
		byQuestion[a.Question] = append(byQuestion[a.Question], scores[i])
	}
	highest := rangeOf(scores).Max
	var pool []float64
	for _, own := range byQuestion {
		slices.Sort(own)
		if rangeOf(own).Max == highest {
			pool = append(pool, own...)
		}
	}
	slices.Sort(pool)
	const level = 0.1 // of a wrong guess for any question, by Bonferroni's bound
	maximums := map[*Question]float64{}
	for q, own := range byQuestion {
		top := rangeOf(own).Max
		if top == highest || own[0] == top || len(own) < 3 || own[len(own)-2] != top {
			continue
		}
		asLow := sort.Search(len(pool), func(i int) bool { return pool[i] > top })
		share := float64(asLow+1) / float64(len(pool)+2) // Laplace's rule of succession
		if math.Pow(share, float64(len(own)))*float64(len(byQuestion)-1) < level {
			maximums[q] = top
		}
	}
	return maximums
}

// withStepOf gives a scale the step of the common one, if there is one and its step fits.
func withStepOf(s scheme.Scale, common *scheme.Scale) *scheme.Scale {
	if common == nil {
		return &s
	}
	stepped := s
	stepped.Step = common.Step
	if stepped.Check() != nil {
		return &s
	}
	return &stepped
}

// fitSteps chooses each scale's step from the scores of all the questions that share it. It returns the scales as text.
func (in scoreInterpreter) fitSteps(scores map[scheme.Scale][]float64) (names []string) {
	fitted := map[scheme.Scale]scheme.Scale{}
	for _, q := range in.book.Questions {
		s := *q.Scale
		if _, done := fitted[s]; !done {
			fitted[s] = s.Fit(scores[s])
			names = append(names, fitted[s].String())
			if s.Step == 0 && !fitted[s].HasUsualStep(scores[s]) {
				in.book.note("No usual step fits %s, so a hundredth of it is taken. To choose, %s.",
					s, advice.Step.Hint("give --scale '%s by STEP'", s))
			}
		}
		*q.Scale = fitted[s]
	}
	return names
}

func scaleHint() advice.Hint { return advice.Scale.Hint("give --scale") }
