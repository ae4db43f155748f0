package web

import (
	"cmp"
	"errors"
	"slices"

	"runexp/course/internal/class"
	"runexp/internal/scheme"
)

// This file gathers what the page shows of the answer to grade next.

type cardCall struct {
	Question string `json:"question"`
	// Answer asks for that one, and not for the next.
	Answer string `json:"answer"`
	// Resumes says that the page was showing Answer, and takes the next one if the quiz no longer has that.
	Resumes bool `json:"resumes"`
	// Like asks for all of the common wrong answer that Answer is one of.
	Like bool `json:"like"`
	// First has answers that come next, as long as they have no grade.
	First   []string `json:"first"`
	Skipped []string `json:"skipped"`
	Audit   bool     `json:"audit"`
	// Beyond goes on with answers that the machine is sure enough of.
	Beyond bool `json:"beyond"`
	Names  bool `json:"names"`
}

// A card is one turn at grading. It has no answers when there is nothing left to grade.
type card struct {
	Question   string        `json:"question"`
	Text       string        `json:"text"`
	References []string      `json:"references"`
	Grades     []string      `json:"grades"`
	Scale      *scheme.Scale `json:"scale"`
	Rubric     []cardItem    `json:"rubric"`
	CountsUp   bool          `json:"countsUp"`

	// Answers has the chosen one, and then those with its wording. Exact copies follow each other, with equal texts.
	Answers []cardAnswer `json:"answers"`
	Own     *ownGrade    `json:"own"`
	// Common is the present grade of a common wrong answer's members, or "".
	Common     string      `json:"common"`
	Suggestion *suggestion `json:"suggestion"`
	// Blind says that it is an audit's or a sample's, and will get no suggestion.
	Blind bool `json:"blind"`
}

type cardAnswer struct {
	class.Seen
	Text    string `json:"text"`
	Student string `json:"student,omitempty"`
	// Feedback is only given for the members of a common wrong answer.
	Feedback string `json:"feedback,omitempty"`
}

type itemCall struct {
	class.Item     // its ID is 0 if it is new
	Version    int `json:"version"`
}

type cardItem struct {
	itemCall
	Uses int `json:"uses"`
}

// An ownGrade is the one that the teacher has given already.
type ownGrade struct {
	Grade    string `json:"grade"`
	Items    []int  `json:"items"`
	Comment  string `json:"comment"`
	ByRubric bool   `json:"byRubric"`
	// Rival is another grade that the file has.
	Rival string `json:"rival"`
}

type suggestion struct {
	Grade      string  `json:"grade"`
	Confidence float64 `json:"confidence"`
	// Copy says that it is the teacher's own grade of the same answer.
	Copy bool         `json:"copy"`
	Flag class.Reason `json:"flag"`
	// Near is a graded answer or a reference from which the answer differs in a detail.
	Near     string     `json:"near"`
	Evidence []evidence `json:"evidence"`
	// Items are those that the teacher gave the nearest answers.
	Items []int `json:"items"`
}

// An evidence is a hand-graded answer.
type evidence struct {
	Key      string `json:"key"`
	Text     string `json:"text"`
	Grade    string `json:"grade"`
	Feedback string `json:"feedback"`
}

func evidenceFor(a *class.Answer) evidence {
	return evidence{Key: a.Key, Text: a.Text, Grade: a.Hand().Label, Feedback: a.Hand().Feedback()}
}

func titleOf(q *class.Question) string { return cmp.Or(q.Setup().Text, "Question "+q.ID) }

func (z *openQuiz) card(call cardCall) (card, error) {
	c := z.Class
	q, a, err := z.choose(call)
	if q == nil {
		return card{}, err
	}
	z.focus = q
	shown := card{
		Question:   q.Key,
		Text:       titleOf(q),
		References: q.Setup().References,
		Grades:     c.Labels(q),
		Scale:      q.Scale(),
		Rubric:     z.rubricOf(q),
		CountsUp:   c.CountsUp(q),
	}
	if a == nil {
		return shown, nil
	}
	shown.Blind = c.IsBlind(a)
	texts := c.Group(a)
	if call.Like && !shown.Blind {
		texts, shown.Common = z.membersWith(a), z.shownGrade(a)
	}
	for _, copies := range texts {
		for _, m := range copies {
			member := cardAnswer{Seen: class.Seen{Key: m.Key, Version: c.Version(m)}, Text: copies[0].Text}
			if call.Names {
				member.Student = m.Student
			}
			if call.Like && m.Hand() != nil {
				member.Feedback = m.Hand().Feedback()
			}
			shown.Answers = append(shown.Answers, member)
		}
	}
	switch hand := a.Hand(); {
	case call.Like:
	case hand != nil:
		shown.Own = &ownGrade{Grade: hand.Label, Items: class.IDs(hand.Items), Comment: hand.Comment, Rival: hand.Rival}
		shown.Own.ByRubric = hand.ByRubric
	case !shown.Blind:
		shown.Suggestion = z.suggestionFor(a)
	}
	return shown, nil
}

// choose returns no answer when a question is done, and no question either when an audit or a sample is.
func (z *openQuiz) choose(call cardCall) (*class.Question, *class.Answer, error) {
	c := z.Class
	a := c.Answer(call.Answer)
	if a != nil && !a.Question().Setup().Skipped {
		return a.Question(), a, nil
	}
	a = nil
	switch {
	case call.Answer != "" && !call.Resumes:
		return nil, nil, errors.New("this quiz has no such answer")
	case call.Audit:
		a = c.NextInAudit()
	case c.Sample() != nil:
		isOpen := func(a *class.Answer) bool { return a.Hand() == nil && !slices.Contains(call.Skipped, a.Key) }
		if i := slices.IndexFunc(c.Sample(), isOpen); i >= 0 {
			a = c.Sample()[i]
		}
	default:
		q, a := c.NextFrom(c.Question(call.Question), call.Skipped, call.Beyond)
		for _, key := range call.First {
			first := c.Answer(key)
			isOpen := first != nil && first.Hand() == nil && !c.IsBlind(first) && !slices.Contains(call.Skipped, key)
			if isOpen && first.Question() == q {
				return q, first, nil
			}
		}
		return q, a, nil
	}
	if a == nil {
		return nil, nil, nil
	}
	return a.Question(), a, nil
}

func (z *openQuiz) rubricOf(q *class.Question) (rubric []cardItem) {
	uses := map[int]int{}
	for _, a := range q.Answers {
		if a.Hand() == nil {
			continue
		}
		for _, item := range a.Hand().Items {
			uses[item.ID]++
		}
	}
	for _, item := range z.Class.Rubric(q) {
		rubric = append(rubric, cardItem{itemCall{item, z.Class.ItemVersion(item.ID)}, uses[item.ID]})
	}
	return rubric
}

// suggestionFor is nil until the machine has read the answer.
func (z *openQuiz) suggestionFor(a *class.Answer) *suggestion {
	const alike = 0.5
	r := z.Class.Result(a)
	if r.By == class.Nobody {
		return nil
	}
	s := &suggestion{Grade: r.Label, Confidence: r.Confidence, Copy: r.By == class.Copy, Flag: r.Flag, Near: r.Near}
	for _, n := range r.Nearest {
		near := z.Class.Answer(n.ID)
		if near.Hand() == nil { // it has been undone since
			continue
		}
		s.Evidence = append(s.Evidence, evidenceFor(near))
		if n.Similarity >= alike {
			s.Items = append(s.Items, class.IDs(near.Hand().Items)...)
		}
	}
	return s
}
