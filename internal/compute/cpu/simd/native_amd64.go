package simd

import (
	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

func native() []*Set {
	var sets []*Set
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	level2 := cpuid.CPU.Cache.L2
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL {
		s := &Set{
			Name: "AVX-512", Lanes: 16, BlockCols: blockCols(level2, 64), BlockDepth: blockDepth,
			Tiles:     []TileFunc{tile1AVX512, tile2AVX512, tile3AVX512, tile4AVX512},
			ByteTiles: []TileFunc{byteTile1AVX512, byteTile2AVX512, byteTile3AVX512, byteTile4AVX512},
			FastBytes: true, QuantizeLeft: quantizeLeftAVX2, QuantizeRight: quantizeRightAVX2,
			Transpose: transposeAVX, Round: roundAVX512, Pair: pairAVX, Zip: zipAVX512, Widen: withTail(widenAVX512),
			Add: addAVX512, Mul: mulAVX512, MulAdd: mulAddAVX512, Affine: affineAVX512, Axpy: axpyAVX512,
			Sum: sumAVX512, Dot: dotAVX512, Max: maxAVX512,
			Exp: expAVX512, GELU: geluAVX512, TanhGELU: tanhGELUAVX512, SiLU: siluAVX512,
			Dropout: dropoutAVX512, Adam: adamAVX512,
		}
		if cpu.X86.HasAVX512BF16 {
			s.PairTiles = []TileFunc{pairTile1AVX512, pairTile2AVX512, pairTile3AVX512, pairTile4AVX512}
		}
		if cpu.X86.HasAVX512VNNI {
			s.ByteTiles = []TileFunc{vnniTile1AVX512, vnniTile2AVX512, vnniTile3AVX512, vnniTile4AVX512}
		}
		sets = append(sets, s)
	}
	return append(sets, &Set{
		Name: "AVX2", Lanes: 8, BlockCols: blockCols(level2, 16), BlockDepth: blockDepth,
		Tiles:     []TileFunc{tile1AVX2, tile2AVX2},
		ByteTiles: []TileFunc{byteTile1AVX2, byteTile2AVX2},
		FastBytes: true, QuantizeLeft: quantizeLeftAVX2, QuantizeRight: quantizeRightAVX2,
		Transpose: transposeAVX, Round: roundAVX2, Pair: pair, Zip: zipAVX2, Widen: withTail(widenAVX2),
		Add: addAVX2, Mul: mulAVX2, MulAdd: mulAddAVX2, Affine: affineAVX2, Axpy: axpyAVX2,
		Sum: sumAVX2, Dot: dotAVX2, Max: maxAVX2,
		Exp: expAVX2, GELU: geluAVX2, TanhGELU: tanhGELUAVX2, SiLU: siluAVX2,
		Dropout: dropoutAVX2, Adam: adamAVX2,
	})
}

// blockDepth decides the order of a sum, so it must not depend on the machine.
const blockDepth = 1024

// blockCols returns the whole tiles' worth of columns whose block fills half of a level 2 cache of so many bytes.
// The other half is for the rows that stream past it. A hypervisor may hide the size, which then counts as 1 MB.
func blockCols(level2, tileWidth int) int {
	if level2 <= 0 {
		level2 = 1 << 20
	}
	cols := min(level2/2/(4*blockDepth), MostBlockCols)
	return max(1, cols/tileWidth) * tileWidth
}

// transposeAVX does whole 8 × 8 blocks in assembly and the edges in Go.
func transposeAVX(dst []float32, ldd int, src []float32, lds, rows, cols int) {
	r, c := rows&^7, cols&^7
	if r > 0 && c > 0 {
		_ = dst[(c-1)*ldd+r-1]
		_ = src[(r-1)*lds+c-1]
		transposeBlocks(&dst[0], ldd, &src[0], lds, r/8, c/8)
	}
	if r < rows {
		transpose(dst[r:], ldd, src[r*lds:], lds, rows-r, cols)
	}
	if c < cols {
		transpose(dst[c*ldd:], ldd, src[c:], lds, r, cols-c)
	}
}

// withTail completes a kernel that widens only whole vectors.
func withTail(whole func(dst []float32, x []uint16)) func(dst []float32, x []uint16) {
	return func(dst []float32, x []uint16) {
		n := len(dst) &^ 15
		whole(dst[:n], x[:n])
		widen(dst[n:], x[n:])
	}
}

func pairAVX(x, dst []float32) {
	n := len(x) &^ 15
	narrowAVX512(x[:n], dst[:n/2])
	pair(x[n:], dst[n/2:])
}
