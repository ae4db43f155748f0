// Package devices finds, opens and checks the device that --device names.
package devices

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	"runexp/internal/compute/cuda"
)

// FallbackNote follows the notes on why no GPU was taken.
const FallbackNote = "using the CPU instead; `runexp devices --check` says more"

// parse returns the card that a name asks for, or -1.
func parse(name string) (card int, err error) {
	switch name {
	case "auto", "cpu":
		return -1, nil
	case "cuda":
		return 0, nil
	}
	index, isCUDA := strings.CutPrefix(name, "cuda:")
	n, err := strconv.ParseUint(index, 10, 16)
	if !isCUDA || err != nil {
		return 0, fmt.Errorf("--device %s: must be auto, cpu, cuda or cuda:N", name)
	}
	return int(n), nil
}

// Valid returns an error unless Open knows the name.
func Valid(name string) error {
	_, err := parse(name)
	return err
}

// Open opens "cpu", "cuda" or "cuda:N", and never falls back. "auto" is the first
// usable GPU, or else the CPU, with a note on each GPU that was passed over.
// After an error that wraps compute.ErrFailed, the process must end.
func Open(name string, p compute.Precision, note func(format string, args ...any)) (compute.Device, error) {
	d, fellBack, err := Choose(name, p, note)
	if fellBack {
		note(FallbackNote)
	}
	return d, err
}

// Choose is Open for a caller that has its own answer to a fallback: "auto" taking the CPU on a machine with a GPU.
func Choose(
	name string, p compute.Precision, note func(format string, args ...any),
) (d compute.Device, fellBack bool, err error) {
	card, err := parse(name)
	if err != nil {
		return nil, false, err
	}
	switch name {
	case "auto":
		return firstUsable(p, note)
	case "cpu":
		return openCPU(p), false, nil
	}
	system, err := cuda.Find()
	if err != nil {
		return nil, false, fmt.Errorf("--device %s: %w", name, err)
	}
	d, err = openCard(system, card, p)
	if err != nil {
		return nil, false, fmt.Errorf("--device %s: %w", name, err)
	}
	return d, false, nil
}

func openCPU(p compute.Precision) compute.Device { return cpu.Open(cpu.Options{Precision: p}) }

func firstUsable(p compute.Precision, note func(string, ...any)) (d compute.Device, fellBack bool, err error) {
	system, err := cuda.Find()
	if errors.Is(err, cuda.ErrNoGPU) {
		return openCPU(p), false, nil
	}
	if err != nil {
		note("not using the GPU: %v", err)
		return openCPU(p), true, nil
	}
	for i, card := range system.Cards {
		d, err := openCard(system, i, p)
		if err == nil || errors.Is(err, compute.ErrFailed) {
			return d, false, err
		}
		note("not using cuda:%d, %s: %v", i, card.Name, err)
	}
	return openCPU(p), true, nil
}

// Name returns the name that opens the same device again, and no other.
func Name(d compute.Device) string {
	if card, isCard := d.(*cuda.Device); isCard {
		return fmt.Sprint("cuda:", card.Index)
	}
	return "cpu"
}

// Beside opens a device again, for work in the background. On a CPU it leaves one of the threads to the first.
func Beside(d compute.Device) (compute.Device, error) {
	if host, isCPU := d.(*cpu.Device); isCPU {
		return cpu.Open(cpu.Options{Precision: d.Info().Precision, Threads: max(1, host.Threads()-1)}), nil
	}
	return Open(Name(d), d.Info().Precision, nil)
}

// Others returns the names of the GPUs after the one that Open took, if the name leaves the choice open.
func Others(name string, taken compute.Device) (names []string) {
	card, isCard := taken.(*cuda.Device)
	if !isCard || name != "auto" && name != "cuda" {
		return nil
	}
	system, err := cuda.Find()
	if err != nil {
		return nil
	}
	for i := card.Index + 1; i < len(system.Cards); i++ {
		names = append(names, fmt.Sprint("cuda:", i))
	}
	return names
}

// openCard opens a GPU and compares it with the CPU, because a card or a library may compute wrongly.
func openCard(s *cuda.System, index int, p compute.Precision) (compute.Device, error) {
	const quickSteps = 2
	d, err := s.Open(index, p)
	if err != nil {
		return nil, err
	}
	if _, err := Compare(d, quickSteps); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}
