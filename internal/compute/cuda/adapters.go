package cuda

import (
	"unsafe"

	"runexp/internal/compute"
	"runexp/internal/compute/cuda/nvidia"
)

// Adapt implements compute.Device. It takes two products, however many adapters there are.
func (d *Device) Adapt(op compute.Adapt) {
	n := len(op.Adapters)
	a := d.stackA(op.Adapters)
	low := op.Low.Matrix(op.X.Rows, a.Rows)
	b := seriesOf(op.Adapters, func(a compute.Adapter) compute.Matrix { return d.weightMatrix(a.B) })
	y := sideBySide(op.Y.Columns(0, n*b.first.Rows), n)
	d.product(low, op.X, a, nvidia.OpN, nvidia.OpT, 0)
	d.scaledProducts(y, sideBySide(low, n), b, nvidia.OpN, nvidia.OpT, op.Scale, 1)
}

// AdapterGrad implements compute.Device. It takes four products, and one for DX, however many adapters there are.
func (d *Device) AdapterGrad(op compute.AdapterGrad) {
	n := len(op.Adapters)
	a := d.stackA(op.Adapters)
	low := op.Low.Matrix(op.X.Rows, a.Rows)
	dLow := op.DLow.Matrix(op.X.Rows, a.Rows)
	dy := sideBySide(op.DY.Columns(0, n*op.Adapters[0].B.Rows), n)
	b := seriesOf(op.Adapters, func(a compute.Adapter) compute.Matrix { return d.weightMatrix(a.B) })
	db := seriesOf(op.Adapters, func(a compute.Adapter) compute.Matrix { return a.B.Grad.Matrix(a.B.Rows, a.B.Cols) })
	d.product(low, op.X, a, nvidia.OpN, nvidia.OpT, 0)
	d.products(db, dy, sideBySide(low, n), nvidia.OpT, nvidia.OpN, 1)
	d.products(sideBySide(dLow, n), dy, b, nvidia.OpN, nvidia.OpN, 0)
	if op.DX.Len > 0 {
		d.scaledProduct(op.DX, dLow, a, nvidia.OpN, nvidia.OpN, op.Scale, 1)
	}
	if n == 1 {
		d.product(op.Adapters[0].A.Grad.Matrix(a.Rows, a.Cols), dLow, op.X, nvidia.OpT, nvidia.OpN, 1)
		return
	}

	// The gradient of the stack goes back to its adapters as sums of one band each.
	grads := make([]compute.Buffer, n)
	for i, adapter := range op.Adapters {
		grads[i] = adapter.A.Grad
	}
	da := compute.Buffer{Addr: d.startSums(1, grads...)[0], Len: a.Len, Size: 4}
	d.product(da.Matrix(a.Rows, a.Cols), dLow, op.X, nvidia.OpT, nvidia.OpN, 0)
}

// stackA returns the adapters' A, one below another, so that a product reads X once for them all.
func (d *Device) stackA(adapters []compute.Adapter) compute.Matrix {
	a := seriesOf(adapters, func(a compute.Adapter) compute.Matrix { return d.weightMatrix(a.A) })
	if a.count == 1 {
		return a.first
	}
	stack := d.activations(&d.stacked, a.count*a.first.Len)
	d.byRows("stack", a.count, a.first.Len, stack, a.first, a.step)
	return stack.Matrix(a.count*a.first.Rows, a.first.Cols)
}

// seriesOf returns one matrix of each adapter.
func seriesOf(adapters []compute.Adapter, matrix func(compute.Adapter) compute.Matrix) series {
	s := series{first: matrix(adapters[0]), count: len(adapters)}
	if s.count > 1 {
		s.step = int(matrix(adapters[1]).Addr-s.first.Addr) / s.first.Size
	}
	return s
}

// A merge mirrors Merge in adapters.cu.
type merge struct {
	w, rounded, b, a, oldB, oldA nvidia.Address
	rows, cols, rank, _          int32
}

// Merge implements compute.Device. One launch makes one pass over all the weights, and renews their rounded copy.
// The float32 copy of the old adapters is not in `plan`'s count of memory: 14 MB for roberta-large at rank 8.
func (d *Device) Merge(op compute.Merge) {
	const patchRows, patchCols = 4, 8 // what a thread takes
	if len(op.New) == 0 {
		return
	}
	merges := make([]merge, len(op.New))
	mostPatches := 0
	for i, a := range op.New {
		merges[i] = merge{
			w:       a.W.Value.Addr,
			rounded: d.roundedCopy(a.W.Value),
			b:       a.B.Value.Addr,
			a:       a.A.Value.Addr,
			oldB:    op.Old[i].B.Value.Addr,
			oldA:    op.Old[i].A.Value.Addr,
			rows:    int32(a.W.Rows),
			cols:    int32(a.W.Cols),
			rank:    int32(a.A.Rows),
		}
		mostPatches = max(mostPatches, ceilDiv(a.W.Rows, patchRows)*ceilDiv(a.W.Cols, patchCols))
	}
	words := unsafe.Slice((*int32)(unsafe.Pointer(&merges[0])), len(merges)*int(unsafe.Sizeof(merge{}))/4)
	list := d.upload(&d.lists, words)[0]
	d.launch("merge", grid{ceilDiv(mostPatches, threads), len(merges), 1}, threads, list, op.Scale)
}
