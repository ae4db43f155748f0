package features

import (
	"math"
	"slices"

	"runexp/grader/internal/grams"
)

// An index finds the tf-idf cosines of a set of n-grams with those of one question's graded answers.
type index struct {
	holders map[uint32][]int // the answers that have each n-gram
	norms   []float64
}

func newIndex(sets []grams.Set) *index {
	x := &index{holders: map[uint32][]int{}, norms: make([]float64, len(sets))}
	for i, set := range sets {
		for _, gram := range set {
			x.holders[gram] = append(x.holders[gram], i)
		}
	}
	for i, set := range sets {
		for _, gram := range set {
			x.norms[i] += x.squaredWeight(gram)
		}
	}
	return x
}

func (x *index) squaredWeight(gram uint32) float64 {
	weight := 1 + math.Log(float64(1+len(x.norms))/float64(1+max(1, len(x.holders[gram]))))
	return weight * weight
}

func (x *index) cosines(set grams.Set) []float64 {
	cosines := make([]float64, len(x.norms))
	var norm float64
	for _, gram := range set {
		weight := x.squaredWeight(gram)
		norm += weight
		for _, i := range x.holders[gram] {
			cosines[i] += weight
		}
	}
	for i := range cosines {
		cosines[i] = ratio(cosines[i], math.Sqrt(norm*x.norms[i]))
	}
	return cosines
}

// A neighbourhood is the graded answers to one question.
type neighbourhood struct {
	examples          []*example
	memberships       [][]float64 // how far each is in each group: a class, or a band of scores
	words, characters *index
}

func newNeighbourhoods(examples []*example, memberships [][]float64) map[questionKey]*neighbourhood {
	all := map[questionKey]*neighbourhood{}
	for i, e := range examples {
		if all[e.question] == nil {
			all[e.question] = &neighbourhood{}
		}
		n := all[e.question]
		n.examples = append(n.examples, e)
		n.memberships = append(n.memberships, memberships[i])
	}
	for _, n := range all {
		var words, characters []grams.Set
		for _, e := range n.examples {
			words = append(words, e.words)
			characters = append(characters, e.characters)
		}
		n.words, n.characters = newIndex(words), newIndex(characters)
	}
	return all
}

// measures says how like each group of graded answers an example is. A graded answer is not its own neighbour, so its
// measures are like those of a new one.
func (n *neighbourhood) measures(e *example) []float64 {
	self := slices.Index(n.examples, e)
	measures := slices.Concat(
		n.byGroup(n.words.cosines(e.words), self),
		n.byGroup(n.characters.cosines(e.characters), self),
	)
	if e.embedding == nil {
		return measures
	}
	cosines := make([]float64, len(n.examples))
	for i, other := range n.examples {
		cosine := max(0, dot(e.embedding, other.embedding))
		cosines[i] = cosine * cosine * cosine // embeddings of one question's answers are all close
	}
	return append(measures, n.byGroup(cosines, self)...)
}

// byGroup returns, for each group, its nearest answer's cosine, how far that is behind the nearest of all, and its
// share of a vote in which near answers count most.
func (n *neighbourhood) byGroup(cosines []float64, self int) []float64 {
	const abstention = 0.01 // keeps the votes of far answers from adding up to 1
	groups := len(n.memberships[0])
	nearest, votes := make([]float64, groups), make([]float64, groups)
	total := abstention
	for i, cosine := range cosines {
		if i == self {
			continue
		}
		vote := cosine * cosine * cosine
		total += vote
		for group, membership := range n.memberships[i] {
			nearest[group] = max(nearest[group], membership*cosine)
			votes[group] += membership * vote
		}
	}
	var measures []float64
	for group := range groups {
		measures = append(measures, nearest[group], nearest[group]-slices.Max(nearest), votes[group]/total)
	}
	return measures
}
