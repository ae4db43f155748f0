package timing

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"runexp/internal/rng"
	. "runexp/internal/testenv"
	"runexp/sampling"
)

func fitRows(t *testing.T, rows ...string) (Fit, error) {
	text := "question_id,seconds,turn\n" + strings.Join(rows, "\n") + "\n"
	return FitFile(Write(t, filepath.Join(t.TempDir(), "hand.csv"), text))
}

func TestKnownCostsAreFoundInAShuffledFileWithGroupsAndBreaks(t *testing.T) {
	const questions, each, question, answer, spread = 200, 10, 40, 8, 0.5
	for seed := range int64(10) {
		random := rng.New(seed, "teacher")
		vary := func(mean float64) float64 { return mean * math.Exp(spread*random.NormFloat64()-spread*spread/2) }
		rows := []string{"q0,,", "q1,,"}
		want := Fit{Untimed: len(rows)}
		for turn := range questions * each { // the teacher goes round the questions
			seconds := vary(answer)
			if turn < questions {
				seconds += vary(question)
			}
			group := 1 + random.IntN(3)
			if random.IntN(50) == 0 {
				seconds += 900 + 3000*random.Float64()
				want.Interrupted += group
			} else {
				want.Grades += group
			}
			for range group {
				rows = append(rows, fmt.Sprintf("q%d,%.2f,%d", turn%questions, seconds/float64(group), turn+1))
			}
		}
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		fit := Must(fitRows(t, rows...))(t)
		if math.Abs(fit.Question.Seconds()-question) > 5 || math.Abs(fit.Answer.Seconds()-answer) > 0.4 {
			t.Errorf("seed %d: got %v, want about %ds and %ds", seed, fit.Costs, question, answer)
		}
		want.Costs = fit.Costs
		Equal(t, "grades", fit, want)
	}
}

func TestAQuestionNeverCostsLessThanNothing(t *testing.T) {
	fit := Must(fitRows(t, "a,2,1", "b,2,2", "c,2,3", "a,10,4", "a,10,5", "b,10,6", "b,10,7", "c,10,8"))(t)
	Equal(t, "costs", fit.Costs, sampling.Costs{Answer: 7 * time.Second})
}

func TestAFileThatCannotGiveBothCostsIsRefused(t *testing.T) {
	Fails(t, Err(fitRows(t, "a,9,1", "b,9,2", "c,9,3")), "hand.csv cannot tell the two costs apart", "has 3 and 0")
	Fails(t, Err(fitRows(t, "a,,", "a,,")), "has 0 and 0")
	Fails(t, Err(fitRows(t, "a,9,1", "a,-1,2")), "hand.csv", "3", `seconds is "-1"`)
	Fails(t, Err(fitRows(t, "a,NaN,1")), `seconds is "NaN"`)
	Fails(t, Err(fitRows(t, "a,9,first")), `turn is "first"`)
	Fails(t, Err(FitFile(Path("grades-v1-audit", "quiz-hand-grades.csv"))), "has no turn", "export the hand grades")
}
