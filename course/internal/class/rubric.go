package class

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"runexp/internal/lists"
)

// Rubric returns a question's items, the oldest first.
func (c *Class) Rubric(q *Question) []Item {
	all := c.ledger.itemsOf(slices.Sorted(maps.Keys(c.ledger.items)))
	return lists.Filter(all, func(item Item) bool { return item.Question == q.Key })
}

// ItemVersion returns that of a rubric item.
func (c *Class) ItemVersion(id int) int { return c.ledger.itemVersions[id] }

// PutItem adds a rubric item, if its ID is 0, or changes one of some version. It returns the ID.
func (c *Class) PutItem(item Item, version int) (int, error) {
	const mostPoints = 1e6
	item.Text = strings.TrimSpace(item.Text)
	old, known := c.ledger.items[item.ID]
	switch {
	case c.Question(item.Question) == nil || item.ID != 0 && (!known || old.Question != item.Question):
		return 0, errors.New("this quiz has no such rubric item; reload the page")
	case item.Text == "" || len(item.Text) > maxText || math.Abs(item.Points) > mostPoints:
		return 0, errors.New("a rubric item needs a comment, and points of a sensible size")
	case c.ItemVersion(item.ID) != version:
		return 0, fmt.Errorf("this rubric item was %w, and stays as it is there", ErrConflict)
	}
	if item.ID == 0 { // a teacher may have deleted a damaged entry, so their number alone may be taken
		item.ID = 1 + slices.Max(append(slices.Collect(maps.Keys(c.ledger.items)), c.ledger.entries))
	}
	return item.ID, c.commit(Entry{Item: &item})
}

// IDs returns those of some items.
func IDs(items []Item) []int { return lists.Distinct(items, func(item Item) int { return item.ID }) }

func pointsOf(items []Item) (total float64) {
	for _, item := range items {
		total += item.Points
	}
	return total
}

// CountsUp reports whether a question's rubric counts up from the lowest score, and not down from the highest.
func (c *Class) CountsUp(q *Question) bool { return c.ledger.countsUp[q.Key] }

// SetCountsUp changes every score that the question's rubric gives.
func (c *Class) SetCountsUp(question string, up bool) error {
	q := c.Question(question)
	if q == nil {
		return errors.New("this quiz has no such question; reload the page")
	}
	if c.CountsUp(q) == up {
		return nil
	}
	return c.commit(Entry{CountsUp: map[string]bool{question: up}})
}

// rubricScore returns the score that some items give, within the scale.
func (s gradeScheme) rubricScore(items []Item) float64 {
	if s.countsUp {
		return s.clamp(s.scale.Min + pointsOf(items))
	}
	return s.clamp(s.scale.Max + pointsOf(items))
}

// havePoints reports whether some items are more than comments.
func havePoints(items []Item) bool {
	return slices.ContainsFunc(items, func(item Item) bool { return item.Points != 0 })
}
