package crossencoder

import (
	"testing"

	. "runexp/internal/testenv"
	"runexp/models"
	"runexp/train"
)

func TestAutoReadsScoresExactly(t *testing.T) {
	classes := Must(models.Open(t.Context(), models.Source{Name: Path("tiny-roberta")}))(t)
	scores := Must(classes.For(models.Task{Levels: 11}))(t)
	Equal(t, "classes", precisionFor(classes, train.Auto), train.Auto)
	Equal(t, "scores", precisionFor(scores, train.Auto), train.Exact)
	Equal(t, "scores, if int8 is asked for", precisionFor(scores, train.Int8), train.Int8)
}
