package models

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/scheme"
)

// This file gives a model that writes text the words and the prompt for a label scheme. docs/results/prompts.toml chose
// the defaults.

// A WordsError is the fault of the words that stand for the classes.
type WordsError struct{ error }

// forWords is For for a model that writes text. If its own labels suit, it keeps their words and its
// prompt, unless it is given other words.
func (c *Checkpoint) forWords(t Task) (*Checkpoint, error) {
	adapted := *c
	if !c.suits(t) || len(t.Words) > 0 {
		if err := adapted.chooseWords(t); err != nil {
			return nil, err
		}
	}
	if c.suits(t) && maps.Equal(adapted.wordsByLabel(), c.wordsByLabel()) {
		adapted = *c
	}
	if _, err := adapted.WordTokens(); err != nil && !c.outline { // which knows no word
		return nil, err
	}
	return &adapted, nil
}

// Task returns what For made the head for, or nil if it is the checkpoint's own. A model that writes text always has
// one, with its words and its default prompt.
func (c *Checkpoint) Task() *Task {
	if !c.Writes() {
		return c.task
	}
	t := &Task{Words: c.wordsByLabel(), Prompt: c.prompt, Chat: c.chat != nil}
	if c.Scores {
		t.Levels = len(c.Labels)
	}
	return t
}

func (c *Checkpoint) wordsByLabel() map[string]string {
	words := map[string]string{}
	for i, label := range c.Labels {
		words[label] = c.Words[i]
	}
	return words
}

// chooseWords sets Labels, Scores, Words and the default prompt.
func (c *Checkpoint) chooseWords(t Task) (err error) {
	c.Scores = t.Levels > 0
	switch {
	case t.Levels == 1:
		return errors.New(`it writes words, so it cannot learn scores by regression; take "ordinal"`)
	case c.Scores:
		c.Labels, c.Words, err = scoreWords(t.Words)
	default:
		c.Labels = t.Labels
		c.Words, err = classWords(t.Labels, t.Words)
	}
	c.lettered = c.Words == nil && c.usualWords() == nil
	if err == nil && c.Words == nil {
		c.Words, err = c.defaultWords()
	}
	if err != nil {
		return &WordsError{err}
	}
	c.Words = lists.Map(c.Words, strings.TrimSpace)
	c.prompt = c.defaultPrompt()
	return nil
}

// classWords returns each label's word, or nil if none is given. Those of other schemes may be given too, for a
// config's other data sets.
func classWords(labels []string, given map[string]string) ([]string, error) {
	byLabel := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		label := scheme.Find(labels, name)
		switch {
		case label != "":
			byLabel[label] = given[name]
		case !slices.Contains(grades(), name) && !isLevel(name):
			return nil, fmt.Errorf("%q is given a word, but the labels are %s", name, strings.Join(labels, ", "))
		}
	}
	if len(byLabel) == 0 {
		return nil, nil
	}
	for _, label := range labels {
		if _, found := byLabel[label]; !found {
			return nil, fmt.Errorf("no word for %q; give one for each of %s", label, strings.Join(labels, ", "))
		}
	}
	return lists.Map(labels, func(label string) string { return byLabel[label] }), nil
}

func isLevel(name string) bool { return strings.HasSuffix(name, "%") }

// scoreWords returns the levels of a scale, and their words or nil. Unless levels are given they are its two ends, for
// which the words of the 2-way scheme serve.
func scoreWords(given map[string]string) (levels, words []string, err error) {
	named := lists.Filter(slices.Sorted(maps.Keys(given)), isLevel)
	levels = levelNames(max(len(named), 2))
	switch {
	case len(named) == 0 && given["contradictory"] != "": // then the word for incorrect need not mean wrong
		return levels, nil, nil
	case len(named) == 0:
		words, err = classWords([]string{"incorrect", "correct"}, given)
		if err != nil {
			return nil, nil, errors.New(`for scores, give the words for "0%" and "100%", and for any even steps between`)
		}
		return levels, words, nil
	case !sameLabels(named, levels):
		return nil, nil, fmt.Errorf("the levels of a score must be evenly spaced, as %s are", strings.Join(levels, ", "))
	}
	return levels, lists.Map(levels, func(level string) string { return given[level] }), nil
}

// usualOptions are the answers to the usual prompt, in its order.
func usualOptions() []string { return []string{"yes", "no", "it is not possible to tell"} }

// usualWords returns each label's option, or nil unless the labels are the 3-way scheme, the 2-way one or two levels.
func (c *Checkpoint) usualWords() []string {
	meanings := lists.Map(c.Labels, scheme.ThreeWayOf)
	if c.Scores && len(c.Labels) == 2 {
		meanings = []string{"incorrect", "correct"}
	}
	for _, inOrder := range [][]string{grades(), {"correct", "incorrect"}} {
		if sameLabels(meanings, inOrder) {
			return lists.Map(meanings, func(m string) string { return usualOptions()[slices.Index(inOrder, m)] })
		}
	}
	return nil
}

func (c *Checkpoint) defaultWords() ([]string, error) {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	usual := c.usualWords()
	switch {
	case usual != nil && c.chat != nil: // a reply begins with a capital
		return lists.Map(usual, func(word string) string { return strings.ToUpper(word[:1]) + word[1:] }), nil
	case usual != nil:
		return usual, nil
	case len(c.Labels) > len(letters):
		return nil, fmt.Errorf("there are more labels than letters; give a word for each of the %d", len(c.Labels))
	}
	return strings.Split(letters[:len(c.Labels)], ""), nil
}

// defaultPrompt asks for one of the words. The answer comes late, so that a decoder reads the rest only once.
func (c *Checkpoint) defaultPrompt() string {
	lines := []string{"Question: {question}", "Correct answer: {reference}", "Student's answer: {answer}"}
	if slices.EqualFunc(c.Words, c.usualWords(), strings.EqualFold) {
		lines = append(lines, "Can we conclude the correct answer from the student's answer?", "OPTIONS:")
		for _, option := range usualOptions()[:len(c.Words)] {
			lines = append(lines, "- "+c.Words[slices.Index(c.usualWords(), option)])
		}
	} else {
		lines = append(lines, "Which grade does the student's answer deserve?", "OPTIONS:")
		asText := strings.NewReplacer("{", "{{", "}", "}}")
		for i, label := range c.Labels {
			lines = append(lines, asText.Replace(c.Words[i]+": "+strings.ReplaceAll(label, "_", " ")))
		}
	}
	if c.isDecoder() && c.chat == nil {
		lines = append(lines, answerCue)
	}
	return strings.Join(lines, "\n")
}
