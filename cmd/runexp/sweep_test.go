//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"runexp/internal/hub"
	"runexp/internal/rng"
	. "runexp/internal/testenv"
)

var kills = flag.Int("kills", 8, "how often a sweep is killed")

// everything is a store's results, down to the last bit of each loss and probability.
func (p project) everything() []string { return append(p.records(), p.results()) }

func (p project) records() (all []string) {
	for _, path := range slices.Concat(p.glob("runs/*.json"), p.glob("evaluations/*.json")) {
		var e struct{ Record map[string]any }
		Check(p.t, json.Unmarshal([]byte(Read(p.t, path)), &e))
		all = append(all, fmt.Sprint(filepath.Base(path), e.Record["epochs"], e.Record["probabilities"]))
	}
	return all
}

func unbroken(t *testing.T, sets ...string) []string {
	p := stagedProject(t)
	p.do(0, "", sets...)
	return p.everything()
}

type sweepStatus struct {
	Done, Running, Failed, Waiting, Untested int
	SecondsLeft                              *float64 `json:"seconds_left"`
	Runs                                     []struct {
		State, Worker string
		EpochsDone    int `json:"epochs_done"`
	}
}

func (p project) status(sets ...string) (s sweepStatus) {
	Check(p.t, json.Unmarshal([]byte(p.do(0, "status --json", sets...).stdout), &s))
	return s
}

// training reports whether a run is some epochs in.
func (p project) training(sets ...string) bool {
	for _, r := range p.status(sets...).Runs {
		if r.State == "running" && r.EpochsDone > 0 {
			return true
		}
	}
	return false
}

// freezeWhen leaves a worker stopped, with its claims, once a condition holds. The worker
// stands still during each check, so that a slow check cannot miss a short run.
func (c *process) freezeWhen(what string, holds func() bool) {
	c.t.Helper()
	c.await("runs")
	eventually(c.t, what, func() bool {
		Check(c.t, c.Process.Signal(syscall.SIGSTOP))
		if holds() {
			return true
		}
		Check(c.t, c.Process.Signal(syscall.SIGCONT))
		return false
	})
}

func TestAKilledSweepEndsAsAnUnbrokenOne(t *testing.T) { checkKilledSweep(t, "none") }

func TestAKilledHalvingEndsAsAnUnbrokenOne(t *testing.T) { checkKilledSweep(t, "halving") }

func checkKilledSweep(t *testing.T, prune string) {
	Slow(t)
	sets := []string{fmt.Sprint("train.epochs=", *kills), "store.save_every=30ms", "train.prune=" + prune}
	start := time.Now()
	want, p, random := unbroken(t, sets...), stagedProject(t), rng.New(1)
	mean := time.Since(start) / time.Duration(*kills)
	for killed := 0; killed < *kills; {
		worker := p.start(p.args("", sets...)...)
		worker.await("runs")
		time.Sleep(time.Duration(2 * random.Float64() * float64(mean)))
		_ = worker.Process.Kill()
		if worker.Wait() != nil {
			Equal(t, "an exit code", worker.ProcessState.ExitCode(), -1)
			killed++
		} else {
			t.Logf("a sweep got to its end after %d kills", killed)
			Equal(t, "results", p.everything(), want)
			p = stagedProject(t)
		}
	}
	p.do(0, "", sets...)
	Equal(t, "results", p.everything(), want)
}

func TestActiveLearningSurvivesAKillAndIsShared(t *testing.T) {
	Slow(t)
	sets := oneCell("sampling.strategies=entropy", "train.learning_rate=[1e-2, 3e-3]", "train.epochs=20",
		"store.save_every=10ms")
	whole, p := newProject(t), newProject(t)
	whole.do(0, "", sets...)
	doomed := p.start(p.args("", sets...)...)
	doomed.freezeWhen("a round's state", func() bool { return len(p.glob("weights/*state")) > 0 })
	_ = doomed.Process.Kill()
	_ = doomed.Wait()
	other := p.start(p.args("", sets...)...)
	p.do(0, "", sets...)
	other.end(0)
	Equal(t, "results", p.everything(), whole.everything())
	Equal(t, "weights left", p.glob("weights/*[^p]"), nil)
}

func TestFourProcessesShareASweepAndOutliveAFifth(t *testing.T) {
	Slow(t)
	p, sets := stagedProject(t), []string{"train.epochs=10"}
	doomed := p.start(p.args("", sets...)...)
	doomed.freezeWhen("a run that is going", func() bool { return p.training(sets...) })
	var workers []*process
	for range 4 {
		workers = append(workers, p.start(p.args("", sets...)...))
	}
	eventually(t, "the other runs", func() bool { return p.status(sets...).Done >= 6 })
	Check(t, doomed.Process.Kill())
	for _, w := range workers {
		Lacks(t, w.end(0), "replaying")
	}
	Equal(t, "results", p.everything(), unbroken(t, sets...))
	Equal(t, "weights left", p.glob("weights/*[^p]"), nil)
}

func TestASignalSavesTheStateAndARerunResumes(t *testing.T) {
	Slow(t)
	sets := []string{"train.epochs=40", "train.learning_rate=3e-3", "sampling.budgets=100%", "variants.ft=none"}
	want := unbroken(t, sets...)
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1} {
		p := stagedProject(t)
		worker := p.start(p.args("", sets...)...)
		worker.freezeWhen("a run that is going", func() bool { return p.training(sets...) })
		Check(t, worker.Process.Signal(signal))
		Check(t, worker.Process.Signal(syscall.SIGCONT))
		Has(t, worker.end(exitStopped), "saved the state")
		s := p.status(sets...)
		Equal(t, "running, waiting, a time", []any{s.Running, s.Waiting, *s.SecondsLeft > 0}, []any{0, 3, true})
		message := "resuming"
		if state := p.glob("weights/*state")[0]; signal == syscall.SIGINT {
			message = Write(t, state, Read(t, state)[:9000]) + " is damaged"
		}
		Has(t, p.do(0, "", sets...).stderr, message)
		Equal(t, "results", p.everything(), want)
	}
}

// The limit on a file's size lets records through, and stops weights.
func TestAFullDiskIsACleanErrorThatARerunRecoversFrom(t *testing.T) {
	Slow(t)
	p := stagedProject(t)
	shellArgs := []string{"-c", `ulimit -f 120 && exec "$0" "$@"`, os.Args[0]}
	limited := startProgram(t, "sh", append(shellArgs, p.args("")...)...)
	Has(t, limited.end(exitFailed), "writing "+filepath.Join(p.out, "_store", "weights"), "Free some space")
	Equal(t, "scraps", p.glob("*/*.tmp"), nil)
	Has(t, p.do(exitFailed, "status").stdout, "1 failed", "file too large")
	p.do(0, "")
	Equal(t, "results", p.everything(), unbroken(t))
}

func TestARunThatCannotBeWrittenFailsAlone(t *testing.T) {
	p := newProject(t)
	id := p.names()[1]
	for epoch := range 4 {
		Write(t, filepath.Join(p.out, "_store", "weights", fmt.Sprint(id, "-", epoch+1), "in the way"), "")
	}
	out := p.do(exitFailed, "")
	Has(t, out.stderr, "q2s, 30%, seed 1, rate 0.003, window 8 failed: ")
	Has(t, out.stdout, "missing")
	Has(t, p.do(exitFailed, "status").stdout, "6 done, 0 running, 1 failed")
	Check(t, os.RemoveAll(filepath.Join(p.out, "_store", "weights")))
	p.do(0, "")
}

func TestStoresCopiedTogetherMerge(t *testing.T) {
	Slow(t)
	a, b, both := newProject(t), newProject(t), newProject(t)
	a.do(0, "", "seeds=1")
	b.do(0, "", "seeds=2")
	both.do(0, "", "seeds=[1, 2]")
	Check(t, exec.Command("cp", "-R", b.out+"/.", a.out).Run())
	Has(t, a.do(0, "", "seeds=[1, 2]").stderr, "all 13 runs are in the store")
	Equal(t, "results", a.everything(), both.everything())
}

func TestPatienceStopsARunAndKeepsItsWinner(t *testing.T) {
	Slow(t)
	p, whole := newProject(t), newProject(t)
	sets := []string{"sampling.budgets=100%", "train.epochs=30", "train.learning_rate=1e-2", "data.tests=ua"}
	p.do(0, "", append(sets, "train.patience=4")...)
	whole.do(0, "", sets...)
	epochs, last := p.record(p.row()).Epochs, 0
	Equal(t, "curves", epochs, whole.record(whole.row()).Epochs[:len(epochs)])
	for _, selection := range []string{"val_ua", "val_uq"} {
		best := 0
		for i, e := range epochs {
			if e.Validation[selection].Loss < epochs[best].Validation[selection].Loss {
				best = i
			}
		}
		last = max(last, best+1)
	}
	Equal(t, "epochs", len(epochs), last+4)
}

func TestCleanFreesOnlyWhatNothingNeeds(t *testing.T) {
	p := stagedProject(t)
	p.do(0, "", "variants.later=none", "variants.ft=none", "store.keep_weights=true")
	before := len(p.glob("weights/*"))
	p.do(0, "clean", "variants.ft=none")
	if left := len(p.glob("weights/*")); left == 0 || left > 2 || before <= left {
		t.Errorf("%d of %d files are left, want the parents of the later stage", left, before)
	}
	Has(t, p.do(0, "clean --all").stdout, "; 0 files of weights stay")
	Equal(t, "done", p.status().Done, 7)
}

func TestAfterFetchASweepMakesNoRequest(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		path := Path("tiny-roberta", filepath.Base(r.URL.Path))
		w.Header().Set("X-Repo-Commit", strings.Repeat("a", 40))
		w.Header().Set("ETag", `"`+Must(hub.SHA256(path))(t)+`"`)
		http.ServeFile(w, r, path)
	}))
	defer server.Close()
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "")
	p, sets := newProject(t), []string{"model.name=org/tiny", "train.precision=auto"}
	Has(t, p.do(0, "fetch", sets...).stdout, "org/tiny", strings.Repeat("a", 40))
	Has(t, Read(t, p.out, "tiny", "manifest.json"), `"precision":""`)
	requests.Store(0)
	for _, command := range []string{"status", "plan", "", "report"} {
		p.do(0, command, sets...)
	}
	Equal(t, "requests", requests.Load(), 0)
}

func TestAPlanPastTheLimitIsRefusedBeforeAnyDataIsRead(t *testing.T) {
	sets := []string{
		"data.sets=nowhere", "seeds=[1, 2, 3]",
		"train.warmup.uniform=[0, 0.1]", "train.trials=5000", "sampling.budgets=[1, 2]",
	}
	Has(t, newProject(t).do(exitUsage, "plan", sets...).stderr, "120000 runs; the limit is 100000")
}
