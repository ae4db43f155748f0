package models

import (
	"fmt"
	"slices"

	"runexp/internal/nn"
	"runexp/models/internal/tensors"
)

// This file has the head of a model that writes text. It is a copy of the rows of the output matrix that stand for the
// words, so only their logits are computed. It learns apart from the embeddings, even where those are tied to it.

// A writer is how an architecture gives the logits of its next token.
type writer struct {
	continues bool    // it goes on from the prompt, and has no encoder
	tied      bool    // the output matrix may be the embeddings
	scale     float32 // of the logits
}

const (
	wordHead = "lm_head.weight"
	// wordBias is 0 but after a calibration. Transformers has no such tensor.
	wordBias = "lm_head.word_bias"
)

func (n *network) addWordHead(hidden, outputs int) {
	n.startHead()
	n.head.Out = nn.Dense{W: n.Add(nn.Weight, outputs, hidden, wordHead), B: n.Add(nn.Fixed, outputs, 1, wordBias)}
}

// Writes reports whether the model grades by the word that it would write after a prompt.
func (c *Checkpoint) Writes() bool { return c.config.writer != nil }

func (c *Checkpoint) isDecoder() bool { return c.Writes() && c.config.writer.continues }

// outputMatrix returns its name in a file, and its shape.
func (c *Checkpoint) outputMatrix(n *network, file *tensors.File) (name string, shape []int) {
	words := n.words()
	if c.config.writer.tied && !file.Has(wordHead) {
		return c.nameIn(file, words.Names[0], c.config.wordTables...), words.Shape()
	}
	return wordHead, words.Shape()
}

// wordRows returns the first values of the head's weights or biases.
func (c *Checkpoint) wordRows(n *network, t tensor, file *tensors.File) ([]float32, error) {
	values := make([]float32, t.Len())
	if t.Kind == nn.Fixed {
		if file.Has(wordBias) && c.Metadata != nil && slices.Equal(c.Words, c.Metadata.Words) {
			return readTensor(file, wordBias, t.Shape())
		}
		return values, nil
	}
	tokens, err := c.WordTokens()
	if err != nil {
		return nil, err
	}
	name, shape := c.outputMatrix(n, file)
	err = file.Read(name, shape, func(offset int, chunk []float32) {
		for row, token := range tokens {
			first := int(token) * t.Cols
			for i := max(first, offset); i < min(first+t.Cols, offset+len(chunk)); i++ {
				values[row*t.Cols+i-first] = chunk[i-offset] * c.config.writer.scale
			}
		}
	})
	return values, err
}

// answerCue ends the default prompt of a decoder with no chat template.
const answerCue = "Answer:"

// WordTokens returns the first token of each word, as the model would write it after a prompt.
func (c *Checkpoint) WordTokens() ([]int32, error) {
	var tokens []int32
	for _, word := range c.Words {
		ids := c.tokenizer.Encode(word)
		if c.isDecoder() && c.chat == nil { // it goes on in the same line
			ids = c.tokenizer.Encode(answerCue + " " + word)
			ids = ids[min(len(ids), len(c.tokenizer.Encode(answerCue))):]
		}
		if word == "" || len(ids) == 0 {
			return nil, &WordsError{fmt.Errorf("the word %q has no token", word)}
		}
		if slices.Contains(c.tokenizer.Blanks, ids[0]) {
			return nil, &WordsError{fmt.Errorf("the first token of %q is only a space or an unknown character to this model, "+
				"so it stands for no word; choose a commoner one", word)}
		}
		if other := slices.Index(tokens, ids[0]); other >= 0 {
			return nil, &WordsError{fmt.Errorf("the words %q and %q begin with the same token, so the model cannot tell "+
				"them apart; choose others", c.Words[other], word)}
		}
		tokens = append(tokens, ids[0])
	}
	return tokens, nil
}

// wordEntries returns an export's whole output matrix, with the head's rows in their places, and any biases.
func (m *Model) wordEntries() ([]tensors.Entry, error) {
	c, out := m.checkpoint, m.Out()
	rows, biases := make([]float32, out.W.Len()), make([]float32, out.B.Len())
	tokens, err := c.WordTokens()
	if err == nil {
		err = m.read(rows, out.W, 0)
	}
	if err == nil {
		err = m.read(biases, out.B, 0)
	}
	if err != nil {
		return nil, err
	}
	name, shape := c.outputMatrix(m.network, m.file)
	entries := []tensors.Entry{{Name: wordHead, Shape: shape, Read: func(values []float32) error {
		err := m.file.Read(name, shape, func(offset int, chunk []float32) {
			for i, v := range chunk {
				values[offset+i] = v * c.config.writer.scale
			}
		})
		for row, token := range tokens {
			copy(values[int(token)*out.W.Cols:], rows[row*out.W.Cols:][:out.W.Cols])
		}
		return err
	}}}
	if slices.ContainsFunc(biases, func(b float32) bool { return b != 0 }) {
		entries = append(entries, tensors.Entry{Name: wordBias, Shape: out.B.Shape(), Read: func(values []float32) error {
			copy(values, biases)
			return nil
		}})
	}
	return entries, nil
}
