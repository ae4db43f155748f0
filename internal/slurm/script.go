// Package slurm writes job scripts and talks to Slurm through its commands.
package slurm

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Settings are a config's [slurm] section.
type Settings struct {
	Partition, Account, Time, Memory string // "" leaves them to the cluster
	GPUs                             string // for each task: "1" or "a100:1"
	CPUs                             int
	Concurrency, MaxArray            int // 0 leaves them to the cluster
	Setup, Flags                     []string
}

// A Job is one submission.
type Job struct {
	Name, Tag string // the tag finds the job in the queue again
	Dir, Log  string // where it runs, and the start of its log's path
	Tasks     []int  // ascending; none for a job that is no array
	Command   []string
}

// NameOf returns the name that a job has in the queue.
func (s Settings) NameOf(j Job) string {
	return cmp.Or(s.userFlags()["job-name"], j.Name)
}

// LogsOf returns the folder of a job's logs, or the file name pattern that the user gave instead.
func (s Settings) LogsOf(j Job) string {
	return cmp.Or(s.userFlags()["output"], filepath.Dir(j.Log))
}

// warningSeconds is how long before its time limit a task is told to save its state.
const warningSeconds = 120

// Script returns a job's script. Only the settings' Setup and Flags are taken as they are.
// An option is left out if one of the user's flags replaces it.
func (s Settings) Script(j Job) string {
	user := s.userFlags()
	lines := []string{"#!/bin/bash"}
	for _, d := range s.directives(j, user) {
		if d.value != "" && !user.replaces(d.name) {
			lines = append(lines, "#SBATCH --"+d.name+"="+quoteOption(d.value))
		}
	}
	if !user.replaces("requeue") {
		lines = append(lines, "#SBATCH --requeue")
	}
	for _, flag := range s.Flags {
		lines = append(lines, "#SBATCH "+flag)
	}
	lines = append(lines, "cd "+Quote(j.Dir)+" || exit")
	lines = append(lines, s.Setup...)
	lines = append(lines, commandLine(j))
	return strings.Join(lines, "\n") + "\n"
}

// A directive is one of the script's own options, with its value.
type directive struct{ name, value string }

// directives asks the same resources for every job, since a GPU partition may refuse even the report without a GPU.
func (s Settings) directives(j Job, user flags) []directive {
	all := []directive{
		{"job-name", j.Name},
		{"comment", j.Tag},
		{"partition", s.Partition},
		{"account", s.Account},
		{"time", s.Time},
		{"mem", s.Memory},
		{"cpus-per-task", strconv.Itoa(s.CPUs)},
	}
	if s.GPUs != "" && asksForSome(s.GPUs) {
		all = append(all, s.gpuDirective(user))
	}
	if user.has("gpus-per-task", "tres-per-task") { // sbatch refuses GPUs for each task without a number of tasks
		all = append(all, directive{"ntasks", "1"})
	}
	log := strings.ReplaceAll(j.Log, "%", "%%")
	if j.Tasks == nil {
		all = append(all, directive{"output", log + "-%j.log"})
	} else {
		all = append(all,
			directive{"output", log + "-%A_%a.log"},
			directive{"array", s.array(j.Tasks)},
			directive{"signal", fmt.Sprint("B:USR1@", warningSeconds)})
	}
	return append(all, directive{"open-mode", "append"})
}

// gpuDirective avoids --gres if the user has one, as for scratch space, since sbatch keeps only the last.
func (s Settings) gpuDirective(user flags) directive {
	if user.has("gres") {
		return directive{"gpus-per-node", s.GPUs}
	}
	return directive{"gres", "gpu:" + s.GPUs}
}

// commandLine uses exec, so that signals reach the command.
func commandLine(j Job) string {
	words := []string{"exec"}
	for _, word := range j.Command {
		words = append(words, Quote(word))
	}
	if j.Tasks != nil {
		words = append(words, "--task", `"$SLURM_ARRAY_TASK_ID"`)
	}
	return strings.Join(words, " ")
}

// array writes task numbers as ranges.
func (s Settings) array(tasks []int) string {
	var ranges []string
	for len(tasks) > 0 {
		n := 1
		for n < len(tasks) && tasks[n] == tasks[0]+n {
			n++
		}
		span := strconv.Itoa(tasks[0])
		if n > 1 {
			span += "-" + strconv.Itoa(tasks[n-1])
		}
		ranges = append(ranges, span)
		tasks = tasks[n:]
	}
	text := strings.Join(ranges, ",")
	if s.Concurrency > 0 {
		text += "%" + strconv.Itoa(s.Concurrency)
	}
	return text
}

var plain = regexp.MustCompile(`^[\w%+,./:=@-]+$`)

// Quote makes one word for the shell.
func Quote(text string) string {
	if plain.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// quoteOption makes one word for sbatch, which reads its lines itself.
func quoteOption(text string) string {
	if plain.MatchString(text) {
		return text
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ", "\r", " ").Replace(text) + `"`
}
