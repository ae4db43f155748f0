package devices

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"runexp/internal/compute"
	. "runexp/internal/testenv"
)

func TestCUDAOpeningACardTriesEveryKernel(t *testing.T) {
	NeedStandIn(t)
	var source strings.Builder
	for _, path := range Must(filepath.Glob("../compute/cuda/kernels/*.cu"))(t) {
		source.WriteString(Read(t, path))
	}
	kernels := regexp.MustCompile(`(?m)^KERNEL\((\w+)\)`).FindAllStringSubmatch(source.String(), -1)
	Equal(t, "found the kernels", len(kernels) > 30, true)

	// Each precision has no use for one kernel.
	for p, unused := range map[compute.Precision]string{compute.FP32: "round_weights", compute.BF16: "widen_weights"} {
		path := filepath.Join(t.TempDir(), "log")
		t.Setenv("STANDIN_LOG", path)
		Must(Open("cuda", p, t.Errorf))(t).Close()
		log := "\n" + Read(t, path)
		var untried []string
		for _, kernel := range kernels {
			if !strings.Contains(log, "\n"+kernel[1]+"_"+string(p)+" ") {
				untried = append(untried, kernel[1])
			}
		}
		Equal(t, "kernels that were not launched in "+string(p), untried, []string{unused})
		t.Log(strings.Count(log, "_"+string(p)+" "), "launches in", p)
	}
}
