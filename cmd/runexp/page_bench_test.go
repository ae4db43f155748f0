package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"runexp/data"
	"runexp/internal/sheet"
	. "runexp/internal/testenv"
)

// timedKey presses Enter after a score. It gives the milliseconds until a frame shows the next answer, and until
// one shows what the machine makes of that answer once it has learned from the grade.
const timedKey = `(async () => {
	const { state } = await import("./state.js");
	const frame = () => new Promise(requestAnimationFrame);
	const shown = () => document.querySelector("[data-key]").dataset.key;
	const before = shown();
	const hand = state.status.total.hand;
	const start = performance.now();
	document.querySelector("main").dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
	do { await frame(); } while (shown() === before);
	const next = performance.now() - start;
	const current = () => state.status.questions.find((q) => q.key === document.querySelector("select").value);
	while (state.status.total.hand === hand || current().behind) {
		await frame();
	}
	const learned = state.status.revision;
	while (!(state.revision >= learned)) {
		await frame();
	}
	return [next, performance.now() - start];
})()`

// BenchmarkThePage spreads SciEntsBank's training answers over ten of its questions, and repeats them to make a class.
// The first time, the usual models take minutes to read them.
func BenchmarkThePage(b *testing.B) {
	NeedCorpus(b)
	NeedHub(b, Small)
	corpus := Must(data.Load(b.Context(), "scientsbank", nil))(b)[0]
	ids, _ := data.ByQuestion(corpus.Train)
	for _, size := range []int{5000, 50_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			var rows [][]string
			for i := range size {
				n := i % len(corpus.Train)
				q := corpus.Questions[ids[n%10]]
				rows = append(rows, []string{fmt.Sprint("s", i/10), q.Text, q.References[0].Text, corpus.Train[n].Text})
			}
			path := filepath.Join(b.TempDir(), "class.csv")
			Check(b, sheet.Output{Path: path}.Write([]string{"student", "question", "reference", "answer"}, rows))
			s := startServing(b, "", nil, path)
			page := openBrowser(b, s.address)
			page.startGrading()
			for s.status().Machine.Task != "" {
				time.Sleep(time.Second)
			}
			var next, suggested []float64
			for b.Loop() {
				page.enter(fmt.Sprint(len(next) % 3))
				times := evaluate[[]float64](page, timedKey)
				next = append(next, times[0])
				suggested = append(suggested, times[1])
			}
			percentile := func(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)*95/100] }
			b.ReportMetric(percentile(next), "ms-to-next-p95")
			b.ReportMetric(percentile(suggested), "ms-to-suggestion-p95")
		})
	}
}
