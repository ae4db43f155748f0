package cuda

import (
	"runexp/internal/compute"
	"runexp/internal/compute/cuda/nvidia"
)

// Multiply implements compute.Device.
func (d *Device) Multiply(x, by compute.Matrix) {
	d.byRows("multiply", x.Rows, x.Cols, x, by, nvidia.Address(0), 1, x.Rows)
}
