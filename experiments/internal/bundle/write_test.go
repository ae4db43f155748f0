package bundle

import (
	"testing"

	"runexp/internal/store"
	"runexp/internal/testenv"
)

func TestLeanScoresKeepTheDifferencesThatACorrelationNeeds(t *testing.T) {
	var spread, near []float64
	for i := range 200 {
		spread = append(spread, float64(i)+0.12345)
		near = append(near, float64(1+i%2)-1e-6*float64(i)) // full marks, on two scales
	}
	testenv.Equal(t, "far apart", lean(store.Evaluation{Scores: spread}).Scores[0], 0.123)
	testenv.Equal(t, "nearly the same", lean(store.Evaluation{Scores: near}).Scores, near)
}
