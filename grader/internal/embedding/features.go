package embedding

import (
	"context"
	"math"
	"slices"

	"runexp/grader"
	"runexp/grader/internal/frozen"
	"runexp/grader/internal/grades"
)

// cosineWeight lets a linear model learn the cosine, which means the same for every question, from few examples.
const cosineWeight = 4

// featuresOf returns each answer's pairFeatures with the reference that is most like it.
func featuresOf(ctx context.Context, encoder *frozen.Encoder, answers []grader.Answer) ([][]float64, error) {
	var sentences []frozen.Sentence
	for _, a := range answers {
		for _, text := range append([]string{a.Text}, a.Question.References...) {
			sentences = append(sentences, frozen.Sentence{Question: a.Question.Text, Text: text})
		}
	}
	vectors, err := encoder.Embed(ctx, sentences)
	if err != nil {
		return nil, err
	}
	features := make([][]float64, len(answers))
	for i, a := range answers {
		count := 1 + len(a.Question.References)
		answer, references := vectors[0], vectors[1:count]
		vectors = vectors[count:]
		nearest := references[0]
		for _, reference := range references[1:] {
			if cosine(answer, reference) > cosine(answer, nearest) {
				nearest = reference
			}
		}
		features[i] = pairFeatures(answer, nearest)
	}
	return features, nil
}

// cosine takes vectors of length 1.
func cosine(u, v []float32) (sum float64) {
	for i := range u {
		sum += float64(u[i]) * float64(v[i])
	}
	return sum
}

// pairFeatures returns √d·(u∘v), |u − v| and cosineWeight·(u·v) for two unit vectors with d elements. The factor √d
// makes the product about as long as the difference.
func pairFeatures(u, v []float32) []float64 {
	d := len(u)
	features := make([]float64, 2*d+1)
	for i := range u {
		features[i] = math.Sqrt(float64(d)) * float64(u[i]) * float64(v[i])
		features[d+i] = math.Abs(float64(u[i]) - float64(v[i]))
	}
	features[2*d] = cosineWeight * cosine(u, v)
	return features
}

// examples are a sample's answers, in columns.
type examples struct {
	questions []string
	features  [][]float64
	// classes and weights are nil for scores, and shares, which are of each question's scale, for classes.
	classes []int
	weights []float64
	shares  []float64
}

func (l *learner) examples(ctx context.Context, graded []grader.Graded) (examples, error) {
	var x examples
	var answers []grader.Answer
	for _, a := range graded {
		answers = append(answers, a.Answer)
		x.questions = append(x.questions, a.Question.ID)
		if scale := a.Question.Scale; scale != nil {
			x.shares = append(x.shares, scale.Share(a.Score))
		} else {
			x.classes = append(x.classes, slices.Index(l.spec.Labels, a.Label))
		}
	}
	if x.classes != nil {
		x.weights = grades.Balanced(x.classes)
	}
	var err error
	x.features, err = featuresOf(ctx, l.encoder, answers)
	return x, err
}
