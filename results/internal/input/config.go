package input

import "runexp/sampling"

// A Config is the part of an experiment's config that its report follows.
type Config struct {
	Name         string
	Seeds        []int64
	Variants     []*Variant
	OnValidation bool   // the whole validation sets stand in for the test sets
	Costs        *Costs // nil if the config has none
	Settings
}

// Costs are those of annotation.
type Costs struct {
	sampling.Costs
	FittedTo int // the number of grades, or 0 for costs that were given
}

// Settings are the keys of a config's [report].
type Settings struct {
	Published, TensorBoard bool
	Ensemble, ShowLabels   bool
	ShowSeconds            bool
	EqualWeights           bool // test sets count the same in a mean, and not by their sizes
	QWK                    bool // the tables measure scores by QWK, and not by Pearson's r

	Metric      string  // of results.csv, that is shown; "" for the usual one
	Margin      float64 // of equivalence, in the tables' units; 0 for the usual one
	Names       Names
	Comparisons []Comparison
	Baseline    Selector // that marks of significance are against; there are none if it is empty
	LaTeX       LaTeX
}

// Names are what tables and figures call things, by their names in the config. Files and results.csv keep the latter.
type Names struct {
	Variants, Strategies, Data map[string]string
}

// A Comparison sets one system against another, on the test sets that they share.
type Comparison struct {
	Name            string
	System, Against Selector
}

// A Selector picks systems by their names in the config. An empty field fits any.
type Selector struct {
	Variant, Budget, Strategy string
	Trained                   string // the data set, for a variant that is tested on others
}

// LaTeX says how tables stand in a paper.
type LaTeX struct {
	Float   string // "table", "table*", or "" for whichever fits
	Label   string // stands for the experiment's name in labels
	NoNotes bool   // leaves the notes out of the floats
}
