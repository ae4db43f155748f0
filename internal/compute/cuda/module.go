package cuda

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"os"
	"path/filepath"

	"runexp/internal/atomicfile"
	"runexp/internal/compute"
	"runexp/internal/compute/cuda/nvidia"
	"runexp/internal/hub"
)

//go:embed kernels/*.cu
var kernelFiles embed.FS

// source returns the kernels for one precision. Each is named with it, as in
// norm_bf16, so that a profile tells them apart.
func source(p compute.Precision) string {
	bf16 := 0
	if p == compute.BF16 {
		bf16 = 1
	}
	text := fmt.Sprintf("#define BF16 %d\n#define KERNEL(name) extern \"C\" __global__ void name##_%s\n", bf16, p)
	files := []string{
		"hardware", "common", "rows", "linear", "norm", "tile", "head", "relative", "attention", "loss", "adamw", "adapters",
	}
	for _, name := range files {
		content, _ := kernelFiles.ReadFile("kernels/" + name + ".cu")
		text += fmt.Sprintf("#line 1 \"%s.cu\"\n%s", name, content)
	}
	return text
}

// image compiles the kernels, or takes them from the cache. A cached file starts
// with its checksum, because the driver does not survive a damaged one.
func image(c *nvidia.Compiler, target string, p compute.Precision) ([]byte, error) {
	var major, minor int32
	c.Version(&major, &minor)
	text := source(p)
	key := sha256.Sum256(fmt.Append(nil, major, minor, text))
	path := filepath.Join(hub.UserCache(), "runexp", "kernels", fmt.Sprintf("%s-%s-%x", target, p, key[:8]))
	if cached, _ := os.ReadFile(path); len(cached) > sha256.Size {
		if sum := sha256.Sum256(cached[sha256.Size:]); bytes.HasPrefix(cached, sum[:]) {
			return cached[sha256.Size:], nil
		}
	}
	compiled, _, err := c.Compile(text, target) // with --generate-line-info, NVRTC 12.0 crashes on sm_90
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(compiled)
	_ = atomicfile.Write(path, append(sum[:], compiled...)) // a node's home may be read-only
	return compiled, nil
}
