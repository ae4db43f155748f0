package devices

import "runexp/internal/compute"

// An operation is what a probe runs. It returns the buffers that it has set.
type operation struct {
	name string
	run  func(p *probe) []compute.Buffer
}

// The head sizes of real models, and the width of the operands whose width does not matter.
const (
	narrowHead, wideHead = 64, 128
	width                = 64
)

func operations() []operation {
	sized := func(run func(*probe, int) []compute.Buffer, size int) func(*probe) []compute.Buffer {
		return func(p *probe) []compute.Buffer { return run(p, size) }
	}
	return []operation{
		{"attention with fused biases", sized(fusedAttention, narrowHead)},
		{"attention with fused biases and wide heads", sized(fusedAttention, wideHead)},
		{"causal attention", sized(causalAttention, narrowHead)},
		{"causal attention with wide heads", sized(causalAttention, wideHead)},
		{"attention with a shared prefix", sharedPrefix},
		{"T5's attention", t5Attention},
		{"XLNet's attention", xlnetAttention},
		{"RMSNorm", sized(rmsNorm, width)},
		{"RMSNorm of wide rows", sized(rmsNorm, 4096)},
		{"gate", gate},
		{"rotation", rotation},
		{"mean", mean},
		{"frozen layer", frozenLayer},
		{"LoRA", lora},
	}
}

// attention returns plain attention of every token, with dropout.
func (p *probe) attention(heads, keyHeads, size int) compute.AttentionGrad {
	return compute.AttentionGrad{
		Attention: compute.Attention{
			Y:       p.tokens(heads * size),
			Q:       p.tokens(heads * size),
			K:       p.tokens(keyHeads * size),
			V:       p.tokens(keyHeads * size),
			Heads:   heads,
			Dropout: compute.Dropout{Rate: 0.1},
			Stats:   p.matrix(compute.Float, p.batch.Tokens(), 2*heads).Buffer,
		},
		DY: p.tokens(heads * size),
		DQ: p.tokens(heads * size),
		DK: p.tokens(keyHeads * size),
		DV: p.tokens(keyHeads * size),
	}
}

// attend runs both passes, and returns what they always set, and more.
func (p *probe) attend(op compute.AttentionGrad, more ...compute.Buffer) []compute.Buffer {
	p.d.Attention(op.Attention)
	p.d.AttentionGrad(op)
	return append(more, op.Y.Buffer, op.DQ.Buffer, op.DK.Buffer, op.DV.Buffer)
}

// fusedAttention needs the layers before it, since a device chooses which operation takes a fused bias.
func fusedAttention(p *probe, size int) []compute.Buffer {
	op := p.attention(1, 1, size)
	x := p.tokens(4)
	layer := func(y compute.Matrix) compute.Param {
		bias := p.param(size, 1)
		p.d.Linear(compute.Linear{Y: y, X: x, W: p.param(size, x.Cols), B: bias, FusedBias: true})
		return bias
	}
	op.QBias = layer(op.Q)
	op.KBias = layer(op.K)
	op.VBias = layer(op.V)
	outputs := p.attend(op, op.QBias.Grad, op.VBias.Grad) // that of KBias is 0, but for rounding
	p.d.LinearGrad(compute.LinearGrad{DY: op.DQ, X: x, W: p.param(size, x.Cols), B: op.QBias, FusedBias: true})
	p.d.LinearGrad(compute.LinearGrad{DY: op.DV, X: x, W: p.param(size, x.Cols), B: op.VBias, FusedBias: true})
	return outputs
}

func causalAttention(p *probe, size int) []compute.Buffer {
	op := p.attention(2, 1, size)
	op.Reach = compute.Reach{Causal: true, Window: 20}
	return p.attend(op)
}

func sharedPrefix(p *probe) []compute.Buffer {
	p.batch.Prefixes = []int32{compute.NoPrefix, 0}
	p.batch.Last = true
	p.d.Load(&p.batch)
	op := p.attention(1, 1, wideHead).Attention
	op.Q = p.activation(p.batch.Examples(), wideHead)
	op.Y = p.activation(p.batch.Examples(), wideHead)
	op.Causal = true
	op.Dropout = compute.Dropout{}
	p.d.Attention(op)
	return []compute.Buffer{op.Y.Buffer}
}

func t5Attention(p *probe) []compute.Buffer {
	const buckets = 32
	op := p.attention(1, 1, narrowHead)
	op.Unscaled = true
	op.Bias = p.param(buckets, 1)
	for range 2 * p.batch.Longest() {
		op.Buckets = append(op.Buckets, p.random.Int32N(buckets))
	}
	return p.attend(op, op.Bias.Grad)
}

func xlnetAttention(p *probe) []compute.Buffer {
	op := p.attention(1, 1, narrowHead)
	distances := 2 * p.batch.Longest()
	op.PK, op.DPK = p.activation(distances, narrowHead), p.activation(distances, narrowHead)
	op.PositionQ, op.DPositionQ = p.tokens(narrowHead), p.tokens(narrowHead)
	op.SegmentQ, op.DSegmentQ = p.tokens(narrowHead), p.tokens(narrowHead)
	op.SegmentK = p.param(2, narrowHead)
	return p.attend(op, op.DPK.Buffer, op.DPositionQ.Buffer, op.DSegmentQ.Buffer, op.SegmentK.Grad)
}

func rmsNorm(p *probe, cols int) []compute.Buffer {
	rows := p.batch.Examples()
	forward := compute.Norm{
		Y:        p.activation(rows, cols),
		X:        p.activation(rows, cols),
		Residual: p.activation(rows, cols),
		InvStd:   p.matrix(compute.Float, rows, 1).Buffer,
		Gain:     p.param(cols, 1),
		Eps:      1e-6,
		RMS:      true,
		Before:   true,
	}
	p.d.Norm(forward)
	backward := compute.NormGrad{Norm: forward}
	backward.Y = p.activation(rows, cols)
	p.d.NormGrad(backward)
	return []compute.Buffer{forward.Y.Buffer, backward.Residual.Buffer, backward.Gain.Grad}
}

func gate(p *probe) []compute.Buffer {
	x, y := p.tokens(2*width), p.tokens(width)
	p.d.Gate(compute.Gate{Y: y, X: x, F: compute.SiLU})
	p.d.GateGrad(compute.Gate{Y: p.tokens(width), X: x, F: compute.SiLU})
	p.d.Add(y, y, p.tokens(width), compute.Dropout{Rate: 0.1})
	return []compute.Buffer{y.Buffer, x.Buffer}
}

func rotation(p *probe) []compute.Buffer {
	x := p.tokens(2 * narrowHead)
	p.d.Rotate(compute.Rotate{X: x, Angles: p.matrix(compute.Float, p.batch.Longest(), narrowHead)})
	return []compute.Buffer{x.Buffer}
}

func mean(p *probe) []compute.Buffer {
	x, y := p.tokens(width), p.activation(p.batch.Examples(), width)
	p.d.Mean(y, x)
	p.d.MeanGrad(x, y)
	return []compute.Buffer{y.Buffer, x.Buffer}
}

func frozenLayer(p *probe) []compute.Buffer {
	x, y, dx := p.tokens(width), p.tokens(width), p.tokens(width)
	w := p.frozen(width, width)
	p.d.Embed(compute.Embed{X: x, Words: p.frozen(vocabulary, width)})
	p.d.Linear(compute.Linear{Y: y, X: x, W: w})
	p.d.LinearGrad(compute.LinearGrad{DX: dx, DY: y, X: x, W: w})
	return []compute.Buffer{y.Buffer, dx.Buffer}
}

// lora takes two adapters through both passes, merges them, and blends the merged weights with others.
func lora(p *probe) []compute.Buffer {
	const count, rank, scale = 2, 8, 2
	w := p.param(count*width, width)
	adapters := func(b, a compute.Param) (all []compute.Adapter) {
		for i := range count {
			lo, hi := i*width, (i+1)*width
			all = append(all, compute.Adapter{W: w.Slice(lo, hi), B: b.Slice(lo, hi), A: a.Slice(i*rank, (i+1)*rank)})
		}
		return all
	}
	b, a := p.param(count*width, rank), p.param(count*rank, width)
	x, y, dx := p.tokens(width), p.tokens(count*width), p.tokens(width)
	low, dLow := p.tokens(count*rank).Buffer, p.tokens(count*rank).Buffer
	p.d.Adapt(compute.Adapt{Y: y, X: x, Adapters: adapters(b, a), Scale: scale, Low: low})
	p.d.AdapterGrad(compute.AdapterGrad{DX: dx, DY: y, X: x, Adapters: adapters(b, a), Scale: scale, Low: low, DLow: dLow})
	old := adapters(p.param(count*width, rank), p.param(count*rank, width))
	p.d.Merge(compute.Merge{Old: old, New: adapters(b, a), Scale: scale})
	p.d.Blend(w.Value, p.matrix(compute.Float, w.Rows, w.Cols).Buffer, 0.5, 2)
	return []compute.Buffer{y.Buffer, dx.Buffer, b.Grad, a.Grad, w.Value}
}
