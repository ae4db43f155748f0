// Package kinds lists the kinds of grader that a config can name. No other package knows them by name.
package kinds

import (
	"runexp/grader"
	"runexp/grader/baseline"
	"runexp/grader/crossencoder"
	"runexp/grader/embedding"
	"runexp/grader/features"
	"runexp/grader/instant"
	"runexp/grader/llm"
	"runexp/grader/lstm"
	"runexp/grader/outside"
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
