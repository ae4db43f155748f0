package sampling

import (
	"slices"

	"runexp/data"
	"runexp/internal/lists"
	"runexp/internal/rng"
)

// drawReference draws one of a question's references, of which there must be some. It passes over
// Beetle's KEYWORD ones, which are fragments such as "a gap", unless there is no other.
func drawReference(q data.Question, seed int64) data.Reference {
	whole := wholeReferences(q)
	return whole[rng.Key(seed, "reference", q.ID)%uint64(len(whole))]
}

// wholeReferences returns the references that drawReference draws from.
func wholeReferences(q data.Question) []data.Reference {
	whole := lists.Filter(q.References, func(r data.Reference) bool { return r.Category != "KEYWORD" })
	if len(whole) == 0 {
		return q.References
	}
	return whole
}

// References returns the texts that a model reads: the question's first reference if there is no
// seed, and else a drawn one. With a seed and all, the others that could be drawn follow. A question
// with no reference gives one empty text.
func References(q data.Question, seed *int64, all bool) []string {
	if len(q.References) == 0 {
		return []string{""}
	}
	if seed == nil {
		return []string{q.References[0].Text}
	}
	texts := []string{drawReference(q, *seed).Text}
	if !all {
		return texts
	}
	for _, r := range wholeReferences(q) {
		if !slices.Contains(texts, r.Text) {
			texts = append(texts, r.Text)
		}
	}
	return texts
}

// FurtherReferences returns the texts of correct answers that an answer may be paired with
// beside its question's references. It is never paired with itself, or with a copy of its text.
func FurtherReferences(answer string, correct []string) []string {
	own := normalize(answer)
	return slices.DeleteFunc(slices.Clone(correct), func(text string) bool { return normalize(text) == own })
}
