package baseline

import (
	"context"

	"runexp/grader"
)

// Majority gives every answer the classes' shares of the sample.
func Majority() grader.Kind {
	return method{
		name:        "majority",
		description: "Every answer got the sample's most frequent label.",
		fit:         fitMajority,
	}.kind()
}

func fitMajority(_ context.Context, examples []example, classes int) (classifier, error) {
	shares := make([]float64, classes)
	for _, e := range examples {
		shares[e.class]++
	}
	for class := range shares {
		shares[class] /= float64(len(examples))
	}
	return func(grader.Answer) []float64 { return shares }, nil
}
