package tables

import (
	"fmt"

	"runexp/internal/store"
	"runexp/internal/tensorboard"
	"runexp/results/internal/scores"
)

// addEvents adds a TensorBoard run for each training to a report's files.
func addEvents(files map[string]string, cells []*scores.Cell) {
	seen := map[string]bool{}
	for _, c := range cells {
		for _, r := range c.Runs {
			if seen[r.ID] || len(r.Epochs) == 0 {
				continue
			}
			seen[r.ID] = true
			s := r.Settings
			name := fmt.Sprintln(c.Variant.Name, c.Corpus.Name, c.Strategy, c.Budget, "seed", c.Seed, s.LearningRate, s.Window)
			path := "tensorboard/" + tensorboard.File(name, r.ID)
			files[path] = string(tensorboard.Encode(scalarsOf(r, c.Corpus.Scores)))
		}
	}
}

// scalarsOf spreads a run's epochs evenly over its time.
func scalarsOf(r *store.Run, numeric bool) (scalars []tensorboard.Scalar) {
	for i, epoch := range r.Epochs {
		time := float64(r.Finished.Unix()) - r.Seconds*(1-float64(i+1)/float64(len(r.Epochs)))
		for tag, value := range epoch.Curves(numeric) {
			scalars = append(scalars, tensorboard.Scalar{Tag: tag, Step: i + 1, Time: time, Value: value})
		}
	}
	return scalars
}
