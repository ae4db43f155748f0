package slurm

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"runexp/internal/lists"
	. "runexp/internal/testenv"
)

func example() (Settings, Job) {
	s := Settings{Partition: "gpu", Account: "a b", Time: "4:00:00", Memory: "16G", GPUs: "1", CPUs: 4}
	j := Job{
		Name: "mine-stage0", Tag: "runexp-1", Dir: "/my work", Log: "/50%/stage0",
		Tasks: []int{0, 1, 2}, Command: []string{"runexp", "work", "it's.toml"},
	}
	return s, j
}

func TestAnArraysScript(t *testing.T) {
	s, j := example()
	s.Flags = []string{"--qos=long"}
	s.Setup = []string{"module load cuda"}
	Equal(t, "script", s.Script(j), `#!/bin/bash
#SBATCH --job-name=mine-stage0
#SBATCH --comment=runexp-1
#SBATCH --partition=gpu
#SBATCH --account="a b"
#SBATCH --time=4:00:00
#SBATCH --mem=16G
#SBATCH --cpus-per-task=4
#SBATCH --gres=gpu:1
#SBATCH --output=/50%%/stage0-%A_%a.log
#SBATCH --array=0-2
#SBATCH --signal=B:USR1@120
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --qos=long
cd '/my work' || exit
module load cuda
exec runexp work 'it'\''s.toml' --task "$SLURM_ARRAY_TASK_ID"
`)
}

func TestAScriptLeavesOutWhatIsNotSet(t *testing.T) {
	j := Job{Name: "report", Dir: "/work", Log: "/report", Command: []string{"runexp", "report"}}
	Equal(t, "script", Settings{GPUs: "a100:0", CPUs: 1}.Script(j), `#!/bin/bash
#SBATCH --job-name=report
#SBATCH --cpus-per-task=1
#SBATCH --output=/report-%j.log
#SBATCH --open-mode=append
#SBATCH --requeue
cd /work || exit
exec runexp report
`)
}

// linesOnlyIn returns the option of each line that one script has and the other lacks.
func linesOnlyIn(script, other string) string {
	var names []string
	for _, line := range strings.Split(script, "\n") {
		if !slices.Contains(strings.Split(other, "\n"), line) {
			name, _, _ := strings.Cut(strings.TrimPrefix(line, "#SBATCH --"), "=")
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

func TestAFlagReplacesTheOptionThatSetsTheSameThing(t *testing.T) {
	s, j := example()
	without := s.Script(j)
	for flag, want := range map[string]string{
		"-Jx --comment x -px -Ax -t1":         "job-name comment partition account time",
		"-ox -a0 --signal=USR2 --open-mode=t": "output array signal open-mode",
		"--mem 1G":                            "mem",
		"--mem-per-cpu=1G":                    "mem",
		"--mem-per-gpu=1G":                    "mem",
		"-c2":                                 "cpus-per-task",
		"--cpus-per-gpu=2":                    "cpus-per-task",
		"--tres-per-task=cpu=2":               "cpus-per-task",
		"--tres-per-task=gres/gpu=1":          "gres",
		"--gpus-per-socket=1":                 "gres",
		"--gres=gpu:2":                        "gres",
		"--no-requeue":                        "requeue",
		"--time-min=5 --mem-bind=local -e x":  "",
	} {
		s.Flags = []string{flag}
		Equal(t, flag, linesOnlyIn(without, s.Script(j)), want)
	}
}

func TestGPUsForEachTaskComeWithANumberOfTasks(t *testing.T) {
	s, j := example()
	for flag, want := range map[string]bool{"--gpus-per-task=1": true, "--gpus-per-task=1 -n2": false, "-G1": false} {
		s.Flags = []string{flag}
		Equal(t, flag, strings.Contains(s.Script(j), "--ntasks=1\n"), want)
	}
}

func TestEveryWayOfAskingForGPUsDecidesTheDevice(t *testing.T) {
	some := []string{
		"--gres=gpu", "--gres=gpu:a100", "--gres=scratch:0,gpu:10", "--gres=gres:gpu:1", "--gres=shard:1", "--gres=mps:50",
		"--gpus=a100:0,v100:1", "--gpus-per-node=1", "--gpus-per-socket=1", "--gpus-per-task=1", "--gres=none -G1",
		"--tres-per-task=cpu=2,gres/gpu:a100=1", "-n1 --ntasks-per-gpu=1",
	}
	none := []string{
		"--gres=none", "--gres=gpu:0", "--gres=gpu:a100:0,scratch:1", "-G0", "-G1 -G0", "--tres-per-task=gres/gpu=0",
	}
	silent := []string{"--gres=scratch:1", "--gres=gpumem:8G", "--gpu-bind=closest", "--comment=--gpus=1", "-C gpu"}
	for gpus, wanted := range map[string][]string{"0": some, "a100:1": slices.Concat(some, silent)} {
		got := lists.Filter(slices.Concat(some, none, silent), func(flag string) bool {
			return Settings{GPUs: gpus, Flags: []string{flag}}.UsesGPU()
		})
		Equal(t, "the flags that give a GPU with gpus = "+gpus, got, wanted)
	}
}

func TestTasksAreWrittenAsRanges(t *testing.T) {
	for want, tasks := range map[string][]int{
		"0": {0}, "4-5": {4, 5}, "0,2,4": {0, 2, 4}, "0-2,5,9-10": {0, 1, 2, 5, 9, 10},
	} {
		Equal(t, "ranges", Settings{}.array(tasks), want)
		Equal(t, "ranges with a limit", Settings{Concurrency: 8}.array(tasks), want+"%8")
	}
}

func TestAQuotedWordReachesTheCommandUnchanged(t *testing.T) {
	NeedProgram(t, "bash")
	words := []string{"", "plain", "a b", `it's "so"`, "$HOME `pwd` $(pwd)", `\n*?~#;&`, "two\nlines", "é電"}
	for _, word := range words {
		out := Must(exec.Command("bash", "-c", "printf '<%s>' "+Quote(word)).Output())(t)
		Equal(t, "word", string(out), "<"+word+">")
	}
}

func TestAQuotedOptionStaysOnItsLine(t *testing.T) {
	Equal(t, "option", quoteOption("a\\\"\r\n#b"), `"a\\\"  #b"`)
}
