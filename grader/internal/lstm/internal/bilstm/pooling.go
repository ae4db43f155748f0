package bilstm

import (
	"slices"

	"runexp/internal/compute"
	"runexp/internal/nn"
)

// A pooling maps the states hₜ of each text to the one row Σ wₜ·hₜ. With a query q the weights are w = softmax(h·q),
// and without one they are equal.
type pooling struct {
	*host
	query    compute.Param
	x, y, dx compute.Matrix
	weights  compute.Matrix // (tokens, 1)
}

func applyPooling(g *nn.Graph, h *host, x nn.Node, query *nn.Param) nn.Node {
	return g.Apply("pooling", &pooling{host: h, query: g.Param(query)}, x, query)
}

func (p *pooling) Forward(x compute.Matrix) compute.Matrix {
	p.x = x
	resize(&p.weights, x.Rows, 1)
	resize(&p.y, len(p.texts), x.Cols)
	clear(p.y.Host)
	first := 0
	for i, text := range p.texts {
		states := rows(x, first, len(text))
		weights := p.weights.Host[first:][:len(text)]
		p.weigh(weights, states)
		for t, w := range weights {
			p.kernels.Axpy(row(p.y, i), row(states, t), w)
		}
		first += len(text)
	}
	return p.y
}

// weigh sets the weights of one text's states.
func (p *pooling) weigh(weights []float32, states compute.Matrix) {
	clear(weights)
	if p.query.Rows > 0 {
		for t := range weights {
			weights[t] = p.kernels.Dot(row(states, t), p.query.Value.Host)
		}
	}
	sum := p.kernels.Exp(weights, -slices.Max(weights))
	p.kernels.Affine(weights, weights, 0, 1/sum)
}

// Backward uses that the gradient of the score hₜ·q is wₜ·(dy·hₜ − dy·y).
func (p *pooling) Backward(dy compute.Matrix) compute.Matrix {
	resize(&p.dx, p.x.Rows, p.x.Cols)
	first := 0
	for i, text := range p.texts {
		d := row(dy, i)
		mean := p.kernels.Dot(d, row(p.y, i))
		for token := first; token < first+len(text); token++ {
			w := p.weights.Host[token]
			p.kernels.Affine(row(p.dx, token), d, 0, w)
			if p.query.Rows > 0 {
				dScore := w * (p.kernels.Dot(d, row(p.x, token)) - mean)
				p.kernels.Axpy(row(p.dx, token), p.query.Value.Host, dScore)
				p.kernels.Axpy(p.query.Grad.Host, row(p.x, token), dScore)
			}
		}
		first += len(text)
	}
	return p.dx
}
