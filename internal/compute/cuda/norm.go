package cuda

import (
	"runexp/internal/compute"
	"runexp/internal/compute/cuda/nvidia"
)

// These mirror the structs of norm.cu.
type (
	normForm struct{ rms, before int32 }
	norm     struct {
		y, x, residual, invStd nvidia.Address
		gain, bias, xBias      nvidia.Address
		mask                   mask
		eps                    float32
		rows, cols             int32
	}
	normGrad struct {
		norm
		dx                            nvidia.Address
		gainSums, biasSums, xBiasSums nvidia.Address
		band                          int32
	}
)

func (d *Device) normOf(op compute.Norm) norm {
	return norm{
		y:        op.Y.Addr,
		x:        op.X.Addr,
		residual: op.Residual.Addr,
		invStd:   op.InvStd.Addr,
		gain:     op.Gain.Value.Addr,
		bias:     op.Bias.Value.Addr,
		xBias:    op.XBias.Value.Addr,
		mask:     d.mask(op.Dropout, op.X.Rows),
		eps:      op.Eps,
		rows:     int32(op.X.Rows),
		cols:     int32(op.X.Cols),
	}
}

// launchNorm launches the form of a kernel that suits op.
func (d *Device) launchNorm(name string, op compute.Norm, blocks int, arg any) {
	switch {
	case op.X.Cols > 8*threads:
		name = "wide_" + name
	case op.RMS || op.Before:
		name = "general_" + name
	}
	d.launch(name, grid{blocks, 1, 1}, blockFor(op.X.Cols), arg, normForm{rms: flag(op.RMS), before: flag(op.Before)})
}

// Norm implements compute.Device.
func (d *Device) Norm(op compute.Norm) {
	arg := d.normOf(op)
	d.launchNorm("norm", op, op.X.Rows, &arg)
}

// NormGrad implements compute.Device.
func (d *Device) NormGrad(op compute.NormGrad) {
	band := bandFor(op.X.Rows, 8)
	if op.X.Rows > d.batch.Tokens() { // a row for each head takes so small a block that more bands are needed
		band = bandFor(ceilDiv(op.X.Rows, 8), 8)
	}
	bands := ceilDiv(op.X.Rows, band)
	partial := d.startSums(bands, op.Gain.Grad, op.Bias.Grad, op.XBias.Grad)
	d.launchNorm("norm_grad", op.Norm, bands, &normGrad{
		norm:      d.normOf(op.Norm),
		dx:        op.DX.Addr,
		gainSums:  partial[0],
		biasSums:  partial[1],
		xBiasSums: partial[2],
		band:      int32(band),
	})
}
