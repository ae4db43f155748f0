package execute

import (
	"time"

	"runexp/internal/lists"
	"runexp/internal/store"
	"runexp/train"
)

// A history is what a training has gathered. Its exported fields are saved with the training's state.
type history struct {
	Epochs  []store.Epoch // with the validation scores of all the members
	Seconds float64       // before the latest start
	// Examples is the digest of an augmented sample, whose rewrites can change if the stored replies are lost.
	Examples string `json:",omitempty"`

	start   time.Time
	members []*member // none in a replay, whose run has been recorded and watched already
}

func newHistory(members ...*member) *history { return &history{start: time.Now(), members: members} }

func (h *history) seconds() float64 { return h.Seconds + time.Since(h.start).Seconds() }

// secondsEach shares the time among the members, so that their records add up to it.
func (h *history) secondsEach() float64 { return h.seconds() / float64(len(h.served())) }

func (h *history) served() []*member {
	return lists.Filter(h.members, func(m *member) bool { return !m.leftOut })
}

func (h *history) records() (records []*store.Run) {
	for _, m := range h.served() {
		records = append(records, m.record)
	}
	return records
}

// resume takes over a saved history. That has the first member's scores, since it was saved under its name.
func (h *history) resume(saved history) {
	h.Epochs, h.Seconds = saved.Epochs, saved.Seconds
	for _, m := range h.members {
		for _, epoch := range h.Epochs {
			m.leftOut = m.leftOut || !m.add(epoch)
		}
	}
}

// begin tells the watchers that a training of so many examples starts or resumes.
func (h *history) begin(examples int) {
	for _, m := range h.served() {
		m.watcher.begin(m.record.Epochs, h.secondsEach(), examples)
	}
}

func (h *history) updated(latest []train.Update, meanLoss float64) {
	for _, m := range lists.Filter(h.members, (*member).going) {
		m.watcher.updated(latest, meanLoss)
	}
}

// news returns the end of the progress line.
func (h *history) news() string {
	if len(h.members) == 0 {
		return ""
	}
	return h.members[0].watcher.news()
}
