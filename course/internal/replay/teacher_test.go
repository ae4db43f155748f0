package replay

import (
	"context"
	"testing"

	"runexp/data"
	. "runexp/internal/testenv"
)

func TestAnInterruptionStopsATeacherWhoseModelHasNothingToRead(t *testing.T) {
	d := Must(data.Load(t.Context(), "sample", nil))(t)[0]
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	order := &Order{Name: usualGrade}
	Fails(t, newTeacher(d, d.Train, Options{Step: 5}, order, nil).play(ctx, new(Result)), "canceled")
}
