// Package chat finds what a Hugging Face chat template writes round a user's message.
//
// The template is rendered with a placeholder for the message, so a user's text never passes through Jinja.
package chat

import (
	"errors"
	"fmt"
	"strings"
)

// The placeholders have characters that a template would change if it escaped the message or changed its case. They
// differ in length, which shows a template that writes something about the message.
const (
	placeholder      = "\uE000A \"user's\" <message>\nhere\uE001"
	otherPlaceholder = "\uE002Another\uE003"
)

// Frame returns what a template writes before and after the one message of a chat, up to where the model's reply
// starts. Thinking is off. Tokens holds bos_token, eos_token and the like.
//
// Some templates, such as Llama 3's, trim the message. So before + message + after is what Transformers gives for a
// message with no white space at its ends.
func Frame(template string, tokens map[string]string) (before, after string, err error) {
	text, err := render(template, tokens, placeholder)
	if err != nil {
		return "", "", fmt.Errorf("the chat template fails: %w", err)
	}
	count := strings.Count(text, placeholder)
	if count != 1 {
		return "", "", fmt.Errorf("the chat template must write the message once and unchanged, but does so %d times", count)
	}
	before, after, _ = strings.Cut(text, placeholder)
	other, err := render(template, tokens, otherPlaceholder)
	if err != nil || other != before+otherPlaceholder+after {
		return "", "", errors.New("what the chat template writes round the message depends on the message")
	}
	return before, after, nil
}
