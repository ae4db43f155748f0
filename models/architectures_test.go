package models

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"runexp/internal/nn"
	. "runexp/internal/testenv"
	"runexp/models/internal/tensors"
)

// These are the sizes of the published base models, whose configs may leave out what is the default.
func TestSizesOfDistilBERTAndALBERT(t *testing.T) {
	for text, want := range map[string]Size{
		`{"model_type": "distilbert"}`: {
			Layers: 6, Hidden: 768, Wide: 3072, Heads: 12, MaxTokens: 512,
			LayerWeights: 12 * 768 * 768, LayerWidth: 12 * 1024, TokenWeights: 62 * 768 * 768,
			Parameters: 66_955_840, WordParameters: 30522 * 768,
		},
		`{"model_type": "albert", "hidden_size": 768, "intermediate_size": 3072, "num_attention_heads": 12}`: {
			Layers: 12, Hidden: 768, Wide: 3072, Heads: 12, MaxTokens: 512,
			LayerWeights: 12 * 768 * 768, LayerWidth: 12 * 1024, TokenWeights: 134 * 768 * 768,
			Parameters: 11_685_952, WordParameters: 30000 * 128, Groups: 1, Repeats: 12,
		},
	} {
		// With three classes Transformers counts 61 parameters fewer, which align the head's three biases here.
		c := Checkpoint{config: Must(parseConfig([]byte(text)))(t), Labels: grades()}
		Equal(t, text, c.Size(), want)
	}
}

func TestDistilBERTTakesOnlyTheKeysOfBERTThatTransformersDoes(t *testing.T) {
	const text = `{"model_type": "distilbert", "num_hidden_layers": 3, "num_attention_heads": 4,
		"hidden_act": "silu", "hidden_dropout_prob": 0.5, "layer_norm_eps": 1, "type_vocab_size": 2}`
	c := Must(parseConfig([]byte(text)))(t)
	n := c.network(3, nil)
	Equal(t, "sizes", []int{n.layers, c.heads, c.segments}, []int{3, 4, 0})
	embeddings := n.tokens[0].(*nn.Embeddings)
	Equal(t, "rates", []float32{embeddings.Dropout, n.head.Dropout, embeddings.Norm.Eps}, []float32{0.1, 0.2, 1e-12})
}

func TestABadConfigOfDistilBERTOrALBERTIsRefusedByItsKey(t *testing.T) {
	for keys, want := range map[string]string{
		`"distilbert", "activation": "mish"`:                  `activation "mish" is not supported, only gelu, gelu_new`,
		`"distilbert", "n_heads": 7`:                          "dim 768 is not a multiple of n_heads 7",
		`"distilbert", "n_heads": 0`:                          "out of range",
		`"distilbert", "seq_classif_dropout": -1`:             "a dropout rate",
		`"albert", "hidden_act": "swish"`:                     `hidden_act "swish" is not supported`,
		`"albert", "num_hidden_groups": 5`:                    "num_hidden_groups 5 does not divide num_hidden_layers 12",
		`"albert", "num_hidden_groups": 0`:                    "num_hidden_groups 0",
		`"albert", "inner_group_num": 0`:                      "inner_group_num is out of range",
		`"albert", "inner_group_num": 100`:                    "out of range",
		`"albert", "num_hidden_layers": 0`:                    "out of range",
		`"albert", "embedding_size": 0`:                       "embedding_size is out of range",
		`"albert", "position_embedding_type": "relative_key"`: "absolute positions",
	} {
		Fails(t, Err(parseConfig([]byte(`{"model_type": `+keys+`}`))), want)
	}
}

// A sentence encoder is saved like this. Spaces keep the header's length.
func TestABareDistilBERTOrALBERTGetsANewHead(t *testing.T) {
	for _, name := range []string{"distilbert", "albert"} {
		dir := Copy(t, "tiny-"+name)
		bare := strings.NewReplacer(`"`+name+".", strings.Repeat(" ", len(name)+1)+`"`, "classifier.", "lm_head.xy.")
		Write(t, filepath.Join(dir, weightsFile), bare.Replace(Read(t, dir, weightsFile)))
		c := open(t, dir)
		Equal(t, "has a new head", c.NewHead, true)
		Equal(t, "its export has", open(t, exportAsItIs(t, c)).NewHead, false)
	}
}

func TestExportsOfDistilBERTAndALBERTAreAsTransformersSavesThem(t *testing.T) {
	type tokenizerConfig struct {
		Inputs  []string `json:"model_input_names"`
		Start   string   `json:"cls_token"`
		Padding string   `json:"pad_token"`
		Unknown string   `json:"unk_token"`
	}
	for model, want := range map[string]tokenizerConfig{
		"tiny-distilbert": {
			Inputs: []string{"input_ids", "attention_mask"},
			Start:  "[CLS]", Padding: "[PAD]", Unknown: "[UNK]",
		},
		"tiny-albert-groups": {
			Inputs: []string{"input_ids", "token_type_ids", "attention_mask"},
			Start:  "[CLS]", Padding: "<pad>", Unknown: "<unk>",
		},
	} {
		original := open(t, Path(model))
		dir := exportAsItIs(t, original)
		var got tokenizerConfig
		Check(t, json.Unmarshal([]byte(Read(t, dir, tokenizerConfigFile)), &got))
		Equal(t, "tokenizer", got, want)
		Equal(t, "class", open(t, dir).config.Architectures, original.config.Architectures)

		exported := Must(tensors.Open(filepath.Join(dir, weightsFile)))(t)
		for _, p := range original.network(nil).List {
			for _, name := range p.Names {
				Check(t, exported.Check(name, p.Shape()))
			}
		}
		exported.Close()
	}
}
