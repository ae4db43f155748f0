package models

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"runexp/internal/nn"
	"runexp/internal/scheme"
	"runexp/models/internal/tensors"
)

// This file makes the head for a label scheme out of an NLI head.

// A Task is what a model's outputs must stand for.
type Task struct {
	// Labels are the classes. NLI maps those whose names do not say it to entailment, contradiction or neutral.
	Labels []string          `json:",omitempty"`
	NLI    map[string]string `json:",omitempty"`
	// Levels is for scores: 1 for regression, or else the number of ordered classes.
	Levels int `json:",omitempty"`
	// Frozen says that the model will not be trained.
	Frozen bool `json:",omitempty"`
	// Words are for a model that writes text: the word for each label, or for each level, such as "50%".
	Words map[string]string `json:",omitempty"`
	// Prompt is that model's default for those words. Chat says that it goes into a chat template. Only
	// Checkpoint.Task sets them.
	Prompt string `json:",omitempty"`
	Chat   bool   `json:",omitempty"`
}

// maxLevels are as many ordered classes as a few graded answers can fill.
const maxLevels = 11

// LevelsFor returns the number of ordered classes that suits some scales.
func LevelsFor(scales []scheme.Scale) (levels int) {
	for _, s := range scales {
		levels = max(levels, min(s.Steps(), maxLevels))
	}
	return levels
}

// An output of an adapted head is a weighted sum of the NLI head's outputs, plus a shift.
type output struct {
	weights map[string]float32 // by the grade of the NLI head's output; nil if this one is drawn at random
	shift   float32
}

// For returns the checkpoint with a head for a task. It is c itself if c has one.
func (c *Checkpoint) For(t Task) (*Checkpoint, error) {
	switch {
	case c.Writes():
		return c.forWords(t)
	case len(t.Words) > 0:
		return nil, &WordsError{fmt.Errorf("a %s model writes no words; its classifier gives the grades", c.config.Type)}
	case c.suits(t):
		return c, nil
	}
	if !slices.Contains(c.own, "correct") || !slices.Contains(c.own, "incorrect") {
		return nil, fmt.Errorf("its head gives %s, and not the grades of this data", strings.Join(c.own, ", "))
	}
	adapted := *c
	adapted.task = &t
	if t.Levels > 0 {
		adapted.scoreHead(t.Levels)
	} else if err := adapted.classHead(t); err != nil {
		return nil, err
	}
	if c.headless {
		adapted.mix = nil
	}
	return &adapted, nil
}

func (c *Checkpoint) suits(t Task) bool {
	if c.Scores {
		return t.Levels > 0
	}
	return sameLabels(c.Labels, t.Labels)
}

// scoreHead makes outputs that weigh entailment against the other classes.
func (c *Checkpoint) scoreHead(levels int) {
	c.Scores = true
	if levels == 1 {
		// In a clear case the logits differ by about 4 either way, which 0.5 + difference/8 takes to 0 or 1.
		c.Labels = []string{"score"}
		c.mix = []output{{weights: c.againstOthers(1.0/8, -1.0/8), shift: 0.5}}
		return
	}
	c.Labels = levelNames(levels)
	for level := range levels {
		share := float32(level) / float32(levels-1)
		c.mix = append(c.mix, output{weights: c.againstOthers(share, 1-share)})
	}
}

// levelNames returns the shares of a scale that so many ordered classes stand for.
func levelNames(levels int) (names []string) {
	for level := range levels {
		names = append(names, fmt.Sprintf("%.0f%%", 100*(float32(level)/float32(levels-1))))
	}
	return names
}

// againstOthers returns the weights that give entailment one weight, and the mean of the other classes another.
func (c *Checkpoint) againstOthers(entailment, others float32) map[string]float32 {
	weights := map[string]float32{}
	for _, grade := range c.own {
		weights[grade] = others / float32(len(c.own)-1)
	}
	weights["correct"] = entailment
	return weights
}

// classHead gives each label the output of its NLI class. If several labels share a class, the later ones
// start 1 lower, so that the first is predicted. A label with no NLI class gets a new output.
func (c *Checkpoint) classHead(t Task) error {
	nli, err := t.nliByLabel()
	if err != nil {
		return err
	}
	c.Labels = t.Labels
	firstLabel := map[string]string{} // by grade
	for _, label := range t.Labels {
		grade := scheme.ThreeWayOf(cmp.Or(nli[label], label))
		if grade == "" {
			c.NewHead = true
			c.mix = append(c.mix, output{})
			continue
		}
		if grade == "contradictory" && !slices.Contains(c.own, grade) {
			grade = "incorrect"
		}
		if firstLabel[grade] == "" {
			firstLabel[grade] = label
		}
		o := output{weights: map[string]float32{grade: 1}}
		if firstLabel[grade] != label {
			o.shift = -1
		}
		c.mix = append(c.mix, o)
	}
	if t.Frozen && !c.headless {
		// "Not correct" is the sum of two probabilities, which no single output gives.
		// So a model that is not trained keeps both outputs, under one label.
		c.keepUnused("contradictory", "incorrect", firstLabel)
		c.keepUnused("incorrect", "contradictory", firstLabel)
	}
	return nil
}

// keepUnused adds the output of a grade that no label has, under the label of another grade.
func (c *Checkpoint) keepUnused(grade, other string, firstLabel map[string]string) {
	if firstLabel[grade] != "" || firstLabel[other] == "" || !slices.Contains(c.own, grade) {
		return
	}
	c.Labels = append(slices.Clone(c.Labels), firstLabel[other])
	c.mix = append(c.mix, output{weights: map[string]float32{grade: 1}})
}

// nliByLabel returns NLI with its keys spelt as in Labels.
func (t Task) nliByLabel() (map[string]string, error) {
	nli := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(t.NLI)) {
		label := scheme.Find(t.Labels, name)
		if label == "" && t.NLI[name] != "" {
			return nil, fmt.Errorf("%q is given an NLI class, but the labels are %s", name, strings.Join(t.Labels, ", "))
		}
		nli[label] = t.NLI[name]
	}
	return nli, nil
}

// mixHead takes the last layer's weights or biases, and sets the row of each output that is made from
// the NLI head. The rows of new outputs keep their values.
func (c *Checkpoint) mixHead(values []float32, t tensor, file *tensors.File) error {
	shape := t.Shape()
	shape[0] = len(c.own)
	own := make([]float32, len(c.own)*t.Cols)
	err := file.Read(t.name, shape, func(offset int, chunk []float32) { copy(own[offset:], chunk) })
	if err != nil {
		return err
	}
	for row, o := range c.mix {
		if o.weights == nil {
			continue
		}
		for col := range t.Cols {
			var sum float32
			if t.Kind == nn.Bias {
				sum = o.shift
			}
			for from, grade := range c.own {
				// The conversion prevents a fused multiply-add, which would round differently on some CPUs.
				sum += float32(o.weights[grade] * own[from*t.Cols+col])
			}
			values[row*t.Cols+col] = sum
		}
	}
	return nil
}

// Aim returns the Target for a score, given as a share of its scale.
func (c *Checkpoint) Aim(share float64) float32 {
	return float32(share * float64(max(1, len(c.Labels)-1)))
}
