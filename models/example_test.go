package models_test

import (
	"context"
	"fmt"
	"log"

	"runexp/models"
)

// Open a checkpoint, give it a head for 2-way grading, and turn an answer into its input.
// The package train computes the logits.
func Example() {
	nli, err := models.Open(context.Background(), models.Source{Name: "../testdata/tiny-roberta"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("its own outputs:", nli.Labels)

	checkpoint, err := nli.For(models.Task{Labels: []string{"correct", "incorrect"}})
	if err != nil {
		log.Fatal(err)
	}
	template := models.Template{
		Premise:    []string{"question", "answer"},
		Hypothesis: []string{"reference"},
		Separator:  " ",
		MaxTokens:  24,
	}
	texts := models.Texts{
		Question:  "Why does ice float on water?",
		Answer:    "Because it is cold.",
		Reference: "Ice is less dense than water.",
	}
	example, err := checkpoint.Encode(template, texts, "incorrect")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d tokens, truncated: %t, target: %g\n", len(example.Tokens), example.Truncated, example.Target)
	// Output:
	// its own outputs: [incorrect correct contradictory]
	// 24 tokens, truncated: true, target: 1
}
