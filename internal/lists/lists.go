// Package lists has the operations on slices that package slices lacks.
package lists

// Filter returns the items that pass, in a new slice.
func Filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Map returns f of each item.
func Map[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// Distinct returns each item's key once, in the order of first appearance.
func Distinct[T any, K comparable](items []T, key func(T) K) []K {
	var keys []K
	seen := map[K]bool{}
	for _, item := range items {
		k := key(item)
		if !seen[k] {
			seen[k] = true
			keys = append(keys, k)
		}
	}
	return keys
}

// Without returns the items that are at none of some places, in a new slice.
func Without[T any](items []T, places []int) []T {
	dropped := make([]bool, len(items))
	for _, i := range places {
		dropped[i] = true
	}
	var kept []T
	for i, item := range items {
		if !dropped[i] {
			kept = append(kept, item)
		}
	}
	return kept
}

// UpTo returns the numbers from 0 to n-1.
func UpTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// At returns copies of the items at some places, in the order of the places.
func At[T any, Place int | int32](items []T, places []Place) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = items[place]
	}
	return picked
}

// EvenChunks cuts the items into the fewest chunks of at most some size, and makes those nearly equal.
func EvenChunks[T any](items []T, most int) [][]T {
	chunks := make([][]T, (len(items)+most-1)/most)
	for i := range chunks {
		chunks[i] = items[i*len(items)/len(chunks) : (i+1)*len(items)/len(chunks)]
	}
	return chunks
}
