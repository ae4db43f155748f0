package grader

// Distributions returns the probabilities of each prediction, as sampling.Sampler's Ask takes them.
func Distributions(predictions []Prediction) [][]float64 {
	all := make([][]float64, len(predictions))
	for i, p := range predictions {
		all[i] = p.Distribution()
	}
	return all
}
