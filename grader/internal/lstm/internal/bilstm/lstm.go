package bilstm

import (
	"math"
	"slices"

	"runexp/internal/compute"
	"runexp/internal/lists"
	"runexp/internal/nn"
)

// gates counts the input gate i, the forget gate f, the candidate g and the output gate o, which is PyTorch's order.
const gates = 4

// directionParams are the weights of [i f g o] = x·Wᵀ + B + h·Uᵀ.
type directionParams struct {
	input nn.Dense  // W and B
	state *nn.Param // U
}

// An lstm maps word vectors (tokens, width) to the states of both directions, side by side: (tokens, 2·hidden).
type lstm struct {
	*host
	directions [2]*direction
	y          compute.Matrix
}

func applyLSTM(g *nn.Graph, h *host, x nn.Node, directions [2]directionParams) nn.Node {
	block := &lstm{host: h}
	var params []*nn.Param
	for i, p := range directions {
		block.directions[i] = &direction{
			host:    h,
			reverse: i == 1,
			hidden:  p.state.Cols,
			w:       g.Param(p.input.W),
			b:       g.Param(p.input.B),
			u:       g.Param(p.state),
			scratch: make([]float32, p.state.Cols),
		}
		params = append(params, p.input.W, p.input.B, p.state)
	}
	return g.Apply("lstm", block, x, params...)
}

func (l *lstm) Forward(x compute.Matrix) compute.Matrix {
	hidden := l.directions[0].hidden
	resize(&l.y, x.Rows, 2*hidden)
	for i, d := range l.directions {
		d.forward(l.y.Columns(i*hidden, (i+1)*hidden), x)
	}
	return l.y
}

// Backward returns nothing, since the word vectors do not learn.
func (l *lstm) Backward(dy compute.Matrix) compute.Matrix {
	for i, d := range l.directions {
		d.backward(dy.Columns(i*d.hidden, (i+1)*d.hidden))
	}
	return compute.Matrix{}
}

// A direction reads every text from one end: c = σ(f)·c + σ(i)·tanh(g), and h = σ(o)·tanh(c).
//
// Its matrices are packed by step. The rows of a step belong to the texts that have not ended, the longest first.
// So a text keeps its place from step to step, a step is one product, and there is no padding.
type direction struct {
	*host
	reverse bool
	hidden  int
	w, b, u compute.Param

	steps  []step
	tokens []int // for each packed row, its row in the block's input and output

	x            compute.Matrix // (tokens, width)
	gates        compute.Matrix // (tokens, 4·hidden): their values, and after the backward pass their inputs' gradients
	lastH, lastC compute.Matrix // (tokens, hidden): the states that each row starts from
	tanhC        compute.Matrix // (tokens, hidden)
	h, c, dh, dc compute.Matrix // (texts, hidden): the running states, and their gradients
	recurrent    compute.Matrix // (texts, 4·hidden): h·Uᵀ
	scratch      []float32
}

// A step is a range of packed rows.
type step struct{ first, texts int }

// pack sets steps and tokens.
func (d *direction) pack() {
	starts := make([]int, len(d.texts))
	for i := 1; i < len(starts); i++ {
		starts[i] = starts[i-1] + len(d.texts[i-1])
	}
	running := lists.UpTo(len(d.texts))
	slices.SortStableFunc(running, func(a, b int) int { return len(d.texts[b]) - len(d.texts[a]) })
	d.steps = d.steps[:0]
	d.tokens = d.tokens[:0]
	for t := range len(d.texts[running[0]]) {
		running = slices.DeleteFunc(running, func(i int) bool { return len(d.texts[i]) <= t })
		d.steps = append(d.steps, step{first: len(d.tokens), texts: len(running)})
		for _, i := range running {
			position := t
			if d.reverse {
				position = len(d.texts[i]) - 1 - t
			}
			d.tokens = append(d.tokens, starts[i]+position)
		}
	}
}

func (d *direction) forward(y, x compute.Matrix) {
	d.pack()
	resize(&d.x, x.Rows, x.Cols)
	for r, token := range d.tokens {
		copy(row(d.x, r), row(x, token))
	}
	resize(&d.gates, x.Rows, gates*d.hidden)
	resize(&d.lastH, x.Rows, d.hidden)
	resize(&d.lastC, x.Rows, d.hidden)
	resize(&d.tanhC, x.Rows, d.hidden)
	d.reset(&d.h, &d.c)

	d.device.Linear(compute.Linear{Y: d.gates, X: d.x, W: d.w, B: d.b})
	for _, s := range d.steps {
		resize(&d.recurrent, s.texts, gates*d.hidden)
		d.device.Linear(compute.Linear{Y: d.recurrent, X: rows(d.h, 0, s.texts), W: d.u})
		for text := range s.texts {
			r := s.first + text
			d.kernels.Add(row(d.gates, r), row(d.gates, r), row(d.recurrent, text))
			d.cell(r, row(d.h, text), row(d.c, text))
			copy(row(y, d.tokens[r]), row(d.h, text))
		}
	}
}

// reset gives each matrix a row of zeros for each text.
func (d *direction) reset(states ...*compute.Matrix) {
	for _, m := range states {
		resize(m, len(d.texts), d.hidden)
		clear(m.Host)
	}
}

// split returns the gates of a packed row.
func (d *direction) split(r int) (i, f, g, o []float32) {
	all := row(d.gates, r)
	n := d.hidden
	return all[:n], all[n : 2*n], all[2*n : 3*n], all[3*n:]
}

// cell moves the states h and c on by the packed row r.
func (d *direction) cell(r int, h, c []float32) {
	copy(row(d.lastH, r), h)
	copy(row(d.lastC, r), c)
	i, f, g, o := d.split(r)
	d.sigmoid(i)
	d.sigmoid(f)
	d.tanh(g)
	d.sigmoid(o)
	d.kernels.Mul(c, f, c)
	d.kernels.MulAdd(c, i, g, c)
	tanhC := row(d.tanhC, r)
	copy(tanhC, c)
	d.tanh(tanhC)
	d.kernels.Mul(h, o, tanhC)
}

func (d *direction) backward(dy compute.Matrix) {
	d.reset(&d.dh, &d.dc)
	frozenU := d.u // U's gradient is left to one product over all the steps
	frozenU.Grad = compute.Buffer{}
	for _, s := range slices.Backward(d.steps) {
		for text := range s.texts {
			r := s.first + text
			dh := row(d.dh, text)
			d.kernels.Add(dh, dh, row(dy, d.tokens[r]))
			d.cellGrad(r, dh, row(d.dc, text))
		}
		d.device.LinearGrad(compute.LinearGrad{DX: rows(d.dh, 0, s.texts), DY: rows(d.gates, s.first, s.texts), W: frozenU})
	}
	d.device.LinearGrad(compute.LinearGrad{DY: d.gates, X: d.lastH, W: d.u})
	d.device.LinearGrad(compute.LinearGrad{DY: d.gates, X: d.x, W: d.w, B: d.b})
}

// cellGrad replaces the gates of the packed row r with the gradients of their inputs, and moves dc back by a step.
func (d *direction) cellGrad(r int, dh, dc []float32) {
	di, df, dg, do := d.split(r)
	lastC := row(d.lastC, r)
	for j, tanhC := range row(d.tanhC, r) {
		i, f, g, o := di[j], df[j], dg[j], do[j]
		dCell := dc[j] + dh[j]*o*(1-tanhC*tanhC)
		di[j] = dCell * g * i * (1 - i)
		df[j] = dCell * lastC[j] * f * (1 - f)
		dg[j] = dCell * i * (1 - g*g)
		do[j] = dh[j] * tanhC * o * (1 - o)
		dc[j] = dCell * f
	}
}

// tanh works in place, by tanh |x| = (1 − e)/(1 + e) with e = exp(−2|x|), which cannot overflow.
// It sets the signs by their bits, since a branch on them would be mispredicted half of the time.
func (d *direction) tanh(x []float32) {
	const sign = 1 << 31
	e := d.scratch[:len(x)]
	for j, v := range x {
		e[j] = math.Float32frombits(math.Float32bits(2*v) | sign)
	}
	d.kernels.Exp(e, 0)
	for j, v := range x {
		size := (1 - e[j]) / (1 + e[j])
		x[j] = math.Float32frombits(math.Float32bits(size) | math.Float32bits(v)&sign)
	}
}

// sigmoid works in place, by σ(x) = (tanh(x/2) + 1)/2.
func (d *direction) sigmoid(x []float32) {
	d.kernels.Affine(x, x, 0, 0.5)
	d.tanh(x)
	d.kernels.Affine(x, x, 1, 0.5)
}
