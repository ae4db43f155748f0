package class

import "maps"

// DefaultTarget is the share of the machine's unflagged grades that should be right.
const DefaultTarget = 0.9

// A ledger is the sum of some entries. The entries count from 1, and a thing's version is the last that changed it.
type ledger struct {
	entries int

	setup        *Setup // nil until the teacher has confirmed one
	setupVersion int
	target       float64
	gradebook    Gradebook

	items        map[int]Item
	itemVersions map[int]int
	countsUp     map[string]bool // by question

	grades   map[string]GradeRecord
	versions map[string]int
	seconds  map[string]float64
	turns    map[string]int // the entry that first graded each answer
}

func newLedger() *ledger {
	return &ledger{
		target:       DefaultTarget,
		items:        map[int]Item{},
		itemVersions: map[int]int{},
		countsUp:     map[string]bool{},
		grades:       map[string]GradeRecord{},
		versions:     map[string]int{},
		seconds:      map[string]float64{},
		turns:        map[string]int{},
	}
}

// add returns an entry with what this one replaces.
func (l *ledger) add(e Entry) (replaced Entry) {
	l.entries++
	switch {
	case e.Setup != nil:
		replaced.Setup = l.setup
		l.setup = e.Setup
		l.setupVersion = l.entries
	case e.Target > 0:
		replaced.Target = l.target
		l.target = e.Target
	case e.Gradebook != nil:
		replaced.Gradebook = new(l.gradebook)
		l.gradebook = *e.Gradebook
	case e.Item != nil:
		old, known := l.items[e.Item.ID]
		if !known {
			old = *e.Item
			old.Removed = true
		}
		replaced.Item = &old
		l.items[e.Item.ID] = *e.Item
		l.itemVersions[e.Item.ID] = l.entries
	}
	replaced.CountsUp = maps.Clone(e.CountsUp)
	for question, up := range e.CountsUp {
		replaced.CountsUp[question] = l.countsUp[question]
		l.countsUp[question] = up
	}
	for _, r := range e.Grades {
		replaced.Grades = append(replaced.Grades, l.addGrade(r))
	}
	return replaced
}

func (l *ledger) addGrade(r GradeRecord) (replaced GradeRecord) {
	replaced = l.grades[r.Answer]
	replaced.Answer = r.Answer
	replaced.Seconds = 0 // an undo takes none
	l.grades[r.Answer] = r
	l.versions[r.Answer] = l.entries
	l.seconds[r.Answer] += r.Seconds
	if r.IsGrade() && l.turns[r.Answer] == 0 {
		l.turns[r.Answer] = l.entries
	}
	return replaced
}

// changesPoints reports whether an item replaces one with other points, so that scores may change.
func (l *ledger) changesPoints(item Item) bool {
	old, known := l.items[item.ID]
	return known && (old.Points != item.Points || old.Removed != item.Removed)
}

// itemsOf returns those of some items that have not been removed.
func (l *ledger) itemsOf(ids []int) (items []Item) {
	for _, id := range ids {
		if item, known := l.items[id]; known && !item.Removed {
			items = append(items, item)
		}
	}
	return items
}
