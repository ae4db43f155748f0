package models

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"runexp/models/internal/tensors"
)

// This file reads the folders of a sentence encoder's Pooling and Dense modules.

// decodeModule reads a module's config. fixed has keys that runexp does not follow, each with the JSON of the only
// value besides null that it accepts.
func (c *Checkpoint) decodeModule(ctx context.Context, file string, value any, fixed map[string]string) error {
	var keys map[string]any
	if err := c.decode(ctx, file, &keys); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(fixed)) {
		text, _ := json.Marshal(keys[key]) // it came from JSON
		if keys[key] != nil && string(text) != fixed[key] {
			return c.unsupported(file, "%s is %s, but runexp supports only %s", key, text, fixed[key])
		}
	}
	return c.decode(ctx, file, value)
}

// decodeConfigOf names the module if its config is missing.
func (c *Checkpoint) decodeConfigOf(ctx context.Context, m module, value any, fixed map[string]string) error {
	file := m.file(configFile)
	found, err := c.has(ctx, file)
	if err != nil {
		return err
	}
	if !found {
		return c.faultIn(modulesFile, "its %s module has no %s; copy the encoder with its subfolders", m.class(), file)
	}
	return c.decodeModule(ctx, file, value, fixed)
}

func (e *SentenceEncoder) readPooling(ctx context.Context, m module) error {
	c := e.Checkpoint
	file := m.file(configFile)
	var keys map[string]any
	if err := c.decodeConfigOf(ctx, m, &keys, nil); err != nil {
		return err
	}
	settings := struct {
		IncludePrompt bool `json:"include_prompt"`
	}{IncludePrompt: true}
	if err := c.decode(ctx, file, &settings); err != nil {
		return err
	}
	if !settings.IncludePrompt && e.prompt != "" {
		e.unpooled = len(c.tokenizer.Start) + len(e.tokenize(e.prompt))
	}
	if modes := poolingModes(keys); len(modes) > 0 {
		e.modes = modes
	}
	for _, mode := range e.modes {
		if poolings()[mode] == nil {
			return c.unsupported(file, "the pooling mode %q is not supported, only %s", mode, namesIn(poolings()))
		}
	}
	e.width = len(e.modes) * c.config.hidden
	return nil
}

func namesIn[V any](m map[string]V) string { return strings.Join(slices.Sorted(maps.Keys(m)), ", ") }

// poolingModes returns the modes that a config names, or else those whose switches are on. A switch that is not
// known stands for itself.
func poolingModes(keys map[string]any) []string {
	var modes []string
	if list, ok := keys["pooling_mode"].([]any); ok {
		for _, mode := range list {
			modes = append(modes, fmt.Sprint(mode))
		}
		return modes
	}
	if mode := keys["pooling_mode"]; mode != nil {
		return []string{fmt.Sprint(mode)}
	}
	unknown := maps.Clone(keys)
	for _, s := range []struct{ key, mode string }{ // in the order in which their vectors are joined
		{"pooling_mode_cls_token", "cls"},
		{"pooling_mode_max_tokens", "max"},
		{"pooling_mode_mean_tokens", "mean"},
		{"pooling_mode_mean_sqrt_len_tokens", "mean_sqrt_len_tokens"},
		{"pooling_mode_weightedmean_tokens", "weightedmean"},
		{"pooling_mode_lasttoken", "lasttoken"},
	} {
		on, isSwitch := keys[s.key].(bool)
		if on {
			modes = append(modes, s.mode)
		}
		if isSwitch {
			delete(unknown, s.key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(unknown)) {
		if strings.HasPrefix(key, "pooling_mode_") && keys[key] != nil && keys[key] != false {
			modes = append(modes, key)
		}
	}
	return modes
}

// readLayers leaves out what cannot turn a vector: Dropout, which only training applies, and Normalize at the end.
func (e *SentenceEncoder) readLayers(ctx context.Context, modules []module) error {
	isDense := func(m module) bool { return m.class() == "Dense" }
	for i, m := range modules {
		if m.class() == "Normalize" && slices.ContainsFunc(modules[i:], isDense) {
			e.layers = append(e.layers, normalizeLayer{})
		}
		if !isDense(m) {
			continue
		}
		dense, err := e.Checkpoint.readDense(ctx, m, e.width)
		if err != nil {
			return err
		}
		e.layers = append(e.layers, dense)
		e.width = len(dense.bias)
	}
	return nil
}

// readDense takes the width of the vector that the module is given.
func (c *Checkpoint) readDense(ctx context.Context, m module, width int) (denseLayer, error) {
	settings := struct {
		In         int    `json:"in_features"`
		Out        int    `json:"out_features"`
		Bias       bool   `json:"bias"`
		Activation string `json:"activation_function"`
	}{Bias: true, Activation: "torch.nn.Tanh"}
	err := c.decodeConfigOf(ctx, m, &settings, map[string]string{
		"module_input_name":  `"sentence_embedding"`,
		"module_output_name": `"sentence_embedding"`,
		"use_residual":       "false",
	})
	if err != nil {
		return denseLayer{}, err
	}
	file := m.file(configFile)
	d := denseLayer{activation: className(settings.Activation)}
	switch {
	case !strings.HasPrefix(settings.Activation, "torch.") || denseActivations()[d.activation] == nil:
		return d, c.unsupported(file, "the activation_function %q is not supported, only PyTorch's %s",
			settings.Activation, namesIn(denseActivations()))
	case settings.In != width:
		return d, c.faultIn(file, "in_features is %d, but the module before it gives %d numbers", settings.In, width)
	case settings.Out < 1:
		return d, c.faultIn(file, "out_features is %d, and must be at least 1", settings.Out)
	}
	weights, err := c.openWeightsOf(ctx, m)
	if err != nil {
		return d, err
	}
	defer weights.Close()
	d.weight, err = readTensor(weights, "linear.weight", []int{settings.Out, settings.In})
	if err != nil {
		return d, err
	}
	d.bias = make([]float32, settings.Out)
	if settings.Bias {
		d.bias, err = readTensor(weights, "linear.bias", []int{settings.Out})
	}
	return d, err
}

func (c *Checkpoint) openWeightsOf(ctx context.Context, m module) (*tensors.File, error) {
	name, err := c.oneOf(ctx, m.file(weightsFile), m.file(torchFile))
	if err != nil {
		return nil, err
	}
	if name == "" {
		return nil, c.faultIn(m.Path, "no %s or %s; copy the encoder with all its files", weightsFile, torchFile)
	}
	return c.openTensors(ctx, []string{name})
}

func readTensor(file *tensors.File, name string, shape []int) ([]float32, error) {
	var values []float32
	err := file.Read(name, shape, func(_ int, part []float32) { values = append(values, part...) })
	return values, err
}
