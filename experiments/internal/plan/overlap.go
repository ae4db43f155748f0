package plan

import (
	"maps"
	"slices"
	"strings"

	"runexp/data"
	"runexp/internal/lists"
	"runexp/internal/scheme"
)

// This file finds the questions and the answers that two data sets both have. Neither an id nor a text is proof by
// itself: sheets number their rows alike, questions share a wording, and students give the same short answers.

// An overlap has, for the ids of one data set's questions and answers, the ids of the same ones in another.
type overlap struct{ questions, answers map[string][]string }

// longAnswer is the fewest bytes of a text that two students seldom both write.
const longAnswer = 30

// A content is a data set's texts, as their words.
type content struct {
	questions map[string]questionContent // by id
	worded    map[string][]string        // the ids of the questions, by their text
	answered  map[string][]string        // the ids of the questions, by the text of a long answer
}

type questionContent struct {
	text, references string
	answers          []answerContent // in the order of their ids
	long             map[string]bool // the texts of its long answers
}

type answerContent struct{ id, text string }

func fold(text string) string { return strings.Join(scheme.Words(text), " ") }

func contentOf(d *data.Dataset) *content {
	c := &content{questions: map[string]questionContent{}, worded: map[string][]string{}, answered: map[string][]string{}}
	ids, groups := data.ByQuestion(sortedByID(d.All()))
	for _, id := range ids {
		var references []string
		for _, r := range d.Questions[id].References {
			references = append(references, fold(r.Text))
		}
		slices.Sort(references)
		q := questionContent{
			text:       fold(d.Questions[id].Text),
			references: strings.Join(references, "\n"),
			long:       map[string]bool{},
		}
		for _, a := range groups[id] {
			text := fold(a.Text)
			q.answers = append(q.answers, answerContent{a.ID, text})
			if len(text) >= longAnswer && !q.long[text] {
				q.long[text] = true
				c.answered[text] = append(c.answered[text], id)
			}
		}
		c.questions[id] = q
		c.worded[q.text] = append(c.worded[q.text], id)
	}
	return c
}

// overlapOf returns the overlap of a with b. Two answers to a question are the same if they have one id, where the
// data sets share their ids, or one text, where their long answers show that they have the same students.
func overlapOf(a, b *content) overlap {
	o := overlap{questions: map[string][]string{}}
	for id := range a.questions {
		if same := sameQuestions(a, id, b); len(same) > 0 {
			o.questions[id] = same
		}
	}
	o.answers = answersByID(a, b, o.questions)
	if o.answers == nil && shareStudents(a, b, o.questions) {
		o.answers = answersByText(a, b, o.questions)
	}
	return o
}

// sameQuestions returns the questions of b that are one of a's. It takes the strongest evidence that there is.
func sameQuestions(a *content, id string, b *content) []string {
	q := a.questions[id]
	worded := b.worded[q.text]
	if q.text != "" && slices.Contains(worded, id) {
		return []string{id}
	}
	if same := answeredAlike(q, b); same != nil {
		return same
	}
	if q.text != "" && len(worded) == 1 && len(a.worded[q.text]) == 1 {
		return worded
	}
	return lists.Filter(worded, func(other string) bool {
		return q.references != "" && q.references == b.questions[other].references
	})
}

// answeredAlike returns the questions of b with which one has most of its long answers, or of theirs, in common.
func answeredAlike(q questionContent, b *content) (same []string) {
	common := map[string]int{}
	for text := range q.long {
		for _, other := range b.answered[text] {
			common[other]++
		}
	}
	const fewest = 3
	for _, other := range slices.Sorted(maps.Keys(common)) {
		if common[other] >= fewest && 2*common[other] > min(len(q.long), len(b.questions[other].long)) {
			same = append(same, other)
		}
	}
	return same
}

// answersByID pairs the answers that have the same id. The ids may be the row numbers of two classes, so it returns
// nil unless the texts agree for nine in ten of the common ids, or for most of those with long answers.
func answersByID(a, b *content, questions map[string][]string) map[string][]string {
	pairs := map[string][]string{}
	var differing []string
	long, longAgreed := 0, 0
	for id, others := range questions {
		texts := map[string]string{}
		for _, other := range others {
			for _, answer := range b.questions[other].answers {
				texts[answer.id] = answer.text
			}
		}
		for _, answer := range a.questions[id].answers {
			text, found := texts[answer.id]
			if !found {
				continue
			}
			pairs[answer.id] = []string{answer.id}
			isLong := min(len(text), len(answer.text)) >= longAnswer
			if isLong {
				long++
			}
			switch {
			case isLong && (strings.Contains(text, answer.text) || strings.Contains(answer.text, text)):
				longAgreed++ // an export may add markup, or cut a text short
			case text != answer.text:
				differing = append(differing, answer.id)
			}
		}
	}
	if len(pairs) == 0 || 10*len(differing) > len(pairs) && 2*longAgreed <= long {
		return nil
	}
	// Row numbers shift where one sheet lacks a row, so an equal text counts for more than an id.
	byText := answersByText(a, b, questions)
	for _, id := range differing {
		if byText[id] != nil {
			pairs[id] = byText[id]
		}
	}
	return pairs
}

// shareStudents reports whether over a tenth of the long answers to the common questions are in both data sets.
func shareStudents(a, b *content, questions map[string][]string) bool {
	common, possible := 0, 0
	for id, others := range questions {
		for _, other := range others {
			ours, theirs := a.questions[id].long, b.questions[other].long
			possible += min(len(ours), len(theirs))
			for text := range ours {
				if theirs[text] {
					common++
				}
			}
		}
	}
	return 10*common > possible
}

// answersByText pairs the answers to a question that have the same text, one with one.
func answersByText(a, b *content, questions map[string][]string) map[string][]string {
	pairs := map[string][]string{}
	for id, others := range questions {
		for _, other := range others {
			unpaired := map[string][]string{} // ids, by text
			for _, answer := range b.questions[other].answers {
				unpaired[answer.text] = append(unpaired[answer.text], answer.id)
			}
			for _, answer := range a.questions[id].answers {
				if ids := unpaired[answer.text]; len(ids) > 0 {
					pairs[answer.id] = append(pairs[answer.id], ids[0])
					unpaired[answer.text] = ids[1:]
				}
			}
		}
	}
	return pairs
}

// overlaps compares data sets by the names of their copies in the store, and each pair only once.
type overlaps struct {
	sets     map[string]*data.Dataset // as they were loaded
	contents map[string]*content
	found    map[[2]string]overlap
	within   map[string]copies
}

func newOverlaps() overlaps {
	return overlaps{map[string]*data.Dataset{}, map[string]*content{}, map[[2]string]overlap{}, map[string]copies{}}
}

func (o overlaps) of(a, b string) overlap {
	key := [2]string{a, b}
	if known, found := o.found[key]; found {
		return known
	}
	if a == b {
		o.found[key] = o.copies(a).overlap(o.sets[a])
	} else {
		o.found[key] = overlapOf(o.content(a), o.content(b))
	}
	return o.found[key]
}

func (o overlaps) content(id string) *content {
	if o.contents[id] == nil {
		o.contents[id] = contentOf(o.sets[id])
	}
	return o.contents[id]
}

// copies returns those within a data set. SemEval's own split stays as its organisers made it, though Beetle has
// twin questions in its training set and in UQ.
func (o overlaps) copies(id string) copies {
	if known, found := o.within[id]; found {
		return known
	}
	var twins map[string]string
	if !hasSemEvalSplit(o.sets[id]) {
		twins = twinQuestions(o.content(id))
	}
	o.within[id] = copiesOf(o.sets[id], o.content(id), twins)
	return o.within[id]
}

func hasOwnTests(d *data.Dataset) bool { return len(d.All()) > len(d.Train) }

func hasSemEvalSplit(d *data.Dataset) bool {
	isSemEval := func(name string) bool { return name == "scientsbank" || name == "beetle" }
	return hasOwnTests(d) && slices.ContainsFunc(data.Corpora(d), isSemEval)
}
