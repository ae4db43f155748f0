package scores

import (
	"cmp"
	"slices"

	"runexp/internal/lists"
	"runexp/internal/metrics"
)

// A System is a group at one budget and strategy, with all its seeds.
type System struct {
	*Group
	Strategy, Budget string
	Cells            []*Cell

	outcomes map[TestSet][]*Outcome // by the seed's place in the config
	sizes    map[TestSet]size       // once sizeOn has found them
}

// add gives plain UD the UQ winner, whose validation questions are as new to it as UD's.
func (s *System) add(c *Cell, seeds []int64) {
	s.Cells = append(s.Cells, c)
	for _, o := range c.Outcomes { // val_uq comes after val_ua
		set := testSetOf(o)
		if s.outcomes[set] == nil {
			s.outcomes[set] = make([]*Outcome, len(seeds))
			s.TestSets = append(s.TestSets, set)
		}
		s.outcomes[set][slices.Index(seeds, c.Seed)] = o
	}
}

// HasThesisRule reports whether two winners were tested on a test set.
func (s *System) HasThesisRule(set TestSet) bool {
	set.Thesis = true
	return s.outcomes[set] != nil
}

// On returns a test set's outcomes. Where there is one winner, the thesis's rule takes that.
func (s *System) On(set TestSet) []*Outcome {
	if s == nil {
		return nil
	}
	set.Thesis = set.Thesis && s.HasThesisRule(set)
	return s.outcomes[set]
}

// Scored returns a test set's outcomes that have predictions.
func (s *System) Scored(set TestSet) []*Outcome {
	return lists.Filter(s.On(set), func(o *Outcome) bool { return o.Confusion != nil })
}

// Pooled returns the sum of the seeds' confusion matrices, or nil.
func (s *System) Pooled(set TestSet) (m metrics.Confusion) {
	for _, o := range s.Scored(set) {
		if m == nil {
			m = metrics.NewConfusion(len(o.Confusion))
		}
		m.Add(o.Confusion)
	}
	return m
}

// IsNew reports whether no earlier stage of a system trained on the data that a test set belongs to.
func (s *System) IsNew(set TestSet) bool {
	for p := s.CellOn(set).Parent; p != nil; p = p.Parent {
		if p.Corpus.Name == set.Data {
			return false
		}
	}
	return true
}

// CellOn returns the first cell that was tested on a test set.
func (s *System) CellOn(set TestSet) *Cell { return s.cellOf(s.On(set)[0]) }

func (s *System) cellOf(o *Outcome) *Cell {
	return s.Cells[slices.IndexFunc(s.Cells, func(c *Cell) bool { return slices.Contains(c.Outcomes, o) })]
}

// BySize orders systems by their share of the training set.
func BySize(a, b *System) int { return cmp.Compare(a.Cells[0].Share, b.Cells[0].Share) }
