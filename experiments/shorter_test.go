package experiments

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"runexp/experiments/internal/execute"
	"runexp/grader"
	"runexp/grader/kinds"
	"runexp/internal/compute"
	"runexp/internal/hub/hubtest"
	. "runexp/internal/testenv"
)

// byRates estimates a minute for each answer of an epoch, and a given time for each answer of a test.
func byRates(tested time.Duration) func(compute.Device, []grader.Workload) (grader.Estimate, error) {
	return func(_ compute.Device, workloads []grader.Workload) (all grader.Estimate, _ error) {
		for _, w := range workloads {
			var timing grader.Timing
			for _, r := range w.Runs {
				sample, _ := w.Sample()
				timing.Runs = append(timing.Runs, time.Duration(r.Epochs*len(sample.Answers))*time.Minute)
			}
			for _, set := range w.Tests {
				timing.Tests = append(timing.Tests, time.Duration(len(set.Answers()))*tested)
			}
			for _, d := range slices.Concat(timing.Runs, timing.Tests) {
				timing.Total += d
			}
			all.Timings = append(all.Timings, timing)
		}
		return all, nil
	}
}

// longExperiment returns an experiment of 2 budgets, 4 grid points and 10 epochs, which takes 48 hours, with no hub.
func longExperiment(t *testing.T, sets ...string) command {
	hubtest.ClearEnv(t)
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
	base := []string{"train={epochs=10, schedule=['cosine', 'linear']}", "sampling.strategies=q2s"}
	c := tiny(t, append(base, sets...)...)
	c.kinds = estimatedBy(byRates(0))
	return c
}

func estimatedBy(estimate func(compute.Device, []grader.Workload) (grader.Estimate, error)) func() []grader.Kind {
	return func() []grader.Kind {
		all := kinds.All()
		all[0].Estimate = estimate
		return all
	}
}

// offersOf returns the time that a plan gives for each line of flags.
func offersOf(t *testing.T, c command) map[string]string {
	_, text, _ := strings.Cut(planOf(t, c, false), "What would shorten it")
	lines := strings.Split(strings.TrimSpace(text), "\n")[1:]
	offers := map[string]string{}
	for pair := range slices.Chunk(lines, 2) {
		total, _, _ := strings.Cut(strings.TrimSpace(pair[0]), "  ")
		offers[strings.TrimSpace(pair[1])] = total
	}
	return offers
}

func TestALongPlanSaysWhatWouldShortenIt(t *testing.T) {
	c := longExperiment(t)
	const (
		budgets = `--set 'sampling.budgets=["0","24"]'`
		point   = `--set train.learning_rate=0.003 --set 'train.schedule="cosine"'`
		epochs  = "--set train.epochs=5"
	)
	// With halving, UA and UQ each keep a run for 1 + 1/2 + 8/4 epochs on average, which makes 7 of the 10.
	Equal(t, "offers, without the model that cannot be downloaded", offersOf(t, c), map[string]string{
		budgets:                              "16.0 hours",
		point:                                "12.0 hours",
		"--set train.prune=halving":          "33.6 hours",
		epochs:                               "24.0 hours",
		budgets + " " + point + " " + epochs: "2.0 hours",
	})
	Equal(t, "files in the store", len(Must(os.ReadDir(c.Out))(t)), 0)
}

func TestEachOfferCanBePastedAndHasThePlansOwnTime(t *testing.T) {
	NeedProgram(t, "bash")
	c := longExperiment(t, "seeds='4-9'")
	offers := offersOf(t, c)
	Equal(t, "three seeds of six", offers["--set 'seeds=[4,5,6]'"], "6 days")
	Equal(t, "offers", len(offers), 6)
	for flags, total := range offers {
		words := strings.Fields(string(Must(exec.Command("bash", "-c", "printf '%s ' "+flags).Output())(t)))
		changed := c
		changed.Overrides = slices.Concat(c.Overrides, slices.DeleteFunc(words, func(w string) bool { return w == "--set" }))
		Has(t, planOf(t, changed, false), "Time: about "+total+" with testing")
	}
}

func TestOnlyChangesThatSuitTheConfigAreOffered(t *testing.T) {
	for name, test := range map[string]struct {
		sets       []string
		has, lacks string
	}{
		"a variant has its own epochs": {
			sets: []string{"variants.a.train.epochs=20"}, has: "train.prune", lacks: "train.epochs",
		},
		"a variant has its own budgets": {
			sets: []string{"variants.a.sampling.budgets=[6, 12]", "variants.b={}"}, has: `["0","24"]`, lacks: `"6"`,
		},
		"a stage starts from the longest budget": {
			sets: []string{"variants.a={}", "variants.b.start={variant='a', budget=48}"}, has: "epochs", lacks: "budgets",
		},
		"one budget trains": {
			sets: []string{"sampling.budgets=[0, 48]"}, has: "epochs", lacks: "budgets",
		},
		"the saving is small": {
			sets: []string{"train.epochs=6", "variants.a={}", "variants.b.train.epochs=20"}, has: "budgets", lacks: "epochs",
		},
		"the grid is drawn": {
			sets: []string{"train={trials=4, learning_rate={uniform=[0.001, 0.01]}}"}, has: "trials=1", lacks: "uniform",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, offers, _ := strings.Cut(planOf(t, longExperiment(t, test.sets...), false), "What would shorten it")
			Has(t, offers, test.has)
			Lacks(t, offers, test.lacks)
		})
	}
}

func TestAPlanOfAnHourIsNotShortened(t *testing.T) {
	text := planOf(t, longExperiment(t, "sampling.budgets=3", "train.epochs=5"), false)
	Has(t, text, "Time: about 60 min")
	Lacks(t, text, "--set")
}

func TestTestSetsAreCappedWhereTheyTakeTheTime(t *testing.T) {
	NeedCorpus(t)
	c := longExperiment(t, "data.sets=scientsbank", "data.tests=ud", "sampling.budgets=0")
	c.kinds = estimatedBy(byRates(time.Minute))
	Equal(t, "offers", offersOf(t, c), map[string]string{"--set data.max_test=300": "5.0 hours"})
}

func TestOffersShareThePlansTimingOfTheDevice(t *testing.T) {
	c := tiny(t)
	e := Must(c.open(t.Context(), access{models: grader.NeedShape, skim: true}))(t)
	device := Must(execute.OpenDevice(e, c.Device))(t)
	defer device.Close()
	Check(t, e.Name())
	estimate := Must(execute.NewEstimate(e, device, e.Scheduled()))(t)
	again := Must(timeWith(t.Context(), e, device, []string{"train.epochs=3"}))(t)
	Equal(t, "the time, with a key set to what it was", again, estimate.Total)
}
