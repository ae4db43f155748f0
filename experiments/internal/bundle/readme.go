package bundle

import (
	"fmt"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/version"
	"runexp/results"
)

// readme tells someone who unpacks a bundle what it is, and whose data it rests on.
func readme(s Source) string {
	var text strings.Builder
	fmt.Fprintf(&text, "The experiment %s, packed by runexp %s.\n\n", s.Experiment.Config.Name, version.String())
	text.WriteString("runexp report FILE.zip             writes its tables and figures\n")
	if !s.Lean {
		text.WriteString("runexp bundle --restore FILE.zip   merges it into a store\n")
	}
	text.WriteString("\n")
	if s.Texts {
		text.WriteString("It holds students' answers and their ids, with their grades.\n")
	} else {
		text.WriteString("It holds the grades of students' answers, and none of their texts.\n")
	}
	nameAndCredit := func(c *results.Corpus) [2]string { return [2]string{c.Name, c.Credit} }
	credits := lists.Distinct(s.Experiment.Corpora, nameAndCredit)
	for _, credit := range credits {
		if credit[1] != "" {
			fmt.Fprintf(&text, "%s: %s.\n", credit[0], credit[1])
		}
	}
	return text.String()
}
