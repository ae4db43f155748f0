package frozen

import (
	"context"

	"runexp/internal/lists"
	"runexp/models"
	"runexp/train"
)

// This file decides whether a model is read in int8. A vector must depend on its own texts alone, so that is decided
// once for the model, on texts of our own. Their vectors are cached like any others.

// mostNoise bounds how far int8 may move the trial's vectors, as a share of how far they lie from their mean.
const mostNoise = 0.1

// trialTexts are answers of every quality, each with its question and its reference.
func trialTexts() []models.Texts {
	const question, reference = "Why does ice float on water?", "Ice is less dense than liquid water."
	return lists.Map([]string{
		"Water expands when it freezes, so ice has a lower density.",
		"Ice is denser than water.",
		"because it is cold",
		"I don't know",
		"It is lighter.",
		"There are air bubbles in it, and the salt pushes it up",
	}, func(answer string) models.Texts {
		return models.Texts{Question: question, Answer: answer, Reference: reference}
	})
}

// choose returns the cache of the precision that the model is read in.
func (m *model) choose(ctx context.Context) (*cache, error) {
	precision := m.host.Precision
	if !precision.Rounds(m.host.Device().Info(), m.checkpoint.Size()) {
		return m.newCache(false), nil
	}
	exact, inInt8 := m.newCache(false), m.newCache(true)
	if precision == train.Int8 {
		return inInt8, nil
	}
	requests := lists.Map(trialTexts(), m.request)
	want, err := m.vectorsIn(ctx, exact, requests, nil)
	if err != nil {
		return nil, err
	}
	got, err := m.vectorsIn(ctx, inInt8, requests, nil)
	if err != nil || !isNear(got, want) {
		return exact, nil //nolint:nilerr // if the fault is not int8's, the exact reading meets it too
	}
	return inInt8, nil
}

func isNear(got, want [][]float32) bool {
	var noise, spread float64
	for j := range want[0] {
		var mean float64
		for _, vector := range want {
			mean += float64(vector[j]) / float64(len(want))
		}
		for i, vector := range want {
			moved, apart := float64(got[i][j]-vector[j]), float64(vector[j])-mean
			noise += moved * moved
			spread += apart * apart
		}
	}
	return noise <= mostNoise*mostNoise*spread
}
