// Package kinds lists the kinds of grader that a config can name. No other package knows them by name.
package kinds

import (
	"runexp/grader"
	"runexp/grader/internal/baseline"
	"runexp/grader/internal/crossencoder"
	"runexp/grader/internal/embedding"
	"runexp/grader/internal/features"
	"runexp/grader/internal/instant"
	"runexp/grader/internal/llm"
	"runexp/grader/internal/lstm"
	"runexp/grader/internal/outside"
)

// All returns new kinds, which share nothing with those of an earlier call. The first is the default.
func All() []grader.Kind {
	return []grader.Kind{
		crossencoder.Kind(),
		instant.Kind(),
		features.Kind(),
		embedding.Kind(),
		lstm.Kind(),
		llm.Kind(),
		baseline.Majority(),
		baseline.Overlap(),
		outside.Kind(),
	}
}
