package models

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/scheme"
)

// This file gives a model that writes text the words and the prompt for a label scheme.

// A WordsError is the fault of the words that stand for the classes.
type WordsError struct{ error }

// forWords is For for a model that writes text.
func (c *Checkpoint) forWords(t Task) (*Checkpoint, error) {
	adapted := *c
	if c.Metadata == nil || len(t.Words) > 0 || !c.suits(t) {
		if err := adapted.chooseWords(t); err != nil {
			return nil, err
		}
	}
	if c.Metadata != nil && c.suits(t) && slices.Equal(adapted.Words, c.Words) {
		adapted.prompt = c.prompt
	}
	if _, err := adapted.WordTokens(); err != nil && !c.outline { // which knows no word
		return nil, err
	}
	adapted.Task = Task{Levels: t.Levels, Words: map[string]string{}, Prompt: adapted.prompt}
	if adapted.Scores {
		adapted.Task.Levels = len(adapted.Labels)
	}
	for i, label := range adapted.Labels {
		adapted.Task.Words[label] = adapted.Words[i]
	}
	return &adapted, nil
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
	if err != nil {
		return &WordsError{err}
	}
	c.prompt = defaultPrompt(c.Labels, c.Words, c.Scores)
	return nil
}

// usualWords are for the 2-way and 3-way schemes.
func usualWords() map[string]string {
	return map[string]string{"correct": "yes", "contradictory": "no", "incorrect": "maybe"}
}

// meaningsOf returns the labels' names in the 3-way or the 2-way scheme, or nil if they are neither.
func meaningsOf(labels []string) []string {
	meanings := lists.Map(labels, scheme.ThreeWayOf)
	if sameLabels(meanings, grades()) || sameLabels(meanings, scheme.Classes(scheme.TwoWay)) {
		return meanings
	}
	return nil
}

// classWords returns each label's word. Those of other schemes may be given too, for a config's other data sets.
func classWords(labels []string, given map[string]string) ([]string, error) {
	byLabel := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		label := scheme.Find(labels, name)
		if label == "" && !slices.Contains(grades(), name) && !isLevel(name) {
			return nil, fmt.Errorf("%q is given a word, but the labels are %s", name, strings.Join(labels, ", "))
		}
		byLabel[label] = given[name]
	}
	delete(byLabel, "")
	if len(byLabel) == 0 {
		return defaultWords(labels)
	}
	for _, label := range labels {
		if _, found := byLabel[label]; !found {
			return nil, fmt.Errorf("no word for %q; give one for each of %s", label, strings.Join(labels, ", "))
		}
	}
	return lists.Map(labels, func(label string) string { return byLabel[label] }), nil
}

func defaultWords(labels []string) ([]string, error) {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	meanings := meaningsOf(labels)
	switch {
	case len(meanings) == 2:
		return lists.Map(meanings, func(m string) string { return map[string]string{"correct": "yes", "incorrect": "no"}[m] }), nil
	case meanings != nil:
		return lists.Map(meanings, func(m string) string { return usualWords()[m] }), nil
	case len(labels) > len(letters):
		return nil, fmt.Errorf("there are more labels than letters; give a word for each of the %d", len(labels))
	}
	return strings.Split(letters[:len(labels)], ""), nil
}

func isLevel(name string) bool { return strings.HasSuffix(name, "%") }

// scoreWords returns the levels of a scale and their words. Unless levels are given, they are its two ends.
func scoreWords(given map[string]string) (levels, words []string, err error) {
	named := lists.Filter(slices.Sorted(maps.Keys(given)), isLevel)
	if len(named) == 0 {
		ends := []string{"no", "yes"}
		if given["contradictory"] == "" { // with it, the word for incorrect means neither right nor wrong
			ends = []string{cmp.Or(given["incorrect"], "no"), cmp.Or(given["correct"], "yes")}
		}
		return levelNames(2), ends, nil
	}
	levels = levelNames(max(len(named), 2))
	if !sameLabels(named, levels) {
		return nil, nil, fmt.Errorf("the levels of a score must be evenly spaced, as %s are", strings.Join(levels, ", "))
	}
	return levels, lists.Map(levels, func(level string) string { return given[level] }), nil
}

// The start of each default prompt. The answer comes last, so that a decoder reads the rest once for all answers.
const promptTexts = "Question: {question}\nCorrect answer: {reference}\nStudent's answer: {answer}\n"

// defaultPrompt asks for one of some words.
func defaultPrompt(labels, words []string, scores bool) string {
	asText := strings.NewReplacer("{", "{{", "}", "}}").Replace
	meanings := meaningsOf(labels)
	if scores && len(labels) == 2 {
		meanings = []string{"incorrect", "correct"}
	}
	wordOf := func(meaning string) string { return asText(words[slices.Index(meanings, meaning)]) }
	const question = "Does the student's answer say what the correct answer says? "
	switch len(meanings) {
	case 2:
		return promptTexts + question + fmt.Sprintf("Answer %s or %s.", wordOf("correct"), wordOf("incorrect"))
	case 3:
		return promptTexts + question +
			fmt.Sprintf("Answer %s, %s or %s.", wordOf("correct"), wordOf("contradictory"), wordOf("incorrect"))
	}
	var options []string
	for i, label := range labels {
		options = append(options, asText(words[i]+": "+strings.ReplaceAll(label, "_", " ")))
	}
	return promptTexts + "Which grade does the student's answer deserve?\n" + strings.Join(options, "\n") + "\nGrade:"
}
