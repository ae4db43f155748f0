// Package rng derives every random choice from a seed and its purpose, so that
// no choice depends on what was drawn before it.
package rng

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"runexp/internal/lists"
)

// Key returns 64 random bits.
func Key(seed int64, purpose ...string) uint64 {
	text := binary.LittleEndian.AppendUint64(make([]byte, 0, 128), uint64(seed))
	for _, p := range purpose {
		// The length keeps ("ab", "c") apart from ("a", "bc").
		text = binary.AppendUvarint(text, uint64(len(p)))
		text = append(text, p...)
	}
	sum := sha256.Sum256(text)
	return binary.LittleEndian.Uint64(sum[:])
}

// New returns a stream of random numbers.
func New(seed int64, purpose ...string) *rand.Rand {
	return rand.New(rand.NewPCG(Key(seed, purpose...), 0))
}

// Order returns the items shuffled. The order of two items depends on their
// distinct ids alone, not on the other items or on the order given.
func Order[T any](items []T, id func(T) string, seed int64, purpose string) []T {
	return lists.At(items, Places(items, id, seed, purpose))
}

// Places is Order, and returns where each item is instead of a copy. With 1,000 seeds its hashes take about a third of
// `status` and `plan`, but a faster hash would change every sample.
func Places[T any](items []T, id func(T) string, seed int64, purpose string) []int32 {
	keys := make([]uint64, len(items))
	places := make([]int32, len(items))
	for i, item := range items {
		keys[i] = Key(seed, purpose, id(item))
		places[i] = int32(i)
	}
	slices.SortFunc(places, func(a, b int32) int { return cmp.Compare(keys[a], keys[b]) })
	return places
}
