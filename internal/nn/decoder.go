package nn

import "runexp/internal/compute"

// A Decoder goes from an encoder to its decoder. It keeps the encoder's output for the blocks that have Cross, and
// returns the embeddings of the decoder's input.
type Decoder struct {
	Embeddings Embeddings
	// Start is the decoder's first token. With Shifted, the example's own follow, but for its last.
	Start   int32
	Shifted bool
}

// A memory is an encoder's output. Its gradient is empty if the encoder is frozen.
type memory struct {
	states   compute.Matrix
	gradient gradient
}

// Forward maps (tokens, hidden) to (examples, hidden), or with Shifted to (tokens, hidden).
func (d *Decoder) Forward(g *Graph, x Node) Node {
	encoderLearns := g.learns
	hidden := d.Embeddings.Words.Cols
	m := new(memory)
	g.memory = m
	states := g.alloc(compute.Activation, hidden)
	dStates := g.gradient("memory", hidden)
	embed, embedGrad := d.Embeddings.build(g, "decoder's input")
	embeddingsLearn := g.learns

	var batch compute.Batch
	forward := func(x compute.Matrix) compute.Matrix {
		m.states = states.Matrix(x.Rows, hidden)
		g.device.Copy(m.states.Buffer, x.Buffer)
		if encoderLearns {
			m.gradient = gradient{Matrix: dStates.Matrix(x.Rows, hidden)}
		}
		d.fill(&batch, g.batch)
		g.device.Load(&batch)
		defer g.device.Load(g.batch)
		return embed(batch.Tokens())
	}
	backward := func(dy compute.Matrix) compute.Matrix {
		if embeddingsLearn {
			g.device.Load(&batch)
			embedGrad(dy)
			g.device.Load(g.batch)
		}
		return m.gradient.Matrix
	}
	g.learns = encoderLearns
	return g.apply("decoder", x, forward, backward, d.Embeddings.params()...)
}

// fill makes the decoder's batch from the encoder's.
func (d *Decoder) fill(b, encoders *compute.Batch) {
	b.Reset()
	for e := range encoders.Examples() {
		first, end := encoders.Starts[e], encoders.Starts[e+1]
		words := []int32{d.Start}
		if d.Shifted {
			words = append(words, encoders.Words[first:end-1]...)
		}
		b.Add(words, int(encoders.Positions[first]), len(words), 0, encoders.Keys[e])
	}
}
