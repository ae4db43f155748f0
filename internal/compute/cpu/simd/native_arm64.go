package simd

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// native has NEON for the products alone. The rest is plain Go.
func native() []*Set {
	s := plain()
	s.Name = "NEON"
	s.Tiles = []TileFunc{tile1NEON, tile2NEON, tile3NEON, tile4NEON}
	s.ByteTiles = []TileFunc{byteTile(4), byteTile(8), byteTile(12), byteTile(16)}
	if cpu.ARM64.HasASIMDDP || runtime.GOOS == "darwin" { // every Mac has the dot product
		s.ByteTiles = []TileFunc{byteTile1NEON, byteTile2NEON, byteTile3NEON, byteTile4NEON}
		s.FastBytes = true
	}
	s.BlockCols, s.BlockDepth = 128, 1024
	return []*Set{s}
}

//go:noescape
func tile1NEON(c *float32, ldc int, a *float32, lda, step int, b *float32, ldb int,
	start *float32, lds, rows, depth, ahead int)

//go:noescape
func tile2NEON(c *float32, ldc int, a *float32, lda, step int, b *float32, ldb int,
	start *float32, lds, rows, depth, ahead int)

//go:noescape
func tile3NEON(c *float32, ldc int, a *float32, lda, step int, b *float32, ldb int,
	start *float32, lds, rows, depth, ahead int)

//go:noescape
func tile4NEON(c *float32, ldc int, a *float32, lda, step int, b *float32, ldb int,
	start *float32, lds, rows, depth, ahead int)

//go:noescape
func byteTile1NEON(c *float32, ldc int, a *float32, lda, step int, b *float32, ldb int,
	start *float32, lds, rows, depth, ahead int)

//go:noescape
func byteTile2NEON(c *float32, ldc int, a *float32, lda, step int, b *float32, ldb int,
	start *float32, lds, rows, depth, ahead int)

//go:noescape
func byteTile3NEON(c *float32, ldc int, a *float32, lda, step int, b *float32, ldb int,
	start *float32, lds, rows, depth, ahead int)

//go:noescape
func byteTile4NEON(c *float32, ldc int, a *float32, lda, step int, b *float32, ldb int,
	start *float32, lds, rows, depth, ahead int)
