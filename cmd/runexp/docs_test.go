package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"runexp/data"
	. "runexp/internal/testenv"
)

// A shownCommand is one that the docs give.
type shownCommand struct {
	page, text string
	args       []string
	inline     bool   // it is in a sentence, and may be only a command's name
	failure    string // the error that the docs show for it
}

var (
	fencedBlock  = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```")
	shellCommand = regexp.MustCompile(`(?m)^runexp (.*)()`)
	// In a console block a command follows a prompt, and its output follows it.
	consoleCommand = regexp.MustCompile(`(?m)^\$ runexp (.*)(?:\n(runexp: .*))?`)
	inlineCommand  = regexp.MustCompile("`runexp\\s([^`]+)`")
	shellWord      = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`)
	quotedPart     = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
)

func commandsIn(page, text string) (all []shownCommand) {
	for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
		pattern := shellCommand
		if block[1] == "console" {
			pattern = consoleCommand
		}
		for _, m := range pattern.FindAllStringSubmatch(strings.ReplaceAll(block[2], "\\\n", " "), -1) {
			all = append(all, shownCommand{page: page, text: m[1], args: wordsOf(m[1]), failure: m[2]})
		}
	}
	for _, m := range inlineCommand.FindAllStringSubmatch(fencedBlock.ReplaceAllString(text, ""), -1) {
		all = append(all, shownCommand{page: page, text: m[1], args: wordsOf(m[1]), inline: true})
	}
	return all
}

// wordsOf splits a line as a shell does, up to a comment, a pipe or a redirection. It opens "[--optional]" parts.
func wordsOf(line string) (words []string) {
	for _, word := range shellWord.FindAllString(line, -1) {
		if strings.ContainsAny(word[:1], "#|>&") {
			break
		}
		if !strings.Contains(word, "=") {
			word = strings.Trim(word, "[]")
		}
		words = append(words, quotedPart.ReplaceAllString(word, "$1$2"))
	}
	return words
}

// parse returns the command that some arguments name, once it has checked their flags.
func (s shownCommand) parse(t *testing.T) (c *cobra.Command, operands []string) {
	root := newRoot(io.Discard, newDisplay(io.Discard))
	c, rest, err := root.Find(s.args)
	Check(t, err)
	c.InitDefaultHelpFlag()
	c.InitDefaultVersionFlag()
	if s.inline && len(rest) > 0 && strings.HasPrefix(rest[len(rest)-1], "--") {
		flag := c.Flag(rest[len(rest)-1][2:])
		if flag != nil && flag.NoOptDefVal == "" { // a sentence may name a flag without its value
			rest = rest[:len(rest)-1]
		}
	}
	Check(t, c.ParseFlags(rest))
	operands = c.Flags().Args()
	if c == root && len(operands) > 0 {
		_, err := os.Stat(Path("..", "configs", operands[0]+".toml"))
		if err != nil && operands[0] != "CONFIG" && filepath.Ext(operands[0]) != ".toml" {
			t.Fatalf("%s is no command and no config", operands[0])
		}
	}
	if !s.inline {
		Check(t, c.ValidateArgs(operands))
	}
	return c, operands
}

// quickArgs returns the arguments to run a command with, or nil if it needs a download, a cluster or much time.
// The quickstart, and the configs that extend it, get a tiny model in place of their own.
func (s shownCommand) quickArgs(c *cobra.Command, operands []string, model string) []string {
	switch {
	case slices.Contains([]string{"--version", "init", "devices"}, s.text):
		return s.args
	case len(operands) == 0 || c.Name() == "submit":
		return nil
	case slices.Contains([]string{"quickstart", "mine.toml"}, operands[0]):
		if strings.Contains(s.text, "model.name") || strings.Contains(s.text, "cuda") {
			return nil
		}
		return append(slices.Clone(s.args), "--set", "model.name="+model, "--set", "train.epochs=1")
	case operands[0] == strings.ToUpper(operands[0]) || operands[0] == "F.zip": // it stands for any
		return nil
	case slices.Contains([]string{"score", "data", "sample"}, c.Name()), operands[0] == "quickstart.zip":
		return s.args
	}
	return nil
}

// writeShownFiles writes, in the working folder, the files that the docs' commands read.
func writeShownFiles(t *testing.T) {
	Write(t, "mine.toml", `extends = "quickstart"`+"\nname = 'mine'\nsampling.budgets = [24]")
	Write(t, "marks.csv", "label,predicted\n5,5\n4,5\n3,3\n2,1\n0,0\n5,4\n")
	Write(t, "answers.xlsx", "question,reference,answer\nWhy?,So.,Since.\nWhy?,So.,Because.\n")
	if os.Getenv("RUNEXP_DATA") == "" {
		return
	}
	var lines strings.Builder
	beetle := Must(data.Options{}.Load(t.Context(), "beetle", nil))(t)[0]
	for _, a := range slices.Concat(beetle.Tests["ua"], beetle.Tests["uq"]) {
		fmt.Fprintf(&lines, `{"answer_id": %q, "predicted": %q}`+"\n", a.ID, a.Label)
	}
	Write(t, "llm.jsonl", lines.String())
}

// docPages returns the paths of the README and the manual's pages.
func docPages(t *testing.T) []string {
	return append(Must(filepath.Glob(Path("..", "docs", "*.md")))(t), Path("..", "README.md"))
}

var (
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	headingLine = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

// proseOf returns a page without its blocks of code.
func proseOf(t *testing.T, page string) string {
	return fencedBlock.ReplaceAllString(Read(t, page), "")
}

// anchorsOf returns the names by which a link finds a page's headings.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	for _, m := range headingLine.FindAllStringSubmatch(proseOf(t, page), -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(m[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestTheLinksInTheDocsLeadSomewhere(t *testing.T) {
	for _, page := range append(docPages(t), Path("..", "CHANGELOG.md")) {
		for _, m := range localLink.FindAllStringSubmatch(proseOf(t, page), -1) {
			file, anchor := m[1], m[2]
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			_, err := os.Stat(target)
			if err != nil || anchor != "" && !slices.Contains(anchorsOf(t, target), anchor) {
				t.Errorf("%s: the link to %s#%s leads nowhere", filepath.Base(page), file, anchor)
			}
		}
	}
}

func TestTheCommandsInTheDocsWork(t *testing.T) {
	Slow(t)
	var commands []shownCommand
	for _, page := range docPages(t) {
		commands = append(commands, commandsIn(filepath.Base(page), Read(t, page))...)
	}
	model := Path("tiny-roberta")
	t.Chdir(t.TempDir())
	writeShownFiles(t)
	for _, config := range []string{"quickstart", "mine.toml"} {
		runexp(t, 0, config, "--set", "model.name="+model, "--set", "train.epochs=1")
	}
	outputs := map[string]string{}
	for _, s := range commands {
		t.Run(s.page+" "+s.text, func(t *testing.T) {
			c, operands := s.parse(t)
			args := s.quickArgs(c, operands, model)
			if _, done := outputs[s.text]; args == nil || done {
				return
			}
			if strings.Contains(s.text, "beetle") || strings.Contains(s.text, "laptop") {
				NeedCorpus(t)
			}
			if s.failure != "" {
				Has(t, runexp(t, exitUsage, args...).stderr, s.failure)
				return
			}
			outputs[s.text] = runexp(t, 0, args...).stdout
		})
	}
	t.Logf("%d commands were checked, and %d different ones were run", len(commands), len(outputs))
	Has(t, outputs["score marks.csv --scale 0-5"], "answers,6\naccuracy,0.5\nmacro_f1,0.4166666666666667\n")
	if os.Getenv("RUNEXP_DATA") != "" {
		Has(t, outputs["score llm.jsonl --data beetle --by role"], "ua,answers,439\n", "uq,answers,819\n")
		Equal(t, "questions", strings.Count(outputs["score llm.jsonl --data beetle --by question_id"], ",answers,"), 56)
	}
}
