package llm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"runexp/grader"
	"runexp/internal/chat"
	"runexp/internal/scheme"
)

// This file finds the grade in a reply's text. It is strict, because a wrong reading would pass unnoticed: "not
// correct" and "the correct answer is 4" are no grades.

// decoration is what may stand round a grade: space, Markdown, quotes and JSON.
const decoration = " \t\r*`\"'#{}[]"

var (
	// leadPattern matches a line's start, up to where its grade would be. Its group is a phrase that announces one.
	leadPattern = regexp.MustCompile(`(?i)^[\s*\x60"'#{\[]*` +
		`((?:the |final )*(?:grade|score|label)[*"]*(?: is:?|:)|(?:the |this )(?:student's )?answer is )?` +
		`[\s*\x60"'\[]*`)
	// reasonPattern matches what parts a grade from a reason after it.
	reasonPattern = regexp.MustCompile(`[.!:;][*"]*\s|\s[-–—(]|",|,? because\b`)
	// scorePattern's groups are the score, and the maximum in "4/5" or "4 out of 5".
	scorePattern = regexp.MustCompile(`(?i)^(-?\d+(?:[.,]\d+)?)(?:\s*(?:/|out of)\s*(\d+(?:[.,]\d+)?))?(?: points?)?$`)
)

// An outcomes is the grades that a question can get.
type outcomes struct {
	labels []string      // the classes, or the scale's steps
	scale  *grader.Scale // nil for classes
}

func outcomesOf(q *grader.Question, classes []string) outcomes {
	if q.Scale == nil {
		return outcomes{labels: classes}
	}
	return outcomes{labels: scheme.StepsOf([]grader.Scale{*q.Scale}), scale: q.Scale}
}

// A statement is a grade as a reply has it.
type statement struct {
	index int     // of its label
	score float64 // which may lie between two steps
	start int     // the offset of its first byte in the reply
}

// find returns the first grade that a line of a reply states, unless another line states a different one.
// cut says that the reply was cut short.
func (o outcomes) find(reply string, cut bool) (statement, bool) {
	const thoughtsEnd = "</think>"
	offset := 0
	if i := strings.LastIndex(reply, thoughtsEnd); i >= 0 {
		offset = i + len(thoughtsEnd)
	}
	if strings.Contains(reply[offset:], "<think>") {
		return statement{}, false
	}
	var found []statement
	for line := range strings.Lines(reply[offset:]) {
		unfinished := cut && !strings.HasSuffix(line, "\n")
		if s, ok := o.inLine(line, unfinished); ok {
			s.start += offset
			found = append(found, s)
		}
		offset += len(line)
	}
	if len(found) == 0 {
		return statement{}, false
	}
	for _, s := range found {
		if s.index != found[0].index {
			return statement{}, false
		}
	}
	return found[0], true
}

func (o outcomes) inLine(line string, unfinished bool) (statement, bool) {
	lead := leadPattern.FindStringSubmatch(line)
	announced := lead[1] != ""
	rest := line[len(lead[0]):]
	var candidates []string
	if !unfinished { // else "1" may be the start of "10"
		candidates = append(candidates, rest)
	}
	// Unannounced, "1. The answer" is an item of a list.
	if reason := reasonPattern.FindStringIndex(rest); reason != nil && (announced || o.scale == nil) {
		candidates = append(candidates, rest[:reason[0]])
	}
	for _, candidate := range candidates {
		if s, ok := o.read(candidate); ok {
			s.start = len(lead[0])
			return s, true
		}
	}
	return statement{}, false
}

// read takes a text that is a grade and nothing else.
func (o outcomes) read(text string) (statement, bool) {
	text = chat.Unescape(text)
	if o.scale == nil {
		// The text as it stands comes first, since "A*" may be a class beside "A".
		label := cmp.Or(scheme.Find(o.labels, text), scheme.Find(o.labels, bare(text)))
		return statement{index: slices.Index(o.labels, label)}, label != ""
	}
	match := scorePattern.FindStringSubmatch(bare(text))
	if match == nil {
		return statement{}, false
	}
	score, ok := scheme.Number(match[1])
	if !ok || score < o.scale.Min || score > o.scale.Max {
		return statement{}, false
	}
	if most, given := scheme.Number(match[2]); given && most != o.scale.Max {
		return statement{}, false
	}
	return statement{index: o.scale.Nearest(score), score: score}, true
}

func bare(text string) string {
	return strings.TrimRight(strings.TrimLeft(text, decoration), decoration+".!\n")
}
