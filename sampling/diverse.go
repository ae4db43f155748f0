package sampling

import (
	"slices"
	"strings"

	"runexp/data"
)

// This file clusters a question's answers. All is in integers, so that every machine chooses the same.

const (
	// A question's answers are clustered in blocks, which bounds the time. Each gives at most so many medoids.
	blockSize, medoidsOfBlock = 500, 100
	identical                 = 1 << 16
)

// diverse replaces each question's answers in a sample with as many medoids.
func (s *Sampler) diverse(plan []data.Answer) (sample []data.Answer) {
	_, wanted := data.ByQuestion(plan)
	chosen := map[string][]data.Answer{}
	for _, q := range s.questions {
		chosen[q[0].Question] = representatives(q, len(wanted[q[0].Question]))
	}
	for _, a := range plan {
		sample, chosen[a.Question] = append(sample, chosen[a.Question][0]), chosen[a.Question][1:]
	}
	return sample
}

// representatives returns k answers. Those for a smaller k are the first of them.
func representatives(answers []data.Answer, k int) (chosen []data.Answer) {
	var rest []data.Answer
	for block := range slices.Chunk(answers, blockSize) {
		if len(chosen) == k {
			return chosen
		}
		picks := medoids(similarities(block), min(len(block), medoidsOfBlock, k-len(chosen)))
		for _, i := range picks {
			chosen = append(chosen, block[i])
		}
		for i, a := range block {
			if !slices.Contains(picks, i) {
				rest = append(rest, a)
			}
		}
	}
	return append(chosen, rest[:k-len(chosen)]...)
}

// medoids is the first phase of k-medoids (Kaufman and Rousseeuw's BUILD). It adds the item
// that most raises the summed similarity of each item to its nearest medoid.
func medoids(similar [][]int, k int) (picks []int) {
	nearest, picked := make([]int, len(similar)), make([]bool, len(similar))
	for range k {
		best, most := 0, -1
		for candidate, row := range similar {
			gain := 0
			for i, similarity := range row {
				gain += max(0, similarity-nearest[i])
			}
			if gain > most && !picked[candidate] {
				best, most = candidate, gain
			}
		}
		for i, similarity := range similar[best] {
			nearest[i] = max(nearest[i], similarity)
		}
		picks, picked[best] = append(picks, best), true
	}
	return picks
}

// similarities are Jaccard's, of the texts' sets of three characters. Those need no language, and bear misspelling.
func similarities(answers []data.Answer) [][]int {
	shared, having := make([][]int, len(answers)), map[[3]rune][]int{}
	for i, a := range answers {
		shared[i] = make([]int, len(answers))
		for text := []rune("  " + plain(a.Text) + " "); len(text) >= 3; text = text[1:] {
			gram := [3]rune(text)
			if others := having[gram]; len(others) == 0 || others[len(others)-1] != i {
				having[gram] = append(others, i)
				for _, j := range having[gram] {
					shared[i][j]++
				}
			}
		}
	}
	for i, row := range shared {
		for j, both := range row[:i] {
			row[j] = identical * both / (row[i] + shared[j][j] - both)
			shared[j][i] = row[j]
		}
	}
	for i := range shared {
		shared[i][i] = identical
	}
	return shared
}

// plain is the same for texts that differ only in case and white space.
func plain(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), " ") }
