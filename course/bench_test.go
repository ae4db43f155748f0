package course

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"runexp/course/internal/class"
	"runexp/data"
	"runexp/internal/hub"
	"runexp/internal/sheet"
	. "runexp/internal/testenv"
)

func BenchmarkSelectFromAMillionRows(b *testing.B) {
	for _, name := range []string{"answers.csv", "answers.jsonl", "answers.xlsx"} {
		b.Run(name, func(b *testing.B) {
			rows, words := make([][]string, 1e6), strings.Repeat("word ", 14)
			for i := range rows {
				rows[i] = []string{fmt.Sprint("s", i/500), fmt.Sprint(words, i%500, "?"), words, fmt.Sprint(words, i)}
			}
			j := Job{Path: filepath.Join(b.TempDir(), name), Results: io.Discard}
			Check(b, sheet.Output{Path: j.Path}.Write([]string{"student", "question", "reference", "answer"}, rows))
			for b.Loop() {
				Check(b, Select(b.Context(), j, Selection{Budget: "1000", Strategy: "q2s", Seed: 1}))
			}
		})
	}
}

// classOf500 has 500 real answers, of which 100 are graded.
func classOf500(b *testing.B) Job {
	NeedCorpus(b)
	NeedHub(b, Small)
	b.Setenv("HF_HOME", cmp.Or(os.Getenv("HF_HOME"), filepath.Join(hub.UserCache(), "huggingface")))
	d := Must(data.Load(b.Context(), "scientsbank", nil))(b)[0]
	var rows [][]string
	for i, a := range d.Train[:500] {
		q := d.Questions[a.Question]
		if i%5 > 0 {
			a.Label = ""
		}
		rows = append(rows, []string{a.ID, q.ID, q.Text, q.References[0].Text, a.Text, a.Label})
	}
	j := Job{Path: filepath.Join(b.TempDir(), "class.csv"), Results: io.Discard}
	header := []string{"id", "question_id", "question", "reference", "answer", "grade"}
	Check(b, sheet.Output{Path: j.Path}.Write(header, rows))
	return j
}

func BenchmarkAClassOf500(b *testing.B) {
	j := classOf500(b)
	grade := func() { Check(b, Grade(b.Context(), j, Machine{}, Review{Accuracy: 0.9})) }
	cache := b.TempDir()
	for _, strong := range []string{"none", ""} {
		b.Run("first grade, strong="+strong, func(b *testing.B) {
			b.Setenv("XDG_CACHE_HOME", cache)
			for b.Loop() {
				Check(b, os.RemoveAll(cache))
				Check(b, Grade(b.Context(), j, Machine{Strong: strong}, Review{Accuracy: 0.9}))
			}
		})
	}
	b.Setenv("XDG_CACHE_HOME", cache)
	b.Run("grade", func(b *testing.B) {
		for b.Loop() {
			grade()
		}
	})
	b.Run("select", func(b *testing.B) {
		for b.Loop() {
			Check(b, Select(b.Context(), j, Selection{Budget: "20", Strategy: "doubt", Review: Review{Accuracy: 0.9}}))
		}
	})
}

// BenchmarkOpeningAClassOf500 times the page, with no features cached. While the strong model reads, a teacher gives a
// grade every five seconds.
func BenchmarkOpeningAClassOf500(b *testing.B) {
	j := classOf500(b)
	for b.Loop() {
		b.Setenv("XDG_CACHE_HOME", b.TempDir())
		start := time.Now()
		p := &page{t: b, job: j, dir: b.TempDir()}
		p.begin()
		p.await(func(s pageStatus) bool { return s.Total.Remaining < 400-s.Total.Copies })
		b.ReportMetric(time.Since(start).Seconds(), "s-to-first-suggestions")
		status := p.await(func(s pageStatus) bool { return s.Machine.Task == "" })
		b.ReportMetric(time.Since(start).Seconds(), "s-to-all-suggestions")
		p.confirm()
		var slowest time.Duration
		for ; status.Machine.Strong != ""; status = p.await(func(pageStatus) bool { return true }) {
			var shown pageCard
			Check(b, p.call("card", map[string]any{"question": status.Questions[0].Key, "beyond": true}, &shown))
			graded := time.Now()
			if len(shown.Answers) > 0 {
				Check(b, p.call("grade", class.Grading{Grade: "correct", Answers: []class.Seen{shown.Answers[0].Seen}}, nil))
				p.await(func(s pageStatus) bool { return !s.Questions[0].Behind })
			}
			slowest = max(slowest, time.Since(graded))
			time.Sleep(5 * time.Second)
		}
		b.ReportMetric(time.Since(start).Seconds(), "s-to-strong")
		b.ReportMetric(slowest.Seconds(), "s-for-the-slowest-refit")
		Check(b, p.app.Close())
	}
}
