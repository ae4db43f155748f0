package instant

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/rng"
	. "runexp/internal/testenv"
	"runexp/train"
)

// A teacherSide has a teacher's grader of one quiz, with tiny models.
type teacherSide struct {
	grader.Grader
	reader   *StrongReader
	failures []error
}

func teach(t *testing.T, s grader.Spec, model string, background bool, sample []grader.Graded) *teacherSide {
	side := new(teacherSide)
	if model != "" {
		side.reader = NewStrongReader(StrongOptions{
			Model:      model,
			Precision:  train.Exact,
			MaxTokens:  512,
			Background: background,
			Failed:     func(err error) { side.failures = append(side.failures, err) },
		}, resources(t))
		t.Cleanup(side.reader.Unload)
	}
	l := Must(ForTeacher(s, Path("tiny-bert"), nil, side.reader))(t)
	Check(t, l.(grader.Opener).Open(t.Context(), resources(t)))
	side.Grader = Must(l.Fit(t.Context(), grader.Sample{Answers: sample}))(t)
	return side
}

// outcome returns each answer's probabilities, and then the order in which they are asked for.
func (s *teacherSide) outcome(t *testing.T, pool []grader.Answer) []string {
	all := lists.Map(Must(s.Predict(t.Context(), pool))(t), func(p grader.Prediction) string {
		return fmt.Sprint(p.Probabilities)
	})
	return append(all, fmt.Sprint(Must(s.Grader.(grader.Asker).Ask(t.Context(), pool, len(pool)))(t)))
}

func quizOf(seed int64) (sample []grader.Graded, pool []grader.Answer) {
	random := rng.New(seed)
	words := []string{"gap", "open", "flat", "battery", "path", "no", "the", "red", "wire"}
	questions := []*grader.Question{question("bulb", "a gap"), question("fan", "flat", "no wire"), question("lamp", "")}
	for _, q := range questions {
		for i := range 16 {
			text := fmt.Sprint(words[random.IntN(len(words))], " ", words[random.IntN(len(words))], " ", i)
			pool = append(pool, answers(q, text)...)
			if i < 3 {
				sample = append(sample, graded(q, []string{"correct", "incorrect"}[random.IntN(2)], text)...)
			}
		}
	}
	return sample, pool
}

func TestReadingInTheBackgroundStartsWithTheSmallModelAndEndsAsWaitingDoes(t *testing.T) {
	for seed := range int64(3) {
		s := tinySpec(t, nil)
		sample, pool := quizOf(seed)
		small := teach(t, s, "", false, sample).outcome(t, pool)
		background := teach(t, s, Path("tiny-deberta"), true, sample)
		Equal(t, "at first", background.outcome(t, pool), small)

		Equal(t, "the first reading bears on all questions", Must(background.reader.ReadBacklog(t.Context()))(t), nil)
		isRead := func(a grader.Answer) bool { return !background.reader.readings.lacks(a) }
		Equal(t, "graded answers that it has read", len(lists.Filter(ungraded(sample), isRead)), len(sample))
		surest, leastSure := 0.0, 1.0 // of those that it has read and those that it has not
		for i, p := range Must(background.Grader.(*cascade).small.Predict(t.Context(), pool[:32]))(t) {
			if !isRead(pool[i]) {
				leastSure = min(leastSure, p.Confidence)
			} else if i%16 >= 3 {
				surest = max(surest, p.Confidence)
			}
		}
		Equal(t, "the most doubtful come first", surest > 0 && surest <= leastSure && leastSure < 1, true)
		for _, left := background.reader.Backlog(); left > 0; _, left = background.reader.Backlog() {
			background.outcome(t, pool)
			Must(background.reader.ReadBacklog(t.Context()))(t)
		}

		t.Setenv("XDG_CACHE_HOME", t.TempDir())
		waited := teach(t, s, Path("tiny-deberta"), false, sample).outcome(t, pool)
		Equal(t, "in the end", background.outcome(t, pool), waited)
		Equal(t, "the strong model changes something", slices.Equal(waited[:32], small[:32]), false)
		Equal(t, "with no reference", waited[32:48], small[32:48])
	}
}

func TestAStrongModelThatFailsIsReportedOnceAndDoneWithout(t *testing.T) {
	s := tinySpec(t, nil)
	sample, pool := quizOf(1)
	small := teach(t, s, "", false, sample).outcome(t, pool)
	for _, background := range []bool{false, true} {
		side := teach(t, s, t.TempDir(), background, sample)
		Equal(t, "grades", side.outcome(t, pool), small)
		if background {
			Must(side.reader.ReadBacklog(t.Context()))(t)
			Equal(t, "grades afterwards", side.outcome(t, pool), small)
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			Fails(t, Err(side.reader.ReadBacklog(ctx)), "deadline")
			cancel()
		}
		Equal(t, "failures", len(side.failures), 1)
	}
}

func TestNoStrongModelIsOpenedForAQuizWithNoReference(t *testing.T) {
	sample, pool := quizOf(1)
	side := teach(t, tinySpec(t, nil), t.TempDir(), false, sample[6:])
	side.outcome(t, pool[32:])
	Equal(t, "failures", side.failures, nil)
}

func TestThereIsAPooledPriorWithoutEachCorpusForEachSetOfReaders(t *testing.T) {
	scale := &grader.Question{Scale: &grader.Scale{Max: 10, Step: 0.25}}
	var all []*constants
	for _, strong := range []string{"none", strongModel} {
		for _, corpus := range append(pooledCorpora(), "") {
			o := Options{Prior: pooled, Strong: place(strong)}.For("", lists.Filter([]string{corpus}, func(name string) bool {
				return name != ""
			})).(*Options)
			c := constantsOf(*o.For("", nil).(*Options), "")
			Equal(t, corpus, []any{o.LeftOut, c.valid(), c.AgainstRest, c.hasStrong(), slices.Contains(all, c)},
				[]any{corpus, true, true, strong != "none", false})
			all = append(all, c)
			prior := newLevels([]grader.Scale{*scale.Scale}).prior(c.belief(make([]float64, len(c.Means))), scale)
			Equal(t, "every score is possible", slices.Min(prior) > 0, true)
		}
	}
	two := Options{Prior: automatic, Strong: place(strongModel)}.For("beetle", []string{scientsbank, beetle})
	Equal(t, "where two corpora are in use", two.(*Options).Prior, unfitted)
}
