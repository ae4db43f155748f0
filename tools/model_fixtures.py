"""Write the tiny checkpoints under testdata, and what PyTorch computes with them.

Usage: python tools/model_fixtures.py
"""

import json
import math
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

ROOT = Path(__file__).parent.parent
CLASSES = {"correct": "entailment", "contradictory": "contradiction", "incorrect": "neutral"}
MESSY = [
    "a\n\nb", "tab\tbed  \t twice", "no\u00a0break\u00a0\u00a0space", "I'm sure they'LL've 'quoted'", "3.14x10^-2 ohms",
    "caf\u00e9 cafe\u0301 \u00c5NGSTR\u00d6M", "\u96fb\u6d41\u304c\u6d41\u308c\u308b", "\u0442\u043e\u043a \u0627\u0644\u062a\u064a\u0627\u0631",
    "\U0001f469\u200d\U0001f52c ok \U0001f44d\U0001f3fd", "a\r\nb\r\n", "  both ends  ", "zero\u200bwidth \ufeffmark", "\u2028line \x85 \x1c x",
    "\u00bd \u2167 \uff21\uff42 \ufb01n", "x" * 301, "1000000000000 ....... sooooooo ooooo",
    "</s> <s> <pad> <mask> [SEP] [CLS] <unk>", "$5 & 10% #1 a_b (c)\u2026",
]  # fmt: skip

# Version 3's config, with so few buckets that the examples reach the shared ones.
DEBERTA = {
    "relative_attention": True, "pos_att_type": ["p2c", "c2p"], "share_att_key": True, "position_biased_input": False,
    "norm_rel_ebd": "layer_norm", "position_buckets": 16, "pooler_hidden_size": 24,
}  # fmt: skip

# Each dropout rate is another, to tell the layers apart. The ALBERTs differ in how their layers share weights.
DISTILBERT = {
    "dim": 24, "hidden_dim": 40, "n_layers": 2, "n_heads": 2, "sinusoidal_pos_embds": True,
    "dropout": 0.1, "attention_dropout": 0.15, "seq_classif_dropout": 0.2,
}  # fmt: skip
ALBERT = {
    "embedding_size": 8, "hidden_size": 24, "intermediate_size": 40, "num_hidden_layers": 3, "num_attention_heads": 2,
    "hidden_dropout_prob": 0.1, "attention_probs_dropout_prob": 0.15, "classifier_dropout_prob": 0.2,
}  # fmt: skip
ALBERT_GROUPS = ALBERT | {"num_hidden_layers": 4, "num_hidden_groups": 2, "inner_group_num": 2, "hidden_act": "gelu"}


def course() -> list[dict[str, str]]:
    """Return the sample course's answers, with the labels in turn."""
    questions = tomllib.loads((ROOT / "data/course.toml").read_text())["question"]
    return [
        {"question": q["text"], "answer": q[label][i], "reference": q["reference"], "label": label}
        for i in range(4)
        for q in questions
        for label in CLASSES
    ]


def roberta_tokenizer(texts: list[str]) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=600,
        special_tokens=["<s>", "<pad>", "</s>", "<unk>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return tokenizer


def bert_tokenizer(texts: list[str]) -> Tokenizer:
    letters = sorted(set("".join(texts + MESSY).lower()))
    words = sorted({w for text in texts for w in text.lower().split() if w.isalpha()})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{c}" for c in letters[:-20]), *words[:-60], "##ing", "##ed", "##xx"]
    tokenizer = Tokenizer(models.WordPiece({p: i for i, p in enumerate(dict.fromkeys(pieces))}, unk_token="[UNK]"))
    tokenizer.add_special_tokens(pieces[:4])
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return tokenizer


def unigram_tokenizer(texts: list[str], special: list[str]) -> Tokenizer:
    """SentencePiece's layout, with NFKC in place of its table, which is large."""
    counts = Counter(w[i:j] for text in texts for w in map("\u2581".__add__, text.split()) for j in range(len(w) + 1) for i in range(j))
    pieces = dict(counts.most_common(600)) | {c: counts[c] + 1 for c in map(chr, range(33, 127))}
    tokenizer = Tokenizer(models.Unigram([(s, 0.0) for s in special] + [(p, round(math.log(n / 1e5), 2)) for p, n in pieces.items()], 3))
    tokenizer.add_special_tokens(special)
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Strip(), normalizers.Replace(Regex(" {2,}"), " ")])
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer


def xlm_tokenizer(texts: list[str]) -> Tokenizer:
    tokenizer = unigram_tokenizer(texts, ["<s>", "<pad>", "</s>", "<unk>"])
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return tokenizer


def deberta_tokenizer(texts: list[str]) -> Tokenizer:
    tokenizer = unigram_tokenizer(texts, ["[PAD]", "[CLS]", "[SEP]", "[UNK]"])
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1", [("[CLS]", 1), ("[SEP]", 2)])
    return tokenizer


def albert_tokenizer(texts: list[str]) -> Tokenizer:
    """Return the tokenizer that Transformers builds from a vocabulary, with ALBERT's normalizers."""
    pieces = json.loads(unigram_tokenizer([text.lower() for text in texts], []).to_str())["model"]["vocab"]
    special = [(token, 0.0) for token in ("<pad>", "<unk>", "[CLS]", "[SEP]", "[MASK]")]
    return transformers.AlbertTokenizer(vocab=special + [tuple(piece) for piece in pieces]).backend_tokenizer


def messy_ids(tokenizer: Tokenizer) -> dict[str, list[int]]:
    """Return the ids of messy text, in which a typed special token stays text."""
    content = json.loads(tokenizer.to_str())
    special = {added["content"] for added in content["added_tokens"] if added["special"]}
    if content["model"]["type"] == "Unigram":  # which would find them among its own pieces
        content["model"]["vocab"] = [["\0" + p if p in special else p, score] for p, score in content["model"]["vocab"]]
    plain = Tokenizer.from_str(json.dumps(content))
    plain.encode_special_tokens = True
    return {text: plain.encode(text, add_special_tokens=False).ids for text in MESSY}


def bert_sizes(model_type: str) -> dict[str, Any]:
    return {
        "hidden_size": 24,
        "intermediate_size": 40,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "type_vocab_size": {"bert": 2, "deberta-v2": 0}.get(model_type, 1),
        "layer_norm_eps": 1e-5,
    } | (DEBERTA if model_type == "deberta-v2" else {})


def tiny_model(model_type: str, vocabulary: int, sizes: dict[str, Any]) -> Any:
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        model_type,
        vocab_size=vocabulary,
        max_position_embeddings=130,
        initializer_range=0.1,
        id2label={0: "NEUTRAL", 1: "ENTAILMENT", 2: "CONTRADICTION"},
        **sizes,
    )
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    with torch.no_grad():
        for p in model.parameters():
            if p.dim() == 1:  # biases of 0 and gains of 1 would hide mistakes
                p.add_(0.1 * torch.randn_like(p))
    return model.eval()


def batch_of(model: Any, tokenizer: Tokenizer, examples: list[dict[str, str]]) -> dict[str, torch.Tensor]:
    encoded = [tokenizer.encode(f"{e['question']} {e['answer']}", e["reference"]) for e in examples]
    classes = {name.lower(): i for i, name in model.config.id2label.items()}
    side = "left" if model.config.model_type == "xlnet" else "right"  # XLNet classifies by the last position

    def padded(rows: list[list[int]], value: int = 0) -> torch.Tensor:
        return torch.nn.utils.rnn.pad_sequence([torch.tensor(r) for r in rows], True, value, side)

    batch = {
        "input_ids": padded([e.ids for e in encoded], model.config.pad_token_id),
        "attention_mask": padded([e.attention_mask for e in encoded]),
        "labels": torch.tensor([classes[CLASSES[e["label"]]] for e in examples]),
    }
    if model.config.model_type in ("bert", "albert", "electra", "xlnet"):
        batch["token_type_ids"] = padded([e.type_ids for e in encoded])
    return batch


def predictions(model: Any, tokenizer: Tokenizer, examples: list[dict[str, str]]) -> dict[str, Any]:
    batch = batch_of(model, tokenizer, examples)
    with torch.no_grad():
        logits = model(**batch).logits.tolist()
    ids = [row[mask == 1].tolist() for row, mask in zip(batch["input_ids"], batch["attention_mask"], strict=True)]
    return {
        "examples": [e | {"tokens": t, "logits": z} for e, t, z in zip(examples, ids, logits, strict=True)],
        "texts": messy_ids(tokenizer),
    }


def updates(model: Any, loss_of: Callable[[int], torch.Tensor]) -> Iterator[float]:
    """Make 20 updates as the Hugging Face Trainer does, with dropout off, and yield the loss after making each."""
    learning = [p for p in model.parameters() if p.requires_grad]
    decaying = {p for name, p in model.named_parameters() if p.dim() > 1 and not name.endswith("bias")}  # XLNet's biases are matrices
    groups = [
        {"params": [p for p in learning if p in decaying], "weight_decay": 0.1},
        {"params": [p for p in learning if p not in decaying], "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, lr=2e-3)
    schedule = transformers.get_scheduler("linear", optimizer, 2, 20)
    for step in range(20):
        optimizer.zero_grad()
        loss = loss_of(step)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learning, 0.5)
        optimizer.step()
        schedule.step()
        yield loss.item()


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, separators=(",", ":")) + "\n")


def write_tiny(model_type: str, tokenizer: Tokenizer, sizes: dict[str, Any] | None = None, suffix: str = "") -> None:
    folder = ROOT / "testdata" / f"tiny-{model_type.removesuffix('-v2')}{suffix}"
    model, examples = tiny_model(model_type, tokenizer.get_vocab_size(), sizes or bert_sizes(model_type)), course()[:10]
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    expected, batch = predictions(model, tokenizer, examples), batch_of(model, tokenizer, examples)
    model(**batch).loss.backward()
    save_file({name: p.grad for name, p in model.named_parameters()}, folder / "gradients.safetensors")
    write_json(folder / "expected.json", expected | {"losses": list(updates(model, lambda _: model(**batch).loss))})


def main() -> None:
    texts = [text for e in course() for text in (e["question"], e["answer"], e["reference"])]
    write_tiny("roberta", roberta_tokenizer(texts))
    write_tiny("bert", bert_tokenizer(texts))
    write_tiny("xlm-roberta", xlm_tokenizer(texts))
    write_tiny("deberta-v2", deberta_tokenizer(texts))
    write_tiny("distilbert", bert_tokenizer(texts), DISTILBERT)
    write_tiny("albert", albert_tokenizer(texts), ALBERT)
    write_tiny("albert", albert_tokenizer(texts), ALBERT_GROUPS, "-groups")
    values = torch.tensor([0, -0.0, 1, -2.5, 1 / 3, 65504, 1e-7, float("inf")])
    types = {"F32": torch.float32, "F16": torch.float16, "BF16": torch.bfloat16}
    tensors = {name: values.to(t) for name, t in types.items()}
    tensors |= {f"{name} widened": t.float().clone() for name, t in tensors.items()} | {"I64": torch.arange(8)}
    save_file(tensors, ROOT / "testdata/types.safetensors")


if __name__ == "__main__":
    main()
