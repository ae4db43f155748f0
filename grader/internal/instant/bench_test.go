package instant

import (
	"fmt"
	"runtime"
	"testing"

	"runexp/grader"
	"runexp/grader/internal/frozen"
	"runexp/internal/rng"
	"runexp/internal/scheme"
	. "runexp/internal/testenv"
)

// made returns a learner that has read some made-up answers, with features of the real models' sizes.
func made(answers, questions int) (*learner, []grader.Graded) {
	random := rng.New(1)
	vector := func(n int) []float32 {
		v := make([]float32, n)
		for i := range v {
			v[i] = float32(random.NormFloat64())
		}
		frozen.Normalize(v)
		return v
	}
	l := &learner{spec: grader.Spec{Labels: scheme.Classes(scheme.ThreeWay)}, reader: newReader(512)}
	l.constants = semevalConstants(both)
	var asked []*grader.Question
	for i := range questions {
		asked = append(asked, question(fmt.Sprint(i)))
	}
	var all []grader.Graded
	for i := range answers {
		a := graded(asked[i%questions], l.spec.Labels[random.IntN(3)], fmt.Sprint(i))[0]
		p := &point{state: vector(frozen.StateWidth), meaning: vector(384), spelling: vector(spellingWidth), wording: a.Text}
		l.reader.points[content{a.Question, a.Text}] = p
		all = append(all, a)
	}
	return l, all
}

func BenchmarkRefitWith1000Grades(b *testing.B) {
	for _, questions := range []int{1, 10, 100} {
		b.Run(fmt.Sprint(questions, " questions"), func(b *testing.B) {
			l, all := made(1000, questions)
			for b.Loop() {
				fit(b, l, all)
			}
		})
	}
}

func Benchmark50000AnswersWith10000Grades(b *testing.B) {
	for _, questions := range []int{1, 100} {
		b.Run(fmt.Sprint(questions, " questions"), func(b *testing.B) {
			l, all := made(50_000, questions)
			for b.Loop() {
				m := fit(b, l, all[:10_000])
				Must(m.Predict(b.Context(), ungraded(all[10_000:])))(b)
				Must(m.Ask(b.Context(), ungraded(all[10_000:]), 100))(b)
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e9, "GB")
		})
	}
}
