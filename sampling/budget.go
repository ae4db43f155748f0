// Package sampling cuts validation sets and chooses which answers to grade.
// Every function is pure: its result follows from its arguments and a seed, and
// not from the order of the answers.
package sampling

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A Budget is a share of the training set, a number of answers, or a time of annotation.
type Budget struct {
	amount  float64
	percent bool
	time    time.Duration
}

// ParseBudget reads "10%", "40" or "20m".
func ParseBudget(text string) (Budget, error) {
	if d, err := time.ParseDuration(strings.TrimSpace(text)); err == nil && d > 0 {
		return Budget{time: d}, nil
	}
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	limit := float64(math.MaxInt32)
	if percent {
		limit = 100
	}
	inRange := amount >= 0 && amount <= limit // false for NaN
	partOfAnAnswer := !percent && amount != math.Trunc(amount)
	if err != nil || !inRange || partOfAnAnswer {
		return Budget{}, fmt.Errorf(`%q is not a budget; write a share from "0%%" to "100%%", or a whole number of answers, `+
			`or in a config a time such as "20m"`, text)
	}
	// Abs turns "-0" into 0.
	return Budget{amount: math.Abs(amount), percent: percent}, nil
}

// Count returns the budget of n answers.
func Count(n int) Budget { return Budget{amount: float64(n)} }

// IsShare reports whether the budget is in percent.
func (b Budget) IsShare() bool { return b.percent }

// IsZero reports whether the budget pays for nothing.
func (b Budget) IsZero() bool { return b.amount == 0 && b.time == 0 }

// IsTime reports whether the budget is a time. Only its costs can turn that into a number of answers.
func (b Budget) IsTime() bool { return b.time > 0 }

// Time is 0 for a share or a count.
func (b Budget) Time() time.Duration { return b.time }

func (b Budget) String() string {
	if b.IsTime() {
		return FormatTime(b.time)
	}
	text := strconv.FormatFloat(b.amount, 'f', -1, 64)
	if b.percent {
		text += "%"
	}
	return text
}

// Ratio returns the budget's share of a pool of answers. The budget must not be a time.
func (b Budget) Ratio(pool int) float64 {
	if b.percent || b.amount == 0 {
		return b.amount / 100
	}
	return b.amount / float64(pool)
}

// Answers returns the size of a sample from a pool.
func (b Budget) Answers(pool int) (int, error) {
	if b.IsTime() {
		return 0, errors.New("is a time, which needs costs; write a share or a number of answers")
	}
	n := int(b.amount)
	if b.percent {
		n = int(math.Round(b.amount * float64(pool) / 100))
	}
	switch {
	case n > pool:
		return 0, fmt.Errorf("needs %d answers, but only %d are left after the validation sets; lower the budget", n, pool)
	case n == 0:
		return 0, fmt.Errorf("is less than one of the %d answers; raise the budget", pool)
	}
	return n, nil
}

// A Shape is a number of questions, and of answers to each.
type Shape struct{ Questions, Each int }

// ParseShape reads "40x10".
func ParseShape(text string) (Shape, error) {
	left, right, _ := strings.Cut(strings.NewReplacer("×", "x", "X", "x", " ", "").Replace(text), "x")
	shape := Shape{Questions: parseCount(left), Each: parseCount(right)}
	if shape.Questions == 0 || shape.Each == 0 {
		return Shape{}, fmt.Errorf(`%q is not a shape; write questions x answers each, such as "40x10"`, text)
	}
	return shape, nil
}

// parseCount reads a positive number that fits in 32 bits, and returns 0 for any other text.
func parseCount(text string) int {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return 0
	}
	return int(n)
}
