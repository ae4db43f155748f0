package replay

import (
	"testing"

	"runexp/data"
	"runexp/internal/overwrite"
	. "runexp/internal/testenv"
)

func TestAReplayPoolsItsQuizzesByTheirSizes(t *testing.T) {
	small := []Stage{{10, 0, 5, 10, 5}, {10, 5, 9, 5, 4}, {10, 10, 10, 0, 0}}
	large := []Stage{{30, 0, 15, 30, 15}, {30, 15, 30, 15, 15}, {30, 30, 30, 0, 0}}
	r := &Result{Data: &data.Dataset{Name: "d"}, Orders: []Order{{"doubt", [][]Stage{small, large}}}}
	r.Target, r.Stops = 0.9, []Stage{small[1], large[1]}
	r.Audits = []Audit{{Population: 5, Graded: 5, Missed: true, Held: true}, {Population: 15, Graded: 13, Passed: true}}
	dir := t.TempDir()
	text := Must(r.Write(overwrite.Folder{Dir: dir}))(t)
	Has(t, text, "stops at 50.0% by hand. Then 97.5% of the class is right, and 95.0% of the machine's own",
		"Of 2 audits there, 50.0% passed and 50.0% missed. They took 9 grades for 10 answers")
	// 20 of 40 are right at 0%, and 39 at 50%. So 38 are at 47.4%. At 48% the machine has 19.04 of 20.8 right.
	Has(t, Read(t, dir, "replay.csv"), "doubt,50.0,59.5,69.0,78.5,88.0,97.5,98.0,99.0,48%,91.5")
	Has(t, Read(t, dir, "replay.svg"), "graded by hand")
}
