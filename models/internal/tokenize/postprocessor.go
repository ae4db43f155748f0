package tokenize

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sugarme/tokenizer"
)

// isRelativeOfBERT reports whether a tokenizer has the form of BERT's, RoBERTa's or XLM-RoBERTa's. Their files often
// have no post-processor, or one that Transformers replaces, so their special tokens go by name.
func isRelativeOfBERT(c *tokenizer.Config) bool {
	if isWordPiece(c) {
		return true
	}
	if !isUnigram(c) && !isLikeRoBERTa(c) {
		return false
	}
	for _, step := range steps(c.PostProcessor, "processors") {
		if step["type"] == "TemplateProcessing" {
			single := step["single"].([]any)
			return len(single) > 2 && !isText(single[0]) && !isText(single[len(single)-1])
		}
	}
	return true
}

func isLikeRoBERTa(c *tokenizer.Config) bool {
	vocabulary, _ := c.Model["vocab"].(map[string]any)
	plain := c.PreTokenizer["type"] == "ByteLevel" && c.PreTokenizer["use_regex"] != false && c.Normalizer == nil
	return plain && vocabulary["<s>"] != nil && vocabulary["</s>"] != nil
}

// isText reports whether a part of a template stands for a text, and not for a special token.
func isText(part any) bool { return part.(map[string]any)["Sequence"] != nil }

// usePostProcessor sets Start, Between and End.
func (t *Tokenizer) usePostProcessor(section map[string]any) error {
	all := slices.DeleteFunc(steps(section, "processors"), func(step map[string]any) bool {
		return step["type"] == "ByteLevel" // changes only offsets
	})
	if len(all) == 0 {
		return nil
	}
	if len(all) > 1 {
		return errors.New("more than one post-processor that adds tokens is not supported")
	}
	if err := t.postProcessorStep(all[0]); err != nil {
		return fmt.Errorf("the post-processor %v: %w", all[0]["type"], err)
	}
	for _, id := range slices.Concat(t.Start, t.Between, t.End) {
		t.Largest = max(t.Largest, int(id))
	}
	return nil
}

func (t *Tokenizer) postProcessorStep(step map[string]any) (err error) {
	if step["type"] == "TemplateProcessing" {
		return t.useTemplate(step)
	}
	if step["type"] != "BertProcessing" && step["type"] != "RobertaProcessing" {
		return errors.New("not supported")
	}
	// Each is a token and its id.
	cls := step["cls"].([]any)
	sep := step["sep"].([]any)
	t.Start, err = toIDs(cls[1:2])
	if err != nil {
		return err
	}
	t.End, err = toIDs(sep[1:2])
	t.Between = t.End
	if step["type"] == "RobertaProcessing" {
		t.Between = slices.Repeat(t.End, 2)
	}
	t.Angled = cls[0] == "<s>"
	return err
}

func (t *Tokenizer) useTemplate(step map[string]any) error {
	single, err := templateGaps(step, "single", "A")
	if err != nil {
		return err
	}
	pair, err := templateGaps(step, "pair", "A", "B")
	if err != nil {
		return err
	}
	if !slices.Equal(single[0], pair[0]) || !slices.Equal(single[1], pair[2]) {
		return errors.New("one text and a pair must start and end with the same tokens")
	}
	t.Start = pair[0]
	t.Between = pair[1]
	t.End = pair[2]
	return nil
}

// templateGaps returns the ids before, between and after the texts of a template.
func templateGaps(step map[string]any, template string, wanted ...string) ([][]int32, error) {
	gaps := [][]int32{nil}
	var texts []string
	for _, part := range step[template].([]any) {
		if isText(part) {
			texts = append(texts, partName(part, "Sequence"))
			gaps = append(gaps, nil)
			continue
		}
		name := partName(part, "SpecialToken")
		token, ok := step["special_tokens"].(map[string]any)[name].(map[string]any)
		if !ok {
			return nil, fmt.Errorf("it has no id for %q", name)
		}
		ids, err := toIDs(token["ids"].([]any))
		if err != nil {
			return nil, err
		}
		gaps[len(texts)] = append(gaps[len(texts)], ids...)
	}
	if !slices.Equal(texts, wanted) {
		return nil, fmt.Errorf("its template %q has the texts %v, and needs %v", template, texts, wanted)
	}
	return gaps, nil
}

func partName(part any, kind string) string {
	return part.(map[string]any)[kind].(map[string]any)["id"].(string)
}

func toIDs(numbers []any) (ids []int32, err error) {
	for _, number := range numbers {
		id := number.(float64)
		if id < 0 || id > math.MaxInt32 {
			return nil, fmt.Errorf("it has the id %.0f", id)
		}
		ids = append(ids, int32(id))
	}
	return ids, nil
}
