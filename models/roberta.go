package models

import (
	"cmp"
	"encoding/json"
)

// RoBERTa (Liu et al., 2019) is BERT that counts positions from after the padding token's id, gives both texts
// segment 0, and has a dropout before its head too.

func readRoBERTa(text []byte) (architecture, error) {
	c := bertDefaults()
	c.Vocabulary = 50265
	c.Padding = 1
	if err := json.Unmarshal(text, &c); err != nil {
		return architecture{}, err
	}
	a := c.architecture("Roberta", "roberta.")
	a.firstPosition = c.Padding + 1
	a.maxTokens -= a.firstPosition
	a.segments = 0
	a.takesSegments = false
	a.declare = func(n *network, outputs int) {
		n.add(c.embeddings(n, a.prefix, c.Hidden))
		c.addLayers(n, a.prefix, bertNames(), nil)
		n.head = c.head(n, "classifier.dense", "classifier.out_proj", outputs)
		n.head.InputDropout = n.head.Dropout
	}
	return a, cmp.Or(c.check(), checkSizes(1, c.Segments))
}

func readXLMRoBERTa(text []byte) (architecture, error) {
	a, err := readRoBERTa(text)
	a.class = "XLM" + a.class
	return a, err
}
