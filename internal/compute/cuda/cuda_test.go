package cuda

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"runexp/internal/compute"
	"runexp/internal/compute/conformance"
	"runexp/internal/compute/cuda/nvidia"
	. "runexp/internal/testenv"
)

func open(t *testing.T, p compute.Precision) *Device {
	NeedCUDA(t)
	s := Must(Find())(t)
	if p == compute.BF16 && s.Cards[0].Capability < bf16Capability {
		t.Skip("the card has no bf16")
	}
	d := Must(s.Open(0, p))(t)
	t.Cleanup(d.Close)
	return d
}

func TestCUDAConformance(t *testing.T) {
	for _, p := range []compute.Precision{compute.FP32, compute.BF16} {
		t.Run(string(p), func(t *testing.T) { conformance.Run(t, open(t, p), conformance.Sizes(3)) })
	}
}

func TestCUDAKernelsCompileWithTheOldestAndNewestNVRTC(t *testing.T) {
	NeedStandIn(t)
	oldestCard := map[int]int32{nvidia.Oldest: 70, nvidia.Newest: 75}
	for major, capability := range oldestCard {
		c, _, err := nvidia.LoadCompiler(major)
		Check(t, err)
		var gotMajor, minor int32
		c.Version(&gotMajor, &minor)
		Equal(t, "major version", int(gotMajor), major)
		if major == nvidia.Oldest {
			Equal(t, "minor version", minor, int32(0))
		}
		checkCompiles(t, c, capability, compute.FP32)
		checkCompiles(t, c, 80, compute.BF16)
		checkCompiles(t, c, 90, compute.FP32)
		checkCompiles(t, c, 90, compute.BF16)
		Has(t, c.Target(990), "compute_")
		Equal(t, "an ancient card", c.Target(20), "")
		Equal(t, "has Volta", c.Target(70) != "", major <= nvidia.NewestFor(70))
	}
}

func checkCompiles(t *testing.T, c *nvidia.Compiler, capability int32, p compute.Precision) {
	target := c.Target(capability)
	text := source(p)
	_, log, err := c.Compile(text, target, "--ptxas-options=-v")
	Check(t, err)
	Equal(t, "target", target, "sm_"+strconv.Itoa(int(capability)))
	Equal(t, "kernels that keep to their registers",
		strings.Count(log, " 0 bytes stack frame, 0 bytes spill stores"), strings.Count(text, "\nKERNEL("))
	if strings.Contains(log, "warning") || t.Failed() {
		t.Fatal(target, p, log)
	}
	// Any block of ours must fit the 65,536 registers of a multiprocessor.
	for _, m := range regexp.MustCompile(`Used (\d+) registers`).FindAllStringSubmatch(log, -1) {
		Equal(t, "fits", Must(strconv.Atoi(m[1]))(t)*threads <= 1<<16, true)
	}
}

// The compiler's last stage may reorder PTX, but moves no load or store past a barrier.
func TestCUDAAttentionLoadsTwoTilesTogetherAndStoresWide(t *testing.T) {
	NeedStandIn(t)
	c, _, err := nvidia.LoadCompiler(nvidia.Newest)
	Check(t, err)
	ptx, _, err := c.Compile(source(compute.BF16), "compute_90")
	Check(t, err)
	access := regexp.MustCompile(`(ld|st)\.(global|shared)\S*|bar\.sync`)
	// A thread moves 16 bytes of a tile four times. The loads of the biases may lie among those of the tiles.
	loads := regexp.MustCompile(`(ld\.global\.v4\.\w32 ){8,}bar\.sync (st\.shared\.v4\.\w32 ){8}`)
	stores := regexp.MustCompile(`(ld\.shared\.v4\.\w32 st\.global\.v4\.\w32 ){4}`)
	resultsOf := map[string]int{
		"attention": 1, "attention_dq": 1, "attention_dkv": 2,
		"general_attention": 1, "general_attention_dq": 1, "general_attention_dkv": 2,
		"wide_attention": 2, "wide_attention_dq": 2, "wide_attention_dkv": 4,
	}
	for name, results := range resultsOf {
		_, body, _ := strings.Cut(string(ptx), ".entry "+name+"_bf16(")
		body, _, _ = strings.Cut(body, ".entry ")
		accesses := strings.Join(access.FindAllString(body, -1), " ") + " "
		if name != "wide_attention_dkv" { // which has no registers to spare
			Equal(t, name+" loads two tiles before it stores one", loads.MatchString(accesses), true)
		}
		Equal(t, name+"'s results that are stored 16 bytes at a time", len(stores.FindAllString(accesses, -1)), results)
	}
}

func TestCUDAHopperOpensWithTheOldestNVRTC(t *testing.T) {
	NeedStandIn(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("STANDIN_VERSION", "12000")
	Has(t, open(t, compute.BF16).Libraries[1], "libnvrtc.so.12")
}

func TestCUDALibrariesSuitTheCardAndFollowCUDAHome(t *testing.T) {
	NeedStandIn(t)
	Has(t, open(t, compute.FP32).Libraries[0], "libcublas.so.13")

	home := t.TempDir()
	library := filepath.Join(home, "lib64", "libcublas.so.12")
	Write(t, library, Read(t, os.Getenv("LD_LIBRARY_PATH"), "libcublas.so.12"))
	t.Setenv("CUDA_HOME", home)
	Equal(t, "with CUDA_HOME on 12", open(t, compute.FP32).Libraries[0], library)

	t.Setenv("CUDA_HOME", "")
	t.Setenv("STANDIN_CAPABILITY", "70")
	Has(t, strings.Join(open(t, compute.Auto).Libraries, " "), "libcublas.so.12", "libnvrtc.so.12")
}

func TestCUDAKernelsAreCachedAndADamagedFileIsReplaced(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	open(t, compute.FP32)
	path := Must(filepath.Glob(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "runexp", "kernels", "*")))(t)[0]
	good := Read(t, path)
	first := Must(os.Stat(path))(t)
	open(t, compute.FP32)
	Equal(t, "reused", os.SameFile(first, Must(os.Stat(path))(t)), true)
	Write(t, path, good[:len(good)/2])
	open(t, compute.FP32)
	Equal(t, "replaced", len(Read(t, path)), len(good))
}

func TestCUDATransfersLargerThanTheStagingArea(t *testing.T) {
	d := open(t, compute.FP32)
	want := make([]float32, stagingBytes/3)
	got := make([]float32, stagingBytes/3)
	for i := range want {
		want[i] = float32(i)
	}
	b := Must(d.Alloc(compute.Float, len(want)))(t)
	d.Write(b, want)
	Check(t, d.Read(got, b))
	Equal(t, "values", got, want)
}

func TestCUDAAdamWZeroesOnlyWhatWillNotBeOverwritten(t *testing.T) {
	d := open(t, compute.FP32)
	zeros := func(kind compute.Type) compute.Buffer { return Must(d.Alloc(kind, 6))(t) }
	grad := zeros(compute.Float)
	values := []float32{1, 2, 3, 4, 5, 6}
	d.Write(grad, values)
	d.AdamW(compute.AdamW{
		Values:      []compute.Buffer{zeros(compute.Weight)},
		Grad:        grad,
		M:           zeros(compute.Float),
		V:           zeros(compute.Float),
		Live:        []compute.Span{{Lo: 0, Hi: 1}, {Lo: 1, Hi: 2}, {Lo: 2, Hi: 4}, {Lo: 4, Hi: 5}, {Lo: 5, Hi: 6}},
		Overwritten: []compute.Span{{Lo: 1, Hi: 3}, {Lo: 4, Hi: 5}},
		Step:        1,
		Eps:         1,
	})
	Check(t, d.Read(values, grad))
	Equal(t, "gradient", values, []float32{0, 2, 0, 0, 5, 0})
}

// There are more sums than one launch takes, they outgrow their scratch, and some add to the same bias.
func TestCUDAColumnSumsThatWaitAreAllFinished(t *testing.T) {
	const biases, cols = 300, 5
	d := open(t, compute.FP32)
	ones := Must(d.Alloc(compute.Activation, 4000*cols))(t)
	d.Write(ones, slices.Repeat([]float32{1}, ones.Len))
	grads := Must(d.Alloc(compute.Float, biases*cols))(t)
	want := make([]float32, grads.Len)
	add := func(at, rows int) {
		d.LinearGrad(compute.LinearGrad{DY: ones.Matrix(rows, cols), B: compute.Param{Grad: grads.Slice(at, at+cols)}})
		for i := range cols {
			want[at+i] += float32(rows)
		}
	}
	add(0, 1)
	add(cols, 4000)
	for i := range biases {
		add(i*cols, 1+i%40)
	}
	for i := range 40 {
		add(i*cols, 4000)
	}
	pending := d.sums.count
	add(39*cols+2, 3)
	Equal(t, "sums that wait, before and after one that overlaps", []int{min(pending, 2), d.sums.count}, []int{2, 1})
	got := make([]float32, grads.Len)
	Check(t, d.Read(got, grads))
	Equal(t, "sums", got, want)
}

func TestCUDAOutOfMemoryIsAClearErrorAndNoFailure(t *testing.T) {
	NeedStandIn(t)
	t.Setenv("STANDIN_MEGABYTES", "64")
	d := open(t, compute.FP32)
	_, err := d.Alloc(compute.Float, 100<<18)
	Fails(t, err, "100 MB more are needed, and 64 of 64 MB are free")
	Equal(t, "kind", errors.Is(err, compute.ErrOutOfMemory), true)
	Check(t, d.Read(make([]float32, 1), Must(d.Alloc(compute.Float, 1))(t)))
}

func TestCUDAFrozenWeightsTakeTwoBytesAndMayPass4GB(t *testing.T) {
	NeedStandIn(t)
	const cols, rows = 64, 1<<25 + 2
	t.Setenv("STANDIN_MEGABYTES", "4100")
	for _, p := range []compute.Precision{compute.FP32, compute.BF16} {
		d := open(t, p)
		t.Setenv("STANDIN_DRY", "1") // so that the memory is not touched
		table := compute.Param{Value: Must(d.Alloc(compute.Frozen, rows*cols))(t), Rows: rows, Cols: cols}
		d.wait()
		t.Setenv("STANDIN_DRY", "0")
		last := table.Slice(rows-1, rows)
		d.Write(last.Value, slices.Repeat([]float32{0.5}, cols))

		var batch compute.Batch
		batch.Reset()
		batch.Add([]int32{rows - 1}, 0, 1, 0, 0)
		d.Load(&batch)
		x := Must(d.Alloc(compute.Activation, cols))(t).Matrix(1, cols)
		y := Must(d.Alloc(compute.Float, 1))(t).Matrix(1, 1)
		d.Embed(compute.Embed{X: x, Words: table})
		d.Linear(compute.Linear{Y: y, X: x, W: last})
		got := make([]float32, 1)
		Check(t, d.Read(got, y.Buffer))
		Equal(t, "the last row's square", got[0], cols/4)
		d.Close()
	}
}

func TestCUDARefusesAHeadThatIsTooWide(t *testing.T) {
	d := open(t, compute.FP32)
	var batch compute.Batch
	batch.Reset()
	batch.Add([]int32{0}, 0, 1, 0, 0)
	d.Load(&batch)
	m := Must(d.Alloc(compute.Activation, maxHead+1))(t).Matrix(1, maxHead+1)
	d.Attention(compute.Attention{Y: m, Q: m, K: m, V: m, Heads: 1})
	Fails(t, d.Read(make([]float32, m.Len), m.Buffer), "head size is 129", "up to 128", "--device cpu")
}

func TestCUDAStandInRefusesAProductThatOverwritesAnOperand(t *testing.T) {
	NeedStandIn(t)
	// The operands are columns 2 and 3, and 6 and 7.
	for first, refused := range []bool{false, true, true, true, false, true, true} {
		d := open(t, compute.FP32)
		m := Must(d.Alloc(compute.Float, 16))(t).Matrix(2, 8)
		d.product(m.Columns(first, first+2), m.Columns(2, 4), m.Columns(6, 8), nvidia.OpN, nvidia.OpN, 0)
		Equal(t, "refused from column "+strconv.Itoa(first), d.err != nil, refused)
	}
}

// inOwnProcess runs the test again in a new process, and reports whether this is that one.
func inOwnProcess(t *testing.T) bool {
	if os.Getenv("RUNEXP_TEST_ALONE") != "" {
		return true
	}
	t.Setenv("RUNEXP_TEST_ALONE", "1")
	out, err := exec.Command(Must(os.Executable())(t), "-test.run=^"+t.Name()+"$").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

func TestCUDAAccessOutOfBoundsIsCaughtAndOutlastsTheDevice(t *testing.T) {
	NeedStandIn(t)
	if !inOwnProcess(t) {
		return
	}
	d := open(t, compute.FP32)
	other := open(t, compute.FP32)
	b := Must(d.Alloc(compute.Float, 99))(t)
	d.byRows("stack", 2, 50, b, b, 50)
	err := d.Read(make([]float32, 1), b.Slice(0, 1))
	Fails(t, err, "stack_fp32", "out of bounds", "CUDA error 700", "only a new process")
	Equal(t, "kind", errors.Is(err, compute.ErrFailed), true)

	m := b.Matrix(2, 2)
	other.product(m, m, m, nvidia.OpN, nvidia.OpN, 0)
	Equal(t, "kind when cuBLAS meets it first", errors.Is(other.err, compute.ErrFailed), true)

	d.Close()
	other.Close()
	_, err = Must(Find())(t).Open(0, compute.FP32)
	Equal(t, "kind on opening again", errors.Is(err, compute.ErrFailed), true)
}
