package models

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strconv"

	"runexp/internal/atomicfile"
	"runexp/models/internal/tensors"
)

// Export writes the config, the tokenizer and the current weights as Transformers does.
func (m *Model) Export(dir string) error {
	if err := m.exportWeights(dir); err != nil {
		return err
	}
	if err := m.checkpoint.exportConfig(dir); err != nil {
		return err
	}
	if err := m.checkpoint.exportTokenizer(dir); err != nil {
		return err
	}
	return m.checkpoint.exportTokenizerConfig(dir)
}

func (m *Model) exportWeights(dir string) error {
	var entries []tensors.Entry
	for _, p := range m.Params().List {
		if m.checkpoint.Writes() && m.network.InHead(p) {
			continue
		}
		for i, name := range p.Names {
			read := func(values []float32) error {
				err := m.read(values, p, i)
				if p.Layout != nil && p.Layout.Transposed {
					copy(values, transposed(values, len(values)/p.Cols))
				}
				return err
			}
			entries = append(entries, tensors.Entry{Name: name, Shape: p.Shape(), Read: read})
		}
	}
	if m.checkpoint.Writes() {
		head, err := m.wordEntries()
		if err != nil {
			return err
		}
		entries = append(entries, head...)
	}
	return atomicfile.Stream(filepath.Join(dir, weightsFile), func(f *os.File) error {
		return tensors.Save(f, entries)
	})
}

func (c *Checkpoint) exportConfig(dir string) error {
	var original map[string]json.RawMessage // 0.0 must not become 0, which Transformers refuses for a float
	// Open has fetched the file, so there is no download to cancel.
	if err := c.decode(context.Background(), configFile, &original); err != nil {
		return err
	}
	config := map[string]any{}
	for key, value := range original {
		config[key] = value
	}
	for _, stale := range []string{"_name_or_path", "_num_labels", "num_labels", "dtype", "auto_map", "finetuning_task"} {
		delete(config, stale)
	}
	config["architectures"] = []string{c.config.class}
	config["torch_dtype"] = "float32"
	config["runexp_grader"] = MetadataFile
	if c.Writes() { // its output matrix has been saved apart, and with its scale
		config["tie_word_embeddings"] = false
		if !c.isDecoder() {
			config["scale_decoder_outputs"] = false
		}
		return writeJSON(dir, configFile, config)
	}
	names := map[string]string{}
	ids := map[string]int{}
	for i, label := range c.Labels {
		names[strconv.Itoa(i)] = label
		ids[label] = i
	}
	config["id2label"] = names
	config["label2id"] = ids
	config["problem_type"] = "single_label_classification"
	if len(c.Labels) == 1 {
		config["problem_type"] = "regression"
	}
	return writeJSON(dir, configFile, config)
}

// exportTokenizer writes tokenizer.json without its truncation and padding, which runexp ignores.
func (c *Checkpoint) exportTokenizer(dir string) error {
	text, _, err := c.tokenizerText(context.Background())
	if err != nil {
		return err
	}
	var content map[string]json.RawMessage
	if err := json.Unmarshal(text, &content); err != nil {
		return err
	}
	content["truncation"] = nil
	content["padding"] = nil
	if c.tokenizer.Angled && c.config.segments == 2 {
		content["post_processor"], err = c.twoSegmentProcessor()
		if err != nil {
			return err
		}
	}
	text, err = json.Marshal(content)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, tokenizerFile), text)
}

// readsSegments reports whether the hypothesis is given to the model as segment 1.
func (c *Checkpoint) readsSegments() bool { return c.config.segments > 1 }

// twoSegmentProcessor is the post-processor for a BERT with XLM-RoBERTa's tokenizer, whose own would put the
// hypothesis in segment 0, unlike the training.
func (c *Checkpoint) twoSegmentProcessor() (json.RawMessage, error) {
	type object = map[string]any
	token := func(name string, segment int) object {
		return object{"SpecialToken": object{"id": name, "type_id": segment}}
	}
	text := func(name string, segment int) object {
		return object{"Sequence": object{"id": name, "type_id": segment}}
	}
	return json.Marshal(object{
		"type":   "TemplateProcessing",
		"single": []object{token("<s>", 0), text("A", 0), token("</s>", 0)},
		"pair": []object{
			token("<s>", 0), text("A", 0), token("</s>", 0),
			token("</s>", 0), text("B", 1), token("</s>", 1),
		},
		"special_tokens": object{
			"<s>":  object{"id": "<s>", "ids": c.tokenizer.Start, "tokens": []string{"<s>"}},
			"</s>": object{"id": "</s>", "ids": c.tokenizer.End, "tokens": []string{"</s>"}},
		},
	})
}

// exportTokenizerConfig names the class of Transformers that takes a tokenizer.json as it is.
func (c *Checkpoint) exportTokenizerConfig(dir string) error {
	settings := map[string]any{
		"tokenizer_class":   "PreTrainedTokenizerFast",
		"model_max_length":  c.config.maxTokens,
		"model_input_names": []string{"input_ids", "token_type_ids", "attention_mask"},
	}
	if !c.config.takesSegments {
		settings["model_input_names"] = []string{"input_ids", "attention_mask"}
	}
	if c.Writes() {
		return c.exportChat(dir, settings)
	}
	settings["cls_token"] = "[CLS]"
	settings["sep_token"] = "[SEP]"
	settings["pad_token"] = "[PAD]"
	settings["unk_token"] = "[UNK]"
	if c.tokenizer.Angled {
		settings["cls_token"] = "<s>"
		settings["sep_token"] = "</s>"
	}
	if c.tokenizer.AngledPadding {
		settings["pad_token"] = "<pad>"
		settings["unk_token"] = "<unk>"
	}
	maps.Copy(settings, c.config.tokenizerSettings)
	return writeJSON(dir, tokenizerConfigFile, settings)
}

// exportChat writes the settings of a model that writes text, with its special tokens and its chat template.
func (c *Checkpoint) exportChat(dir string, settings map[string]any) error {
	for key, token := range c.specialTokens {
		settings[key] = token
	}
	if c.chat != nil {
		settings["chat_template"] = c.chat.template
	}
	return writeJSON(dir, tokenizerConfigFile, settings)
}

func writeJSON(dir, name string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, name), append(text, '\n'))
}
