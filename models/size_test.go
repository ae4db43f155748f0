package models

import (
	"testing"

	"runexp/internal/compute"
	"runexp/internal/nn/batching"
	. "runexp/internal/testenv"
)

func TestLoRAOnSevenBillionWeightsFitsA24GBCard(t *testing.T) {
	const qwen = `{"model_type": "qwen2", "dtype": "bfloat16", "vocab_size": 152064, "hidden_size": 3584,
		"intermediate_size": 18944, "num_hidden_layers": 28, "num_attention_heads": 28, "num_key_value_heads": 4}`
	c := Checkpoint{config: Must(parseConfig([]byte(qwen)))(t), Labels: grades()}
	size := batching.Size(c.Size())
	Equal(t, "tenths of billions of weights", size.Parameters/1e8, 70)
	info := compute.Info{Precision: compute.BF16, ActivationSize: 2, Memory: 23_000 << 20} // what such a card shows
	const window = 32 * 200
	bytes := size.TrainingBytes(info, batching.Tuning{LoRARank: 8}, window, window)
	if tokens := size.Capacity(info, true); tokens < 1000 || bytes > info.Memory-batching.Reserve {
		t.Errorf("pieces of %d tokens take %d MB", tokens, bytes>>20)
	}
}
