package experiments

import (
	"context"
	"fmt"
	"io"

	"runexp/internal/table"
)

// Plan lists the runs, and what those that are missing will take. It changes
// nothing in the store, and downloads no weights.
func Plan(ctx context.Context, o Options) error {
	e, err := open(ctx, o, reading{skim: true})
	if err == nil {
		err = e.openModels(ctx, false)
	}
	if err != nil {
		return err
	}
	device, err := e.openDevice()
	if err != nil {
		return err
	}
	defer device.Close()
	if err := e.name(); err != nil {
		return err
	}
	est, err := e.estimate(device, e.trained())
	if err != nil {
		return err
	}
	t := table.New("Plan of "+e.config.Name, "Run", "State", "Sample").Numbers("", "Answers", "Rate", "Window", "Epochs", "Time")
	states := map[string]int{}
	for _, r := range e.runs {
		state := "done"
		if r.pending() {
			state = "to do"
		} else if r.failure() != "" {
			state = "failed"
		}
		states[state]++
		row := []any{r.id, state, r.cell}
		if s := r.plan(); !r.ready() && r.like != nil {
			row = append(row, len(r.cell.train.answers), "?", "?", "?")
		} else if s.Calibrate {
			row = append(row, len(r.cell.train.answers), "", "", "")
		} else if r.cell.train != nil {
			row = append(row, len(r.cell.train.answers), s.LearningRate, s.Window, s.Epochs)
		}
		if est.runs[r] > 0 {
			row = append(row, Roughly(est.runs[r]))
		}
		t.Add(row...)
	}
	t.Note("%d runs: %d done, %d failed, %d to do.", len(e.runs), states["done"], states["failed"], states["to do"])
	if info := device.Info(); est.total > 0 {
		t.Note("Time: about %s with testing, on %s, in %s.", Roughly(est.total), info.Name, info.Precision)
		t.Note("Memory: %s. Disk: up to %s for weights and a run's saved state, until the end.", gigabytes(est.memory), gigabytes(est.disk))
	}
	_, err = io.WriteString(o.Results, t.Text())
	return err
}

func gigabytes(n int64) string { return fmt.Sprintf("%.1f GB", float64(n)/1e9) }
