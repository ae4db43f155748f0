package web

import (
	"cmp"
	"errors"
	"slices"

	"runexp/course/internal/class"
	"runexp/internal/lists"
	"runexp/internal/wording"
)

// This file sums up a question's grades.

// A summary is how a question went.
type summary struct {
	Spread []gradeCount  `json:"spread"`
	Wrong  []wrongAnswer `json:"wrong"`
}

type gradeCount struct {
	Grade   string `json:"grade"`
	Hand    int    `json:"hand"`
	Copies  int    `json:"copies"`
	Machine int    `json:"machine"`
}

// A wrongAnswer stands for several that are alike.
type wrongAnswer struct {
	Key   string `json:"key"`
	Text  string `json:"text"`
	Grade string `json:"grade"`
	Count int    `json:"count"`
}

func (z *openQuiz) summarize(key string) (summary, error) {
	q := z.Class.Question(key)
	if q == nil {
		return summary{}, errors.New("this quiz has no such question")
	}
	hand, copies, machine := map[string]int{}, map[string]int{}, map[string]int{}
	for _, a := range q.Answers {
		switch r := z.Class.Result(a); r.By {
		case class.Hand:
			hand[a.Hand().Step(q.Scale())]++
		case class.Copy:
			copies[r.Nearest[0].Label]++ // the step of the scale, which r.Label need not be
		default:
			machine[z.shownGrade(a)]++
		}
	}
	var s summary
	for _, members := range z.commonWrongAnswers(q) {
		first := members[0]
		wrong := wrongAnswer{Key: first.Key, Text: first.Text, Grade: z.shownGrade(first), Count: len(members)}
		s.Wrong = append(s.Wrong, wrong)
	}
	const mostSteps = 6 // a longer scale shows only those that occur
	steps := z.Class.Labels(q)
	for _, grade := range steps {
		n := gradeCount{Grade: grade, Hand: hand[grade], Copies: copies[grade], Machine: machine[grade]}
		if len(steps) <= mostSteps || n.Hand+n.Copies+n.Machine > 0 {
			s.Spread = append(s.Spread, n)
		}
	}
	return s, nil
}

// commonWrongAnswers returns the members of each, the commonest first. Members have one grade. An answer goes with
// those of its wording, or else with a hand-graded one that is much like it.
func (z *openQuiz) commonWrongAnswers(q *class.Question) [][]*class.Answer {
	const most, alike = 5, 0.7
	var all [][]*class.Answer
	type kind struct{ wording, grade string }
	places := map[kind]int{}
	add := func(a *class.Answer, grade string) {
		place, found := places[kind{a.Wording(), grade}]
		for _, other := range z.Class.Like(a, alike) {
			if !found {
				place, found = places[kind{other.Wording(), grade}]
			}
		}
		if !found {
			place = len(all)
			all = append(all, nil)
		}
		places[kind{a.Wording(), grade}] = place
		all[place] = append(all[place], a)
	}
	for _, byHand := range []bool{true, false} {
		for _, a := range q.Answers {
			grade := z.shownGrade(a)
			if (a.Hand() != nil) == byHand && grade != "" && !class.IsBest(grade, z.Class.Classes(), q.Scale()) {
				add(a, grade)
			}
		}
	}
	all = lists.Filter(all, func(members []*class.Answer) bool { return len(members) > 1 })
	slices.SortStableFunc(all, func(a, b []*class.Answer) int { return cmp.Compare(len(b), len(a)) })
	return all[:min(len(all), most)]
}

// membersWith returns those of an answer's common wrong answer, in a list for each different text.
func (z *openQuiz) membersWith(a *class.Answer) (texts [][]*class.Answer) {
	members := []*class.Answer{a}
	for _, common := range z.commonWrongAnswers(a.Question()) {
		if slices.Contains(common, a) {
			members = common
		}
	}
	places := map[string]int{}
	for _, m := range members {
		text := wording.Exact(m.Text)
		if _, found := places[text]; !found {
			places[text] = len(texts)
			texts = append(texts, nil)
		}
		texts[places[text]] = append(texts[places[text]], m)
	}
	return texts
}
