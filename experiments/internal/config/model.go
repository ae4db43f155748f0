package config

import (
	"cmp"
	"os"
	"reflect"
	"slices"

	"github.com/BurntSushi/toml"

	"runexp/grader"
)

// This file reads which grader a variant has.

func nliClass() parser[string] { return choice("entailment", "contradiction", "neutral") }

func readModel(r *reader) grader.Model {
	return grader.Model{
		Place:       modelPlace(r, "model.name", one(r, "model.name", nonEmpty)),
		Revision:    one(r, "model.revision", text),
		Classes:     table(r, "model.classes", nliClass()),
		Words:       table(r, "model.words", nonEmpty),
		Predictions: readPath(r, "model.predictions"),
	}
}

// modelPlace takes a key's value for a folder if there is one, and else for a hub id.
func modelPlace(r *reader, key, name string) grader.Place {
	folder := relative(r.entries[key].origin.dir, name)
	if _, err := os.Stat(folder); err == nil {
		return grader.Place{Written: name, Resolved: folder}
	}
	return grader.Place{Written: name, Resolved: name}
}

func (r *reader) kindNames() (names []string) {
	for _, kind := range r.kinds {
		names = append(names, kind.Name)
	}
	return names
}

// kindAlias is another name for model.kind.
const kindAlias = "model.baseline"

// readKind takes model.predictions to mean the kind that learned elsewhere.
func readKind(r *reader) grader.Kind {
	names := r.kindNames()
	name := one(r, "model.kind", choice(names...))
	implied := one(r, kindAlias, choice(names...))
	if one(r, "model.predictions", text) != "" {
		if implied != "" {
			r.fail(kindAlias, "a variant is a baseline or a file of predictions, not both")
		}
		implied = names[slices.IndexFunc(r.kinds, func(k grader.Kind) bool { return k.External })]
	}
	if name != "" && implied != "" && name != implied {
		r.fail("model.kind", "is %q, but %s or model.predictions makes it %q", name, kindAlias, implied)
	}
	return r.kinds[max(0, slices.Index(names, cmp.Or(name, implied)))]
}

// chooses reports whether a kind can choose the samples of others.
func chooses(kind grader.Kind) bool {
	var defaults any
	if kind.Options != nil {
		defaults = kind.Options()
	}
	_, ok := kind.Prototype(defaults).(grader.Chooser)
	return ok
}

// readOptions decodes the table that has a kind's name over the kind's defaults.
func readOptions(r *reader, kind grader.Kind) any {
	if kind.Options == nil {
		return nil
	}
	options := kind.Options()
	values := reflect.ValueOf(options).Elem()
	for _, field := range reflect.VisibleFields(values.Type()) {
		name := field.Tag.Get("toml")
		if name == "" {
			continue // it is no key, or else an embedded struct whose own fields follow
		}
		value := values.FieldByIndex(field.Index)
		key := kind.Name + "." + name
		switch target := value.Addr().Interface().(type) {
		case *grader.Place:
			if model := one(r, key, nonEmpty); model != "" {
				*target = modelPlace(r, key, model)
			}
		case *[]grader.Place:
			for _, model := range one(r, key, texts) {
				*target = append(*target, modelPlace(r, key, model))
			}
		default:
			one(r, key, func(given any) (any, error) {
				if _, err := toml.Decode(entry{path: toml.Key{name}, value: given}.line(), options); err != nil {
					return nil, wrongType(given, field.Type)
				}
				return given, nil
			})
		}
	}
	return options
}
