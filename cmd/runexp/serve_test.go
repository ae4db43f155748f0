package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"runexp/internal/lists"
	. "runexp/internal/testenv"
)

// A served is a runexp process that serves the grading page.
type served struct {
	t       testing.TB
	process *exec.Cmd
	address string
	quiz    string
}

func tinyModels() []string {
	return []string{"--checkpoint", Path("tiny-bert"), "--embeddings", "none", "--device", "cpu"}
}

// serve starts runexp with the tiny models. A shell command, unless it is "", runs first in the same process.
func serve(t *testing.T, shell string, args ...string) *served {
	return startServing(t, shell, []string{"XDG_CACHE_HOME=" + t.TempDir()}, append(args, tinyModels()...)...)
}

func startServing(t testing.TB, shell string, environment []string, args ...string) *served {
	args = append([]string{Must(os.Executable())(t), "serve", "--no-open", "--port", "0"}, args...)
	if shell != "" {
		args = append([]string{"sh", "-c", shell + `; exec "$@"`, "sh"}, args...)
	}
	s := &served{t: t, process: exec.Command(args[0], args[1:]...)}
	s.process.Env = append(os.Environ(), environment...)
	var stderr bytes.Buffer
	s.process.Stderr = &stderr
	stdout := Must(s.process.StdoutPipe())(t)
	Check(t, s.process.Start())
	t.Cleanup(s.kill)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		s.kill()
		t.Fatalf("no address: %v\n%s", err, &stderr)
	}
	s.address = strings.TrimSpace(line)
	return s
}

func (s *served) kill() {
	_ = s.process.Process.Kill() // it may have ended
	_ = s.process.Wait()
}

// call does what the page does, and returns the HTTP status.
func (s *served) call(name string, arguments, result any) int {
	s.t.Helper()
	body := bytes.NewReader(Must(json.Marshal(arguments))(s.t))
	request := Must(http.NewRequest("POST", s.address+"call/"+name, body))(s.t)
	request.Header.Set("Runexp-Quiz", s.quiz)
	response := Must(http.DefaultClient.Do(request))(s.t)
	Check(s.t, json.NewDecoder(response.Body).Decode(result))
	Check(s.t, response.Body.Close())
	return response.StatusCode
}

type servedStatus struct {
	Quiz     string
	Revision int
	Machine  struct{ Task, Error string }
	Total    struct{ Hand, Machine, Remaining int }
}

func (s *served) status() (status servedStatus) {
	s.call("status", -1, &status)
	s.quiz = status.Quiz
	return status
}

// gradeNext gives the next answer a point, and returns the HTTP status.
func (s *served) gradeNext() int {
	var card struct{ Answers []map[string]any }
	s.call("card", map[string]any{"beyond": true}, &card)
	return s.call("grade", map[string]any{"answers": card.Answers, "grade": "1", "seconds": 1.5}, new(any))
}

func numberedQuiz(t *testing.T, answers int) string {
	text := "answer_id,question,reference,answer\n"
	for i := range answers {
		text += fmt.Sprintf("a%d,Why?,There is a gap.,because of gap %[1]d\n", i)
	}
	return Write(t, filepath.Join(t.TempDir(), "quiz.csv"), text)
}

func TestAConfirmedGradeOutlastsAKill(t *testing.T) {
	quiz := numberedQuiz(t, 30)
	for round := range 3 {
		s := serve(t, "", quiz)
		Equal(t, "grades", s.status().Total.Hand, 4*round)
		for range 4 {
			Equal(t, "status", s.gradeNext(), http.StatusOK)
		}
		Has(t, runexp(t, exitUsage, "serve", quiz, "--no-open").stderr, "another runexp has")
		s.kill()
	}
}

// A limit on the size of a file stands in for a full disk. It has room for the copy of the sheet.
func TestAGradeThatCannotBeSavedIsNotConfirmed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs ulimit")
	}
	quiz := numberedQuiz(t, 100)
	s := serve(t, "ulimit -f 16", quiz)
	s.status()
	confirmed := 0
	for s.gradeNext() == http.StatusOK {
		confirmed++
	}
	Equal(t, "status", s.gradeNext(), http.StatusInsufficientStorage)
	Equal(t, "some were saved", confirmed > 0, true)
	Equal(t, "grades", s.status().Total.Hand, confirmed)
	s.kill()
	s = serve(t, "", quiz)
	Equal(t, "after a restart", s.status().Total.Hand, confirmed)
	Equal(t, "with room again", s.gradeNext(), http.StatusOK)
}

func TestAStrategysSampleIsServedAndTimed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs SIGINT")
	}
	quiz := numberedQuiz(t, 30)
	draw := []string{quiz, "--strategy", "random", "--budget", "3", "--seed", "7"}
	selected := runexp(t, 0, append([]string{"select"}, draw...)...).stdout
	listed := Write(t, filepath.Join(t.TempDir(), "sample.csv"), selected)
	for _, args := range [][]string{draw, {quiz, "--sample", listed}} {
		out := t.TempDir()
		s := serve(t, "", append(args, "--out", out)...)
		for s.status().Total.Remaining > 0 {
			s.gradeNext()
		}
		Check(t, s.process.Process.Signal(os.Interrupt))
		Check(t, s.process.Wait())
		hand := Read(t, out, "quiz-hand-grades.csv")
		Equal(t, "the sample", idsIn(t, hand, "seconds", "1.50", "saw_suggestion", "false"), idsIn(t, selected))
		turns := lists.Distinct(rows(t, hand), func(row map[string]string) string { return row["turn"] })
		Equal(t, "turns", len(turns), 3)
	}
	Has(t, runexp(t, exitUsage, "serve", quiz, "--strategy", "random").stderr, "need --budget")
}

func TestGradingGoesOnWithNoModel(t *testing.T) {
	s := startServing(t, "", nil, numberedQuiz(t, 3), "--checkpoint", "./nowhere")
	eventually(t, "the error", func() bool { return s.status().Machine.Error != "" })
	Has(t, s.status().Machine.Error, "The model could not be downloaded or opened")
	Equal(t, "status", s.gradeNext(), http.StatusOK)
}
