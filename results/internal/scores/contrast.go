package scores

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"runexp/internal/lists"
	"runexp/results/internal/stats"
)

// A difference, a trend and an area are all sums of scores with weights, so one function estimates them.

// A term is a system's score on a test set, with its weight in a sum.
type term struct {
	system *System
	set    TestSet
	weight float64
}

// termsOf returns those of a system's mean over some test sets, times a factor.
func termsOf(s *System, sets []TestSet, factor float64) (terms []term) {
	for i, weight := range s.weights(sets) {
		terms = append(terms, term{s, sets[i], factor * weight})
	}
	return terms
}

// estimate takes the seeds for which every term has a score. It returns nil if those are too few.
func estimate(terms []term) *stats.Estimate {
	if len(terms) == 0 {
		return nil
	}
	seeds := lists.Filter(lists.UpTo(len(terms[0].system.On(terms[0].set))), func(seed int) bool {
		return !slices.ContainsFunc(terms, func(t term) bool {
			o := t.system.On(t.set)[seed]
			return o.Confusion == nil || o.undefined
		})
	})
	if len(seeds) < EnoughSeeds {
		return nil
	}
	values := make([]float64, len(seeds))
	var sets []stats.Resampled
	for _, set := range lists.Distinct(terms, func(t term) TestSet { return t.set }) {
		var part stats.Resampled
		own := lists.Filter(terms, func(t term) bool { return t.set == set })
		for i, seed := range seeds {
			resampled := make([]float64, stats.Resamples)
			for _, t := range own {
				o := t.system.On(set)[seed]
				values[i] += t.weight * o.value
				floats.AddScaled(resampled, t.weight, o.resampled)
				part.Questions = len(o.Questions)
			}
			part.BySeed = append(part.BySeed, resampled)
		}
		sets = append(sets, part)
	}
	return new(stats.NewEstimate(values, sets))
}

// Difference is A's score minus B's on some test sets, or nil with too few seeds.
func Difference(a, b *System, sets []TestSet) *stats.Estimate {
	return estimate(append(termsOf(a, sets, 1), termsOf(b, sets, -1)...))
}

// A Scope is some test sets that an analysis takes together.
type Scope struct {
	// Unseen says that their questions are not in the training set.
	Unseen bool
	// Data is "" for all data sets.
	Data string
	Sets []TestSet
}

// Scopes returns the test sets of seen questions and those of unseen ones, which some systems all have. With several
// data sets, those of each follow.
func Scopes(systems []*System) (scopes []Scope) {
	shared := lists.Filter(Plain(systems[0].TestSets), func(set TestSet) bool {
		return !slices.ContainsFunc(systems, func(s *System) bool { return s.On(set) == nil })
	})
	names := lists.Distinct(shared, func(set TestSet) string { return set.Data })
	if len(names) == 1 {
		names = nil
	}
	for _, name := range slices.Insert(names, 0, "") {
		for _, unseen := range []bool{false, true} {
			sets := lists.Filter(shared, func(set TestSet) bool {
				return (set.Split != "ua") == unseen && (name == "" || set.Data == name)
			})
			if len(sets) > 0 {
				scopes = append(scopes, Scope{Unseen: unseen, Data: name, Sets: sets})
			}
		}
	}
	return scopes
}

// A size is what a system's sample took, as the mean over seeds.
type size struct{ labels, questions float64 }

// sizeOn goes by the cells that were tested on a test set.
func (s *System) sizeOn(set TestSet) size {
	if known, found := s.sizes[set]; found {
		return known
	}
	var total size
	outcomes := s.On(set)
	for _, o := range outcomes {
		total.labels += float64(LabelsUsed(s.cellOf(o))) / float64(len(outcomes))
		total.questions += float64(QuestionsUsed(s.cellOf(o))) / float64(len(outcomes))
	}
	s.sizes[set] = total
	return total
}
