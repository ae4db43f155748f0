package features

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// This file has the measures of how like a reference an answer is. Each is from 0 to 1.

func similarities(answer, reference *text) []float64 {
	likeness := newLikeness(answer.words, reference.words)
	return slices.Concat(
		withF1(overlap(answer, reference), overlap(reference, answer)),
		withF1(answer.characters.ShareIn(reference.characters), reference.characters.ShareIn(answer.characters)),
		withF1(answer.pairs.ShareIn(reference.pairs), reference.pairs.ShareIn(answer.pairs)),
		withF1(likeness.softOverlap()),
		withF1(likeness.alignment()),
		[]float64{bleu(answer.stems, reference.stems)},
	)
}

func withF1(precision, recall float64) []float64 {
	return []float64{precision, recall, ratio(2*precision*recall, precision+recall)}
}

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

// overlap returns the weighted share of a text's words whose stems another has.
func overlap(t, other *text) float64 {
	var shared, all float64
	for _, w := range t.words {
		all += w.weight
		if slices.Contains(other.stems, w.stem) {
			shared += w.weight
		}
	}
	return ratio(shared, all)
}

// softCardinality counts words so that similar ones count as about one (Jimenez et al., 2013):
// Σᵢ weightᵢ / Σⱼ similarity(i, j)³. It takes the words' places too.
func (l likeness) softCardinality(words []word, places []int) float64 {
	var cardinality float64
	alike := make([]float64, l.distinct)
	for i, place := range places {
		if alike[place] == 0 {
			var sum float64
			row := l.row(place)
			for _, other := range places {
				s := row[other]
				sum += s * s * s
			}
			alike[place] = sum
		}
		cardinality += words[i].weight / alike[place]
	}
	return cardinality
}

// softOverlap returns |A ∩ R| as a share of |A| and of |R|, where |A ∩ R| = |A| + |R| − |A ∪ R|.
func (l likeness) softOverlap() (precision, recall float64) {
	a := l.softCardinality(l.answer, l.places[:len(l.answer)])
	r := l.softCardinality(l.reference, l.places[len(l.answer):])
	shared := max(0, a+r-l.softCardinality(slices.Concat(l.answer, l.reference), l.places))
	return min(1, ratio(shared, a)), min(1, ratio(shared, r))
}

// alignment pairs words one to one, the best pairs first. As in Sultan et al. (2016), a pair is better if the words
// beside it match too. It returns the weighted shares of the answer and of the reference that are aligned.
func (l likeness) alignment() (precision, recall float64) {
	answer, reference := l.answer, l.reference
	const leastSimilarity, contextWeight = 0.6, 0.2
	type pair struct {
		a, r  int
		score float64
	}
	var pairs []pair
	for a := range answer {
		for r := range reference {
			similarity := l.between(a, r)
			if similarity < leastSimilarity {
				continue
			}
			score := (1 - 2*contextWeight) * similarity
			if a > 0 && r > 0 {
				score += contextWeight * l.between(a-1, r-1)
			}
			if a+1 < len(answer) && r+1 < len(reference) {
				score += contextWeight * l.between(a+1, r+1)
			}
			pairs = append(pairs, pair{a: a, r: r, score: score})
		}
	}
	slices.SortStableFunc(pairs, func(x, y pair) int { return cmp.Compare(y.score, x.score) })
	ofAnswer, ofReference := make([]float64, len(answer)), make([]float64, len(reference))
	for _, p := range pairs {
		if ofAnswer[p.a] == 0 && ofReference[p.r] == 0 {
			ofAnswer[p.a], ofReference[p.r] = p.score, p.score
		}
	}
	return weightedMean(answer, ofAnswer), weightedMean(reference, ofReference)
}

func weightedMean(words []word, values []float64) float64 {
	var sum, all float64
	for i, w := range words {
		sum += w.weight * values[i]
		all += w.weight
	}
	return ratio(sum, all)
}

// bleu is BLEU-4 for one sentence, with 1 added to the counts of n-grams past the first order (Lin and Och, 2004).
func bleu(answer, reference []string) float64 {
	const orders = 4
	var logSum float64
	for n := 1; n <= orders; n++ {
		unused := map[string]int{}
		for i := range len(reference) - n + 1 {
			unused[strings.Join(reference[i:i+n], " ")]++
		}
		matches, total := 0, max(1, len(answer)-n+1)
		for i := range len(answer) - n + 1 {
			gram := strings.Join(answer[i:i+n], " ")
			if unused[gram] > 0 {
				unused[gram]--
				matches++
			}
		}
		if n > 1 {
			matches++
			total++
		}
		if matches == 0 {
			return 0
		}
		logSum += math.Log(float64(matches) / float64(total))
	}
	brevity := min(0, 1-float64(len(reference))/float64(len(answer)))
	return math.Exp(brevity + logSum/orders)
}
