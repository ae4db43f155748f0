package models

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/models/internal/chat"
)

// This file turns an answer into the input of a model that writes text.

const chatTemplateFile = "chat_template.jinja"

// A chatFrame is what a chat model's template puts round a user's message.
type chatFrame struct{ template, before, after string }

// readChat finds a writer's special tokens, and a decoder's chat template if it has one.
func (c *Checkpoint) readChat(ctx context.Context, _ Source) error {
	if !c.Writes() {
		return nil
	}
	var settings map[string]json.RawMessage
	if err := c.decodeIfPresent(ctx, c.has, tokenizerConfigFile, &settings); err != nil {
		return err
	}
	c.specialTokens = map[string]string{}
	for _, key := range []string{"bos_token", "eos_token", "pad_token", "unk_token"} {
		var token struct{ Content string } // or just the text
		if json.Unmarshal(settings[key], &token) != nil {
			_ = json.Unmarshal(settings[key], &token.Content)
		}
		if token.Content != "" {
			c.specialTokens[key] = token.Content
		}
	}
	if !c.isDecoder() {
		return nil
	}
	template, file, err := c.chatTemplate(ctx, settings["chat_template"])
	if err != nil || template == "" {
		return err
	}
	c.chat = &chatFrame{template: template}
	c.chat.before, c.chat.after, err = chat.Frame(template, c.specialTokens)
	if err != nil {
		return c.faultIn(file, "its chat template: %v", err)
	}
	return nil
}

// chatTemplate prefers the template's own file to that in the settings, as Transformers does.
func (c *Checkpoint) chatTemplate(ctx context.Context, inSettings json.RawMessage) (template, file string, err error) {
	found, err := c.has(ctx, chatTemplateFile)
	if err != nil {
		return "", "", err
	}
	if found {
		text, _, err := c.read(ctx, chatTemplateFile)
		return string(text), chatTemplateFile, err
	}
	if inSettings == nil || json.Unmarshal(inSettings, &template) == nil {
		return template, tokenizerConfigFile, nil
	}
	var named []struct{ Name, Template string }
	_ = json.Unmarshal(inSettings, &named) // anything else has no default either
	for _, t := range named {
		if t.Name == "default" {
			return t.Template, tokenizerConfigFile, nil
		}
	}
	return "", "", c.faultIn(tokenizerConfigFile, "chat_template is neither a text nor a list with a default")
}

// WithPrompt returns a template that has the model's default prompt, if it writes text and the template has none.
func (c *Checkpoint) WithPrompt(t Template) Template {
	t.Prompt = strings.TrimSpace(cmp.Or(t.Prompt, c.prompt))
	return t
}

// Swapped returns a template in which a prompt's answer and reference have changed places.
func (t Template) Swapped() Template {
	t.Prompt = strings.NewReplacer("{{", "{{", "{answer}", "{reference}", "{reference}", "{answer}").Replace(t.Prompt)
	return t
}

// frame returns the tokens before and after a prompt's own.
func (c *Checkpoint) frame() (before, after []int32) {
	k := c.tokenizer
	switch {
	case c.chat != nil:
		return k.EncodeFramed(c.chat.before, "", ""), k.EncodeFramed("", "", c.chat.after)
	case c.isDecoder():
		return k.Start, nil
	}
	return k.Start, k.End
}

// labelPattern finds a prompt's labels: up to three words and a colon, at the start of a line or of a sentence.
// A single letter is none, since answers list their own points so.
var labelPattern = regexp.MustCompile(`(?:^|[\n.?!])[ \t]*((?:[^\s:.?!]+[ \t]+){0,2}[^\s:.?!]{2,}):\s`)

// imitates reports whether the answer has one of the prompt's own labels. With those it can pose as another question
// that is answered well, and a model falls for that even if they are taken out.
func imitates(spans []span, answer string) bool {
	if !strings.Contains(answer, ":") {
		return false
	}
	var labels []string
	for _, s := range spans {
		if s.name != "" {
			continue
		}
		for _, found := range labelPattern.FindAllStringSubmatch(s.text+" ", -1) {
			labels = append(labels, strings.ReplaceAll(regexp.QuoteMeta(found[1]), "'", "['’]?"))
		}
	}
	pattern := `(?i)(?:^|[^\pL\pN])(?:` + strings.Join(labels, "|") + `)\s*:`
	return labels != nil && regexp.MustCompile(pattern).MatchString(answer)
}

func (c *Checkpoint) encodePrompt(t Template, texts Texts) Example {
	spans := fill([]string{c.WithPrompt(t).Prompt}, "", texts)
	before, after := c.frame()
	tokens := c.tokenize(spans)
	e := Example{Tokens: slices.Concat(before, tokens, after), Imitates: imitates(spans, texts.Answer)}
	if c.chat != nil { // tokens may merge across the frame's borders
		e.Tokens = c.tokenizer.EncodeFramed(c.chat.before, strings.TrimSpace(textOf(spans)), c.chat.after)
	}
	if limit := min(t.MaxTokens, c.config.maxTokens); len(e.Tokens) > limit {
		bySpan := c.split(tokens, spans)
		truncate(bySpan, spans, max(limit-len(before)-len(after), 0))
		e.Tokens = slices.Concat(before, slices.Concat(bySpan...), after)
		e.Tokens = e.Tokens[max(0, len(e.Tokens)-limit):]
		e.Truncated = true
		return e
	}
	if c.isDecoder() {
		answer := slices.IndexFunc(spans, func(s span) bool { return s.name == "answer" })
		e.Shared = min(len(before)+len(c.tokenize(spans[:max(answer, 0)])), len(e.Tokens)-1)
	}
	return e
}

// CheckInput returns an error unless the model can read a template: a prompt if it writes text, and else a pair.
func (c *Checkpoint) CheckInput(t Template) error {
	if !c.Writes() {
		if t.Prompt != "" {
			return fmt.Errorf("a %s model writes no text, and reads a premise and a hypothesis", c.config.Type)
		}
		return nil
	}
	if c.lettered && t.Prompt != "" {
		return fmt.Errorf("these labels get letters for words, which only the default prompt explains; "+
			"set model.words for %s", strings.Join(c.Labels, ", "))
	}
	own := lists.Filter(fill([]string{c.WithPrompt(t).Prompt}, "", Texts{}), func(s span) bool { return s.name == "" })
	before, after := c.frame()
	fixed := len(before) + len(c.tokenize(own)) + len(after)
	if limit := min(t.MaxTokens, c.config.maxTokens); 4*fixed > 3*limit {
		return fmt.Errorf("the prompt's own text takes %d of the %d tokens, which leaves too few for an answer; "+
			"shorten it, or allow more tokens", fixed, limit)
	}
	return nil
}
