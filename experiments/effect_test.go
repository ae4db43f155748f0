package experiments

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/experiments/internal/config"
	"runexp/experiments/internal/plan"
	"runexp/grader"
	"runexp/grader/kinds"
	"runexp/internal/lists"
	. "runexp/internal/testenv"
)

// kindBases returns the keys that make each kind of grader the config's.
func kindBases(cases map[string]keyCase) map[string][]string {
	return map[string][]string{
		"crossencoder": nil,
		"instant":      cases["instant.prior"].base,
		"features":     cases["features.l2"].base,
		"embedding":    cases["embedding.penalty"].base,
		"lstm":         cases["lstm.hidden"].base,
		"llm":          cases["llm.model"].base,
		"majority":     {"model.kind=majority"},
		"overlap":      {"model.kind=overlap"},
		"predictions":  cases["model.predictions"].base,
	}
}

// isPassedOver reports whether a key leaves the names of a base as they are, with no refusal and no note.
func isPassedOver(t *testing.T, base, before []string, key, value string) bool {
	key = strings.TrimSuffix(key, ".NAME")
	names, notes, err := planned(t, append(slices.Clone(base), key+"="+value)...)
	return err == nil && !strings.Contains(notes, key) && slices.Equal(names, before)
}

func TestEveryKeyTakesEffectOnEveryKindOrIsAccountedFor(t *testing.T) {
	Slow(t)
	cases := keyCases(t)
	bases := kindBases(cases)
	namesNoKind := func(set string) bool { return !strings.HasPrefix(set, "model.") }
	for _, kind := range kinds.All() {
		own, listed := bases[kind.Name]
		Equal(t, kind.Name+" is listed", listed, true)
		names := map[string][]string{} // by base
		for key, c := range cases {
			if slices.Contains([]string{"model.kind", "model.baseline", "model.predictions"}, key) {
				continue
			}
			base := slices.Concat(lists.Filter(c.base, namesNoKind), own)
			id := fmt.Sprint(base)
			if names[id] == nil {
				names[id], _, _ = planned(t, base...) // none if the kind refuses it, as a baseline does active learning
			}
			if names[id] != nil && isPassedOver(t, base, names[id], key, c.value) {
				t.Errorf("%s: %s = %s is passed over", kind.Name, key, c.value)
			}
		}
	}
}

// mohlerFolder has 13 assignments of one question. The graders "me" and "other" differ by 1 point in 5.
func mohlerFolder(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "texas")
	files := map[string]string{}
	for q := 1; q <= 13; q++ {
		id := fmt.Sprint(q, ".1")
		factor := 1
		if q == 11 || q == 12 {
			factor = 2
		}
		files["docs/files"] += id + "\n"
		files["raw/questions"] += id + " Why " + id + "?\n"
		files["raw/answers"] += id + " So.\n"
		for i := range 10 {
			files["raw/"+id] += fmt.Sprintf("%s Since %s and %d\n", id, id, i)
			files["scores/"+id+"/me"] += fmt.Sprintln(factor * (i % 5))
			files["scores/"+id+"/other"] += fmt.Sprintln(factor * (i%5 + 1))
			files["scores/"+id+"/ave"] += fmt.Sprint(i%5, ".5\n")
		}
	}
	for name, text := range files {
		Write(t, filepath.Join(dir, "data", name), text)
	}
	return filepath.ToSlash(dir)
}

// semevalFolder has 10 questions of our own in SemEval's layout, the first with a given text.
func semevalFolder(t *testing.T, name, first string) string {
	dir := filepath.Join(t.TempDir(), name)
	for q := range 10 {
		text := fmt.Sprintf("Why %s %d?", name, q)
		id := fmt.Sprint(name, q)
		if q == 0 && first != "" {
			id, text, _ = strings.Cut(first, "|")
		}
		xml := fmt.Sprintf(`<question id=%q module="m"><questionText>%s</questionText><referenceAnswers>`+
			`<referenceAnswer>So.</referenceAnswer><referenceAnswer>Thus.</referenceAnswer></referenceAnswers>`+
			`<studentAnswers>`, id, text)
		for i := range 12 {
			label := []string{"correct", "incorrect", "contradictory"}[i%3]
			xml += fmt.Sprintf(`<studentAnswer id="%s.%d" accuracy=%q>Since %[1]s %[2]d</studentAnswer>`, id, i, label)
		}
		Write(t, filepath.Join(dir, "training", "3way", "beetle", id+".xml"), xml+"</studentAnswers></question>")
	}
	return filepath.ToSlash(dir)
}

func TestEveryKeyOfTheDataTakesEffectOnEveryKindOfDataOrIsRefused(t *testing.T) {
	cases := keyCases(t)
	values := map[string]string{"data.encoding": "windows-1252", "data.keep_zeros": "true", "data.questions": "none.csv"}
	for _, key := range Must(tiny(t).openStored(t.Context(), true))(t).Config.Keys() {
		if strings.HasPrefix(key, "data.columns.") {
			values[key] = "nonsense"
		}
	}
	for _, key := range []string{
		"data.graded", "data.labels", "data.scale", "data.scales.NAME", "data.test_share", "data.split_seed", "data.folds",
		"data.tests", "data.score_on", "data.max_train", "data.max_test", "train.scores",
	} {
		values[key] = cases[key].value
	}
	sheet := cases["data.sets"].value
	for _, set := range []string{"sample", sheet, mohlerFolder(t), semevalFolder(t, "course", "")} {
		base := []string{"data.sets=" + set, "sampling.budgets=100%"}
		before := predictionNames(t, base...)
		for key, value := range values {
			readsTheSame := set == sheet && (key == "data.encoding" || key == "data.keep_zeros") // it is ASCII, and no export
			if !readsTheSame && isPassedOver(t, base, before, key, value) {
				t.Errorf("%s: %s = %s is passed over", filepath.Base(set), key, value)
			}
		}
	}
}

func TestOneOfMohlersGradersCanBeChosen(t *testing.T) {
	base := []string{"data.sets=" + mohlerFolder(t), "model.kind=majority"}
	for annotator, want := range map[string][]any{
		"me":    {"texas-mohler-me", 260.0},
		"other": {"texas-mohler-other", 390.0},
		"ave":   {"texas-mohler", 325.0},
	} {
		e := Must(tiny(t, append(base, "sampling.budgets=24", "data.columns.grade="+annotator)...).
			open(t.Context(), access{models: grader.NeedShape}))(t)
		total := 0.0
		for _, a := range e.Corpora[0].All() {
			total += a.Score
		}
		Equal(t, annotator, []any{e.Corpora[0].Name, total}, want)
	}
	_, _, err := planned(t, append(base, "data.columns.grade=nonsense")...)
	Fails(t, err, `--set: data.columns.grade: must be "me", "other" or "ave" for Mohler's data, not "nonsense"`)
}

func TestAnIdleKeyIsRefusedUnlessItIsAnotherGradersOrWasMadeIdleLater(t *testing.T) {
	open := func(text string, sets ...string) (string, error) {
		c := tiny(t)
		c.Config = Write(t, filepath.Join(t.TempDir(), "c.toml"), "extends = 'quickstart'\nmodel.kind = 'features'\n"+text)
		c.Overrides = append([]string{"sampling.budgets=24"}, sets...)
		notes := noted(&c)
		_, err := c.open(t.Context(), access{models: grader.NeedShape})
		return notes.String(), err
	}
	Equal(t, "notes on inherited keys", Must(open(""))(t), "")
	Has(t, Must(open("train.epochs = 7\nlstm.hidden = 8"))(t),
		"c.toml: lstm.hidden, train.epochs: for another kind of grader, and of no effect on features")
	Has(t, Must(open("validation.select = 'last'\nstore.keep_weights = true\nreport.tensorboard = true"))(t),
		"c.toml: report.tensorboard, store.keep_weights, validation.select: for another kind of grader")
	Has(t, Must(open("", "seeds=50"))(t), "seeds = 50 is one seed")
	rounds := "sampling.rounds = 2\n"
	_, err := open(rounds)
	Fails(t, err, "c.toml: sampling.rounds: has no effect")
	Equal(t, "notes, if one variant needs it",
		Must(open(rounds+"variants.a = {}\nvariants.b.sampling.strategies = 'margin'"))(t), "")
	Has(t, Must(open(rounds+"sampling.strategies = 'margin'", "sampling.strategies=q2s"))(t), "rounds: has no effect")
	Has(t, Must(open("seeds = 50"))(t), `seeds = 50 is one seed; for 50 of them, write seeds = "1-50"`)
}

// byFirstRules gives a command's store a manifest from before any correction.
func byFirstRules(t *testing.T, c command) {
	e := Must(c.openStored(t.Context(), true))(t)
	e.Rules = plan.FirstRules
	Check(t, e.Pin(t.Context(), func() error { return nil }))
}

func TestAStoredConfigOpensThoughItHasAnIdleKey(t *testing.T) {
	c := tiny(t, "model.kind=majority", "sampling.budgets=24")
	Check(t, c.run(t.Context()))
	byFirstRules(t, c)
	c.Overrides = append(c.Overrides, "data.test_share=0.3")
	Check(t, report(t.Context(), c))
	Fails(t, c.run(t.Context()), "data.test_share: has no effect")
	_, err := config.Parse("a bundle's", "data.test_share = 0.3", nil, kinds.All())
	Check(t, err)
}

func TestARestoredConfigRunsThoughItHasAnIdleKey(t *testing.T) {
	c := tiny(t)
	c.Config = Write(t, filepath.Join(t.TempDir(), config.RestoredFile),
		"extends = 'quickstart'\nmodel.kind = 'majority'\ndata.test_share = 0.3")
	c.Overrides = []string{"sampling.budgets=24"}
	notes := noted(&c)
	Check(t, c.run(t.Context()))
	Has(t, notes.String(), "data.test_share: has no effect")
}

func TestARestoredStoreKeepsTheMeanScoresThatItRanOn(t *testing.T) {
	c := tiny(t, "data.sets="+mohlerFolder(t), "model.kind=majority", "sampling.budgets=24")
	mean := Must(c.openStored(t.Context(), true))(t).Corpora[0].DataID
	c.Overrides = append(c.Overrides, "data.columns.grade=me")
	e := Must(c.openStored(t.Context(), true))(t)
	e.Manifest.Data[e.DataKeys()[0]] = []string{mean}
	Check(t, e.Store.PutManifest(e.Config.Name, &e.Manifest.Manifest))
	Equal(t, "the data", Must(c.openStored(t.Context(), true))(t).Corpora[0].DataID, mean)
}
