// Command gen writes package simd's assembly. Each x86 kernel is described once,
// over an isa that is AVX-512 or AVX2. It is a module of its own, so that
// building runexp does not need avo.
package main

import (
	"log"
	"os"

	"github.com/mmcloughlin/avo/build"
)

func main() {
	pool := constants{}
	avx512 := isa{name: "AVX512", lanes: 16, pool: pool}
	avx2 := isa{name: "AVX2", lanes: 8, pool: pool}
	for vectors := 1; vectors <= 4; vectors++ {
		avx512.tile("tile", vectors, fma)
		avx512.tile("pairTile", vectors, dotPairs)
		avx512.byteTile("byteTile", vectors, 4, false)
		avx512.byteTile("vnniTile", vectors, 4, true)
	}
	for vectors := 1; vectors <= 2; vectors++ {
		avx2.tile("tile", vectors, fma)
		avx2.byteTile("byteTile", vectors, 2, false)
	}
	avx2.quantize("quantizeLeft", true)
	avx2.quantize("quantizeRight", false)
	transposeBlocks()
	avx512.narrow()
	for _, s := range []isa{avx512, avx2} {
		s.arithmetic()
		s.reductions()
		s.rounding()
		s.softmaxExp()
		s.gelu()
		s.tanhGELU()
		s.silu()
		s.widen()
		s.dropout()
		s.adam()
	}
	build.Generate()
	if err := os.WriteFile("../kernels_arm64.s", []byte(neonTiles()), 0o666); err != nil {
		log.Fatal(err)
	}
}
