// Package llm grades by asking a language model on a server that has the OpenAI chat API. It trains nothing: the
// sample serves as examples in the prompt.
package llm

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"runexp/grader"
	"runexp/internal/chat"
)

// version is raised when the same options would give other grades.
const version = 1

const (
	maxExamples  = 1000
	maxReminders = 5
	// maxAlternatives is the most that OpenAI's API will list.
	maxAlternatives = 20
)

// Options are the keys of a config's [llm] table.
type Options struct {
	chat.Options
	// System and Prompt are the templates of the system's message, and of the user's message for each answer.
	System string `toml:"system"`
	Prompt string `toml:"prompt"`
	// Examples is the most graded answers in a prompt.
	Examples int `toml:"examples"`
	// MaxChars is the most characters of an answer that the model reads.
	MaxChars int `toml:"max_chars"`
	// MaxTokens is the most tokens in a reply.
	MaxTokens int `toml:"max_tokens"`
	// Logprobs is the number of alternatives to ask for at each token of a reply, or 0.
	Logprobs int `toml:"logprobs"`
	// Reminders is how often the model is asked again after a reply that is no grade.
	Reminders int `toml:"reminders"`
}

// Server returns the keys that name the server, which augmentation uses too.
func (o Options) Server() chat.Options { return o.Options }

// Kind returns the kind llm.
func Kind() grader.Kind {
	// Learners share a server's client, so that its rate limit holds for them all.
	clients := map[chat.Options]*chat.Client{}
	return grader.Kind{
		Name:  "llm",
		Reads: []string{"data.missing_as_wrong"},
		Options: func() any {
			return &Options{
				Options:   chat.Defaults(),
				System:    defaultSystem,
				Prompt:    defaultPrompt,
				Examples:  8,
				MaxChars:  4000,
				MaxTokens: 16,
				Logprobs:  maxAlternatives,
				Reminders: 1,
			}
		},
		New: func(spec grader.Spec) (grader.Learner, error) {
			options := spec.Options.(*Options)
			if key, err := check(options); err != nil {
				return nil, &grader.KeyError{Key: key, Err: err}
			}
			return &learner{spec: spec, options: options, clients: clients}, nil
		},
	}
}

func check(o *Options) (key string, err error) {
	if key, err := o.Check(); err != nil {
		return key, err
	}
	if err := checkPlaceholders(o.System); err != nil {
		return "llm.system", err
	}
	if err := checkPlaceholders(o.Prompt); err != nil {
		return "llm.prompt", err
	}
	switch {
	case strings.Contains(o.System, "{answer}"):
		return "llm.system", errors.New("would give a student's text the system's authority; put {answer} in llm.prompt")
	case !strings.Contains(o.Prompt, "{answer}"):
		return "llm.prompt", errors.New("must have {answer}, where the student's answer goes")
	case o.Examples < 0 || o.Examples > maxExamples:
		return "llm.examples", fmt.Errorf("must be from 0 to %d", maxExamples)
	case o.MaxChars < 1:
		return "llm.max_chars", errors.New("must be at least 1")
	case o.MaxTokens < 1:
		return "llm.max_tokens", errors.New("must be at least 1")
	case o.Logprobs < 0 || o.Logprobs > maxAlternatives:
		return "llm.logprobs", fmt.Errorf("must be from 0 to %d", maxAlternatives)
	case o.Reminders < 0 || o.Reminders > maxReminders:
		return "llm.reminders", fmt.Errorf("must be from 0 to %d", maxReminders)
	}
	return "", nil
}

type learner struct {
	spec    grader.Spec
	options *Options
	clients map[chat.Options]*chat.Client

	resources grader.Resources
	client    *chat.Client
}

func (l *learner) Name() string { return "LLM" }

func (l *learner) Identity() []any {
	identity := []any{version, l.spec.AllReferences}
	if l.spec.MissingAsWrong {
		identity = append(identity, "missing as wrong")
	}
	return identity
}

// Open contacts nothing, since plans and reports call it too.
func (l *learner) Open(_ context.Context, r grader.Resources) error {
	if r.Replies == "" {
		return errors.New("the kind llm needs a folder for its replies, in Resources.Replies")
	}
	server := l.options.Options
	if l.clients[server] == nil {
		l.clients[server] = chat.New(server, r.Replies, r.Note)
	}
	l.client = l.clients[server]
	l.resources = r
	return nil
}

func (l *learner) Fit(_ context.Context, sample grader.Sample) (grader.Grader, error) {
	return &model{learner: l, examples: newExamples(sample.Answers)}, nil
}

func (l *learner) Describe([]*grader.Run) string {
	o := l.options
	prompt := "runexp's default prompt"
	if o.System != defaultSystem || o.Prompt != defaultPrompt {
		prompt = "the config's own prompt"
	}
	decoding := "greedy decoding"
	if o.Extra != "" {
		decoding = "the request fields " + o.Extra
	}
	sentences := []string{
		fmt.Sprintf("The language model %s graded each answer through a chat API, with %s and %s.",
			o.Model, prompt, decoding),
	}
	if o.Examples == 0 {
		sentences = append(sentences, "It was shown no graded answers.")
	} else {
		sentences = append(sentences, fmt.Sprintf("It was shown up to %d of the sample's answers, if there was a sample: "+
			"those to the same question first, and then in order of the character trigrams shared.", o.Examples))
	}
	if o.Logprobs > 0 {
		grade := "The grade was the likeliest class"
		if l.spec.Scales != nil {
			grade = "The grade was the expected score"
		}
		sentences = append(sentences, grade+" by the reply's log-probabilities, where the server gave them.")
	}
	fallback := "the lowest score"
	if l.spec.Scales == nil {
		fallback = "the class " + l.spec.Labels[failingClass(l.spec.Labels)]
	}
	if l.spec.MissingAsWrong {
		fallback = "a wrong one: the commonest other class, or the furthest end of the scale"
	}
	sentences = append(sentences, fmt.Sprintf("An answer that it left without a grade was given %s.", fallback))
	return strings.Join(sentences, " ")
}
