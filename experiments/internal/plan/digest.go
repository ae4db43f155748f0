package plan

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"sync"

	"runexp/data"
	"runexp/internal/store"
)

// This file names sets of answers by their content.

// A namer remembers a corpus's sets and digests. Several goroutines may use it.
type namer struct {
	sets sync.Map // from a span to its *Set

	once     sync.Once
	training map[string]digest // by the answer's id; samples have each many times
}

// A span is some answers in memory. Seeds share those of the pool and the validation sets.
type span struct {
	first *data.Answer
	n     int
}

const digestSize = 16

// A digest stands for an answer, with all that a grader reads for it.
type digest struct {
	sum   [digestSize]byte
	bytes int // of text
	// The grade that it was made with. A cell may give the answer another.
	label string
	score float64
}

// Set names some of the corpus's answers, of which there must be at least one.
func (c *Corpus) Set(answers []data.Answer) *Set {
	key := span{&answers[0], len(answers)}
	if known, found := c.namer.sets.Load(key); found {
		return known.(*Set)
	}
	c.namer.once.Do(c.digestTrainingSet)
	s := &Set{Corpus: c, Answers: answers}
	sums := make([]byte, 0, digestSize*len(answers))
	for _, a := range answers {
		d, known := c.namer.training[a.ID]
		if !known || d.label != a.Label || d.score != a.Score {
			d = c.digestOf(a)
		}
		sums = append(sums, d.sum[:]...)
		s.Bytes += d.bytes
	}
	sum := sha256.Sum256(sums)
	s.ID = store.ID(sum[:])
	first, _ := c.namer.sets.LoadOrStore(key, s)
	return first.(*Set)
}

func (c *Corpus) digestTrainingSet() {
	c.namer.training = make(map[string]digest, len(c.Train))
	for _, a := range c.Train {
		c.namer.training[a.ID] = c.digestOf(a)
	}
}

func (c *Corpus) digestOf(a data.Answer) digest {
	q := c.questions[a.Question]
	var text []byte
	for _, part := range append([]string{a.ID, a.Label, q.Text, a.Text}, q.References...) {
		text = binary.AppendUvarint(text, uint64(len(part)))
		text = append(text, part...)
	}
	if q.Scale != nil {
		text = fmt.Appendln(text, a.Score, q.Scale)
	}
	sum := sha256.Sum256(text)
	bytes := len(q.Text) + len(a.Text) + len(q.References[0])
	return digest{sum: [digestSize]byte(sum[:]), bytes: bytes, label: a.Label, score: a.Score}
}
