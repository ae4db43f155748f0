package train

import (
	"context"
	"fmt"

	"runexp/internal/compute"
	"runexp/models"
)

// A Precision says how answers are read, outside training and validation. The zero value is Exact.
type Precision string

// The precisions. Exact is the device's own arithmetic. Auto is int8 where that is faster, and near enough.
const (
	Exact Precision = "exact"
	Auto  Precision = "auto"
	Int8  Precision = "int8"
)

// Precisions lists their names, with the default first.
func Precisions() []string { return []string{string(Auto), string(Exact), string(Int8)} }

// Check refuses a device that cannot read so.
func (p Precision) Check(info compute.Info) error {
	if p == Int8 && !info.Int8 {
		return fmt.Errorf("int8 is for the CPU, and not for %s; choose auto, or give --device cpu", info.Name)
	}
	return nil
}

// Rounds reports whether a model is tried in int8 on a device. It never goes by timing, which would let a busy
// machine change a result.
func (p Precision) Rounds(info compute.Info, size models.Size) bool {
	const leastHidden = 256 // in a narrower model, rounding costs much of what it saves
	return p == Int8 && info.Int8 || p == Auto && info.FastInt8 && size.Hidden >= leastHidden
}

// Rounds is Precision.Rounds for the trainer's model and device.
func (t *Trainer) Rounds(p Precision) bool { return p.Rounds(t.device.Info(), t.size) }

// Int8Cost is the time of a token in int8, as a share of its time in float32. It is higher against bfloat16.
func Int8Cost(info compute.Info) float64 {
	if info.Precision == compute.BF16 {
		return 0.7
	}
	return 0.45
}

// PredictInt8 is Predict with the large products in int8. An example's logits do not depend on the other examples.
func (t *Trainer) PredictInt8(ctx context.Context, examples []models.Example) ([]Logits, error) {
	return t.predictMeans(ctx, examples, true)
}
