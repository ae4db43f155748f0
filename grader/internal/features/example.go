package features

import (
	"context"
	"math"
	"slices"

	"runexp/grader"
	"runexp/grader/internal/frozen"
	"runexp/grader/internal/grams"
)

type questionKey struct{ dataset, id string }

func keyOf(q *grader.Question) questionKey { return questionKey{dataset: q.Dataset, id: q.ID} }

// An example is an answer's features, but for those that depend on other answers' grades.
type example struct {
	question questionKey
	// measures compare it with its question and its references.
	measures []float64
	// words and characters are its n-grams. mismatches are the words that it has and the references lack, and the
	// reverse.
	words, characters, mismatches grams.Set
	embedding                     []float32 // nil unless embeddings are on
	truncated                     bool
}

// A prompt is a question and its references, read once for all of its answers.
type prompt struct {
	question   *text
	references []*text
	demoted    []*text // the references without the question's words
}

func (v vocabulary) readPrompt(q *grader.Question) *prompt {
	p := &prompt{question: v.read(q.Text, nil)}
	for _, reference := range q.References {
		p.references = append(p.references, v.read(reference, nil))
		p.demoted = append(p.demoted, v.read(reference, p.question.stems))
	}
	return p
}

// A reader turns answers into examples.
type reader struct {
	vocabulary vocabulary
	encoder    *frozen.Encoder // nil unless embeddings are on
}

func (r reader) read(ctx context.Context, answers []grader.Answer) ([]*example, error) {
	prompts := map[*grader.Question]*prompt{}
	examples := make([]*example, len(answers))
	for i, a := range answers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if prompts[a.Question] == nil {
			prompts[a.Question] = r.vocabulary.readPrompt(a.Question)
		}
		examples[i] = r.exampleOf(a, prompts[a.Question])
	}
	if r.encoder == nil {
		return examples, nil
	}
	return examples, r.embed(ctx, answers, examples)
}

func (r reader) exampleOf(a grader.Answer, p *prompt) *example {
	answer := r.vocabulary.read(a.Text, nil)
	demoted := r.vocabulary.read(a.Text, p.question.stems)
	var rows [][]float64
	var expected []string
	for i, reference := range p.references {
		rows = append(rows, slices.Concat(
			similarities(answer, reference),
			similarities(demoted, p.demoted[i]),
			[]float64{logLength(answer) - logLength(reference), indicator(answer.negated != reference.negated)},
		))
		expected = append(expected, reference.stems...)
	}
	measures := append(summarize(rows),
		overlap(answer, p.question),
		overlap(p.question, answer),
		answer.pairs.ShareIn(p.question.pairs),
		logLength(answer),
		logLength(demoted),
		indicator(answer.negated),
	)
	marked := slices.Concat([]string{"^"}, answer.stems, []string{"$"}) // so that n-grams tell its start and its end
	return &example{
		question:   keyOf(a.Question),
		measures:   measures,
		words:      grams.OfWords(marked, 1, 3),
		characters: answer.characters,
		mismatches: grams.Union(lacking("+", answer.stems, expected), lacking("-", expected, answer.stems)),
		truncated:  answer.truncated,
	}
}

// lacking returns the stems that others lack, marked so that they differ from plain words.
func lacking(mark string, stems, others []string) grams.Set {
	var marked []string
	for _, stem := range stems {
		if !slices.Contains(others, stem) {
			marked = append(marked, mark+stem)
		}
	}
	return grams.OfWords(marked, 1, 1)
}

// summarize returns each measure's maximum over the references, and then each one's mean.
func summarize(rows [][]float64) []float64 {
	largest := slices.Clone(rows[0])
	mean := make([]float64, len(largest))
	for _, row := range rows {
		for j, value := range row {
			largest[j] = max(largest[j], value)
			mean[j] += value / float64(len(rows))
		}
	}
	return append(largest, mean...)
}

func logLength(t *text) float64 { return math.Log1p(float64(len(t.words))) }

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// embed adds the cosines of each answer with its question and its references.
func (r reader) embed(ctx context.Context, answers []grader.Answer, examples []*example) error {
	var sentences []frozen.Sentence
	for _, a := range answers {
		for _, text := range append([]string{a.Text, a.Question.Text}, a.Question.References...) {
			sentences = append(sentences, frozen.Sentence{Question: a.Question.Text, Text: text})
		}
	}
	vectors, err := r.encoder.Embed(ctx, sentences)
	if err != nil {
		return err
	}
	for i, a := range answers {
		end := 2 + len(a.Question.References)
		answer, question, references := vectors[0], vectors[1], vectors[2:end]
		vectors = vectors[end:]
		toQuestion := dot(answer, question)
		var rows [][]float64
		for _, reference := range references {
			// The second is the dot product once the question's direction is taken out of both: a kind of demoting.
			cosine := dot(answer, reference)
			rows = append(rows, []float64{cosine, cosine - toQuestion*dot(reference, question)})
		}
		examples[i].measures = slices.Concat(examples[i].measures, summarize(rows), []float64{toQuestion})
		examples[i].embedding = answer
	}
	return nil
}

func dot(a, b []float32) float64 {
	var sum float64
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}
