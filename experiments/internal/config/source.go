package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

const defaults = "fewshot.toml"

// A source is the entries of a config and of all that it extends.
type source struct {
	entries
	variants  []string          // in the order of their first mention
	mentioned map[string]string // the file of each variant's first mention
	history   []entry           // of every layer, the replaced ones too
	values    int               // that have been set, an empty variant counting as one
	layers    int
}

// readSource lays a file over the defaults, and the overrides over that.
func readSource(f file, overrides []string) (*source, error) {
	s := &source{entries: entries{}, mentioned: map[string]string{}}
	if err := s.addFile(file{path: defaults, embedded: true}, nil); err != nil {
		return nil, err
	}
	s.remove("predict") // only the thesis is read exactly
	before := s.values
	if err := s.addFile(f, nil); err != nil {
		return nil, err
	}
	if s.values == before {
		return nil, fmt.Errorf(`%s sets no key; for the thesis's whole experiment, write extends = "fewshot" in it`, f)
	}
	for _, override := range overrides {
		if err := s.addOverride(override); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// lay adds a decoded file.
func (s *source) lay(table map[string]any, meta toml.MetaData, from origin) {
	s.layers++
	from.layer = s.layers
	for _, key := range meta.Keys() {
		isVariant := len(key) > 1 && key[0] == "variants"
		if isVariant && s.mentioned[key[1]] == "" {
			s.mentioned[key[1]] = from.name
			s.variants = append(s.variants, key[1])
		}
		if isVariant || key[0] != "extends" && meta.Type(key...) != "Hash" {
			s.values++
		}
	}
	s.add(table, nil, from)
	s.remember(table, from)
}

// addFile adds what f extends, and then f. The chain is the files that extend f.
func (s *source) addFile(f file, chain []string) error {
	const maxChain = 32
	circular := slices.Contains(chain, f.String())
	chain = append(chain, f.String())
	if circular || len(chain) > maxChain {
		return fmt.Errorf("extends goes in a circle: %s", strings.Join(chain, " → "))
	}
	content, err := f.read()
	if err != nil {
		return err
	}
	var table map[string]any
	meta, err := toml.Decode(string(content), &table)
	if err != nil {
		return fmt.Errorf("%s: %s", f, withoutPrefix(err))
	}
	var parents []string
	if value, ok := table["extends"]; ok {
		parents, err = texts(value)
		if err != nil {
			return fmt.Errorf("%s: extends %w", f, err)
		}
	}
	for _, name := range parents {
		if err := s.addFile(f.parent(name), chain); err != nil {
			return fmt.Errorf("%s extends %w", f, err)
		}
	}
	delete(table, "extends")
	s.lay(table, meta, origin{name: f.String(), dir: filepath.Dir(f.path)})
	return nil
}

// addOverride adds one --set. A shell strips the quotes of name="x", so a value
// that is not TOML, and is no list or table, is taken as text.
func (s *source) addOverride(text string) error {
	key, value, ok := strings.Cut(text, "=")
	if !ok {
		return fmt.Errorf("--set %s: write section.key=VALUE", text)
	}
	value = strings.TrimSpace(value)
	var table map[string]any
	meta, err := toml.Decode(text, &table)
	if err != nil && value != "" && !strings.ContainsAny(value[:1], `[{"'`) {
		quoted, _ := toml.Marshal(value)
		meta, err = toml.Decode(key+"="+string(quoted), &table)
	}
	if err != nil {
		return fmt.Errorf(`--set %s: %s; text in a list needs quotes that the shell keeps, as in 'key=["a"]'`,
			text, withoutPrefix(err))
	}
	s.lay(table, meta, origin{name: "--set", dir: "."})
	return nil
}

func withoutPrefix(err error) string { return strings.TrimPrefix(err.Error(), "toml: ") }

// variantEntries returns a variant's own entries, under the keys that they override.
func (s *source) variantEntries(table string) entries {
	own := entries{}
	for _, key := range s.keysIn(table) {
		e := s.entries[key]
		e.path = e.path[2:]
		e.origin.name += ", " + table
		own[e.path.String()] = e
	}
	return own
}

// Resolved returns the config as one file, with the defaults, all that it extends and every override in it.
// Paths stay as they were written, and fitted costs stand in the place of their file.
func (c *Config) Resolved() string {
	var text strings.Builder
	write := func(e entries) {
		for _, key := range slices.Sorted(maps.Keys(e)) {
			text.WriteString(e[key].line())
		}
	}
	base := maps.Clone(c.source.entries)
	base.remove("variants")
	c.Cost.resolve(base)
	write(base)
	for _, name := range c.source.variants {
		table := toml.Key{"variants", name}.String()
		if !c.source.has(table) { // else it has been taken back
			fmt.Fprintf(&text, "\n[%s]\n", table)
			write(c.source.variantEntries(table))
		}
	}
	return text.String()
}
