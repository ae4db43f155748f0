package models

import (
	"cmp"
	"encoding/json"

	"runexp/internal/compute"
	"runexp/internal/nn"
)

// ELECTRA (Clark et al., 2020) is BERT whose embeddings may be narrow, with RoBERTa's head but for its GELU.

type electraConfig struct {
	bertConfig
	Embedding int `json:"embedding_size"`
}

func readELECTRA(text []byte) (architecture, error) {
	c := electraConfig{bertConfig: bertDefaults(), Embedding: 128}
	c.Hidden, c.Wide, c.Heads = 256, 1024, 4
	if err := json.Unmarshal(text, &c); err != nil {
		return architecture{}, err
	}
	a := c.architecture("Electra", "electra.")
	a.declare = func(n *network, outputs int) {
		n.add(c.embeddings(n, a.prefix, c.Embedding))
		if c.Embedding != c.Hidden {
			n.add(&nn.Projection{Dense: n.Dense(c.Embedding, c.Hidden, a.prefix+"embeddings_project")})
		}
		c.addLayers(n, a.prefix, bertNames(), nil)
		n.head = c.head(n, "classifier.dense", "classifier.out_proj", outputs)
		n.head.F = compute.GELU
		n.head.InputDropout = n.head.Dropout
	}
	return a, cmp.Or(c.check(), checkSizes(1, c.Segments, c.Embedding))
}
