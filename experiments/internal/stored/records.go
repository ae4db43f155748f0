package stored

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"runexp/data"
	"runexp/experiments/internal/plan"
	"runexp/internal/lists"
	"runexp/internal/parallel"
	"runexp/internal/store"
	"runexp/train"
)

// Records reads and writes the records of a plan's runs, sets and evaluations.
type Records struct {
	store store.Store
	skim  bool
	note  func(format string, args ...any)

	evaluations map[evaluationKey]*store.Evaluation
	reported    map[string]bool // damaged records that a note has named
}

type evaluationKey struct {
	run       string
	epoch     int
	set       string
	precision train.Precision
}

func keyOf(c plan.Checkpoint, s *plan.Set) evaluationKey {
	return evaluationKey{run: c.Run.ID, epoch: c.Epoch, set: s.ID, precision: c.Run.Cell.Precision}
}

// nameOf returns the record that serves a key. "auto" takes an exact one, unless there is one in int8.
func (r *Records) nameOf(key evaluationKey) store.EvaluationName {
	name := store.EvaluationName{Run: key.run, Epoch: key.epoch, Set: key.set, Int8: true}
	name.Int8 = key.precision == train.Int8 || key.precision == train.Auto && r.store.HasEvaluation(name)
	return name
}

func newRecords(s store.Store, skim bool, note func(string, ...any)) *Records {
	return &Records{
		store:       s,
		skim:        skim,
		note:        note,
		evaluations: map[evaluationKey]*store.Evaluation{},
		reported:    map[string]bool{},
	}
}

// UnlessAbsent drops the error of a record that is missing or damaged, since it can be made again.
func (r *Records) UnlessAbsent(err error) error {
	damaged := errors.Is(err, store.ErrDamaged)
	if damaged && !r.reported[err.Error()] {
		r.reported[err.Error()] = true
		r.note("%v, and counts as missing", err)
	}
	if damaged || errors.Is(err, store.ErrMissing) {
		return nil
	}
	return err
}

// Refresh reads the records that some runs lack, and brings their halving up to date.
func (r *Records) Refresh(runs ...*plan.Run) error {
	lacking := lists.Filter(runs, func(run *plan.Run) bool { return run.Record == nil })
	type result struct {
		record *store.Run
		err    error
	}
	results := parallel.Map(lacking, func(run *plan.Run) result {
		record, err := r.store.Run(run.ID)
		return result{record, err}
	})
	for i, run := range lacking {
		if err := r.UnlessAbsent(results[i].err); err != nil {
			return err
		}
		run.Record = results[i].record
		if err := r.readRungs(run); err != nil {
			return err
		}
		if err := r.readSamples(run); err != nil {
			return err
		}
	}
	plan.Rehalve(lacking)
	return nil
}

// readRungs gives an unfinished run the record of the highest rung that it has reached.
func (r *Records) readRungs(run *plan.Run) error {
	if run.Record != nil || !run.Halved() {
		return nil
	}
	for rung := plan.LastRung(run.Settings().Epochs - 1); rung > run.EpochsDone(); rung /= 2 {
		record, err := r.store.Rung(run.ID, rung)
		if err := r.UnlessAbsent(err); err != nil {
			return err
		}
		if record != nil {
			run.Partial = record
		}
	}
	return nil
}

// readSamples counts a finished run as missing if the sample that was chosen for it is. Executing it restores that.
func (r *Records) readSamples(run *plan.Run) error {
	if run.Latest() == nil {
		return nil
	}
	for _, ch := range run.Choices {
		if err := r.ReadChosen(ch.Cell); err != nil {
			run.Record, run.Partial = nil, nil
			return r.UnlessAbsent(err)
		}
	}
	return nil
}

// ReadChosen replaces an active cell's placeholder with the stored sample. It does nothing for other cells.
func (r *Records) ReadChosen(c *plan.Cell) error {
	if c.Active == nil || c.Active.Chosen {
		return nil
	}
	answers, err := r.ReadSet(c.Corpus, c.Train.ID)
	if err != nil {
		return err
	}
	c.Train.Answers = c.Labelled(answers)
	c.Active.Chosen = true
	return nil
}

// ReadSet returns a stored set of a corpus's training answers.
func (r *Records) ReadSet(c *plan.Corpus, id string) ([]data.Answer, error) {
	record, err := r.store.Set(id)
	if err != nil {
		return nil, err
	}
	byID := map[string]data.Answer{}
	for _, a := range c.Train {
		byID[a.ID] = a
	}
	var answers []data.Answer
	for _, answerID := range record.Answers {
		if a, found := byID[answerID]; found {
			answers = append(answers, a)
		}
	}
	if len(answers) == 0 || len(answers) < len(record.Answers) {
		return nil, fmt.Errorf("%s does not fit the data; remove it", r.store.Path(store.SetFile(id)))
	}
	return answers, nil
}

// PutSets writes some sets. It may be called from several goroutines.
func (r *Records) PutSets(sets ...*plan.Set) error {
	for _, s := range sets {
		record := &store.Set{Data: s.Corpus.DataID}
		for _, a := range s.Answers {
			record.Answers = append(record.Answers, a.ID)
		}
		if err := r.store.PutSet(s.ID, record); err != nil {
			return err
		}
	}
	return nil
}

// Evaluation returns nil if the checkpoint has no run, or the store lacks its predictions for the set.
func (r *Records) Evaluation(c plan.Checkpoint, s *plan.Set) (*store.Evaluation, error) {
	if c.Run == nil {
		return nil, nil
	}
	key := keyOf(c, s)
	if r.evaluations[key] != nil {
		return r.evaluations[key], nil
	}
	record, err := r.store.Evaluation(r.nameOf(key))
	r.evaluations[key] = record
	return record, r.UnlessAbsent(err)
}

// ReadEvaluations reads those of some cells' winners at once, on every core.
func (r *Records) ReadEvaluations(cells []*plan.Cell) {
	var keys []evaluationKey
	for _, c := range cells {
		for _, ch := range c.Choices {
			winner := ch.Winner()
			if winner.Run == nil {
				continue
			}
			for _, t := range ch.Tests {
				keys = append(keys, keyOf(winner, t.Set))
			}
		}
	}
	keys = lists.Filter(keys, func(key evaluationKey) bool { return r.evaluations[key] == nil })
	records := parallel.Map(keys, func(key evaluationKey) *store.Evaluation {
		record, _ := r.store.Evaluation(r.nameOf(key)) // Evaluation names the fault
		return record
	})
	for i, key := range keys {
		r.evaluations[key] = records[i]
	}
}

// Untested returns the test sets that a choice still has to be scored on.
func (r *Records) Untested(ch *plan.Choice) []plan.Test {
	if ch.Failed() {
		return nil
	}
	winner := ch.Winner()
	if winner.Run == nil {
		return ch.Tests
	}
	return lists.Filter(ch.Tests, func(t plan.Test) bool {
		if r.skim {
			return !r.store.HasEvaluation(r.nameOf(keyOf(winner, t.Set)))
		}
		record, _ := r.Evaluation(winner, t.Set) // the test, or the report, meets the error again
		return record == nil
	})
}

// Complete reports whether a cell has nothing left to do.
func (r *Records) Complete(c *plan.Cell) bool {
	return !slices.ContainsFunc(c.Choices, func(ch *plan.Choice) bool { return !ch.Decided() || len(r.Untested(ch)) > 0 })
}

// Attempts returns the latest news of a plan's unfinished runs, by their names.
func (r *Records) Attempts(p *plan.Plan) map[string]*store.Attempt {
	all := map[string]*store.Attempt{}
	for _, file := range r.store.List("attempts") {
		if id := strings.TrimSuffix(file, ".json"); p.Run(id) != nil {
			all[id], _ = r.store.Attempt(id) // a damaged one says nothing
		}
	}
	return all
}
