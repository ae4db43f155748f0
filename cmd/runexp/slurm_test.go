//go:build unix

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

const hostile = `my 50%j "run's" $(touch hit) ` + "`touch hit` #;"

// askSlurm runs one of Slurm's commands.
func askSlurm(t *testing.T, command ...string) string {
	t.Helper()
	return string(Must(exec.Command(command[0], command[1:]...).Output())(t))
}

func TestAJobScriptKeepsNamesAsText(t *testing.T) {
	Slow(t)
	t.Chdir(t.TempDir())
	p := stagedProject(t)
	sets := []string{
		"name=" + hostile,
		"slurm={max_array=2, concurrency=8, account='a b', gpus='a100:1', flags=['--qos=long'], setup=['echo ready']}",
	}
	scripts := strings.Split(p.do(0, "submit --dry-run", sets...).stdout, "#!/bin/bash\n")[1:]
	Equal(t, "jobs", len(scripts), 3)
	Has(t, scripts[0], "--array=0-1%8\n", `--account="a b"`, "--gres=gpu:a100:1\n")
	Has(t, scripts[0], "#SBATCH --qos=long\n", "--signal=B:USR1@", "\necho ready\n")
	run := func(script, task string) {
		t.Setenv("SLURM_ARRAY_TASK_ID", task)
		if out, err := exec.Command("bash", "-c", script).CombinedOutput(); err != nil {
			t.Fatalf("%v:\n%s", err, out)
		}
	}
	run(scripts[0], "0")
	Has(t, p.do(0, "submit --dry-run", sets...).stdout, "--array=1%8\n") // only what is missing
	run(scripts[0], "1")
	run(scripts[1], "1")
	run(scripts[1], "0")
	run(scripts[2], "")
	Equal(t, "results", append(p.records(), Read(t, p.out, hostile, "results.csv")), unbroken(t))
	Equal(t, "files made by a name", len(Must(os.ReadDir("."))(t)), 0)
}

func TestSlurmRunsTwoStagesThroughRequeues(t *testing.T) {
	NeedSlurm(t)
	t.Chdir(t.TempDir())
	p := stagedProject(t)
	sets := []string{
		"name=" + hostile, "train.epochs=150", "variants.later.train.epochs=4", "variants.ft=none",
		"slurm={gpus=0, cpus=1, concurrency=2}",
	}
	jobs := p.do(0, "submit", sets...).stdout
	Has(t, jobs, "-stage0\ttasks: 3\n", "-stage1\ttasks: 3\n", "-report\t")
	Has(t, p.do(0, "submit", sets...).stderr, "in the queue already")
	Has(t, askSlurm(t, "squeue", "--noheader", "--format=%j"), hostile+"-stage0\n")

	eventually(t, "both tasks", func() bool { return p.status(sets...).Running == 2 })
	eventually(t, "a run that is going", func() bool { return p.training(sets...) })
	first := strings.Fields(jobs)[0]
	askSlurm(t, "scancel", "--batch", "--signal=USR1", first+"_0") // as before the time limit
	askSlurm(t, "scontrol", "requeue", first+"_1")                 // as on pre-emption
	eventually(t, "an empty queue", func() bool { return askSlurm(t, "squeue", "--noheader") == "" })
	for task, want := range map[string]string{"0": "going back into the queue", "1": "saved the state"} {
		Has(t, Read(t, p.out, hostile, "slurm", "stage0-"+first+"_"+task+".log"), want, "resuming")
	}
	Equal(t, "results", append(p.records(), Read(t, p.out, hostile, "results.csv")), unbroken(t, sets[1:]...))
	Has(t, p.do(0, "submit", sets...).stderr, "nothing is missing")
	refused := p.do(exitUsage, "submit", append(sets, "seeds=2", "slurm.partition=nowhere")...)
	Has(t, refused.stderr, "sbatch failed", "nvalid partition", "No job is left")
	Equal(t, "files made by a name", len(Must(os.ReadDir("."))(t)), 0)
}
