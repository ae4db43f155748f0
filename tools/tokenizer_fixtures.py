"""Write tokenizers in the forms that Transformers saves, and the ids that the tokenizers library gives.

They are variations on the tiny checkpoints' tokenizers, so run model_fixtures.py first. PyTorch is not needed.

Usage: python tools/tokenizer_fixtures.py
"""

import json
import random
import shutil
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import hf_hub_download
from tokenizers import AddedToken, Tokenizer

TESTDATA = Path(__file__).parent.parent / "testdata"
OUT = TESTDATA / "tokenizers"
ON_THE_HUB = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "dslim/bert-base-NER",  # has only vocab.txt, and is cased
]
SPECIAL = ["[CLS]", "[SEP]", "[MASK]", "<s>", "</s>", "<mask>", "<grade>"]
WORDS = [
    AddedToken("Ohm"),
    AddedToken("Ohm's law"),
    AddedToken("H2O", normalized=False),
    AddedToken("volt", single_word=True),
    AddedToken("<eq>", lstrip=True, rstrip=True, normalized=False),
    AddedToken("caf\u00e9"),
    AddedToken("\u96fb\u6d41"),
    AddedToken("a", single_word=True),  # is in the vocabularies already
]
PARTS = [
    *SPECIAL, *(word.content for word in WORDS), "OHM", "ohm's\tlaw", "h2o", "cafe\u0301", "\u0130", "\ufb01", "A cat",
    "s", "_", "2", ".", " ", " ", " ", " ", "  ", "\n", "\u00a0", "\u00a0 ", "\u2028\x0b", "\u200b",
]  # fmt: skip


def texts() -> list[str]:
    """Return the messy texts of the other fixtures, and seeded mixtures of added words, special tokens and spaces."""
    messy = list(json.loads((TESTDATA / "tiny-bert/expected.json").read_text())["texts"])
    draw = random.Random(0)
    return messy + ["".join(draw.choices(PARTS, k=draw.randint(1, 7))) for _ in range(80)]


def ids(tokenizer: Tokenizer) -> list[list[int]]:
    """Return the ids of each text. A typed special token stays text."""
    content = json.loads(tokenizer.to_str())
    # Transformers 5 forgets that a token of added_tokens.json is special, so the name counts too.
    special = {added["content"] for added in content["added_tokens"] if added["special"] or added["content"] in SPECIAL}
    for added in content["added_tokens"]:
        if added["content"] in special:  # renamed and not removed, so that the later ids stay
            added["content"] = "\0" + added["content"]
            added["normalized"] = False
    model = content["model"]
    if model["type"] == "Unigram":
        model["vocab"] = [["\0" + piece if piece in special else piece, score] for piece, score in model["vocab"]]
    else:
        model["vocab"] = {"\0" + piece if piece in special else piece: i for piece, i in model["vocab"].items()}
    if model["type"] == "WordPiece":
        model["unk_token"] = "\0" + model["unk_token"]
    plain = Tokenizer.from_str(json.dumps(content | {"padding": None, "truncation": None}))
    return [plain.encode(text, add_special_tokens=False).ids for text in texts()]


def tiny(name: str) -> Tokenizer:
    return Tokenizer.from_file(str(TESTDATA / f"tiny-{name}/tokenizer.json"))


def with_words(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer.add_special_tokens(["<grade>"])
    tokenizer.add_tokens(WORDS)
    return tokenizer


def deberta(**options: Any) -> Tokenizer:
    """Return the tokenizer that Transformers 5 builds from DeBERTa's vocabulary."""
    vocabulary = [tuple(entry) for entry in json.loads(tiny("deberta").to_str())["model"]["vocab"]]
    return transformers.DebertaV2Tokenizer(vocab=vocabulary, **options).backend_tokenizer


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, separators=(",", ":")) + "\n")


def write_whole(name: str, tokenizer: Tokenizer) -> Tokenizer:
    (OUT / name).mkdir()
    tokenizer.save(str(OUT / name / "tokenizer.json"), pretty=False)
    return tokenizer


def word_list() -> list[str]:
    """Return the tiny BERT's tokens, without those of white space, which cannot be lines."""
    vocabulary = tiny("bert").get_vocab()
    return [token for token in sorted(vocabulary, key=vocabulary.__getitem__) if not token[-1].isspace()]


def write_word_list(name: str, settings: dict[str, Any]) -> Tokenizer:
    """Write a vocab.txt and its settings by file name, and return what Transformers makes of them."""
    (OUT / name).mkdir()
    (OUT / name / "vocab.txt").write_text("".join(f"{token}\n" for token in word_list()))
    for file, content in settings.items():
        write_json(OUT / name / file, content)
    return transformers.BertTokenizer.from_pretrained(OUT / name).backend_tokenizer


def word_lists() -> dict[str, dict[str, Any]]:
    size = len(word_list())
    bert = transformers.BertTokenizer(vocab={token: i for i, token in enumerate(word_list())})
    added = json.loads(with_words(bert.backend_tokenizer).to_str())["added_tokens"]
    return {
        "bert-list": {},
        "bert-list-cased": {"tokenizer_config.json": {"do_lower_case": False, "strip_accents": True, "tokenize_chinese_chars": False}},
        "bert-list-added": {"tokenizer_config.json": {"added_tokens_decoder": {token.pop("id"): token for token in added}}},
        "bert-list-added-old": {
            "added_tokens.json": {"ohm": size, "<grade>": size + 1, "h2o": size + 2},
            "special_tokens_map.json": {"additional_special_tokens": ["<grade>"]},
        },
    }


def from_hub(name: str) -> Tokenizer:
    if name.endswith("NER"):
        return transformers.BertTokenizer.from_pretrained(name).backend_tokenizer
    return Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))


def main() -> None:
    OUT.mkdir(exist_ok=True)
    for folder in list(OUT.glob("*/")):
        if folder.name not in ("chat", "families"):  # these belong to pipeline_fixtures.py
            shutil.rmtree(folder)
    whole = {
        "bert-added": with_words(tiny("bert")),
        "roberta-added": with_words(tiny("roberta")),
        "xlm-roberta-added": with_words(tiny("xlm-roberta")),
        "deberta-nfc": deberta(),
        "deberta-lowercase-added": with_words(deberta(do_lower_case=True, add_prefix_space=False)),
    }
    local = {name: ids(write_whole(name, tokenizer)) for name, tokenizer in whole.items()}
    local |= {name: ids(write_word_list(name, settings)) for name, settings in word_lists().items()}
    hub = {name: ids(from_hub(name)) for name in ON_THE_HUB}
    write_json(OUT / "expected.json", {"texts": texts(), "local": local, "hub": hub})


if __name__ == "__main__":
    main()
