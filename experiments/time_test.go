package experiments

import (
	"testing"

	"runexp/grader"
	. "runexp/internal/testenv"
)

func TestASecondOpinionTakesTimeToo(t *testing.T) {
	for annotators, want := range map[string]int{"['me']": 12, "['me', 'other']": 6} {
		c := tiny(t, "data.sets="+mohlerFolder(t), "data.annotators="+annotators, "model.kind=majority",
			"sampling.budgets=2m", "cost={question='0s', answer='10s'}")
		e := Must(c.open(t.Context(), access{models: grader.NeedShape}))(t)
		Equal(t, annotators, len(e.Cells[0].Train.Answers), want)
	}
}
