package plan

import (
	"runexp/data"
	"runexp/sampling"
)

// This file is the migration for stores of the FirstRules. Those differ from the current ones in these ways:
//
//   - Under validation.select = "none", the validation answers joined a sample at every budget.
//   - Shapes had no say at a budget between them.
//   - Each data set was split by itself, with no regard to copies, and no leak was refused.
//   - The strategy doubt took answers for the same that differ in symbols or in the order of their words.
//   - The instant grader's default prior had seen both SemEval corpora, whatever the data.
//   - A key that had no effect was passed over, and doubt took the default model unasked.
//   - Halving stopped a last run that had stalled after 4 epochs.

// migrated reports whether a plan only finds what a store of the FirstRules has.
func (r Rules) migrated() bool { return r == FirstRules }

func (ch *Choice) halvingVersion() int {
	if ch.migrated {
		return 1
	}
	return halvingVersion
}

func (ch *Choice) firstStall() int {
	if ch.migrated {
		return 4
	}
	return firstStall
}

// sampleByFirstRules draws a cell's sample by a strategy.
func sampleByFirstRules(c *Cell, sampler *sampling.Sampler, strategy string) ([]data.Answer, error) {
	shapes := c.Variant.Shapes[c.Corpus.Name]
	_, byQ2S := shapes["q2s"][c.Budget]
	_, byQ2A := shapes["q2a"][c.Budget]
	if len(shapes) == 0 || byQ2S && byQ2A {
		return sampler.Sample(strategy, c.Budget)
	}
	// Only a strategy that has a shape at this very budget keeps its shapes.
	kept := sampling.Shapes{}
	if byQ2S {
		kept["q2s"] = shapes["q2s"]
	}
	if byQ2A {
		kept["q2a"] = shapes["q2a"]
	}
	return sampling.NewSampler(c.Corpus.Pool, kept, c.SampleSeed()).Sample(strategy, c.Budget)
}
