"""Write tiny checkpoints of ModernBERT, BART, ELECTRA, XLNet, T5, Llama and Qwen, and what PyTorch computes with them.

Usage: python tools/family_fixtures.py
"""

import re
from pathlib import Path
from typing import Any
from unittest import mock

import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from encoder_fixtures import mean_states
from family_tokenizers import modernbert_tokenizer, qwen_tokenizer, smollm_tokenizer, t5_tokenizer, xlnet_tokenizer
from graders import PROMPT, Grader, auto_class, load
from model_fixtures import ROOT, bert_tokenizer, course, messy_ids, roberta_tokenizer, updates, write_json

# Each dropout rate is another, to tell the layers apart. Windows and buckets are so small that the examples pass them.
NLI = {"id2label": {0: "NEUTRAL", 1: "ENTAILMENT", 2: "CONTRADICTION"}}
MODERNBERT = NLI | {
    "hidden_size": 24, "intermediate_size": 20, "num_hidden_layers": 4, "num_attention_heads": 2, "max_position_embeddings": 130,
    "local_attention": 16, "global_rope_theta": 900.0, "local_rope_theta": 50.0, "classifier_pooling": "mean",
    "embedding_dropout": 0.05, "attention_dropout": 0.1, "mlp_dropout": 0.15, "classifier_dropout": 0.2,
}  # fmt: skip
MODERNBERT_CLS = MODERNBERT | {
    "num_attention_heads": 3, "layer_types": ["full_attention", "sliding_attention"] * 2, "local_attention": 10, "norm_eps": 1e-3,
    "classifier_pooling": "cls", "attention_bias": True, "mlp_bias": True, "norm_bias": True, "classifier_bias": True,
}  # fmt: skip
BART = NLI | {
    "d_model": 16, "encoder_layers": 2, "decoder_layers": 3, "encoder_attention_heads": 2, "decoder_attention_heads": 2,
    "encoder_ffn_dim": 40, "decoder_ffn_dim": 24, "max_position_embeddings": 130,
    "dropout": 0.05, "attention_dropout": 0.1, "activation_dropout": 0.15, "classifier_dropout": 0.2,
}  # fmt: skip
ELECTRA = NLI | {
    "embedding_size": 16, "hidden_size": 24, "intermediate_size": 40, "num_hidden_layers": 2, "num_attention_heads": 2,
    "max_position_embeddings": 130, "hidden_dropout_prob": 0.1, "attention_probs_dropout_prob": 0.15, "classifier_dropout": 0.2,
}  # fmt: skip
XLNET = NLI | {"d_model": 24, "d_inner": 40, "n_layer": 2, "n_head": 2, "dropout": 0.1, "summary_last_dropout": 0.2}
T5 = {
    "d_model": 16, "d_kv": 8, "num_heads": 3, "d_ff": 20, "num_layers": 2, "num_decoder_layers": 3, "decoder_start_token_id": 0,
    "relative_attention_num_buckets": 16, "relative_attention_max_distance": 40, "dropout_rate": 0.1,
    "feed_forward_proj": "gated-gelu", "tie_word_embeddings": False,
}  # fmt: skip
T5_RELU = T5 | {"d_model": 20, "num_layers": 3, "num_decoder_layers": 2, "feed_forward_proj": "relu", "tie_word_embeddings": True}

# The wavelengths are 6, 20, 63 and 199 positions. Those under 12 stay, those over 48 are stretched, and the one between is blended.
LLAMA_ROPE = {
    "rope_type": "llama3", "rope_theta": 100.0, "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0,
    "original_max_position_embeddings": 48,
}  # fmt: skip
DECODER = {"intermediate_size": 28, "num_hidden_layers": 2, "max_position_embeddings": 384, "attention_dropout": 0.1}
LLAMA = DECODER | {
    "hidden_size": 24, "num_hidden_layers": 3, "num_attention_heads": 6, "num_key_value_heads": 2, "head_dim": 8,
    "rope_parameters": LLAMA_ROPE, "rms_norm_eps": 1e-5, "tie_word_embeddings": True, "dtype": "bfloat16",
}  # fmt: skip
QWEN2 = DECODER | {"hidden_size": 24, "num_attention_heads": 3, "num_key_value_heads": 1, "rope_theta": 500.0, "tie_word_embeddings": False}
QWEN3 = DECODER | {
    "hidden_size": 16, "num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 128, "rope_theta": 1e6, "tie_word_embeddings": True,
}  # fmt: skip

LLAMA_CHAT = """\
{% for message in messages %}
    {% if loop.first and message['role'] != 'system' %}
{{ bos_token }}system
You grade answers.{{ eos_token }}
    {% endif %}
{{ '<|im_start|>' + message['role'] + '\\n' + message['content'] | trim + eos_token }}
{% endfor %}
{% if add_generation_prompt %}
<|im_start|>assistant
{% endif %}
"""
QWEN3_CHAT = """\
{%- set state = namespace(asked=false) %}
{%- for message in messages %}
    {%- if message.role == 'user' %}
        {%- set state.asked = true %}
    {%- endif %}
    {{- '<|im_start|>' ~ message.role ~ '\\n' ~ message.content ~ '<|im_end|>\\n' }}
{%- endfor %}
{%- if add_generation_prompt and state.asked and not tools %}
    {{- '<|im_start|>assistant\\n<think>\\n\\n</think>\\n\\n' }}
{%- endif %}
"""


def randomize(model: Any) -> None:
    """Draw weights with which attention is far from flat, and logits are near 1 in size."""
    for name, p in model.named_parameters():
        if p.dim() == 1:  # biases of 0 and gains of 1 would hide mistakes
            p.data += 0.1 * torch.randn_like(p)
        elif re.search(r"relative_attention_bias|word_embedding\.", name):  # no norm follows XLNet's embeddings
            p.data.normal_()
        elif re.search(r"shared|embed_|embeddings\.|classifier\.weight|lm_head|Attention\.q", name):  # T5 does not scale its queries
            p.data.normal_(std=0.12)
        else:
            p.data.normal_(std=p.shape[1 if p.dim() == 2 else 0] ** -0.5)


def write_checkpoint(name: str, architecture: str, sizes: dict[str, Any], tokenizer: Tokenizer) -> Path:
    folder = ROOT / "testdata" / f"tiny-{name}"
    torch.manual_seed(0)
    config = getattr(transformers, architecture).config_class(vocab_size=tokenizer.get_vocab_size(), **sizes)
    model = auto_class(architecture).from_config(config)
    if sizes.get("tie_word_embeddings") is False:  # Transformers ties a new T5's head whatever its config says
        model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.detach().clone())
    randomize(model)
    model.save_pretrained(folder)
    (folder / "generation_config.json").unlink(missing_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    return folder


def write_chat_template(folder: Path, tokenizer: Tokenizer, template: str) -> None:
    """Save the template as Transformers does, in a file of its own."""
    chat = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token="<|im_start|>", eos_token="<|im_end|>")
    chat.chat_template = template
    chat.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)


def write_checkpoints() -> list[Path]:
    texts = [text for e in course() for text in (e["question"], e["answer"], e["reference"])]
    prompts = [PROMPT.format(**e) for e in course()]
    modernbert, smollm = modernbert_tokenizer(texts), smollm_tokenizer(prompts)
    tokens = {"pad": "[PAD]", "cls": "[CLS]", "bos": "[CLS]", "sep": "[SEP]", "eos": "[SEP]"}
    ids = {f"{role}_token_id": modernbert.token_to_id(token) for role, token in tokens.items()}
    llama = write_checkpoint("llama", "LlamaForCausalLM", LLAMA, smollm)
    write_chat_template(llama, smollm, LLAMA_CHAT)
    qwen3 = write_checkpoint("qwen3", "Qwen3ForCausalLM", QWEN3, qwen_tokenizer(prompts, ["<think>", "</think>"]))
    older_config = {"tokenizer_class": "Qwen2Tokenizer", "bos_token": None, "eos_token": "<|im_end|>", "chat_template": QWEN3_CHAT}
    write_json(qwen3 / "tokenizer_config.json", older_config)
    return [
        write_checkpoint("modernbert", "ModernBertForSequenceClassification", MODERNBERT | ids, modernbert),
        write_checkpoint("modernbert-cls", "ModernBertForSequenceClassification", MODERNBERT_CLS | ids, modernbert),
        write_checkpoint("bart", "BartForSequenceClassification", BART, roberta_tokenizer(texts)),
        write_checkpoint("electra", "ElectraForSequenceClassification", ELECTRA, bert_tokenizer(texts)),
        write_checkpoint("xlnet", "XLNetForSequenceClassification", XLNET, xlnet_tokenizer(texts)),
        write_checkpoint("t5", "T5ForConditionalGeneration", T5, t5_tokenizer(prompts)),
        write_checkpoint("t5-relu", "T5ForConditionalGeneration", T5_RELU, t5_tokenizer(prompts)),
        llama,
        write_checkpoint("qwen2", "Qwen2ForCausalLM", QWEN2, qwen_tokenizer(prompts, [])),
        qwen3,
    ]


def write_expected(folder: Path) -> None:
    grader = load(str(folder), course()[:10])
    expected = grader.expected() | {"texts": messy_ids(Tokenizer.from_file(str(folder / "tokenizer.json")))}
    scale = grader.untie_head()
    grader.loss().backward()
    gradients = {name: torch.zeros_like(p) if p.grad is None else p.grad for name, p in grader.model.named_parameters()}
    if different := (gradients.keys() ^ load_file(folder / "model.safetensors").keys()) - {"lm_head.weight"}:
        raise ValueError(f"{folder.name}: the gradients and the weights differ in {sorted(different)}")
    if grader.word_tokens:  # the Go test loads the gradients as weights, which multiplies these by the scale
        gradients["lm_head.weight"] = gradients["lm_head.weight"] / scale
    save_file({name: g.contiguous() for name, g in gradients.items()}, folder / "gradients.safetensors")
    write_json(folder / "expected.json", expected | {"losses": list(updates(grader.model, lambda _: grader.loss()))})


def dropout_rates(grader: Grader) -> list[float]:
    """Return the rates that a forward pass applies in training, in order, without the zeros."""
    rates = []

    def record(x: torch.Tensor, p: float = 0.5, training: bool = True, *_: Any, **__: Any) -> torch.Tensor:
        if training and p > 0:
            rates.append(p)
        return x

    grader.model.train()
    with mock.patch("torch.nn.functional.dropout", record):
        grader.logits()
    return rates


def main() -> None:
    folders = write_checkpoints()
    for folder in folders:
        write_expected(folder)
    testdata = ROOT / "testdata"
    write_json(testdata / "family-dropouts.json", {folder.name: dropout_rates(load(str(folder), course()[:1])) for folder in folders})
    states = mean_states(str(testdata / "tiny-modernbert"), " ".join(e["answer"] for e in course()[:4]))
    write_json(testdata / "family-states.json", {"tiny-modernbert": {"states": states}})


if __name__ == "__main__":
    main()
