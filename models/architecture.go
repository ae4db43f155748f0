package models

import "runexp/internal/nn"

// architectures has, by model_type, the function that reads such a config.json.
func architectures() map[string]func(text []byte) (architecture, error) {
	return map[string]func([]byte) (architecture, error){
		"albert":      readALBERT,
		"bart":        readBART,
		"bert":        readBERT,
		"deberta-v2":  readDeBERTa,
		"distilbert":  readDistilBERT,
		"electra":     readELECTRA,
		"llama":       readLlama,
		"modernbert":  readModernBERT,
		"qwen2":       readQwen2,
		"qwen3":       readQwen3,
		"roberta":     readRoBERTa,
		"t5":          readT5,
		"xlm-roberta": readXLMRoBERTa,
		"xlnet":       readXLNet,
	}
}

// An architecture is a model as its config.json describes it.
type architecture struct {
	// declare adds the blocks to a network, with a head of so many outputs.
	declare func(n *network, outputs int)

	class  string // in Transformers, with the head that it is exported with
	prefix string // of the tensors that a model with no head is saved without
	// wordTables are the other names under which the embeddings of the words may be saved.
	wordTables []string

	vocabulary, hidden, wide, heads int
	groups, repeats                 int     // see Size
	deviation                       float64 // of a new head's weights

	maxTokens     int
	firstPosition int
	segments      int  // 2 if the hypothesis is segment 1, and 3 if the last token is then segment 2
	takesSegments bool // its class in Transformers has token_type_ids
	readsLast     bool // the last token stands for an example, and not the first
	relative      bool // its attention has terms for the distances between tokens

	writer *writer // nil unless it writes text
	// tokenizerSettings go into an export's tokenizer_config.json, over BERT's or RoBERTa's.
	tokenizerSettings map[string]any
}

// A network is a model's parameters, and its blocks in order. The order in which the parameters are declared decides
// their places in memory, and so the order of some sums.
type network struct {
	nn.Params
	tokens  []nn.Step // from the batch to the tokens' last states
	pooling []nn.Step // from those to a row for each example, unless the last attention picks
	head    nn.Head

	layers int
	// pooledWeights counts the elements of the layers' matrices that see only a row for each example.
	pooledWeights int
}

// add appends blocks to the embeddings, or to the latest layer.
func (n *network) add(steps ...nn.Step) { n.tokens = append(n.tokens, steps...) }

// startLayer makes the parameters that follow those of the next layer.
func (n *network) startLayer() {
	n.NextLayer()
	n.layers++
}

// startHead ends the layers.
func (n *network) startHead() { n.NextLayer() }

// pickInLastLayer lets the last self-attention compute only the rows that the head reads.
func (n *network) pickInLastLayer() {
	var last *nn.Attention
	for _, step := range n.tokens {
		if a, ok := step.(*nn.Attention); ok && !a.Cross {
			last = a
		}
	}
	last.Picks = true
	n.pooledWeights = n.layerWeights() - 2*last.Out.W.Len()
}

// states maps the batch to what the head reads, (examples, hidden).
func (n *network) states(g *nn.Graph) nn.Node {
	return nn.Chain(g, nn.Chain(g, g.Start(), n.tokens), n.pooling)
}

// forward maps the batch to logits (examples, classes).
func (n *network) forward(g *nn.Graph) nn.Node { return n.head.Forward(g, n.states(g)) }

// words returns the embeddings of the words.
func (n *network) words() *nn.Param { return n.tokens[0].(*nn.Embeddings).Words }

// network declares the architecture. With a tuning, its matrices are frozen in 16 bits.
func (a architecture) network(outputs int, frozen *nn.Tuning) *network {
	n := new(network)
	a.declare(n, outputs)
	if frozen == nil {
		n.Arrange()
	} else {
		n.ArrangeFrozen(*frozen)
	}
	return n
}
