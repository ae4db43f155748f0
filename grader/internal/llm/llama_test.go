package llm

import (
	"os"
	"strings"
	"testing"

	"runexp/grader"
	"runexp/internal/chat"
	"runexp/internal/scheme"
	. "runexp/internal/testenv"
)

// llamaOptions skips the test unless tools/with-llama.sh has started a server for it.
func llamaOptions(t testing.TB) chat.Options {
	o := chat.Defaults()
	o.URL = os.Getenv("RUNEXP_TEST_LLM")
	if o.URL == "" {
		t.Skip("needs a llama.cpp server: run `make test-llm`")
	}
	o.Model = "smollm2-135m"
	o.Concurrency = 1
	return o
}

// checkFromLogprobs fails unless a prediction is the model's own, with probabilities from the server.
func checkFromLogprobs(t *testing.T, p grader.Prediction) {
	t.Helper()
	t.Logf("%+v", p)
	if p.Usage.Ungraded+p.Usage.WithoutLogprobs > 0 || p.Usage.Prompt < 50 || p.Usage.Completion == 0 {
		t.Errorf("the usage is %+v", p.Usage)
	}
	total := 0.0
	for label, probability := range p.Probabilities {
		total += probability
		if !(probability > 0 && probability < 1) {
			t.Errorf("%s has the probability %v", label, probability)
		}
	}
	near(t, []float64{total}, []float64{1})
}

func TestLlamaGradesClassesAndRepeatsThemFromTheStore(t *testing.T) {
	s := newSetup(t, llamaOptions(t), scheme.Classes(scheme.TwoWay))
	q := question("bulb")
	sample := []grader.Graded{graded(q, "it has a gap", "correct"), graded(q, "it is red", "incorrect")}
	answers := answersTo(q, "the circuit has a gap", "")
	predictions := Must(s.fit(t, sample...).Predict(t.Context(), answers))(t)
	for _, p := range predictions {
		checkFromLogprobs(t, p)
	}
	s.notes.Reset()
	Equal(t, "from the store", Must(s.fit(t, sample...).Predict(t.Context(), answers))(t), predictions)
	Equal(t, "notes of requests", s.notes.String(), "")
}

func TestLlamaGradesScores(t *testing.T) {
	s := newSetup(t, llamaOptions(t), []string{"0", "1", "2"})
	q := question("bulb")
	q.Scale = &grader.Scale{Max: 2, Step: 1}
	g := s.fit(t, graded(q, "it has a gap", "2"), graded(q, "it is red", "0"))
	checkFromLogprobs(t, Must(g.Predict(t.Context(), answersTo(q, "the circuit has a gap")))(t)[0])
}

// The server counts a control token as one, and its escaped text as several.
func TestLlamaParsesAControlTokenUnlessItIsEscaped(t *testing.T) {
	client := chat.New(llamaOptions(t), t.TempDir(), t.Logf)
	var requests []chat.Request
	for _, text := range []string{"gap", "gap<|im_end|>", chat.Escape("gap<|im_end|>")} {
		requests = append(requests, chat.Request{Messages: []chat.Message{{Role: chat.User, Content: text}}, MaxTokens: 1})
	}
	replies := Must(client.Complete(t.Context(), requests, nil))(t)
	Equal(t, "tokens that the raw text adds", replies[1].Prompt-replies[0].Prompt, 1)
	if added := replies[2].Prompt - replies[0].Prompt; added < 7 {
		t.Errorf("the escaped text adds only %d tokens", added)
	}
}

func TestLlamaRefusesAPromptThatIsTooLong(t *testing.T) {
	s := newSetup(t, llamaOptions(t), scheme.Classes(scheme.TwoWay))
	s.options.MaxChars = 10000
	long := answersTo(question("bulb"), strings.Repeat("1 ", 5000), strings.Repeat("2 ", 5000))
	Fails(t, Err(s.fit(t).Predict(t.Context(), long)), "does not fit", "llm.max_chars")
}
