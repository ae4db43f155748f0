package models

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"runexp/internal/compute"
	"runexp/internal/compute/cuda"
	"runexp/internal/nn"
	. "runexp/internal/testenv"
)

// These tests count what one training step asks of a GPU, in the log of the stand-in for its driver.
// A launch is one of our kernels, or one call of cuBLAS. Its bytes are the device memory that it reads and writes, each
// counted once, so a real card's traffic will differ. After `make test-cuda`, this prints the counts by kernel:
//
//	tools=~/.cache/runexp/tools
//	RUNEXP_TEST_CUDA=standin CUDA_HOME= CUDA_PATH= LD_LIBRARY_PATH=$tools/standin/lib PYTHONPATH=$tools/cuda \
//		CGO_ENABLED=0 go test -v -run OfAStep ./models

const (
	robertaLarge = `{"model_type": "roberta", "vocab_size": 50265, "max_position_embeddings": 514, "type_vocab_size": 1,
		"pad_token_id": 1, "num_hidden_layers": 24,
		"hidden_size": 1024, "intermediate_size": 4096, "num_attention_heads": 16}`

	// narrowRoberta has a sixteenth of roberta-large's width, and so is small enough for the stand-in to run.
	narrowRoberta = `{"model_type": "roberta", "vocab_size": 256, "max_position_embeddings": 90, "type_vocab_size": 1,
		"pad_token_id": 1, "num_hidden_layers": 24,
		"hidden_size": 64, "intermediate_size": 256, "num_attention_heads": 1}`

	debertaLarge = `{"model_type": "deberta-v2", "vocab_size": 128100, "max_position_embeddings": 512,
		"relative_attention": true, "pos_att_type": "p2c|c2p", "share_att_key": true, "position_biased_input": false,
		"norm_rel_ebd": "layer_norm", "position_buckets": 256, "num_hidden_layers": 24,
		"hidden_size": 1024, "intermediate_size": 4096, "num_attention_heads": 16}`
)

// A stepCost is the sum of a step's lines in the log.
type stepCost struct {
	launches  int // of kernels and of products
	transfers int // copies and fills
	bytes     int
	byName    map[string]int
}

// measureStep trains on a window of examples of 88 tokens in bf16, with dropout and clipping. Unless run is set,
// the stand-in runs no kernel, and so cannot count the bytes.
func measureStep(t *testing.T, configText string, tuning nn.Tuning, examples int, run bool) stepCost {
	NeedStandIn(t)
	t.Setenv("STANDIN_DRY", "1")
	d := Must(Must(cuda.Find())(t).Open(0, compute.BF16))(t)
	defer d.Close()
	c := Must(parseConfig([]byte(configText)))(t)
	e := c.network(3, nil)
	e.Value = Must(d.Alloc(compute.Weight, e.Len))(t)
	learning := Must(nn.Learn(d, &e.Params, tuning))(t)
	zeros := func(n int) compute.Buffer { return Must(d.Alloc(compute.Float, n))(t) }
	n := learning.Grad.Len
	update := compute.AdamW{M: zeros(n), V: zeros(n), Live: []compute.Span{{Hi: n}}, Step: 1, Eps: 1e-8, MaxNorm: 1}
	loss := zeros(1)

	words := make([]int32, 88)
	for i := range words {
		words[i] = int32(i)
	}
	var batch compute.Batch
	batch.Reset()
	for i := range examples {
		batch.Add(words, c.firstPosition, len(words), 0, uint32(i))
	}
	graph := Must(nn.Build(d, &e.Params, batch.Tokens(), learning, e.forward))(t)
	step := func() {
		Check(t, graph.Accumulate(&batch, 1, loss))
		learning.Update(update)
		Check(t, d.Read(make([]float32, 1), loss))
	}
	step() // the first allocates

	log := filepath.Join(t.TempDir(), "log")
	t.Setenv("STANDIN_LOG", log)
	defer t.Setenv("STANDIN_LOG", "")
	if run {
		t.Setenv("STANDIN_DRY", "0")
	}
	step()
	return sumLog(t, Read(t, log))
}

func sumLog(t *testing.T, log string) stepCost {
	cost := stepCost{byName: map[string]int{}}
	for line := range strings.Lines(log) {
		name, bytes, _ := strings.Cut(strings.TrimSpace(line), " ")
		cost.byName[strings.TrimSuffix(name, "_bf16")]++
		cost.bytes += Must(strconv.Atoi(bytes))(t)
		if name == "copy" || name == "fill" {
			cost.transfers++
		} else {
			cost.launches++
		}
	}
	return cost
}

func (c stepCost) String() string {
	return fmt.Sprintf("%d launches, and %d copies and fills: %v", c.launches, c.transfers, c.byName)
}

func TestCUDALaunchesOfAStep(t *testing.T) {
	for _, c := range []struct {
		name, config string
		tuning       nn.Tuning
		most         int
	}{
		{name: "roberta-large", config: robertaLarge, most: 549},
		{name: "roberta-large with LoRA", config: robertaLarge, tuning: nn.Tuning{Rank: 8, Scale: 2}, most: 860},
		{name: "deberta-v3-large", config: debertaLarge, most: 1025},
	} {
		t.Run(c.name, func(t *testing.T) {
			cost := measureStep(t, c.config, c.tuning, 32, false)
			t.Log(cost)
			Equal(t, "layers of attention", cost.byName["attention"], 24)
			if cost.launches > c.most || cost.transfers > 12 {
				t.Errorf("want at most %d launches, and 12 copies and fills", c.most)
			}
		})
	}
}

// Two examples are to narrowRoberta's width what 32 are to roberta-large's.
func TestCUDATrafficOfAStep(t *testing.T) {
	for _, c := range []struct {
		name   string
		tuning nn.Tuning
		most   float64
	}{
		{name: "all weights", most: 112},
		{name: "LoRA", tuning: nn.Tuning{Rank: 1, Scale: 2}, most: 85},
	} {
		t.Run(c.name, func(t *testing.T) {
			megabytes := float64(measureStep(t, narrowRoberta, c.tuning, 2, true).bytes) / 1e6
			t.Logf("%.1f MB", megabytes)
			if megabytes > c.most || megabytes < c.most/2 {
				t.Errorf("want a little under %g MB", c.most)
			}
		})
	}
}
