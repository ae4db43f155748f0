package instant

import (
	"cmp"
	"fmt"
	"strings"

	"runexp/grader"
)

func (l *learner) Describe([]*grader.Run) string {
	var nli []string
	encoder := ""
	for _, s := range l.sources {
		name := fmt.Sprintf("%s (%.12s)", s.model.Written, cmp.Or(s.pin.Revision, s.pin.Digest))
		if t := s.pin.Task; t != nil && !s.encoder {
			name += fmt.Sprintf(" with the prompt %q", t.Prompt)
		}
		if s.encoder {
			encoder = " the sentence embeddings of " + name + ","
		} else {
			nli = append(nli, name)
		}
	}
	references := "one reference of each question"
	if l.spec.AllReferences {
		references = "all references of each question"
	}
	sentences := []string{
		fmt.Sprintf("A Gaussian process was fitted to frozen features: the logits and hidden states of %s, "+
			"read in both directions with %s,%s and character n-grams.", strings.Join(nli, " and "), references, encoder),
		l.describePrior(),
	}
	if l.options.Decide == "balanced" && l.spec.Scales == nil {
		sentences = append(sentences, "Each class's probability was divided by the root of its share before choosing.")
	}
	if t := l.spec.Training; l.options.Stack > 0 {
		which := "first"
		if l.options.hasStrong() {
			which = "last"
		}
		sentences = append(sentences, fmt.Sprintf("Its probabilities were mixed with those of the %s model, "+
			"fine-tuned on the sample for %d epochs at a rate of %g, which had the weight %g.",
			which, t.Epochs, t.LearningRate, l.options.Stack))
	}
	if l.options.Features > 0 {
		sentences = append(sentences, fmt.Sprintf("A regression on n-grams and measures of similarity, fitted to the "+
			"sample, was mixed in with the weight %g.", l.options.Features))
	}
	return strings.Join(sentences, " ")
}

func (l *learner) describePrior() string {
	var sets string
	switch fittedTo(l.options.Prior, l.spec.Dataset) {
	case unfitted:
		return "Its prior mean was given by the NLI logits as they came, with no weight fitted to SemEval-2013."
	case pooled:
		return describePooled(l.options.LeftOut)
	case both:
		sets = "both SemEval-2013 training sets"
	case beetle:
		sets = "the training set of SemEval-2013's Beetle alone"
	case scientsbank:
		sets = "the training set of SemEval-2013's SciEntsBank alone"
	}
	return fmt.Sprintf("Its prior mean was a logistic regression on six of them, whose 14 weights had been fitted to %s; "+
		"those labels are not counted in a budget.", sets)
}

func describePooled(leftOut string) string {
	var names []string
	for _, name := range []string{"SciEntsBank", "Beetle", "Mohler", "SAF"} {
		if !strings.EqualFold(name, leftOut) {
			names = append(names, name)
		}
	}
	last := len(names) - 1
	return fmt.Sprintf("Its prior mean was a logistic regression on measures of them. The choice of those, their weights "+
		"and the kernel's constants came from the training sets of %s and %s; those labels are not counted in a budget.",
		strings.Join(names[:last], ", "), names[last])
}
