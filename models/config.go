package models

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"runexp/internal/compute"
)

// These limits are far above any real model's sizes, and catch a damaged config.
const (
	maxSize   = 1 << 21
	maxLayers = 256
)

// config is what every config.json may have, and the architecture that the rest describes.
type config struct {
	architecture

	Type           string            `json:"model_type"`
	Architectures  []string          `json:"architectures"`
	Classes        map[string]string `json:"id2label"`
	MetadataFile   string            `json:"runexp_grader"`
	TokenizerClass string            `json:"tokenizer_class"`
	ElementType    string            `json:"dtype"`
	OldElementType string            `json:"torch_dtype"`
}

// parseConfig reads a config.json, and checks it.
func parseConfig(text []byte) (c config, err error) {
	if err := json.Unmarshal(text, &c); err != nil {
		return c, err
	}
	read, supported := architectures()[c.Type]
	if !supported {
		return c, fmt.Errorf("model_type %q is not supported, only %s", c.Type, keysOf(architectures()))
	}
	c.architecture, err = read(text)
	switch {
	case err != nil:
		return c, err
	case c.maxTokens < MinTokens:
		return c, errSize
	case c.writer != nil && c.declaresHead():
		return c, fmt.Errorf("a %s model grades by the words that it writes, and this one has a classifier in their place",
			c.Type)
	}
	return c, nil
}

func (c config) declaresHead() bool {
	return slices.ContainsFunc(c.Architectures, func(class string) bool {
		return strings.HasSuffix(class, classifierClass)
	})
}

// classifierClass ends the name of a class in Transformers.
const classifierClass = "ForSequenceClassification"

func (c config) isBF16() bool { return cmp.Or(c.ElementType, c.OldElementType) == "bfloat16" }

func keysOf[V any](m map[string]V) string { return strings.Join(slices.Sorted(maps.Keys(m)), ", ") }

var errSize = errors.New("a size of the model is out of range")

func checkSizes(layers int, others ...int) error {
	if layers < 1 || layers > maxLayers || slices.Min(others) < 1 || slices.Max(others) > maxSize {
		return errSize
	}
	return nil
}

// checkHeads names the two keys.
func checkHeads(hiddenKey string, hidden int, headsKey string, heads int) error {
	if heads > 0 && hidden%heads != 0 {
		return fmt.Errorf("%s %d is not a multiple of %s %d", hiddenKey, hidden, headsKey, heads)
	}
	return nil
}

func checkRates(rates ...float32) error {
	if slices.Min(rates) < 0 || slices.Max(rates) >= 1 {
		return errors.New("a dropout rate is not between 0 and 1")
	}
	return nil
}

func checkEps(key string, eps float32) error {
	if eps < 0 {
		return fmt.Errorf("%s is negative", key)
	}
	return nil
}

// activations returns the functions by their names in Transformers.
func activations() map[string]compute.Function {
	return map[string]compute.Function{
		"gelu":              compute.GELU,
		"gelu_new":          compute.TanhGELU,
		"gelu_pytorch_tanh": compute.TanhGELU,
		"relu":              compute.ReLU,
		"silu":              compute.SiLU,
	}
}

func checkActivation(key, name string) error {
	if _, ok := activations()[name]; !ok {
		return fmt.Errorf("%s %q is not supported, only %s", key, name, keysOf(activations()))
	}
	return nil
}

// unsupported returns an error if a config has something that the architecture's blocks do not follow.
func unsupported(has bool, what string) error {
	if has {
		return fmt.Errorf("%s is not supported", what)
	}
	return nil
}
