package execute

import (
	"context"
	"errors"
	"fmt"
	"time"

	"runexp/data"
)

// This file has active learning under a budget of time, for the strategies that choose their own questions. What a
// choice of theirs costs is not known beforehand, and so neither is the size of the sample.

// spendTime chooses answers until the cell's allowance is spent.
func (l *activeLearner) spendTime(ctx context.Context) ([]data.Answer, error) {
	spend := l.spendByDoubt
	if l.cell.Command() != nil {
		spend = l.spendByCommand
	}
	if err := spend(ctx); err != nil {
		return nil, err
	}
	if len(l.chosen) == 0 {
		return nil, errors.New("the budget does not pay for the first answer that was chosen; raise it")
	}
	return l.chosen, nil
}

// spendByDoubt goes on until there is time for none of the candidates.
func (l *activeLearner) spendByDoubt(ctx context.Context) error {
	size := l.cell.RoundSizes()[0]
	most := l.cell.MostAnswers()
	for round := 1; len(l.chosen) < most; round++ {
		more, err := l.byDoubt(ctx, min(size, most-len(l.chosen)))
		if err != nil {
			return fmt.Errorf("in round %d: %w", round, err)
		}
		if len(more) == 0 {
			return nil
		}
		l.chosen = append(l.chosen, l.cell.Active.Allowance.After(l.chosen).Prefix(more)...)
	}
	return nil
}

// spendByCommand gives each round an equal part of the time. It asks for as many answers as that could pay for if
// none had a new question, and keeps the first of them that it does pay for.
func (l *activeLearner) spendByCommand(ctx context.Context) error {
	c := l.cell
	part := c.Active.Allowance.Left() / time.Duration(c.Rounds())
	for round := 1; round <= c.Rounds(); round++ {
		allowance := c.Active.Allowance.After(l.chosen)
		allowance.Time -= time.Duration(c.Rounds()-round) * part
		n := min(int(allowance.Left()/allowance.Answer), c.MostAnswers()-len(l.chosen))
		if n == 0 {
			continue
		}
		more, err := commandRound(ctx, l.executor.experiment, c, round, l.chosen, n)
		if err != nil {
			return fmt.Errorf("in round %d: %w", round, err)
		}
		l.chosen = append(l.chosen, allowance.Prefix(more)...)
	}
	return nil
}
