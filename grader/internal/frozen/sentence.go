package frozen

import (
	"cmp"
	"context"

	"runexp/internal/lists"
	"runexp/models"
	"runexp/train"
)

// A Sentence is a text that belongs to a question: an answer, a reference or the question itself.
type Sentence struct{ Question, Text string }

// An Encoder embeds sentences.
type Encoder struct {
	model
	encoder *models.SentenceEncoder
}

// NewEncoder takes what pinned.OpenEncoder returns.
func NewEncoder(e *models.SentenceEncoder, host Host) *Encoder {
	compute := func(ctx context.Context, t *train.Trainer, examples []models.Example, inInt8 bool) ([][]float32, error) {
		vectors, err := t.Embed(ctx, examples, e.Pool, inInt8)
		for _, vector := range vectors {
			Normalize(vector)
		}
		return vectors, err
	}
	kind := cmp.Or(e.Digest(), "mean")
	encoder := &Encoder{model{checkpoint: e.Checkpoint, host: host, kind: kind, width: e.Width(), compute: compute}, e}
	encoder.request = func(t models.Texts) request { return encoder.requestOf(Sentence{t.Question, t.Answer}) }
	return encoder
}

// Cuts reports whether a text is too long for it to read whole.
func (e *Encoder) Cuts(text string) bool { return e.encoder.Encode(text).Truncated }

// Embed returns a vector of length 1 for each sentence, which the caller must not change.
func (e *Encoder) Embed(ctx context.Context, sentences []Sentence) ([][]float32, error) {
	return e.vectors(ctx, lists.Map(sentences, e.requestOf))
}

func (e *Encoder) requestOf(s Sentence) request {
	encode := func() models.Example { return e.encoder.Encode(s.Text) }
	return request{shelf: keyOf(s.Question), key: keyOf(s.Text), encode: encode}
}
