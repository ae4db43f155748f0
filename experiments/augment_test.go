package experiments

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"runexp/experiments/internal/execute"
	"runexp/experiments/internal/plan"
	"runexp/grader"
	"runexp/grader/kinds"
	"runexp/internal/chat"
	"runexp/internal/chat/chattest"
	"runexp/internal/compute"
	"runexp/internal/store"
	. "runexp/internal/testenv"
)

func sentText(r chattest.Request) string {
	return chat.Unescape(strings.TrimSuffix(strings.TrimPrefix(r.Last(), "<text>"), "</text>"))
}

// rewriting returns a server that puts a word after each text.
func rewriting(t *testing.T, word string) *chattest.Server {
	return chattest.New(t, func(r chattest.Request) chattest.Response {
		return chattest.Response{Text: sentText(r) + " " + word}
	})
}

// augmenting returns one run, with a pair and a paraphrase for each answer.
func augmenting(t *testing.T, server *chattest.Server, sets ...string) command {
	return tiny(t, append([]string{
		"sampling={budgets=24, strategies='q2a'}",
		"train={epochs=2, learning_rate=1e-2, precision='fp32'}",
		"augment={references=1, paraphrases=1}",
		fmt.Sprintf("llm={url=%q, model='mock', retries=0}", server.URL),
	}, sets...)...)
}

func firstRecord(t *testing.T, c command) *store.Run {
	return Must(c.openStored(t.Context(), true))(t).Runs[0].Record
}

func TestOnlyTheSampleIsSentToTheServerAndAugmented(t *testing.T) {
	Slow(t)
	for _, sets := range [][]string{
		{},
		{"sampling.strategies=margin", "sampling.rounds=2"},
		{"data.score_on=validation"},
		{"validation.select=none"},
	} {
		server := rewriting(t, "indeed")
		var fitted []grader.Graded
		c := augmenting(t, server, append(sets, "variants={tuned.train.epochs=1, toy.model.kind='toy'}")...)
		c.kinds = func() []grader.Kind {
			return append(kinds.All(), toyKind(func(s grader.Sample) { fitted = append(fitted, s.Answers...) }))
		}
		Check(t, c.run(t.Context()))

		cells := Must(c.openStored(t.Context(), true))(t).Cells
		sampled := map[string]bool{} // IDs and texts
		for _, cell := range cells {
			for _, a := range cell.Train.Answers {
				sampled[a.ID] = true
				sampled[a.Text] = true
			}
		}
		sent := map[string]bool{}
		for _, r := range server.Requests() {
			sent[sentText(r)] = true
			Equal(t, "sent, and sampled: "+sentText(r), sampled[sentText(r)], true)
		}
		Equal(t, "the toy got more than twice its sample", len(fitted) > 2*len(cells[1].Train.Answers), true)
		for _, a := range fitted {
			reference := a.Question.References[0]
			isOwn := reference == cells[0].Corpus.Question(a.Question.ID).References[0]
			if !sampled[a.ID] || !sampled[strings.TrimSuffix(a.Text, " indeed")] || !isOwn && !sampled[reference] {
				t.Errorf("%v: %s, with the reference %q, is not from the sample", sets, a.ID, reference)
			}
		}
		held := slices.Concat(cells[0].Corpus.Validation[plan.ByUA], cells[0].Corpus.Validation[plan.ByUQ])
		heldAndSent := 0
		for _, a := range held {
			if sent[a.Text] && sampled[a.ID] {
				heldAndSent++
			}
		}
		Equal(t, "validation answers were sent", heldAndSent, 0)
		for _, test := range cells[0].Corpus.TestSets {
			for _, a := range test.Answers {
				Equal(t, "a test answer is sampled", sampled[a.ID], false)
			}
		}
	}
}

func TestAugmentationIsTrainedOnAndStatedAndCostsNoLabels(t *testing.T) {
	server := rewriting(t, "indeed")
	c := augmenting(t, server, "augment.languages=German", "report.labels=true",
		"variants={more.train.epochs=2, plain.augment={references=0, paraphrases=0, languages=[]}}")
	notes := noted(&c)
	Check(t, c.run(t.Context()))
	Has(t, notes.String(), "sending students' answers to "+server.URL, "46 of them rewrites", "with no words: 1.")
	e := Must(c.openStored(t.Context(), true))(t)
	more, plain := e.Runs[0].Record, e.Runs[1].Record
	Equal(t, "the plain run's counts", plain.Augmented, nil)
	Equal(t, "the plain run's name", plain.ID, firstRunName(t, "sampling={budgets=24, strategies='q2a'}",
		"train={epochs=2, learning_rate=1e-2, precision='fp32'}"))
	Equal(t, "the same loss", more.Epochs[0].Loss == plain.Epochs[0].Loss, false)
	Equal(t, "the sets", []any{more.Train, more.Validation}, []any{plain.Train, plain.Validation})

	tables := Read(t, c.Out, "quickstart", "tables.md")
	Has(t, tables, "mock translated each answer into German, and back into English",
		fmt.Sprintf("24 answers gave %d more examples", 46+more.Augmented.Pairs))
	Equal(t, "variants that are said to be augmented", strings.Count(tables, "The sample was augmented"), 1)
	lines := strings.Split(strings.TrimSpace(resultsOf(t, c)), "\n")
	column := slices.Index(strings.Split(lines[0], ","), "labels_used")
	for _, line := range lines[1:] {
		Equal(t, "labels used", strings.Split(line, ",")[column], strings.Split(lines[len(lines)-1], ",")[column])
	}
}

// firstRunName returns the name of a config's first run.
func firstRunName(t *testing.T, sets ...string) string {
	e := Must(tiny(t, sets...).open(t.Context(), access{models: grader.NeedShape}))(t)
	Check(t, e.Name())
	return e.Runs[0].ID
}

func TestOnlyTrainingAsksTheServerAndOnlyOnce(t *testing.T) {
	Slow(t)
	server := rewriting(t, "indeed")
	c := augmenting(t, server)
	ctx := t.Context()
	Check(t, Plan(ctx, c.Options))
	Check(t, Fetch(ctx, c.Options))
	Check(t, Status(ctx, c.Options, true))
	Check(t, Sample(ctx, c.Options, true))
	_ = Report(ctx, c.Options) // it may well say that nothing has run
	Equal(t, "requests before the run", len(server.Requests()), 0)
	Check(t, c.run(ctx))
	asked := len(server.Requests())
	c.Program = Must(os.Executable())(t)
	for _, command := range everyCommand(t, c.Options) { // the export trains its winner again
		Check(t, command())
	}
	Equal(t, "requests", len(server.Requests()), asked)
	Has(t, Read(t, c.Out, "quickstart", "model", "README.md"), "The sample was augmented")
}

// interrupt stops a run in its second epoch.
func interrupt(t *testing.T, c command) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	c.Progress = func(task string, _ float64, _ time.Duration) {
		if strings.Contains(task, "epoch 2/") {
			stop()
		}
	}
	Fails(t, c.run(ctx), "canceled")
}

func TestAnAugmentedRunResumesWithTheSameBits(t *testing.T) {
	Slow(t)
	whole := augmenting(t, rewriting(t, "indeed"))
	Check(t, whole.run(t.Context()))

	broken := augmenting(t, rewriting(t, "indeed"))
	interrupt(t, broken)
	other := rewriting(t, "perhaps")
	broken.Overrides = append(broken.Overrides, "llm.url="+other.URL)
	notes := noted(&broken)
	Check(t, broken.run(t.Context()))
	Has(t, notes.String(), "resuming")
	Equal(t, "requests", len(other.Requests()), 0)
	Equal(t, "epochs", firstRecord(t, broken).Epochs, firstRecord(t, whole).Epochs)

	lost := augmenting(t, other)
	interrupt(t, lost)
	Check(t, os.RemoveAll(filepath.Join(lost.Out, "_store", "replies")))
	lost.Overrides = append(lost.Overrides, "llm.url="+rewriting(t, "indeed").URL)
	notes = noted(&lost)
	Check(t, lost.run(t.Context()))
	Has(t, notes.String(), "again: the server has rewritten its answers differently")
	Equal(t, "epochs, after the replies were lost", firstRecord(t, lost).Epochs, firstRecord(t, whole).Epochs)
}

func TestAWinnerIsNotReplayedWithOtherRewrites(t *testing.T) {
	c := augmenting(t, rewriting(t, "indeed"), "train.epochs=1")
	Check(t, c.run(t.Context()))
	Check(t, os.RemoveAll(filepath.Join(c.Out, "_store", "replies")))
	c.Overrides = append(c.Overrides, "llm.url="+rewriting(t, "perhaps").URL)
	Fails(t, Export(t.Context(), c.Options, Pick{}, ""), "its rewrites were lost")
}

func TestAugmentedStagesGiveTheSameOnSeveralDevices(t *testing.T) {
	Slow(t)
	stages := []string{
		"train={epochs=1, learning_rate=[3e-3, 1e-2]}",
		"variants.a={}",
		"variants.b={start.variant='a', sampling.strategies='q2s'}",
		"variants.c.start={variant='a', take='settings'}",
	}
	server := rewriting(t, "indeed")
	one, three := augmenting(t, server, stages...), augmenting(t, server, stages...)
	three.otherDevices = func(string, compute.Device) []string { return []string{"cpu", "cpu"} }
	Check(t, one.run(t.Context()))
	Check(t, three.run(t.Context()))
	Equal(t, "results", resultsOf(t, three), resultsOf(t, one))
	for _, r := range Must(one.openStored(t.Context(), true))(t).Runs {
		counts := r.Record.Augmented
		Equal(t, "answers of "+r.String(), counts.Rewrites+counts.Unsent, len(r.Cell.Train.Answers))
	}
}

func TestTheInstantGraderAndABaselineLearnFromAddedExamples(t *testing.T) {
	server := rewriting(t, "indeed")
	for _, sets := range [][]string{
		{"model.kind=instant", "instant.embeddings=none"},
		{"model.kind=overlap", "augment.paraphrases=0"},
	} {
		more := augmenting(t, server, sets...)
		plain := augmenting(t, server, append(sets, "augment={references=0, paraphrases=0}")...)
		Check(t, more.run(t.Context()))
		Check(t, plain.run(t.Context()))
		Equal(t, "the same results", resultsOf(t, more) == resultsOf(t, plain), false)
		Has(t, Read(t, more.Out, "quickstart", "tables.md"), "paired with up to 1 of the sample's correct answers")
	}
}

func TestThePlanCountsTheAddedExamples(t *testing.T) {
	c := augmenting(t, rewriting(t, "indeed"), "train={batch_size=50, grad_accum=1}",
		"variants={more.augment.paraphrases=20, plain.augment={references=0, paraphrases=0}}")
	e := Must(c.open(t.Context(), access{models: grader.NeedShape}))(t)
	device := Must(execute.OpenDevice(e, "cpu"))(t)
	defer device.Close()
	Check(t, e.Name())
	estimate := Must(execute.NewEstimate(e, device, e.Scheduled()))(t)
	more, plain := e.Runs[0], e.Runs[1]
	Equal(t, "windows", []int{more.Settings().Window, plain.Settings().Window}, []int{50, 24})
	Equal(t, "a longer estimate", estimate.Runs[more] > estimate.Runs[plain], true)
}

func TestARunWhoseServerFailsIsTriedAgain(t *testing.T) {
	refusing := chattest.New(t, func(chattest.Request) chattest.Response { return chattest.Response{Status: 503} })
	c := augmenting(t, refusing)
	notes := noted(&c)
	Fails(t, c.run(t.Context()))
	Has(t, notes.String(), "augmenting the sample", "503")
	c.Overrides = append(c.Overrides, "llm.url="+rewriting(t, "indeed").URL)
	Check(t, c.run(t.Context()))
	Equal(t, "rewrites", firstRecord(t, c).Augmented.Rewrites, 23)
}

func TestAugmentationThatMakesNoSenseIsRefused(t *testing.T) {
	server := rewriting(t, "indeed")
	predictions := Write(t, filepath.Join(t.TempDir(), "p.csv"), "answer_id,predicted\n")
	for want, sets := range map[string][]string{
		"augment.references: the grader of the variant default reads no reference": {
			"input={premise='answer', hypothesis='question'}",
		},
		"the added examples would be copies":        {"model.kind=majority", "augment.paraphrases=0"},
		"a report asks no server":                   {"model.kind=overlap"},
		"predictions made elsewhere have no sample": {"model.predictions=" + filepath.ToSlash(predictions)},
		"a calibration must see answers":            {"train.calibrate=true"},
		"llm.url: is needed":                        {"llm.url=''"},
		"english, which is the answers' own":        {"augment={languages='English', source_language='english'}"},
		`"german" is listed twice`:                  {"augment.languages=['German', 'german']"},
		`" " is no language`:                        {"augment.languages=[' ']"},
		"must be a whole number from 0 to 20":       {"augment.paraphrases=21"},
	} {
		Fails(t, printPlan(t.Context(), augmenting(t, server, sets...), false), want)
	}
}
