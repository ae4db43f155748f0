package models

import (
	"context"
	"slices"

	"runexp/internal/compute"
	"runexp/internal/nn"
	"runexp/models/internal/tensors"
)

// A Model is a checkpoint's weights on a device.
type Model struct {
	checkpoint *Checkpoint
	device     compute.Device
	network    *network
	file       *tensors.File
}

// Load allocates the weights on a device. They are undefined until Reset. frozen is as for Arrange.
func (c *Checkpoint) Load(ctx context.Context, d compute.Device, frozen *nn.Tuning) (*Model, error) {
	file, err := c.openWeights(ctx)
	if err != nil {
		return nil, err
	}
	m := &Model{checkpoint: c, device: d, network: new(network), file: file}
	if err := m.Arrange(frozen); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// Arrange allocates the weights afresh. They are undefined until Reset. With a tuning, which only a decoder may have,
// its matrices are read at once, and stay frozen in 16 bits. If it fails, the model has no weights.
func (m *Model) Arrange(frozen *nn.Tuning) (err error) {
	m.free(m.network)
	n := m.checkpoint.network(frozen)
	m.network = n
	defer func() {
		if err != nil {
			m.free(n)
		}
	}()
	n.Value, err = m.device.Alloc(compute.Weight, n.Len)
	if err != nil || frozen == nil {
		return err
	}
	n.Frozen, err = m.device.Alloc(compute.Frozen, n.FrozenLen)
	if err != nil {
		return err
	}
	return m.checkpoint.eachTensor(n, m.file, func(t tensor) error {
		if !t.Frozen {
			return nil
		}
		return m.load(t, 0)
	})
}

// Thaw gives a model whose matrices are frozen all its weights in float32, with the adapters merged in.
func (m *Model) Thaw() error {
	frozen := *m
	defer m.free(frozen.network)
	m.network = new(network)
	if err := m.Arrange(nil); err != nil {
		return err
	}
	for i, p := range frozen.network.List {
		for part := range p.Names {
			values := make([]float32, p.Len()/len(p.Names))
			if err := frozen.read(values, p, part); err != nil {
				return err
			}
			m.device.Write(m.place(m.network.List[i], part), values)
		}
	}
	return nil
}

func (m *Model) free(n *network) {
	m.device.Free(n.Value)
	m.device.Free(n.Frozen)
	n.Value, n.Frozen = compute.Buffer{}, compute.Buffer{}
}

// Close frees the weights.
func (m *Model) Close() {
	m.free(m.network)
	m.file.Close()
}

// Params returns the parameters.
func (m *Model) Params() *nn.Params { return &m.network.Params }

// Forward adds the model to a graph, and returns its logits.
func (m *Model) Forward(g *nn.Graph) nn.Node { return m.network.forward(g) }

// Out returns the last layer's parameters.
func (m *Model) Out() nn.Dense { return m.network.head.Out }

// OwnTokens returns those that the model embeds besides an example's.
func (m *Model) OwnTokens() (tokens []int32) {
	for _, step := range slices.Concat(m.network.tokens, m.network.pooling) {
		if decoder, ok := step.(*nn.Decoder); ok {
			tokens = append(tokens, decoder.Start)
		}
	}
	return tokens
}

// Append adds an example to a batch, with the key of its dropout masks. So many of its first tokens are left out.
func (m *Model) Append(b *compute.Batch, e Example, from int, key uint32) {
	a := m.checkpoint.config.architecture
	b.Last = a.readsLast
	b.Add(e.Tokens[from:], a.firstPosition+from, len(e.Tokens)-from-e.second, e.Target, key)
	if a.segments == 3 {
		b.Segments[b.Tokens()-1] = 2
	}
}

// Reset sets the weights to the checkpoint's. What it lacks of the head is drawn
// from the seed, as Transformers draws it.
func (m *Model) Reset(seed int64) error {
	if adapters := m.network.Adapters(); adapters.Len > 0 {
		m.device.Zero(adapters)
	}
	return m.checkpoint.eachTensor(m.network, m.file, func(t tensor) error {
		if t.Frozen {
			return nil
		}
		return m.load(t, seed)
	})
}
