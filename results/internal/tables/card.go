package tables

import (
	"encoding/json"
	"fmt"
	"strings"

	"runexp/data"
	"runexp/internal/store"
	"runexp/internal/table"
	"runexp/models"
	"runexp/results/internal/scores"
)

const cardStart = `---
library_name: transformers
pipeline_tag: %s
tags: [short-answer-grading, runexp]
---

# A short answer grader for %s

`

const cardUse = "Grade a sheet with `runexp grade FILE --model FOLDER`. " +
	"With Transformers, %s %s\n" +
	"`%s` has the same for programs.\n\n"

const cardTraining = "## Training\n\n" +
	"%s It trained on %d answers to %d questions, and these are its weights after epoch %d. " +
	"It was made with runexp %s.\n\n"

const cardLimits = "## Limits\n\n" +
	"The model makes mistakes, and more of them on questions that it has not trained on. " +
	"A person should check any grade that matters to a student. " +
	"The starting model's licence and the data's terms still apply.\n"

// Card returns the model card of a cell's winner by a selection. The variant's Method must tell of that run alone.
func Card(c *scores.Cell, selection string, run *store.Run, epoch int, g models.Metadata) string {
	escape := table.EscapeMarkdown
	questions, _ := data.ByQuestion(c.Train)

	var card strings.Builder
	task := "text-classification"
	if g.Words != nil {
		task = "text-generation"
	}
	fmt.Fprintf(&card, cardStart, task, escape(c.Corpus.Name))
	fmt.Fprintf(&card, cardUse, describeInput(g), describeOutputs(g), models.MetadataFile)
	fmt.Fprintf(&card, cardTraining, escape(c.Variant.Method), len(c.Train), len(questions), epoch, escape(run.Software))
	card.WriteString(testScores(c, selection).Markdown() + "\n")
	if len(g.Validation) > 0 {
		card.WriteString(validationCoverage(g.Validation, g.Scales != nil).Markdown() + "\n")
	}
	return card.String() + cardLimits
}

func describeInput(g models.Metadata) string {
	escape := table.EscapeMarkdown
	if g.Words != nil {
		prompt, _ := json.Marshal(g.Template.Prompt) // strings do not fail
		return fmt.Sprintf("fill in this prompt:\n\n    %s\n\n"+
			"Put it through the chat template if there is one, or give T5's decoder its start token.\n"+
			"Take the next token's logits at the ids %v, which begin the words %s.\n"+
			"After a calibration, add the tensor `lm_head.word_bias` to them.",
			prompt, g.WordTokens, escape(strings.Join(g.Words, "; ")))
	}
	separator, _ := json.Marshal(g.Template.Separator) // strings do not fail
	premise, hypothesis := g.Template.Words()
	return fmt.Sprintf("give the tokenizer a pair of texts:\n%s, and then %s. Join one text's parts with %s.",
		escape(premise), escape(hypothesis), escape(string(separator)))
}

func describeOutputs(g models.Metadata) string {
	var text string
	switch {
	case g.Scales == nil:
		text = "Its outputs are the classes " + table.EscapeMarkdown(strings.Join(g.Labels, ", ")) + "."
	case len(g.Labels) == 1:
		text = "Its one output is the score, as a share of the question's scale."
	default:
		text = "Its outputs are evenly spaced levels of the question's scale; the score is their expected value."
	}
	if g.AllReferences || len(g.Graded) > 0 {
		text += " Read an answer with each of its references, and take the mean of the logits."
	}
	if len(g.Graded) > 0 {
		text += " **Some of those references are students' answers, whose text is in this folder.**"
	}
	return text
}

func testScores(c *scores.Cell, selection string) *table.Table {
	t := table.New("Test scores", "Data", "Test", "Metric").Numbers("", "Value", "Answers")
	for _, o := range c.Outcomes {
		if o.Evaluation == nil || o.Selection != selection {
			continue
		}
		for _, s := range c.ScoresOf(o) {
			t.Add(o.Corpus.Name, strings.ToUpper(o.Split), s.Metric, fmt.Sprintf("%.3f", s.Value), len(o.Answers()))
		}
	}
	noteCredits(t, []*data.Dataset{c.Corpus.Dataset})
	return t
}
