package instant

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"runexp/grader"
	. "runexp/internal/testenv"
	"runexp/train"
)

// addModules makes an encoder's folder ask for the first token's state.
func addModules(t *testing.T, dir string) {
	Check(t, os.CopyFS(dir, os.DirFS(Path("sentence-encoders", "cls"))))
}

func TestAnEncodersModulesRenameItsRunsAndStoredOnesKeepTheirNames(t *testing.T) {
	s := tinySpec(t, nil)
	encoder := Copy(t, "tiny-bert")
	s.Options.(*Options).Embeddings = place(encoder)
	r := resources(t) // with one experiment's pins
	identity := func(need grader.Need) []any {
		r.Need = need
		l := Must(Kind().New(s))(t).(*learner)
		Check(t, l.Open(t.Context(), r))
		return l.Identity()
	}
	plain := identity(grader.NeedWeights)
	addModules(t, encoder)
	Equal(t, "in a report", identity(grader.NeedPin), plain)
	renamed := identity(grader.NeedWeights)
	Equal(t, "a new run has the old name", reflect.DeepEqual(renamed, plain), false)
	Equal(t, "in the next run", identity(grader.NeedWeights), renamed)
	Equal(t, "in the next report", identity(grader.NeedPin), renamed)
}

func TestAnExportReadsWithItsEncoderAsItDidWhenItWasSaved(t *testing.T) {
	s := tinySpec(t, nil)
	encoder := Copy(t, "tiny-bert")
	s.Options.(*Options).Embeddings = place(encoder)
	sample := graded(question("bulb", "a gap"), "correct", "the path is open")
	answers := []grader.Answer{{Question: sample[0].Question, Text: "there is a gap"}}
	var exports []*grader.Export
	var want [][]grader.Prediction
	save := func() {
		dir := t.TempDir()
		m := fit(t, open(t, s), sample)
		Check(t, m.Save(dir))
		exports = append(exports, Must(ReadExport(dir))(t))
		want = append(want, Must(m.Predict(t.Context(), answers))(t))
	}
	save()
	addModules(t, encoder)
	save()
	Equal(t, "the pooling makes no difference", reflect.DeepEqual(want[0], want[1]), false)
	for i, e := range exports {
		m := Must(e.Fit(t.Context(), resources(t), train.Auto, sample))(t)
		Equal(t, "predictions", Must(m.Predict(t.Context(), answers))(t), want[i])
	}

	Write(t, filepath.Join(encoder, "1_Pooling", "config.json"), `{"pooling_mode": "max"}`)
	Fails(t, Err(exports[1].Fit(t.Context(), resources(t), train.Auto, sample)), "is no longer the model")
}
