package scores

// An Ungraded counts the answers that a system left without a grade on one test set, over all seeds.
type Ungraded struct {
	System         *System
	TestSet        TestSet
	Count, Answers int
	CountedWrong   bool // and not given a failing grade
}

// UngradedOf leaves out the test sets on which every answer got a grade.
func UngradedOf(e *Experiment) (all []Ungraded) {
	for _, s := range e.Systems() {
		for _, set := range Plain(s.TestSets) {
			u := Ungraded{System: s, TestSet: set}
			for _, o := range s.Scored(set) {
				u.Answers += len(o.Evaluation.Predicted)
				u.Count += o.Evaluation.Usage.Ungraded
				u.CountedWrong = u.CountedWrong || len(o.Evaluation.CountedWrong) > 0
			}
			if u.Count > 0 {
				all = append(all, u)
			}
		}
	}
	return all
}
