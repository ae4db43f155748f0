package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

func (p project) bundle(flags string, sets ...string) string {
	p.t.Helper()
	return strings.TrimSpace(p.do(0, "bundle "+flags, sets...).stdout)
}

func unzip(t *testing.T, path string) map[string]string {
	archive := Must(zip.OpenReader(path))(t)
	defer func() { Check(t, archive.Close()) }()
	all := map[string]string{}
	for _, f := range archive.File {
		all[f.Name] = string(Must(fs.ReadFile(archive, f.Name))(t))
	}
	return all
}

func zipped(t *testing.T, files map[string]string) string {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		Must(Must(archive.Create(name))(t).Write([]byte(files[name])))(t)
	}
	Check(t, archive.Close())
	return b.String()
}

// reportOf returns the files of a bundle's report.
func reportOf(t *testing.T, path string, flags ...string) map[string]string {
	t.Helper()
	out := t.TempDir()
	runexp(t, 0, append([]string{"report", path, "--out", out}, flags...)...)
	return files(t, filepath.Join(out, "tiny"))
}

func sameFiles(t *testing.T, got, want map[string]string) {
	t.Helper()
	Equal(t, "files", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	for name := range want {
		Equal(t, name, got[name], want[name])
	}
}

func TestABundleGivesEveryFileOfTheReportAndHoldsOnlyItsOwnRecords(t *testing.T) {
	Slow(t)
	p := stagedProject(t)
	sets := []string{
		"seeds=[1, 2]",
		"train.epochs=1",
		"report={ensemble=true, labels=true, tensorboard=true}",
		"store.keep_weights=true",
		"variants.overlap={model.baseline='overlap', sampling.budgets='30%'}",
	}
	p.do(0, "", "seeds=9", "name=other")
	others := p.glob("runs/*")
	p.do(0, "", sets...)
	path := p.bundle("", sets...)
	sameFiles(t, reportOf(t, path), files(t, filepath.Join(p.out, "tiny")))

	packed := unzip(t, path)
	Has(t, packed["config.toml"], "train.epochs = 1\n", "[variants.overlap]\nmodel.baseline = \"overlap\"")
	Has(t, packed["README.txt"], "sample: ", "none of their texts")
	runs := 0
	for name := range packed {
		Equal(t, "weights in "+name, strings.Contains(name, "weights"), false)
		if strings.HasPrefix(name, "_store/runs/") {
			runs++
		}
	}
	Equal(t, "runs, with the zero-shot one that is shared", runs, len(p.glob("runs/*"))-len(others)+1)

	first := Read(t, path)
	Equal(t, "a second bundle is the same", Read(t, p.bundle("", sets...)) == first, true)
	Has(t, reportOf(t, path, "--set", "report.weights=equal")["tables.txt"], "weighted equally")
	Has(t, runexp(t, exitUsage, "report", path, "--set", "seeds=1").stderr, "only the keys of [report]")
	Has(t, runexp(t, exitUsage, path).stderr, "`runexp report`")
}

func TestALeanBundleGivesTheScoresAndIsNotRestored(t *testing.T) {
	p := newProject(t)
	sets := []string{"model.kind=features", "sampling.budgets=[24]"}
	p.do(0, "", sets...)
	whole := len(Read(t, p.bundle("", sets...)))
	path := p.bundle("--lean", sets...)
	Equal(t, "it is smaller", len(Read(t, path)) < whole, true)
	Equal(t, "the scores", reportOf(t, path)["results.csv"], p.results())
	Lacks(t, strings.Join(slices.Collect(maps.Values(unzip(t, path))), ""), "rabbits")
	Has(t, runexp(t, exitUsage, "bundle", "--restore", path, "--out", t.TempDir()).stderr, "serves only for reports")
	Has(t, runexp(t, exitUsage, "report", path, "--set", "report.ensemble=true").stderr, "needs the probabilities")
}

func TestABundleHasStudentsTextsAndNamesOnlyIfAsked(t *testing.T) {
	sheet := "student,question_id,question,reference,answer,grade\n"
	for i := range 60 {
		sheet += fmt.Sprintf("Pupil%d,q%d,Why %[2]d?,Because.,secret words %[1]d,%[3]d\n", i/4, i%4, i%3)
	}
	dir := t.TempDir()
	splits := "answer_id,role\nq0/Pupil0,val_ua\nq1/Pupil0,val_ua\nq2/Pupil0,val_ua\n"
	p := newProject(t)
	sets := []string{
		"data.sets=" + Write(t, filepath.Join(dir, "class.csv"), sheet),
		"data.splits=" + Write(t, filepath.Join(dir, "splits.csv"), splits),
		"data.tests=ua",
		"train.epochs=1",
	}
	p.do(0, "", sets...)
	p.do(0, "report", sets...)
	want := files(t, filepath.Join(p.out, "tiny"))
	Has(t, want["report.html"], "secret words")
	masked := p.bundle("-o "+filepath.Join(dir, "masked.zip"), sets...)
	whole := p.bundle("--text -o "+filepath.Join(dir, "whole.zip"), sets...)
	Check(t, os.Remove(filepath.Join(dir, "class.csv")))

	sameFiles(t, reportOf(t, whole), want)
	for name, content := range unzip(t, masked) {
		Equal(t, "a student in "+name, strings.Contains(content, "secret") || strings.Contains(content, "Pupil"), false)
	}
	got := reportOf(t, masked)
	Has(t, got["report.html"], "by question", "Why 1?")
	Lacks(t, got["report.html"], "confident mistakes")
	got["report.html"] = want["report.html"]
	sameFiles(t, got, want)
}

func TestTwoHalvesBecomeOneAndAStudyGoesOn(t *testing.T) {
	Slow(t)
	a, b, merged, whole := newProject(t), newProject(t), newProject(t), newProject(t)
	active := "sampling={strategies=['q2s', 'margin'], rounds=2}"
	a.do(0, "", active, "seeds=1")
	b.do(0, "", active, "seeds=2")
	whole.do(0, "", active, "seeds=[1, 2, 3]")
	Has(t, a.do(0, "bundle", active, "seeds=[1, 2, 3]").stderr, "is not complete")
	for _, path := range []string{filepath.Join(a.out, "tiny.zip"), b.bundle("", active, "seeds=2")} {
		Has(t, runexp(t, 0, "bundle", "--restore", path, "--out", merged.out).stdout, "restored.toml")
	}
	merged.config = filepath.Join(merged.out, "tiny", "restored.toml")
	Has(t, merged.do(0, "report").stdout, "(2 of 3)")
	Has(t, merged.do(0, "").stderr, "19 runs, 13 done")
	Equal(t, "results", merged.results(), whole.results())

	other := newProject(t)
	other.do(0, "", "train.precision=bf16", "sampling.budgets=0")
	before := files(t, other.out)
	out := runexp(t, exitUsage, "bundle", "--restore", filepath.Join(a.out, "tiny.zip"), "--out", other.out)
	Has(t, out.stderr, "tiny.zip", "the precision bf16 and the bundle fp32")
	sameFiles(t, files(t, other.out), before)
}

func TestABadArchiveIsRefusedByNameAndChangesNothing(t *testing.T) {
	path := Path("bundle-v1", "graders.zip")
	good := Read(t, path)
	record := ""
	for name := range unzip(t, path) {
		if strings.HasPrefix(name, "_store/runs/") {
			record = max(record, name)
		}
	}
	changed := func(change func(files map[string]string)) string {
		files := unzip(t, path)
		change(files)
		return zipped(t, files)
	}
	with := func(name, content string) string {
		return changed(func(files map[string]string) { files[name] = content })
	}
	var huge bytes.Buffer
	archive := zip.NewWriter(&huge)
	Must(archive.CreateRaw(&zip.FileHeader{Name: "bundle.json", UncompressedSize64: 1 << 40}))(t)
	Check(t, archive.Close())
	reseeded := strings.Replace(unzip(t, path)["bundle.json"], `"seed":1`, `"seed":7`, 1)

	for _, c := range [][2]string{
		{"", "is no zip file"},
		{good[:len(good)/2], "is cut short"},
		{good[:1000] + "x" + good[1001:], "is damaged"},
		{huge.String(), "the limit is"},
		{zipped(t, map[string]string{"notes.txt": ""}), "is no bundle"},
		{with("../escaped.json", "{}"), `"../escaped.json", which does not belong`},
		{with("/escaped.json", "{}"), "does not belong"},
		{with(`_store/runs/..\..\escaped.json`, "{}"), "does not belong"},
		{with(record, "{}"), record + " is damaged"},
		{with("config.toml", "name = '../escaped'"), "config.toml is damaged"},
		{with("bundle.json", `{"version":2,"new":true}`), "format version 2"},
		{with("bundle.json", reseeded), "bundle.json is damaged"},
		{changed(func(files map[string]string) { delete(files, record) }), "lacks the file"},
	} {
		dir := t.TempDir()
		bad := Write(t, filepath.Join(dir, "bad.zip"), c[0])
		out := filepath.Join(dir, "runs")
		Has(t, runexp(t, exitUsage, "report", bad, "--out", out).stderr, bad+": ", c[1])
		Has(t, runexp(t, exitUsage, "bundle", "--restore", bad, "--out", out).stderr, bad+": ", c[1])
		Equal(t, "files", len(Must(os.ReadDir(dir))(t)), 1)
	}
}

func TestABundleReplacesOnlyABundle(t *testing.T) {
	p := newProject(t)
	p.do(0, "", "sampling.budgets=0")
	content := zipped(t, map[string]string{"thesis.tex": "mine"})
	mine := Write(t, filepath.Join(t.TempDir(), "mine.zip"), content)
	Has(t, p.do(exitUsage, "bundle -o "+mine).stderr, "is no bundle")
	Equal(t, "the file", Read(t, mine), content)
	Has(t, p.do(exitUsage, "bundle -o "+mine+".tar").stderr, "must end in .zip")
}

// testdata/bundle-v1 must stay as it is: it stands for the bundles that users have.
func TestABundleOfFormat1OpensWhole(t *testing.T) {
	path := Path("bundle-v1", "graders.zip")
	want := Read(t, Path("store-v1-graders", "expected.csv"))
	Equal(t, "results", reportOf(t, path)["results.csv"], want)

	p := project{t, Path("store-v1-graders", "tiny.toml"), t.TempDir()}
	runexp(t, 0, "bundle", "--restore", path, "--out", p.out)
	Has(t, p.do(0, "").stderr, "all 2 runs are in the store")
	Equal(t, "results after a restore", p.results(), want)
}
