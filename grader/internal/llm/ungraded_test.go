package llm

import (
	"fmt"
	"strings"
	"testing"

	"runexp/internal/chat/chattest"
	"runexp/internal/scheme"
	. "runexp/internal/testenv"
)

func TestAnswersWithNoReplyFailARunOnlyIfTheyWouldMislead(t *testing.T) {
	var (
		thinking = chattest.Response{Cut: true}
		inTags   = chattest.Response{Text: "<think>\ncorrect\n", Cut: true}
		rambling = chattest.Response{Text: "Let me see", Cut: true}
		empty    = chattest.Response{}
		blocked  = chattest.Response{Status: 400, Body: `{"error": {"code": "content_filter"}}`}
		tooLong  = chattest.Response{Status: 400, Body: `{"error": {"code": "context_length_exceeded"}}`}
	)
	for i, c := range []struct {
		response       chattest.Response
		answers        int // of 12
		missingAsWrong bool
		extra, advice  string
	}{
		{thinking, 1, false, "", ""},
		{empty, 1, false, "", ""},
		{blocked, 1, false, "", ""},
		{tooLong, 1, false, "", ""},
		{rambling, 6, false, "", ""},
		{blocked, 6, true, "", ""},
		{blocked, 2, false, "", "data.missing_as_wrong"},
		{thinking, 2, false, "", "raise llm.max_tokens"},
		{inTags, 2, false, "", "raise llm.max_tokens"},
		{rambling, 7, false, "", "raise llm.max_tokens"},
		{thinking, 7, true, "", "raise llm.max_tokens"},
		{thinking, 7, false, `{"max_completion_tokens": 9}`, "tokens in llm.extra"},
		{empty, 12, false, "", "was empty; see the server's log"},
		{tooLong, 3, false, "", "lower llm.examples"},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			server := chattest.New(t, func(r chattest.Request) chattest.Response {
				if len(r.Messages) > 1 && strings.Contains(r.Messages[1].Content, "<answer>odd") {
					return c.response
				}
				return chattest.Response{Text: "correct"}
			})
			s := newSetup(t, server.Options(), scheme.Classes(scheme.TwoWay))
			s.spec.MissingAsWrong = c.missingAsWrong
			s.options.Extra = c.extra
			texts := strings.Split("abcdefghijkl", "")
			for j := range c.answers {
				texts[j] = "odd " + texts[j]
			}
			predictions, err := s.fit(t).Predict(t.Context(), answersTo(question("bulb"), texts...))
			problem := fmt.Sprintf("no grade to %d of 12 answers, such as bulb:odd a", c.answers)
			if c.advice != "" {
				Fails(t, err, problem, c.advice)
				return
			}
			Check(t, err)
			Has(t, s.notes.String(), problem)
			for j, p := range predictions {
				Equal(t, "ungraded", p.Usage.Ungraded == 1, j < c.answers)
			}
		})
	}
}
