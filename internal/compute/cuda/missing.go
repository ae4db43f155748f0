package cuda

import "runexp/internal/compute"

// Adapt implements compute.Device.
func (d *Device) Adapt(compute.Adapt) { panic("cuda: Adapt is not implemented") }

// Gate implements compute.Device.
func (d *Device) Gate(compute.Gate) { panic("cuda: Gate is not implemented") }

// GateGrad implements compute.Device.
func (d *Device) GateGrad(compute.Gate) { panic("cuda: GateGrad is not implemented") }

// Rotate implements compute.Device.
func (d *Device) Rotate(compute.Rotate) { panic("cuda: Rotate is not implemented") }

// Add implements compute.Device.
func (d *Device) Add(_, _, _ compute.Matrix, _ compute.Dropout) {
	panic("cuda: Add is not implemented")
}

// Mean implements compute.Device.
func (d *Device) Mean(_, _ compute.Matrix) { panic("cuda: Mean is not implemented") }

// MeanGrad implements compute.Device.
func (d *Device) MeanGrad(_, _ compute.Matrix) { panic("cuda: MeanGrad is not implemented") }
