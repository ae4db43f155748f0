package tokenize

import (
	"encoding/json"
	"fmt"
	"strings"
)

// FromVocabulary returns the tokenizer.json that RoBERTa's vocab.json and merges.txt stand for.
// prefixSpace is add_prefix_space in tokenizer_config.json. Added words are ignored: only a tokenizer.json keeps them.
func FromVocabulary(vocabulary, merges []byte, prefixSpace bool) ([]byte, error) {
	type object = map[string]any
	var ids map[string]int
	if err := json.Unmarshal(vocabulary, &ids); err != nil {
		return nil, err
	}
	pairs, err := parseMerges(string(merges))
	if err != nil {
		return nil, err
	}
	var added []object
	for _, token := range []string{"<s>", "<pad>", "</s>", "<unk>", "<mask>"} {
		if id, ok := ids[token]; ok {
			added = append(added, object{
				"id":          id,
				"content":     token,
				"special":     true,
				"single_word": false,
				"lstrip":      token == "<mask>",
				"rstrip":      false,
				"normalized":  false,
			})
		}
	}
	byteLevel := object{"type": "ByteLevel", "add_prefix_space": prefixSpace, "trim_offsets": true}
	return json.Marshal(object{
		"version":       "1.0",
		"added_tokens":  added,
		"pre_tokenizer": byteLevel,
		"decoder":       byteLevel,
		"post_processor": object{
			"type":             "RobertaProcessing",
			"cls":              []any{"<s>", ids["<s>"]},
			"sep":              []any{"</s>", ids["</s>"]},
			"trim_offsets":     true,
			"add_prefix_space": prefixSpace,
		},
		"model": object{"type": "BPE", "vocab": ids, "merges": pairs},
	})
}

// parseMerges returns the lines of merges.txt that are pairs. Other lines before the first pair are a header.
func parseMerges(text string) ([]string, error) {
	var pairs []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case strings.Count(line, " ") == 1 && !strings.HasPrefix(line, "#version"):
			pairs = append(pairs, line)
		case line != "" && pairs != nil:
			return nil, fmt.Errorf("merges.txt has the line %.40q, which is not two tokens", line)
		}
	}
	return pairs, nil
}
