package features

import (
	"math"

	"runexp/grader/internal/grams"
	"runexp/grader/internal/linear"
)

// The larger a kind of feature is, the less the penalty holds it back. These are a measure's standard deviation, and
// the lengths of the blocks of n-grams.
const (
	measureScale       = 0.1
	sharedWords        = 0.7
	sharedMismatches   = 0.5
	questionWords      = 2
	questionCharacters = 1.5
)

// A design lays out the regression's rows: the standardised measures, and then a column for each n-gram.
type design struct {
	means, scales []float64
	perQuestion   bool
	columns       map[term]int
}

// A term is an n-gram in the answers to one question, or to any if that is the zero key.
type term struct {
	question questionKey
	gram     uint32
}

// A block is some of an example's n-grams, which together are a vector of a given length.
type block struct {
	question questionKey
	grams    grams.Set
	length   float64
}

func newDesign(examples []*example, measures [][]float64, perQuestion bool) *design {
	d := &design{columns: map[term]int{}, perQuestion: perQuestion}
	n := float64(len(examples))
	for j := range measures[0] {
		var sum, squares float64
		for _, row := range measures {
			sum += row[j]
			squares += row[j] * row[j]
		}
		mean := sum / n
		d.means = append(d.means, mean)
		// The constant keeps a measure that hardly varies in a small sample from being magnified.
		d.scales = append(d.scales, measureScale/math.Sqrt(squares/n-mean*mean+1e-3))
	}
	// An n-gram gets a column once a second answer has it, which leaves out most of them.
	counts := map[term]int{}
	for _, e := range examples {
		for _, b := range d.blocks(e) {
			for _, gram := range b.grams {
				t := term{question: b.question, gram: gram}
				counts[t]++
				if counts[t] == 2 {
					d.columns[t] = len(d.means) + len(d.columns)
				}
			}
		}
	}
	return d
}

func (d *design) blocks(e *example) []block {
	blocks := []block{
		{grams: e.words, length: sharedWords},
		{grams: e.mismatches, length: sharedMismatches},
	}
	if !d.perQuestion {
		return blocks
	}
	return append(blocks,
		block{question: e.question, grams: e.words, length: questionWords},
		block{question: e.question, grams: e.characters, length: questionCharacters},
	)
}

func (d *design) row(e *example, measures []float64) linear.Row {
	var row linear.Row
	for j, value := range measures {
		row.Add(j, (value-d.means[j])*d.scales[j])
	}
	for _, b := range d.blocks(e) {
		value := b.length / math.Sqrt(float64(len(b.grams)))
		for _, gram := range b.grams {
			if column, ok := d.columns[term{question: b.question, gram: gram}]; ok {
				row.Add(column, value)
			}
		}
	}
	return row
}
