// Package testenv gives tests their fixtures, and skips those that need what a
// bare machine lacks.
package testenv

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"runexp/internal/hub"
)

// Small is the hub id of the checkpoint that tests use.
const Small = "cross-encoder/nli-MiniLM2-L6-H768"

// Path returns a place under the repository's testdata.
func Path(parts ...string) string {
	_, self, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(self), "..", "..", "testdata", filepath.Join(parts...))
}

// Must fails the test on an error: Must(f())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Check(t, err)
		return value
	}
}

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// JSON reads a fixture.
func JSON[T any](t testing.TB, parts ...string) (value T) {
	t.Helper()
	Check(t, json.Unmarshal(Must(os.ReadFile(Path(parts...)))(t), &value))
	return value
}

// Write makes a file, and its folder, and returns its path.
func Write(t testing.TB, path, content string) string {
	t.Helper()
	Check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	Check(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

// Read returns a file's text.
func Read(t testing.TB, parts ...string) string {
	t.Helper()
	return string(Must(os.ReadFile(filepath.Join(parts...)))(t))
}

// Copy returns a temporary copy of a fixture's folder.
func Copy(t testing.TB, name string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	Check(t, os.CopyFS(dir, os.DirFS(Path(name))))
	return dir
}

// WithModules returns a copy of a tiny checkpoint, with one of the folders of sentence-encoders laid over it.
func WithModules(t testing.TB, checkpoint, modules string) string {
	t.Helper()
	dir := Copy(t, checkpoint)
	Check(t, os.CopyFS(dir, os.DirFS(Path("sentence-encoders", modules))))
	return dir
}

// Expected is what tools/model_fixtures.py saw in PyTorch.
type Expected struct {
	Examples []struct {
		Question, Answer, Reference, Label string
		Tokens                             []int32
		Logits                             []float64
	}
	Texts  map[string][]int32
	Losses []float64
	// A model that writes text has these.
	Prompt string
	Words  map[string]string
	// A real checkpoint has its name, and a checksum of the corpus's token ids.
	Name, SHA256 string
	Pairs        int
}

// Slow skips a test under -short.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("takes a second or more")
	}
}

// NeedCorpus skips the test unless the SemEval corpus is at hand.
func NeedCorpus(t testing.TB) {
	t.Helper()
	if os.Getenv("RUNEXP_DATA") == "" {
		t.Skip("needs the SemEval corpus: set RUNEXP_DATA to a folder that holds semeval-3way.zip")
	}
}

// NeedData returns the path of a file under RUNEXP_DATA, and skips the test if it is not there.
func NeedData(t testing.TB, folder, name string) string {
	t.Helper()
	root := os.Getenv("RUNEXP_DATA")
	path := filepath.Join(root, folder, name)
	if _, err := os.Stat(path); root == "" || err != nil {
		t.Skipf("needs a corpus: set RUNEXP_DATA to a folder that holds %s/%s", folder, name)
	}
	return path
}

// NeedHub skips the test unless it may download, and the hub gives the model.
func NeedHub(t testing.TB, id string) {
	t.Helper()
	if os.Getenv("RUNEXP_TEST_HUB") == "" {
		t.Skipf("needs to download %s: set RUNEXP_TEST_HUB=1", id)
	}
	_, err := hub.FromEnv().Resolve(t.Context(), id, "")
	status, refused := errors.AsType[*hub.StatusError](err)
	if refused && (status.Code == http.StatusForbidden || status.Code == http.StatusNotFound) {
		t.Skip(err)
	}
	Check(t, err)
}

// Fails fails the test unless the error's text has each of the parts.
func Fails(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Errorf("no error, want one with %q", parts)
		return
	}
	Has(t, err.Error(), parts...)
}

// Has fails the test unless the text has each of the parts.
func Has(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// Lacks fails the test if the text has any of the parts.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q in:\n%s", part, text)
		}
	}
}

// Equal fails the test unless the values are deeply equal.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %.2000s\nwant %.2000s", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

// Err drops a call's first result.
func Err[T any](_ T, err error) error { return err }

// NeedCUDA skips the test unless there is a GPU, or the stand-in for one.
func NeedCUDA(t testing.TB) {
	t.Helper()
	if os.Getenv("RUNEXP_TEST_CUDA") == "" {
		t.Skip("needs CUDA: run `make test-cuda`, or set RUNEXP_TEST_CUDA=gpu on a machine with a GPU")
	}
}

// NeedStandIn skips the test unless the CUDA driver is the stand-in.
func NeedStandIn(t testing.TB) {
	t.Helper()
	if os.Getenv("RUNEXP_TEST_CUDA") != "standin" {
		t.Skip("needs the stand-in for CUDA: run `make test-cuda`")
	}
}

// NeedProgram skips the test unless a program is on the PATH.
func NeedProgram(t testing.TB, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skipf("needs %s", name)
	}
}

// NeedSlurm skips the test unless it has a cluster of its own.
func NeedSlurm(t testing.TB) {
	t.Helper()
	if os.Getenv("RUNEXP_TEST_SLURM") == "" {
		t.Skip("needs Slurm: run `make test-slurm` as root")
	}
}
