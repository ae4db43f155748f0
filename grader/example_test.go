package grader_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"runexp/grader"
	"runexp/grader/kinds"
)

func Example() {
	ctx := context.Background()
	all := kinds.All()
	overlap := all[slices.IndexFunc(all, func(k grader.Kind) bool { return k.Name == "overlap" })]
	learner, err := overlap.New(grader.Spec{Labels: []string{"correct", "incorrect"}})
	if err != nil {
		log.Fatal(err)
	}

	q := &grader.Question{Text: "Why is the bulb off?", References: []string{"There is a gap in the path."}}
	fitted, err := learner.Fit(ctx, grader.Sample{Answers: []grader.Graded{
		{Answer: grader.Answer{Text: "a gap in the path", Question: q}, Label: "correct"},
		{Answer: grader.Answer{Text: "the bulb is too small", Question: q}, Label: "incorrect"},
	}})
	if err != nil {
		log.Fatal(err)
	}

	predictions, err := fitted.Predict(ctx, []grader.Answer{
		{Text: "the path has a gap", Question: q},
		{Text: "the bulb is red", Question: q},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(predictions[0].Label, predictions[1].Label)
	// Output: correct incorrect
}
