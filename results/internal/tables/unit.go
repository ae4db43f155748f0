package tables

import (
	"fmt"
	"strconv"

	"runexp/results/internal/scores"
)

// A unit says how a metric is written.
type unit struct {
	digits int
	word   string  // after a difference
	margin float64 // of equivalence, unless the config has another
}

func unitOf(metric string) unit {
	if metric == "rmse" {
		return unit{digits: 3, word: " in RMSE", margin: 0.01}
	}
	return unit{digits: 1, word: " points", margin: 1}
}

func (u unit) format(x float64) string { return strconv.FormatFloat(x, 'f', u.digits, 64) }

// shown rounds as a table does.
func (u unit) shown(x float64) float64 {
	rounded, _ := strconv.ParseFloat(u.format(x), 64)
	return rounded
}

func (u unit) signed(x float64) string {
	if u.shown(x) == 0 {
		return u.format(0)
	}
	return fmt.Sprintf("%+.*f", u.digits, x)
}

// summary words a mean and its deviation, or why there is none.
func (u unit) summary(s scores.Summary) string {
	switch {
	case len(s.Values) == 0 && s.Failed > 0:
		return "failed"
	case len(s.Values) == 0 && s.Missing > 0:
		return "missing"
	case len(s.Values) == 0 && s.Undefined > 0:
		return "undefined"
	case len(s.Values) == 0:
		return ""
	}
	text := u.format(s.Mean())
	if len(s.Values) > 1 {
		text += " ± " + u.format(s.Deviation())
	}
	if lacking := s.Missing + s.Failed + s.Undefined; lacking > 0 {
		text += fmt.Sprintf(" (%d of %d)", len(s.Values), len(s.Values)+lacking)
	}
	return text
}

func percent(share float64) string { return fmt.Sprintf("%.1f", 100*share) }
