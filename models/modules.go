package models

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// This file reads the list of a sentence encoder's modules, and the settings of its input.

const (
	modulesFile = "modules.json"
	promptsFile = "config_sentence_transformers.json"
)

// A module is an entry of modulesFile.
type module struct {
	Path string `json:"path"` // of its folder
	Type string `json:"type"` // a Python class
}

// class returns "" unless the module is one of the library's own, whose packages differ between its versions.
func (m module) class() string {
	if !strings.HasPrefix(m.Type, "sentence_transformers.") {
		return ""
	}
	return className(m.Type)
}

func className(qualified string) string { return qualified[strings.LastIndex(qualified, ".")+1:] }

func (m module) file(name string) string { return path.Join(m.Path, name) }

// listModules returns nil if the checkpoint has no list. Otherwise a Transformer and a Pooling come first.
func (c *Checkpoint) listModules(ctx context.Context, s Source) ([]module, error) {
	// A hub that lacks the whole model says that it lacks the list, too.
	if _, isFolder := c.files.(folder); !isFolder {
		if _, err := c.files.Fetch(ctx, configFile); err != nil {
			return nil, err
		}
	}
	found, err := c.has(ctx, modulesFile)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot tell how it pools its tokens; open it once with a network, or name its "+
			"folder: %w", s.Name, err)
	}
	if !found {
		return nil, nil
	}
	var modules []module
	if err := c.decode(ctx, modulesFile, &modules); err != nil {
		return nil, err
	}
	const supported = "runexp reads a Transformer, then a Pooling, and then any Dense, Normalize and Dropout modules"
	for i, m := range modules {
		allowed := []string{"Dense", "Normalize", "Dropout"}
		if i < 2 {
			allowed = []string{"Transformer", "Pooling"}[i : i+1]
		}
		switch {
		case !slices.Contains(allowed, m.class()):
			return nil, c.unsupported(modulesFile, "module %d is %q, but %s", i, m.Type, supported)
		case i == 0 && path.Clean(m.Path) != ".":
			return nil, c.faultIn(modulesFile, "the Transformer must lie beside this file, and not in %q; "+
				"save the encoder again with a current sentence-transformers", m.Path)
		case i > 0 && !filepath.IsLocal(m.Path):
			return nil, c.faultIn(modulesFile, "the path of module %d must name a folder beside this file, and not %q",
				i, m.Path)
		}
	}
	if len(modules) < 2 {
		return nil, c.unsupported(modulesFile, "it lists no Pooling, but %s", supported)
	}
	return modules, nil
}

// faultIn returns an error that starts with a file's path.
func (c *Checkpoint) faultIn(file, format string, args ...any) error {
	place, _ := c.files.Cached(file)
	return fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
}

func (c *Checkpoint) unsupported(file, format string, args ...any) error {
	return c.faultIn(file, format+"; choose another encoder", args...)
}

// readModules fetches the optional files before the pooling's config. So a cache that has that config, whichever
// tool filled it, has them too if they exist.
func (e *SentenceEncoder) readModules(ctx context.Context, modules []module) error {
	c := e.Checkpoint
	_, fetched := c.files.Cached(modules[1].file(configFile))
	present := func(ctx context.Context, file string) (bool, error) {
		found, err := c.has(ctx, file)
		if fetched && ctx.Err() == nil {
			return found, nil // even if the hub cannot be asked
		}
		return found, err
	}
	if err := e.readTransformer(ctx, present); err != nil {
		return err
	}
	mostWidth, err := e.readPrompts(ctx, present)
	if err != nil {
		return err
	}
	if err := e.readPooling(ctx, modules[1]); err != nil {
		return err
	}
	if err := e.readLayers(ctx, modules[2:]); err != nil {
		return err
	}
	if mostWidth > 0 {
		e.width = min(e.width, mostWidth)
	}
	return nil
}

// decodeIfPresent leaves value as it is if there is no such file.
func (c *Checkpoint) decodeIfPresent(ctx context.Context, present presence, file string, value any) error {
	found, err := present(ctx, file)
	if !found || err != nil {
		return err
	}
	return c.decode(ctx, file, value)
}

// transformerConfig returns the file with the Transformer's settings, or "". Early versions named it by architecture.
func transformerConfig(ctx context.Context, present presence) (string, error) {
	for _, architecture := range []string{"bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta"} {
		file := "sentence_" + architecture + "_config.json"
		if found, err := present(ctx, file); found || err != nil {
			return file, err
		}
	}
	return "", nil
}

// readTransformer sets the length and the case. The length is the module's, or else the tokenizer's.
func (e *SentenceEncoder) readTransformer(ctx context.Context, present presence) error {
	c := e.Checkpoint
	file, err := transformerConfig(ctx, present)
	if err != nil {
		return err
	}
	var settings struct {
		Length    *float64 `json:"max_seq_length"`
		LowerCase bool     `json:"do_lower_case"`
	}
	if file != "" {
		err := c.decodeModule(ctx, file, &settings, map[string]string{
			"transformer_task":       `"feature-extraction"`,
			"module_output_name":     `"token_embeddings"`,
			"modality_config":        `{"text":{"method":"forward","method_output_name":"last_hidden_state"}}`,
			"tokenizer_name_or_path": "null",
			"tokenizer_args":         "{}",
			"processor_kwargs":       "{}",
			"processing_kwargs":      "{}",
			"config_args":            "{}",
			"config_kwargs":          "{}",
		})
		if err != nil {
			return err
		}
	}
	e.lowerCase = settings.LowerCase
	if settings.Length != nil {
		return e.setLength(file, "max_seq_length", *settings.Length)
	}
	tokenizer := struct {
		Length float64 `json:"model_max_length"` // 1e30 stands for no limit
	}{Length: float64(c.config.maxTokens)}
	if err := c.decodeIfPresent(ctx, present, tokenizerConfigFile, &tokenizer); err != nil {
		return err
	}
	return e.setLength(tokenizerConfigFile, "model_max_length", tokenizer.Length)
}

func (e *SentenceEncoder) setLength(file, key string, tokens float64) error {
	if tokens < MinTokens {
		return e.Checkpoint.faultIn(file, "%s is %g, and must be at least %d", key, tokens, MinTokens)
	}
	e.maxTokens = int(min(tokens, float64(e.Checkpoint.config.maxTokens)))
	return nil
}

// readPrompts sets the default prompt. It returns the width that the same file may cut vectors to, or 0.
func (e *SentenceEncoder) readPrompts(ctx context.Context, present presence) (mostWidth int, err error) {
	c := e.Checkpoint
	var settings struct {
		Prompts map[string]string `json:"prompts"`
		Default string            `json:"default_prompt_name"`
		Width   *int              `json:"truncate_dim"`
	}
	if err := c.decodeIfPresent(ctx, present, promptsFile, &settings); err != nil {
		return 0, err
	}
	if settings.Default != "" {
		prompt, listed := settings.Prompts[settings.Default]
		if !listed {
			return 0, c.faultIn(promptsFile, "default_prompt_name is %q, which is not among its prompts; add it there",
				settings.Default)
		}
		e.prompt = prompt
	}
	if len(e.Encode("").Tokens) >= e.maxTokens {
		return 0, c.faultIn(promptsFile, "the prompt %q fills all %d tokens that the encoder reads; shorten it",
			settings.Default, e.maxTokens)
	}
	if settings.Width == nil {
		return 0, nil
	}
	if *settings.Width < 1 {
		return 0, c.faultIn(promptsFile, "truncate_dim is %d, and must be at least 1", *settings.Width)
	}
	return *settings.Width, nil
}
