package models

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"runexp/models/internal/tensors"
)

// This file finds the files that a pinned digest was made of. A checkpoint may hold its weights and its
// tokenizer in several forms, and a pin does not name them, so each choice is tried.

// A choice is one form of the tokenizer and one of the weights.
type choice struct{ tokenizer, weights []string }

// hashed returns the files whose checksums make the digest, in order.
func (ch choice) hashed() []string {
	return slices.Concat([]string{configFile}, ch.tokenizer, ch.weights)
}

func (c *Checkpoint) digestOf(sums []string) string {
	if c.chat != nil {
		sums = append(slices.Clip(sums), c.chat.before, "\x00", c.chat.after)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(sums, ""))))
}

// chooseFiles takes the pinned files, and the preferred ones if there is no pin or the model is another.
func (c *Checkpoint) chooseFiles(ctx context.Context, s Source) error {
	chosen, err := c.pinnedFiles(ctx, s)
	if err != nil {
		return err
	}
	if chosen != nil {
		c.tokenizerFiles = chosen.tokenizer
		c.weightFiles = chosen.weights
		return nil
	}
	c.tokenizerFiles, err = c.findTokenizer(ctx, s)
	if err != nil {
		return err
	}
	c.weightFiles, err = c.findWeights(ctx, s)
	return err
}

// pinnedFiles returns nil if no pin applies.
func (c *Checkpoint) pinnedFiles(ctx context.Context, s Source) (*choice, error) {
	_, isFolder := c.files.(folder)
	switch {
	case s.Digest == "":
		return nil, nil
	case isFolder:
		return c.pinnedInFolder(ctx, s)
	case s.Revision == c.Revision:
		return c.pinnedAtCommit(ctx, s)
	}
	return nil, nil // the name was a folder's when it was pinned
}

// pinnedAtCommit looks in the cache, and then asks the hub. A commit cannot change, so to find nothing is an error.
func (c *Checkpoint) pinnedAtCommit(ctx context.Context, s Source) (*choice, error) {
	chosen, err := c.search(ctx, s, c.isCached)
	if chosen != nil || err != nil {
		return chosen, err
	}
	chosen, err = c.search(ctx, s, c.has)
	if err != nil {
		return nil, fmt.Errorf("looking for the pinned files of %s: %w", s.Name, err)
	}
	if chosen == nil {
		snapshot, _ := c.files.Cached("")
		return nil, fmt.Errorf("%s: no files of commit %.12s have the pinned digest %.12s; "+
			"if a file in %s was changed, delete it and the blob that it links to", s.Name, c.Revision, s.Digest, snapshot)
	}
	return chosen, nil
}

// pinnedInFolder returns nil if the folder holds another model now. That includes new weights beside the
// pinned ones, since Transformers saves model.safetensors and leaves an old pytorch_model.bin in place.
func (c *Checkpoint) pinnedInFolder(ctx context.Context, s Source) (*choice, error) {
	chosen, err := c.search(ctx, s, c.isCached)
	if chosen == nil || err != nil {
		return nil, err
	}
	preferred, err := c.findWeights(ctx, s)
	if err != nil {
		return nil, err
	}
	if slices.Equal(preferred, chosen.weights) {
		return chosen, nil
	}
	same, err := c.sameWeights(ctx, preferred, chosen.weights)
	if !same || err != nil {
		return nil, err
	}
	return chosen, nil
}

// A presence says whether a file is to be considered.
type presence func(ctx context.Context, file string) (bool, error)

// search returns the choice among the present files that has the pinned digest, or nil.
func (c *Checkpoint) search(ctx context.Context, s Source, present presence) (*choice, error) {
	present = remembered(present)
	for _, name := range weightForms() {
		found, err := present(ctx, name)
		if err != nil {
			return nil, err
		}
		if !found {
			continue
		}
		weights, err := c.shards(ctx, s, name)
		if err != nil {
			return nil, err
		}
		for _, tokenizer := range tokenizerForms() {
			candidate := choice{tokenizer: tokenizer, weights: weights}
			digest, err := c.digestIfPresent(ctx, candidate.hashed(), present)
			if err != nil {
				return nil, err
			}
			if digest == s.Digest {
				return &candidate, nil
			}
		}
	}
	return nil, nil
}

// remembered asks about each file only once.
func remembered(present presence) presence {
	known := map[string]bool{}
	return func(ctx context.Context, file string) (bool, error) {
		if found, ok := known[file]; ok {
			return found, nil
		}
		found, err := present(ctx, file)
		if err != nil {
			return false, err
		}
		known[file] = found
		return found, nil
	}
}

// digestIfPresent returns "" if a file is missing.
func (c *Checkpoint) digestIfPresent(ctx context.Context, files []string, present presence) (string, error) {
	for _, file := range files {
		if found, err := present(ctx, file); !found || err != nil {
			return "", err
		}
	}
	sums, err := c.checksums(ctx, files)
	if err != nil {
		return "", err
	}
	return c.digestOf(sums), nil
}

// checksums hashes no file twice.
func (c *Checkpoint) checksums(ctx context.Context, files []string) ([]string, error) {
	var sums []string
	for _, file := range files {
		if c.sums[file] == "" {
			sum, err := c.files.SHA256(ctx, file)
			if err != nil {
				return nil, err
			}
			c.sums[file] = sum
		}
		sums = append(sums, c.sums[file])
	}
	return sums, nil
}

// sameWeights reports whether two sets of files have equal values for every tensor that the model reads.
func (c *Checkpoint) sameWeights(ctx context.Context, names, otherNames []string) (bool, error) {
	file, err := c.openTensors(ctx, names)
	if err != nil {
		return false, err
	}
	defer file.Close()
	other, err := c.openTensors(ctx, otherNames)
	if err != nil {
		return false, err
	}
	defer other.Close()
	outputs := max(len(c.config.Classes), 1)
	if c.Writes() {
		outputs = c.config.vocabulary
	}
	for _, p := range c.config.network(outputs, nil).List {
		for _, name := range p.Names {
			values, err := c.valuesIn(file, name, p.Shape())
			if err != nil {
				return false, err
			}
			otherValues, err := c.valuesIn(other, name, p.Shape())
			if err != nil || !slices.Equal(values, otherValues) {
				return false, err
			}
		}
	}
	return true, nil
}

// valuesIn returns nil for a tensor that the file lacks, as a bare encoder lacks the head.
func (c *Checkpoint) valuesIn(file *tensors.File, name string, shape []int) ([]float32, error) {
	name = c.nameIn(file, name)
	if !file.Has(name) {
		return nil, nil
	}
	return readTensor(file, name, shape)
}
