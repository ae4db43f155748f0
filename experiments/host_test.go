package experiments

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

// BenchmarkTheHostsShareOfTable7 runs the thesis's sweep from 1 to 10% on a stand-in for an H100, whose kernels return
// at once. It says nothing of a GPU's speed. `make bench-host` runs it.
func BenchmarkTheHostsShareOfTable7(b *testing.B) {
	NeedStandIn(b)
	NeedCorpus(b)
	NeedHub(b, "FacebookAI/roberta-large-mnli")
	traffic := filepath.Join(b.TempDir(), "traffic")
	b.Setenv("STANDIN_IDLE", traffic)
	b.Setenv("STANDIN_MEGABYTES", "81000")
	o := Options{Config: "fewshot", Device: "cuda", Overrides: []string{`sampling.budgets=["1%", "2%", "5%", "10%"]`}}
	o.Out = b.TempDir()
	Check(b, Fetch(b.Context(), o))
	before := bytesWritten(b)
	for b.Loop() {
		o.Out = b.TempDir()
		Check(b, newCommand(o).run(b.Context()))
	}
	var up, down, launches float64
	Must(fmt.Sscan(Read(b, traffic), &up, &down, &launches))(b)
	for unit, total := range map[string]float64{
		"MB-to-disk": bytesWritten(b) - before, "MB-up": up, "MB-down": down, "million-launches": launches,
	} {
		b.ReportMetric(total/1e6/float64(b.N), unit)
	}
}

func bytesWritten(b *testing.B) (n float64) {
	_, rest, _ := strings.Cut(Read(b, "/proc/self/io"), "wchar:")
	Must(fmt.Sscan(rest, &n))(b)
	return n
}
