package grades

import (
	"math"

	"runexp/grader"
)

// Lead returns by how much one grade's label leads in another grade of the same answer. It is negative if that has
// another label. For classes it is the log of the odds against the next class. For scores it is the distance to where
// the score would round to another step, as a share of the scale.
func Lead(of, in grader.Grade, scale *grader.Scale) float64 {
	if scale != nil {
		return scoreLead(of.Score, in.Score, *scale)
	}
	const least = 1e-300
	next := least
	for label, p := range in.Probabilities {
		if label != of.Label {
			next = max(next, p)
		}
	}
	return math.Log(max(in.Probabilities[of.Label], least) / next)
}

// scoreLead measures to the edge that is nearest to the first score. The ends of the scale are no edges.
func scoreLead(of, in float64, scale grader.Scale) float64 {
	last := float64(scale.Steps() - 1)
	edge := (min(math.Floor(scale.Share(of)*last), last-1) + 0.5) / last
	if scale.Share(of) < edge {
		return edge - scale.Share(in)
	}
	return scale.Share(in) - edge
}
