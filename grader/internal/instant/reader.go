package instant

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"

	"runexp/grader"
	"runexp/grader/internal/frozen"
	"runexp/internal/lists"
	"runexp/internal/parallel"
	"runexp/models"
)

// The measures of an answer. "Forward" and "backward" are as in frozen.Pair.
const (
	forwardEntailment       = iota // its logit against the other two, as the mean over the references
	forwardContradiction           // its logit against neutral's
	backwardEntailment             //
	backwardContradiction          //
	recall                         // the most of a reference's n-grams that the answer has
	cosineBeyondQuestion           // of answer and reference, without what each shares with the question
	bestEntailment                 // forward, for the best reference
	cosine                         // of the answer and the nearest reference
	recallBeyondQuestion           // recall of the n-grams that the question lacks
	precisionBeyondQuestion        // the share of the answer's own n-grams that some reference has
	relativeLength                 // the log of its words against the references'
	cosineToQuestion               //
	shareOfQuestion                // the share of its n-grams that the question has
	measureCount
)

// A point is what has been read of an answer.
type point struct {
	// measures are NaN where they need a reference or a sentence encoder that is not there.
	measures [measureCount]float64
	// These have the length 1, or are 0.
	state, meaning, spelling []float32
	wording                  string // see wording.Key
	truncated, imitates      bool
	strong                   *strongReading // may be nil
}

// A content is all that decides how an answer is read.
type content struct {
	question *grader.Question
	text     string
}

// A reader turns answers into points, and remembers them.
type reader struct {
	nli       []*frozen.NLI
	encoder   *frozen.Encoder // may be nil
	maxTokens int
	points    map[content]*point
}

func newReader(maxTokens int) *reader {
	return &reader{maxTokens: maxTokens, points: map[content]*point{}}
}

// inInt8 reports whether any model has read in int8.
func (r *reader) inInt8() bool {
	return slices.ContainsFunc(r.nli, (*frozen.NLI).InInt8) || r.encoder != nil && r.encoder.InInt8()
}

func referencesOf(q *grader.Question) []string {
	return lists.Filter(q.References, func(text string) bool { return text != "" })
}

// read returns each answer's point.
func (r *reader) read(ctx context.Context, answers []grader.Answer) ([]*point, error) {
	contentOf := func(a grader.Answer) content { return content{a.Question, a.Text} }
	unread := lists.Filter(lists.Distinct(answers, contentOf), func(c content) bool { return r.points[c] == nil })
	if err := r.readNew(ctx, unread); err != nil {
		return nil, err
	}
	points := make([]*point, len(answers))
	for i, a := range answers {
		points[i] = r.points[contentOf(a)]
	}
	return points, nil
}

func (r *reader) readNew(ctx context.Context, contents []content) error {
	if len(contents) == 0 {
		return nil
	}
	questions := map[*grader.Question]*questionGrams{}
	for _, c := range contents {
		if questions[c.question] == nil {
			questions[c.question] = newQuestionGrams(c.question)
		}
	}
	points := parallel.Map(contents, func(c content) *point { return questions[c.question].pointOf(c.text) })
	if err := r.addNLI(ctx, contents, points); err != nil {
		return err
	}
	if err := r.addMeaning(ctx, contents, points); err != nil {
		return err
	}
	for i, c := range contents {
		r.points[c] = points[i]
	}
	return nil
}

// pairsOf returns a forward and a backward pair with each reference.
func pairsOf(c content, maxTokens int) (pairs []frozen.Pair) {
	for _, reference := range referencesOf(c.question) {
		texts := models.Texts{Question: c.question.Text, Answer: c.text, Reference: reference}
		pairs = append(pairs, frozen.Pair{Texts: texts, MaxTokens: maxTokens})
		pairs = append(pairs, frozen.Pair{Texts: texts, MaxTokens: maxTokens, Backward: true})
	}
	return pairs
}

// addNLI takes the mean over the models and the references.
func (r *reader) addNLI(ctx context.Context, contents []content, points []*point) error {
	var pairs []frozen.Pair
	for _, c := range contents {
		pairs = append(pairs, pairsOf(c, r.maxTokens)...)
	}
	var byModel [][]frozen.Reading
	for _, model := range r.nli {
		readings, err := model.Read(ctx, pairs)
		if err != nil {
			return err
		}
		byModel = append(byModel, readings)
	}
	start := 0
	for i, c := range contents {
		end := start + 2*len(referencesOf(c.question))
		var own [][]frozen.Reading
		for _, readings := range byModel {
			own = append(own, readings[start:end])
		}
		points[i].addReadings(own)
		start = end
	}
	return nil
}

// addReadings takes, for each model, a forward and a backward reading with each reference.
func (p *point) addReadings(byModel [][]frozen.Reading) {
	p.state = make([]float32, frozen.StateWidth)
	references := len(byModel[0]) / 2
	if references == 0 {
		return
	}
	var sums [4]float64
	byReference := make([]float64, references)
	for _, readings := range byModel {
		for i, reading := range readings {
			others := floats.LogSumExp([]float64{float64(reading.Neutral), float64(reading.Contradiction)})
			entailment := float64(reading.Entailment) - others
			first := forwardEntailment
			if i%2 == 0 {
				byReference[i/2] += entailment
			} else {
				first = backwardEntailment
			}
			sums[first] += entailment
			sums[first+1] += float64(reading.Contradiction - reading.Neutral)
			blas32.Axpy(1, vectorOf(reading.State), vectorOf(p.state))
			p.truncated = p.truncated || reading.Truncated
			p.imitates = p.imitates || reading.Imitates
		}
	}
	for measure, sum := range sums {
		p.measures[measure] = sum / float64(len(byModel)*references)
	}
	p.measures[bestEntailment] = slices.Max(byReference) / float64(len(byModel))
	frozen.Normalize(p.state)
}

func (r *reader) addMeaning(ctx context.Context, contents []content, points []*point) error {
	if r.encoder == nil {
		return nil
	}
	var sentences []frozen.Sentence
	for _, c := range contents {
		for _, text := range append([]string{c.text, c.question.Text}, referencesOf(c.question)...) {
			sentences = append(sentences, frozen.Sentence{Question: c.question.Text, Text: text})
		}
	}
	vectors, err := r.encoder.Embed(ctx, sentences)
	if err != nil {
		return err
	}
	for i, c := range contents {
		n := 2 + len(referencesOf(c.question))
		if len(referencesOf(c.question)) == 0 { // so no NLI model has read it
			points[i].truncated = r.encoder.Cuts(c.text)
		}
		points[i].addEmbeddings(vectors[0], vectors[1], vectors[2:n])
		vectors = vectors[n:]
	}
	return nil
}

func (p *point) addEmbeddings(answer, question []float32, references [][]float32) {
	p.meaning = answer
	toQuestion := dot(answer, question)
	p.measures[cosineToQuestion] = toQuestion
	var plain, beyond []float64
	for _, reference := range references {
		// This is the partial correlation: the cosine once the question's direction is taken out of both.
		both := dot(answer, reference)
		shared := dot(reference, question)
		lengths := math.Sqrt(max(1e-6, 1-toQuestion*toQuestion) * max(1e-6, 1-shared*shared))
		plain = append(plain, both)
		beyond = append(beyond, min(max((both-toQuestion*shared)/lengths, -1), 1))
	}
	if len(references) > 0 {
		p.measures[cosine] = slices.Max(plain)
		p.measures[cosineBeyondQuestion] = slices.Max(beyond)
	}
}
