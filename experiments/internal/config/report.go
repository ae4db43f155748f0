package config

import (
	"fmt"
	"strings"

	"runexp/results"
)

// readReport reads the keys of [report]. Package results checks what they name.
func readReport(r *reader) results.Settings {
	s := results.Settings{
		Published:    one(r, "report.published", boolean),
		TensorBoard:  one(r, "report.tensorboard", boolean),
		QWK:          one(r, "report.scores", choice("pearson", "qwk")) == "qwk",
		Ensemble:     one(r, "report.ensemble", boolean),
		ShowLabels:   one(r, "report.labels", boolean),
		ShowSeconds:  one(r, "report.seconds", boolean),
		EqualWeights: one(r, "report.weights", choice("size", "equal")) == "equal",
		Metric:       one(r, "report.metric", nonEmpty),
		Margin:       one(r, "report.margin", positive()),
		Names: results.Names{
			Variants:   table(r, "report.names.variants", nonEmpty),
			Strategies: table(r, "report.names.strategies", nonEmpty),
			Data:       table(r, "report.names.data", nonEmpty),
		},
		Baseline: readSelector(r, "report.baseline"),
		LaTeX: results.LaTeX{
			Float:   strings.TrimPrefix(one(r, "report.latex.float", choice("auto", "table", "table*")), "auto"),
			Label:   one(r, "report.latex.label", nonEmpty),
			NoNotes: one(r, "report.latex.notes", choice("below", "apart")) == "apart",
		},
	}
	names, keys := r.children("report.compare")
	for i, key := range keys {
		c := results.Comparison{
			Name:    names[i],
			System:  readSelector(r, key+".system"),
			Against: readSelector(r, key+".against"),
		}
		if c.System == (results.Selector{}) || c.Against == (results.Selector{}) {
			r.fail(key, `needs both sides, as in system = {variant = "a", budget = "5%%"} and against = {variant = "b"}`)
		}
		s.Comparisons = append(s.Comparisons, c)
	}
	return s
}

func readSelector(r *reader, key string) results.Selector {
	return results.Selector{
		Variant:  one(r, key+".variant", nonEmpty),
		Budget:   one(r, key+".budget", budgetName),
		Strategy: one(r, key+".strategy", nonEmpty),
		Trained:  one(r, key+".trained_on", nonEmpty),
	}
}

// budgetName accepts a number of answers, or a budget as text.
func budgetName(value any) (string, error) {
	if n, ok := value.(int64); ok {
		return fmt.Sprint(n), nil
	}
	if b, err := budget(value); err == nil && b.IsTime() {
		return b.String(), nil // "90s" is "1m30s" in a report
	}
	return nonEmpty(value)
}
