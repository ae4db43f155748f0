package chat

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/nikolalohinski/gonja/v2/builtins"
	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/nikolalohinski/gonja/v2/loaders"
)

// maxTemplate is in bytes. It bounds the depth of the parser's recursion. Real templates have under 20,000.
const maxTemplate = 200_000

// A halt ends a rendering by a panic. An error would not do, since gonja takes one for false in a condition.
type halt struct{ error }

// render does what Transformers' apply_chat_template does for one message.
func render(template string, tokens map[string]string, message string) (text string, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case halt:
			err = r.error
		default:
			err = fmt.Errorf("%v", r)
		}
	}()
	if len(template) > maxTemplate {
		return "", fmt.Errorf("it has more than %d bytes", maxTemplate)
	}
	parsed, err := parse(template)
	if err != nil {
		return "", err
	}
	variables := map[string]any{}
	for name, token := range tokens {
		variables[name] = token
	}
	variables["messages"] = []any{map[string]any{"role": "user", "content": message}}
	variables["add_generation_prompt"] = true
	variables["enable_thinking"] = false
	return parsed.ExecuteToString(exec.NewContext(variables))
}

func parse(template string) (*exec.Template, error) {
	const name = "/template"
	settings := config.New()
	settings.TrimBlocks = true
	settings.LeftStripBlocks = true
	loader, err := loaders.NewMemoryLoader(map[string]string{name: withoutNegativeIndexes(template, settings)})
	if err != nil {
		return nil, err
	}
	parsed, err := exec.NewTemplate(name, settings, loader, &exec.Environment{
		Context:           functions(),
		Filters:           filters(),
		Tests:             builtins.Tests,
		ControlStructures: statements(),
		Methods:           builtins.Methods,
	})
	if err != nil {
		// The outermost error only quotes the whole template.
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	return parsed, nil
}
