package models

// An architecture is how a model_type differs from the others.
type architecture struct {
	class     string // in Transformers
	prefix    string // of the encoder's tensors in a checkpoint that has a head
	pool, out string // the head's layers
	// fairseq's models count positions from after the padding token's id, give both
	// texts segment 0, and apply dropout before the head's first layer too.
	fairseq             bool
	vocabulary, padding int // the defaults of Transformers
	// DeBERTa has no positions but the distances between tokens.
	relative bool
}

func architectures() map[string]architecture {
	return map[string]architecture{
		"bert":        {"Bert", "bert.", "bert.pooler.dense", "classifier", false, 30522, 0, false},
		"roberta":     {"Roberta", "roberta.", "classifier.dense", "classifier.out_proj", true, 50265, 1, false},
		"xlm-roberta": {"XLMRoberta", "roberta.", "classifier.dense", "classifier.out_proj", true, 50265, 1, false},
		"deberta-v2":  {"DebertaV2", "deberta.", "pooler.dense", "classifier", false, 128100, 0, true},
	}
}
