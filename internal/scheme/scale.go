package scheme

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/lists"
)

const (
	maxSteps = 201
	// maxScore keeps Text's rounding, and the difference of two scores, from overflowing.
	maxScore = 1e300
)

// A Scale is a question's scores. A true score, such as the mean of two graders', may lie between its steps.
type Scale struct {
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
	Step float64 `json:"step"` // 0 until Fit has chosen one
}

// Number reads a score. A comma is a decimal comma, since a score has no thousands.
func Number(text string) (float64, bool) {
	// ParseFloat would also take "NaN", "Inf" and hexadecimal.
	if strings.Trim(text, "0123456789.,+-eE") != "" {
		return 0, false
	}
	x, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || math.Abs(x) > maxScore {
		return 0, false
	}
	return x, true
}

// Text writes a score to six decimals at most, which hides binary rounding.
func Text(score float64) string {
	rounded := math.Round(score*1e6) / 1e6
	if rounded == 0 {
		return "0" // and not "-0"
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

var scalePattern = regexp.MustCompile(`^(-?[\d.]+) *(?:-|\.\.|to) *(-?[\d.]+)(?: *by *([\d.]+))?$`)

// ParseScale reads "0-5" or "0-5 by 0.5".
func ParseScale(text string) (Scale, error) {
	notAScale := fmt.Errorf(`%q is not a scale; write "0-5", or "0-5 by 0.5"`, text)
	// The dots of "1..3" would otherwise be read as part of the first number.
	m := scalePattern.FindStringSubmatch(strings.Replace(strings.TrimSpace(text), "..", " to ", 1))
	if m == nil {
		return Scale{}, notAScale
	}
	lowest, lowestOK := Number(m[1])
	highest, highestOK := Number(m[2])
	step, stepOK := Number(cmp.Or(m[3], "0"))
	if !lowestOK || !highestOK || !stepOK {
		return Scale{}, notAScale
	}
	s := Scale{Min: lowest, Max: highest, Step: step}
	return s, s.Check()
}

// Check refuses a scale that does not go upward in whole steps.
func (s Scale) Check() error {
	ends := Scale{Min: s.Min, Max: s.Max}
	switch {
	case s.Max <= s.Min || Text(s.Max) == Text(s.Min): // ends that Text writes alike would give a single label
		return advice.Errorf("the scale's highest score, %s, must be above the lowest, %s; %s",
			Text(s.Max), Text(s.Min), advice.Scale.Hint(`write the lowest first, as in "0-5"`))
	case s.Step == 0 || s.hasEqualSteps():
		return nil
	case s.hasTooManySteps():
		return advice.Errorf("a step of %s cuts the scale %s into more than %d parts; %s",
			Text(s.Step), ends, maxSteps-1, s.stepHint())
	}
	return advice.Errorf("the scale %s cannot be cut into whole steps of %s; %s", ends, Text(s.Step), s.stepHint())
}

// stepHint gives a step that would do: the usual one nearest to the scale's own, or else a round share of the range.
func (s Scale) stepHint() advice.Hint {
	steps := usualSteps()
	slices.SortStableFunc(steps, func(a, b float64) int { return cmp.Compare(math.Abs(a-s.Step), math.Abs(b-s.Step)) })
	steps = append(steps, 2, 5, 10, 20, 50, 100, (s.Max-s.Min)/10)
	for _, step := range steps {
		s.Step = step
		if s.hasEqualSteps() {
			break
		}
	}
	step := Text(s.Step)
	return advice.Step.Hint("change the step, as in '%s-%s by %s'", Text(s.Min), Text(s.Max), step).For(step)
}

func (s Scale) hasTooManySteps() bool { return (s.Max-s.Min)/s.Step > maxSteps-0.5 }

// hasEqualSteps reports whether the step leads from Min to Max, giving 2 to maxSteps scores.
func (s Scale) hasEqualSteps() bool {
	return s.isStep(s.Max) && !s.hasTooManySteps() && s.Steps() >= 2
}

func (s Scale) String() string {
	text := Text(s.Min) + "-" + Text(s.Max)
	if s.Step != 0 && s.Step != 1 {
		text += " by " + Text(s.Step)
	}
	return text
}

func (s Scale) isStep(score float64) bool {
	return math.Abs(math.Remainder(score-s.Min, s.Step)) < 1e-6
}

// Fit chooses the step of a scale that has none: the coarsest usual step that 95% of the scores
// lie on, or else a hundredth of the range.
func (s Scale) Fit(scores []float64) Scale {
	if s.Step != 0 {
		return s
	}
	for _, step := range usualSteps() {
		s.Step = step
		if s.Check() == nil && s.holds(scores) {
			return s
		}
	}
	s.Step = (s.Max - s.Min) / 100
	return s
}

func usualSteps() []float64 { return []float64{1, 0.5, 0.25, 0.1, 0.125} }

// HasUsualStep reports whether the step is one that people grade in, and suits some scores.
func (s Scale) HasUsualStep(scores []float64) bool {
	return slices.Contains(usualSteps(), s.Step) && s.holds(scores)
}

// holds reports whether 95% of some scores lie on the scale's steps.
func (s Scale) holds(scores []float64) bool {
	between := len(scores) - len(lists.Filter(scores, s.isStep))
	return 20*between <= len(scores)
}

// CheckStep refuses a scale with no step that is too long to count in ones, unless a hundredth of it is a
// whole number. Fit would give 0-201 steps of 2.01, which nobody grades in.
func (s Scale) CheckStep() error {
	step := s.Fit(nil).Step
	if s.Step != 0 || s.Max-s.Min < maxSteps-0.5 || step == math.Round(step) {
		return nil
	}
	example := s
	example.Step = step
	for steps := 10.0; steps < maxSteps; steps++ {
		if math.Mod(s.Max-s.Min, steps) == 0 {
			example.Step = (s.Max - s.Min) / steps
		}
	}
	return advice.Errorf("the scale %s needs a step that divides it into %d parts at most; %s",
		s, maxSteps-1, advice.Step.Hint("write it as in --scale '%s'", example).For(Text(example.Step)))
}

// Steps returns the number of scores, both ends included.
func (s Scale) Steps() int { return int(math.Round((s.Max-s.Min)/s.Step)) + 1 }

// At returns a step's score.
func (s Scale) At(step int) float64 { return s.Min + float64(step)*s.Step }

// Nearest returns the step that a score rounds to.
func (s Scale) Nearest(score float64) int {
	return int(math.Round(min(max(s.Share(score), 0), 1) * float64(s.Steps()-1)))
}

// Label returns the score of the nearest step, as text.
func (s Scale) Label(score float64) string { return Text(s.At(s.Nearest(score))) }

// Share is 0 for the lowest score and 1 for the highest.
func (s Scale) Share(score float64) float64 { return (score - s.Min) / (s.Max - s.Min) }

// Agree reports whether two scores round to the same step, or to steps a tenth of the scale apart at most.
func (s Scale) Agree(a, b float64) bool {
	apart := s.Nearest(a) - s.Nearest(b)
	return 10*max(apart, -apart) <= s.Steps()-1
}

// StepsOf returns the steps of all the scales, from the lowest.
func StepsOf(scales []Scale) (labels []string) {
	var scores []float64
	seen := map[Scale]bool{}
	for _, s := range scales {
		if seen[s] {
			continue
		}
		seen[s] = true
		for i := range s.Steps() {
			scores = append(scores, s.At(i))
		}
	}
	slices.Sort(scores)
	for _, score := range scores {
		labels = append(labels, Text(score))
	}
	return slices.Compact(labels)
}
