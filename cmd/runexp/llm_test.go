package main

import (
	"archive/zip"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"runexp/internal/chat/chattest"
	. "runexp/internal/testenv"
)

// allText joins the files in a folder or an archive.
func allText(t *testing.T, files fs.FS) string {
	var text strings.Builder
	Check(t, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text.Write(Must(fs.ReadFile(files, path))(t))
		}
		return err
	}))
	return text.String()
}

func TestALanguageModelIsAskedOnlyByARunAndOnlyOnce(t *testing.T) {
	Slow(t)
	const key = "sk-not-a-real-key"
	t.Setenv("RUNEXP_LLM_KEY", key)
	var broken atomic.Bool
	server := chattest.New(t, func(r chattest.Request) chattest.Response {
		if broken.Load() && r.Number >= 20 {
			return chattest.Response{Status: http.StatusInternalServerError, Body: r.Header.Get("Authorization")}
		}
		return chattest.Response{Text: "Correct. I repeat " + strings.ReplaceAll(r.Last(), "\n", " ")}
	})
	p := newProject(t)
	sets := []string{"model.kind=llm", "sampling.budgets=['0%', '30%']", "llm.model=mock"}
	Has(t, p.do(exitUsage, "", sets...).stderr, "llm.url", "no default server")
	sets = append(sets, "llm.url="+server.URL, "llm.retries=0", "llm.concurrency=1")
	p.do(0, "plan", sets...)
	p.do(0, "status", sets...)
	Equal(t, "requests before a run", len(server.Requests()), 0)

	broken.Store(true)
	failed := p.do(exitFailed, "", sets...).stderr
	Has(t, failed, "sending students' answers to "+server.URL, "500 Internal Server Error")
	Equal(t, "requests until the failure", len(server.Requests()), 21)

	broken.Store(false)
	resumed := p.do(0, "", sets...).stderr
	Has(t, resumed, "new replies", "Answers left without a grade: 0.")
	sent := len(server.Requests())
	Equal(t, "requests, less the one that failed and two that test the context", sent-3, len(p.glob("replies/*/*")))
	Has(t, Read(t, p.out, "tiny", "report.html"), "The language model mock", "prompt tokens")

	results := p.results()
	Check(t, os.RemoveAll(filepath.Join(p.out, "_store", "evaluations")))
	p.do(0, "", append(sets, "llm.concurrency=2", "llm.timeout=9")...)
	p.do(0, "report", sets...)
	bundle := strings.TrimSpace(p.do(0, "bundle", sets...).stdout)
	Equal(t, "requests after all that", len(server.Requests()), sent)
	Equal(t, "results", p.results(), results)

	archive := Must(zip.OpenReader(bundle))(t)
	defer func() { Check(t, archive.Close()) }()
	packed := allText(t, archive)
	stored := allText(t, os.DirFS(p.out))
	Has(t, stored, "I repeat")
	Has(t, packed, "prompt_tokens")
	Equal(t, "a reply is in the bundle", strings.Contains(packed, "I repeat"), false)
	Equal(t, "the key is shown or kept", strings.Contains(failed+resumed+stored+packed, key), false)
}
