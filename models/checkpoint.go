// Package models opens Hugging Face checkpoints, turns answers into their input,
// and builds each architecture as a gorgonia graph.
package models

import (
	"context"
	"fmt"
	"os"

	"runexp/internal/hub"
	"runexp/internal/nn"
	"runexp/models/internal/tensors"
	"runexp/models/internal/tokenize"
)

// A Source says where a checkpoint is and what its classes mean.
type Source struct {
	Name     string // a folder, or else a hub id
	Revision string // on the hub; "" is main
	// Digest, if set, is that of an earlier Open, whose Revision must be given too. Open then reads the same
	// files, even if other forms of them have appeared since. A folder that holds another model now opens
	// with another digest.
	Digest string
	// Classes maps names in the checkpoint's id2label to entailment, contradiction
	// or neutral, where they do not say so themselves.
	Classes map[string]string
	// SkipWeights leaves the download of the weights to Load.
	SkipWeights bool
	// Progress, if set, is told of downloads.
	Progress func(name string, done, total int64)
}

// A Checkpoint is a pretrained model on disk or on the hub.
type Checkpoint struct {
	Revision string    // the hub's commit; "" for a folder
	Digest   string    // of the weights, the config, the tokenizer and any chat template
	Labels   []string  // the grade that each output stands for
	Scores   bool      // its outputs are levels of a scale or, if there is one, a share of it
	NewHead  bool      // the checkpoint lacks some of the classifier, so each seed draws that
	Metadata *Metadata // nil unless runexp exported it
	Words    []string  // that stand for the Labels, if it writes text

	files          files
	sums           map[string]string // the checksums that are known, by file
	tokenizerFiles []string
	weightFiles    []string
	config         config
	tokenizer      *tokenize.Tokenizer

	task     *Task    // see Task
	outline  bool     // see Outline
	headless bool     // the files have no classifier
	own      []string // the Labels of the head in the files
	mix      []output // how For's head is made from the head in the files; nil if they are the same

	// These are for a model that writes text.
	prompt        string            // unless a template has one
	lettered      bool              // its Words are the default letters, which only that prompt explains
	chat          *chatFrame        // nil unless it is a chat model
	specialTokens map[string]string // by their keys in tokenizer_config.json
}

// Open finds a checkpoint, downloads what is missing and checks it.
func Open(ctx context.Context, s Source) (*Checkpoint, error) {
	c := &Checkpoint{sums: map[string]string{}}
	if err := c.locate(ctx, s); err != nil {
		return nil, err
	}
	if err := c.inspect(ctx, s); err != nil {
		return nil, err
	}
	return c, nil
}

// inspect reads and checks the files that locate has found.
func (c *Checkpoint) inspect(ctx context.Context, s Source) error {
	steps := []func(context.Context, Source) error{
		c.readConfig,
		c.readMetadata,
		c.readChat,
		c.chooseFiles,
		c.readTokenizer,
		c.findHead,
		c.digest,
	}
	for _, step := range steps {
		if err := step(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checkpoint) locate(ctx context.Context, s Source) error {
	if info, err := os.Stat(s.Name); err == nil && info.IsDir() {
		c.files = folder(s.Name)
		return nil
	}
	if !hub.ValidID(s.Name) {
		return fmt.Errorf("%s is neither a folder nor a hub id", s.Name)
	}
	client := hub.FromEnv()
	client.Progress = s.Progress
	repo, err := client.Resolve(ctx, s.Name, s.Revision)
	if err != nil {
		return fmt.Errorf("%s is not a folder, and the hub does not give it: %w", s.Name, err)
	}
	c.files = repo
	c.Revision = repo.Commit
	return nil
}

func (c *Checkpoint) readConfig(ctx context.Context, _ Source) error {
	text, path, err := c.read(ctx, configFile)
	if err != nil {
		return err
	}
	c.config, err = parseConfig(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (c *Checkpoint) readTokenizer(ctx context.Context, _ Source) error {
	text, path, err := c.tokenizerText(ctx)
	if err != nil {
		return err
	}
	c.tokenizer, err = tokenize.Parse(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if c.tokenizer.Largest >= c.config.vocabulary {
		return fmt.Errorf("%s has the id %d, but the model's vocab_size is %d",
			path, c.tokenizer.Largest, c.config.vocabulary)
	}
	return nil
}

// findHead finds out whether the checkpoint has a classifier, and what its outputs stand for. It looks at
// the weights, and checks their shapes. If they are not to be downloaded yet, it trusts the config.
func (c *Checkpoint) findHead(ctx context.Context, s Source) error {
	_, cached := c.files.Cached(c.weightFiles[len(c.weightFiles)-1])
	if s.SkipWeights && !cached {
		c.headless = c.lacksHead()
		return c.nameOutputs(s)
	}
	weights, err := c.openWeights(ctx)
	if err != nil {
		return err
	}
	defer weights.Close()
	c.headless = !c.Writes() && !weights.Has(c.config.network(1, nil).head.Out.W.Names[0])
	if err := c.nameOutputs(s); err != nil {
		return err
	}
	n := c.network(nil)
	return c.eachTensor(n, weights, func(t tensor) error {
		switch {
		case t.isNew:
			return nil
		case t.isOut && c.Writes():
			return weights.Check(c.outputMatrix(n, weights))
		}
		return weights.Check(t.name, t.Shape())
	})
}

// lacksHead goes by the config alone.
func (c *Checkpoint) lacksHead() bool { return !c.config.declaresHead() && !c.Writes() }

// nameOutputs sets Labels and the fields that go with it.
func (c *Checkpoint) nameOutputs(s Source) error {
	switch {
	case c.headless:
		c.Labels = grades()
		c.NewHead = true
	case c.Metadata != nil:
		c.Labels = c.Metadata.Labels
		c.Scores = c.Metadata.Scales != nil
		c.Words = c.Metadata.Words
		c.prompt = c.Metadata.Template.Prompt
	case c.Writes() && len(s.Classes) > 0:
		return fmt.Errorf("%s writes words, and has no classes of its own to be named", s.Name)
	case c.Writes():
		return c.chooseWords(Task{Labels: grades()})
	default:
		labels, err := gradesOf(c.config.Classes, s.Classes)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		c.Labels = labels
	}
	c.own = c.Labels
	return nil
}

func (c *Checkpoint) openWeights(ctx context.Context) (*tensors.File, error) {
	return c.openTensors(ctx, c.weightFiles)
}

func (c *Checkpoint) openTensors(ctx context.Context, names []string) (*tensors.File, error) {
	paths, err := c.fetch(ctx, names)
	if err != nil {
		return nil, err
	}
	return tensors.Open(paths...)
}

// digest sets Digest, and compares each of the model's files with what an export recorded.
func (c *Checkpoint) digest(ctx context.Context, s Source) error {
	names := choice{tokenizer: c.tokenizerFiles, weights: c.weightFiles}.hashed()
	sums, err := c.checksums(ctx, names)
	if err != nil {
		return err
	}
	c.Digest = c.digestOf(sums)
	if c.Metadata == nil {
		return nil
	}
	for i, name := range names {
		if err := c.Metadata.checkDigest(name, sums[i]); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	return nil
}

// network declares the model with the checkpoint's head. frozen is as for Model.Arrange.
func (c *Checkpoint) network(frozen *nn.Tuning) *network {
	return c.config.network(len(c.Labels), frozen)
}
