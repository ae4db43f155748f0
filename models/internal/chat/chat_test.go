package chat

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"runexp/internal/hub"
	. "runexp/internal/testenv"
)

// expected is what tools/pipeline_fixtures.py saw in Transformers.
type expected struct {
	Message string
	Tokens  map[string]string
	Local   map[string]string // the whole text, by the template's file
	Hub     map[string]string // its checksum, by the model
}

const message = "{{ messages[0].content }}"

func framed(t *testing.T, template string, want expected) string {
	before, after, err := Frame(template, want.Tokens)
	Check(t, err)
	return before + want.Message + after
}

func TestTemplatesGiveWhatTransformersDoes(t *testing.T) {
	want := JSON[expected](t, "tokenizers", "chat", "expected.json")
	for file, text := range want.Local {
		t.Run(file, func(t *testing.T) {
			Equal(t, "text", framed(t, Read(t, Path("tokenizers", "chat", file)), want), text)
		})
	}
}

func TestARealTemplateGivesWhatTransformersDoes(t *testing.T) {
	want := JSON[expected](t, "tokenizers", "chat", "expected.json")
	for id, checksum := range want.Hub {
		NeedHub(t, id)
		repo := Must(hub.FromEnv().Resolve(t.Context(), id, ""))(t)
		var settings struct {
			Template string `json:"chat_template"`
		}
		Check(t, json.Unmarshal([]byte(Read(t, Must(repo.Fetch(t.Context(), "tokenizer_config.json"))(t))), &settings))
		Equal(t, id, fmt.Sprintf("%x", sha256.Sum256([]byte(framed(t, settings.Template, want)))), checksum)
	}
}

func TestABadTemplateIsRefusedWithTheReason(t *testing.T) {
	file := Write(t, filepath.Join(t.TempDir(), "other.jinja"), message)
	for template, want := range map[string]string{
		"":                                   "0 times",
		message + message:                    "2 times",
		"{{ messages[0].content | upper }}":  "unchanged",
		"{{ messages[0].content | tojson }}": "unchanged",
		message + "{{ messages[0].content | length }}":                                    "depends on the message",
		message + "{{ raise_exception('Needs a system turn.') }}":                         "fails: Needs a system turn.",
		message + "{% if true %}":                                                         "endif",
		message + "{{ 1 | nonesuch }}":                                                    "nonesuch",
		message + "{{ 1 % 0 }}":                                                           "fails",
		message + "{{ [1, 2] | random }}":                                                 "random",
		message + "{{ strftime_now('%s') }}":                                              "%s",
		message + "{{ 1 | tojson(sort_keys=true) }}":                                      "only the option indent",
		fmt.Sprintf("{%% include %q %%}", file):                                           "include",
		strings.Repeat(" ", maxTemplate) + message:                                        "bytes",
		"{% for i in range(1000000000000) %}{% endfor %}":                                 "does not end",
		"{% macro f() %}{{ f() }}{{ f() }}{% endmacro %}{{ f() }}":                        "does not end",
		"{% for i in [1] recursive %}{{ loop([1]) }}{% endfor %}":                         "does not end",
		strings.Repeat("{% for i in range(99) %}", 9) + strings.Repeat("{% endfor %}", 9): "does not end",
	} {
		_, _, err := Frame(template, nil)
		Fails(t, err, want)
	}
}

// A template that is cut short anywhere gives a frame or an error. It neither panics nor hangs.
func TestEveryStartOfATemplateEnds(t *testing.T) {
	Slow(t)
	for _, file := range Must(filepath.Glob(Path("tokenizers", "chat", "*.jinja")))(t) {
		template := Read(t, file)
		for n := range len(template) {
			_, _, _ = Frame(template[:n], nil)
		}
	}
}
