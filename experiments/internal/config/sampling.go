package config

import (
	"cmp"
	"fmt"

	"runexp/sampling"
)

func budget(value any) (sampling.Budget, error) {
	if s, ok := value.(string); ok {
		return sampling.ParseBudget(s)
	}
	if _, ok := value.(int64); !ok {
		const advice = `write a share such as "10%", or a whole number of answers`
		return sampling.Budget{}, fmt.Errorf("%s is not a budget; %s", show(value), advice)
	}
	return sampling.ParseBudget(fmt.Sprint(value))
}

func shape(value any) (sampling.Shape, error) { return sampling.ParseShape(fmt.Sprint(value)) }

func readSampling(r *reader, v *Variant) {
	readStrategies(r, v)
	v.Rounds = cmp.Or(one(r, "sampling.rounds", whole(1, 1000)), 4)
	v.Candidates = cmp.Or(one(r, "sampling.candidates", whole(1, 1<<20)), sampling.DefaultCandidates)
	v.Budgets = list(r, "sampling.budgets", budget)
	v.SampleSeed = one(r, "sampling.seed", optional(seed))
	v.Shapes = map[string]sampling.Shapes{}
	sets, tables := r.children("sampling.shapes")
	for i, set := range sets {
		v.Shapes[set] = sampling.Shapes{
			"q2s": readShapes(r, tables[i]+".q2s"),
			"q2a": readShapes(r, tables[i]+".q2a"),
		}
	}
}

func readShapes(r *reader, table string) map[sampling.Budget]sampling.Shape {
	shapes := map[sampling.Budget]sampling.Shape{}
	names, keys := r.children(table)
	for i, key := range keys {
		b, err := sampling.ParseBudget(names[i])
		s := one(r, key, shape)
		total := fmt.Sprint(s.Questions * s.Each)
		switch label := b.String(); {
		case err != nil:
			r.fail(key, "%w", err)
		case b.IsTime():
			r.fail(key, "a shape fixes a number of answers, and a budget of time does not; give it a share or a count")
		case label[len(label)-1] != '%' && label != total:
			r.fail(key, "the shape has %s answers, not %s", total, label)
		}
		shapes[b] = s
	}
	return shapes
}

// A Rule says how a validation set picks among a grid's runs and their epochs.
type Rule string

// The rules.
const (
	ByLoss    Rule = "loss"
	ByMacroF1 Rule = "macro_f1"
	Last      Rule = "last" // the lowest loss after a run's last epoch
	NoRule    Rule = "none" // there is one run, and no validation set
)

// counts are the exact sizes of a data set's validation sets.
type counts struct{ ua, uq *sampling.Counts }

func readValidation(r *reader, v *Variant) {
	v.validation = sampling.Validation{
		Seed:  one(r, "validation.seed", seed),
		Share: one(r, "validation.share", upToHalf()),
	}
	v.Select = Rule(cmp.Or(one(r, "validation.select", choice("loss", "macro_f1", "last", "none")), "loss"))
	v.counts = map[string]counts{}
	sets, tables := r.children("validation.counts")
	for i, set := range sets {
		// "none" takes back counts that a config inherits.
		if r.entries.has(tables[i]) {
			one(r, tables[i], choice("none"))
			continue
		}
		v.counts[set] = counts{readCounts(r, tables[i]+".ua"), readCounts(r, tables[i]+".uq")}
	}
}

func readCounts(r *reader, table string) *sampling.Counts {
	names, keys := r.children(table)
	if len(names) == 0 {
		return nil
	}
	c := &sampling.Counts{Labels: map[string]int{}}
	for i, key := range keys {
		n := one(r, key, whole(0, 1<<30))
		switch names[i] {
		case "questions":
			c.Questions = n
		case "references":
			c.References = n
		default:
			c.Labels[names[i]] = n
		}
	}
	return c
}
