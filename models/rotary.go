package models

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"runexp/internal/nn"
)

// mostRotated bounds an example's tokens, and so the table of angles, for models that could read far more.
const mostRotated = 8192

// rope is a config's rope_parameters, or its older rope_scaling.
type rope struct {
	Type    string  `json:"rope_type"`
	OldType string  `json:"type"`
	Theta   float64 `json:"rope_theta"`
	Share   float64 `json:"partial_rotary_factor"`
	Factor  float64 `json:"factor"`

	// Llama 3 slows the frequencies that make fewer than Low turns in Original positions, and leaves those that make
	// more than High.
	Low      float64 `json:"low_freq_factor"`
	High     float64 `json:"high_freq_factor"`
	Original float64 `json:"original_max_position_embeddings"`
}

func (r rope) kind() string { return cmp.Or(r.Type, r.OldType, "default") }

func (r rope) check(headSize int) error {
	kind := r.kind()
	switch {
	case kind != "default" && kind != "linear" && kind != "llama3":
		return fmt.Errorf("rope_type %q is not supported, only default, linear, llama3", kind)
	case headSize%2 != 0 || r.Share != 0 && r.Share != 1:
		return errors.New("rotary positions are supported only on whole heads of an even size")
	case r.Theta <= 0, kind != "default" && r.Factor <= 0, kind == "llama3" && (r.High <= r.Low || r.Original <= 0):
		return errors.New("a parameter of the rotary positions is out of range")
	}
	return nil
}

func (r rope) rotary(headSize, longest int) *nn.Rotary {
	frequencies := make([]float32, headSize/2)
	for i := range frequencies {
		frequency := math.Pow(r.Theta, -float64(2*i)/float64(headSize))
		switch r.kind() {
		case "linear":
			frequency /= r.Factor
		case "llama3":
			turns := r.Original * frequency / (2 * math.Pi)
			kept := min(max((turns-r.Low)/(r.High-r.Low), 0), 1)
			frequency *= kept + (1-kept)/r.Factor
		}
		frequencies[i] = float32(frequency)
	}
	return &nn.Rotary{Frequencies: frequencies, Longest: longest}
}
