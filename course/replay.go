package course

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"runexp/course/internal/replay"
	"runexp/data"
	"runexp/internal/atomicfile"
	"runexp/internal/overwrite"
)

// A Replay plays a teacher on graded data, to see how much of it they would have had to grade.
type Replay struct {
	Data *data.Dataset
	replay.Options
	Machine Machine

	// Dir gets the table and the figure, and Results the table as text.
	Dir     string
	Results io.Writer
	Note    func(text string) // may be nil
}

// Run writes the agreement with the data's grades against the share that was graded by hand.
func (r Replay) Run(ctx context.Context) error {
	if min(r.Questions, r.Step, r.Seeds) < 1 || r.Audit < 0 {
		return errors.New("--questions-per-quiz, --step and --seeds must be at least 1, and --audit-size at least 0")
	}
	if err := errors.Join(r.Machine.Check(), r.Machine.CheckNLI(r.Data.Labels)); err != nil {
		return err
	}
	if len(r.Data.Train) == 0 {
		return fmt.Errorf("%s has no graded answer to replay", r.Data.Name)
	}
	first := r.Data.Train[0].Label
	if !slices.ContainsFunc(r.Data.Train, func(a data.Answer) bool { return a.Label != first }) {
		return fmt.Errorf("%s: every grade is %q, so any grader would seem always right; replay data with other grades too",
			r.Data.Name, first)
	}
	note := Job{Note: r.Note}.note
	outcome, err := replay.Play(ctx, r.Data, r.Options, r.Machine, note)
	if err != nil {
		return err
	}
	text, err := outcome.Write(overwrite.Folder{Dir: r.Dir, Note: r.Note})
	if err != nil {
		return err
	}
	note("the table and the figure are in %s", r.Dir)
	_, err = io.WriteString(r.Results, text)
	return atomicfile.Failed("the output", err)
}
