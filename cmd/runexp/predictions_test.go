package main

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"runexp/internal/lists"
	"runexp/internal/sheet"
	. "runexp/internal/testenv"
)

// cellOf returns the columns and values that name a row's cell and test set, as rows takes them.
func cellOf(row map[string]string) (having []string) {
	for _, name := range strings.Fields("variant dataset split selection strategy budget seed train_dataset") {
		having = append(having, name, row[name])
	}
	return having
}

func TestScikitLearnGetsTheResultsFromThePredictions(t *testing.T) {
	out := t.TempDir()
	config := Path("predictions", "mixed.toml")
	runexp(t, 0, config, "--out", out)
	results := Read(t, out, "mixed", "results.csv")
	predictions := runexp(t, 0, "predictions", config, "--out", out).stdout
	for _, want := range rows(t, Read(t, Path("predictions", "sklearn.csv"))) {
		ours := rows(t, results, append(cellOf(want), "metric", want["metric"])...)[0]
		if math.Abs(number(t, ours["value"])-number(t, want["value"])) > 1e-5 {
			t.Errorf("results.csv has %v, and scikit-learn gives %v", ours, want["value"])
		}
	}
	counted := 0
	for _, want := range rows(t, results, "metric", "accuracy") {
		answers := rows(t, predictions, cellOf(want)...)
		right := lists.Filter(answers, func(a map[string]string) bool { return a["gold"] == a["prediction"] })
		Equal(t, "accuracy", float64(len(right))/float64(len(answers)), number(t, want["value"]))
		counted += len(answers)
	}
	Equal(t, "rows", len(rows(t, predictions)), counted)

	path := filepath.Join(out, "predictions.parquet")
	runexp(t, 0, "predictions", config, "--out", out, "-o", path)
	Equal(t, `an ensemble's seed is "all"`, parquetTypes(t, path, "seed"), []parquet.Kind{parquet.ByteArray})
}

func parquetTypes(t *testing.T, path string, columns ...string) (kinds []parquet.Kind) {
	t.Helper()
	content := strings.NewReader(Read(t, path))
	schema := Must(parquet.OpenFile(content, content.Size()))(t).Schema()
	for _, name := range columns {
		column, _ := schema.Lookup(name)
		kinds = append(kinds, column.Node.Type().Kind())
	}
	return kinds
}

func TestPredictionsComeFromABundleAndAsParquet(t *testing.T) {
	p := newProject(t)
	sets := oneCell("train.epochs=1")
	p.do(0, "", sets...)
	plain := p.do(0, "predictions", sets...).stdout
	Has(t, plain, "variant,dataset,split,selection,strategy,budget,seed,question_id,answer_id,gold,prediction,p_")
	first := rows(t, p.do(0, "predictions --text", sets...).stdout)[0]
	sampled := rows(t, p.do(0, "sample --text", sets...).stdout, "answer_id", first["answer_id"])[0]
	Equal(t, "texts", []string{first["question"], first["answer"]}, []string{sampled["question"], sampled["answer"]})
	total := number(t, first["p_correct"]) + number(t, first["p_incorrect"]) + number(t, first["p_contradictory"])
	Equal(t, "the probabilities sum to 1", math.Abs(total-1) < 1e-5, true)

	path := filepath.Join(t.TempDir(), "predictions.parquet")
	p.do(0, "predictions -o "+path, sets...)
	read := Must(sheet.Open(path, func([]string) error { return nil }))(t)
	Equal(t, "header", strings.Join(read.Header, ","), strings.Split(plain, "\n")[0])
	Equal(t, "rows", len(read.Rows), len(rows(t, plain)))
	Equal(t, "types", parquetTypes(t, path, "seed", "question_seen", "p_correct", "budget"),
		[]parquet.Kind{parquet.Int64, parquet.Boolean, parquet.Double, parquet.ByteArray})
	for _, name := range []string{"seed", "question_seen"} {
		column := slices.Index(read.Header, name)
		for i, want := range rows(t, plain) {
			Equal(t, name, read.Rows[i][column], want[name])
		}
	}

	bundle := strings.TrimSpace(p.do(0, "bundle --text", sets...).stdout)
	Equal(t, "from a bundle", runexp(t, 0, "predictions", bundle).stdout, plain)
	Has(t, p.do(0, "predictions", append(sets, "seeds=[1, 2]")...).stderr, "2 test scores are missing")
}
