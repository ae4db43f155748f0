package main

import (
	"context"
	"fmt"
	"time"

	"runexp/internal/lists"
	"runexp/internal/metrics"
	"runexp/internal/table"
	"runexp/models"
	"runexp/train"
)

// guardedPass reads as predict.precision = "auto" does, in the same chunks.
func guardedPass(ctx context.Context, t *train.Trainer, examples []models.Example) (r reply, err error) {
	guard := train.Guard{Exact: t.Predict, Int8: t.PredictInt8, Lead: train.ClassLead}
	start := time.Now()
	exact := 0
	for _, chunk := range lists.EvenChunks(examples, train.ChunkSize) {
		logits, rounded, err := guard.Predict(ctx, chunk)
		if err != nil {
			return r, err
		}
		r.Logits = append(r.Logits, logits...)
		exact += len(lists.Filter(rounded, func(is bool) bool { return !is }))
	}
	r.Seconds = time.Since(start).Seconds()
	r.Remark = fmt.Sprintf("%.1f%% read exactly", 100*float64(exact)/float64(len(examples)))
	return r, nil
}

// noteAgreement compares both sides' grades with ours in float32, which are PyTorch's to 1e-5.
func (o options) noteAgreement(t *table.Table, w *workload, sides [2]reply) error {
	o.precision = "fp32"
	c, err := o.start(o.job(w, "predict"))
	if err != nil {
		return err
	}
	defer c.close()
	exact, err := c.ask(nil)
	if err != nil {
		return err
	}
	describe := func(r reply) string {
		same := 0
		confusion := metrics.NewConfusion(len(r.Logits[0]))
		for i, logits := range r.Logits {
			confusion[int(w.examples[i].Target)][logits.Best()]++
			if logits.Best() == exact.Logits[i].Best() {
				same++
			}
		}
		return fmt.Sprintf("%.1f s, %d of %d grades as in float32, macro-F1 %.2f",
			r.Seconds, same, len(r.Logits), 100*confusion.MacroF1())
	}
	t.Note("%s, %s. Float32: %s. Ours: %s, %s. The rival: %s.",
		w.name, w.set, describe(exact), describe(sides[0]), sides[0].Remark, describe(sides[1]))
	return nil
}
