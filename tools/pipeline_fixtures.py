"""Write small tokenizers in the forms of T5, Llama, Qwen, ModernBERT and others, and what Hugging Face makes of them.

It also writes checksums of the ids that real tokenizers give the corpora, and what Transformers makes of the chat
templates in testdata/tokenizers/chat. Run model_fixtures.py first. PyTorch is not needed.

Usage: python tools/pipeline_fixtures.py "$RUNEXP_DATA"
"""

import csv
import hashlib
import json
import random
import sys
import zipfile
from datetime import datetime
from pathlib import Path
from typing import Any
from unittest import mock
from xml.etree import ElementTree

import transformers
from huggingface_hub import hf_hub_download
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from tokenizer_fixtures import OUT, TESTDATA, tiny, write_json

ON_THE_HUB = [
    "google/flan-t5-small",
    "google-t5/t5-small",
    "HuggingFaceTB/SmolLM2-135M",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "answerdotai/ModernBERT-base",
    "facebook/bart-large-mnli",
]
CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PATTERN = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|DIGITS| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
UNMARKED = ["<think>", "</think>", "<tool_call>", "<|fim_prefix|>"]  # Qwen's control tokens that are not marked special
PARTS = [
    "<s>", "</s>", "[SEP]", "<sep>", "<cls>", "<|im_end|>", "<|eot_id|>", "<extra_id_0>", "<0x41>", *UNMARKED, "[unused0]",
    "the", "bulb", "The", "circuit", "voltmeter", "it's", "IT'S", "we'Ll", "'\u017f", "``", "''", "1", "1000000", "3.14", "\u0663", "\u00bd",
    "caf\u00e9", "cafe\u0301", "\u0130", "\ufb01", "\u96fb\u6d41", "\u0645\u0627\u0621", "\U0001f469\u200d\U0001f52c", "\u2581", "?!", "-",
    " ", " ", " ", " ", "  ", "     ", "\n", "\r\n", "\n\n", "\t", "\u00a0", "\u0085", "\u2028\x0b", "\u200b", "\x04", "\x1c", "\ufeff",
]  # fmt: skip
FRAMES = [
    ("<|im_start|>user\n", "<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n"),
    ("<|begin_of_text|>user\n\n", "<|eot_id|>"),
    ("<s>[INST] ", " [/INST]</s>"),
    ("[CLS] bul", "b  [MASK]<extra_id_0> <sep>"),
]


def texts() -> list[str]:
    """Return the messy texts of the other fixtures, and seeded mixtures of words, digits, special tokens and spaces."""
    messy = list(json.loads((TESTDATA / "tiny-bert/expected.json").read_text())["texts"])
    return messy + mixtures(0, 100)


def mixtures(seed: int, count: int) -> list[str]:
    draw = random.Random(seed)
    return ["".join(draw.choices(PARTS, k=draw.randint(1, 8))) for _ in range(count)]


def template(tokenizer: Tokenizer, single: str, pair: str) -> Any:
    names = sorted(set(pair.split()) - {"$A", "$B"})
    return processors.TemplateProcessing(single=single, pair=pair, special_tokens=[(name, tokenizer.token_to_id(name)) for name in names])


def trained(pre_tokenizer: Any, alphabet: list[str], first: list[str]) -> Tokenizer:
    """Train a BPE on mixtures. Its merges reach across the places where a pre-tokenizer cuts, so a missed cut shows."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizer
    trainer = trainers.BpeTrainer(vocab_size=700, initial_alphabet=alphabet, special_tokens=first, show_progress=False)
    tokenizer.train_from_iterator(mixtures(1, 2000), trainer)
    return tokenizer


def edited(tokenizer: Tokenizer, **model: Any) -> Tokenizer:
    content = json.loads(tokenizer.to_str())
    content["model"] |= model
    return Tokenizer.from_str(json.dumps(content))


def byte_level(*cuts: Any, use_regex: bool = True, lacks: str = "") -> Tokenizer:
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = trained(pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False), alphabet, [])
    if lacks:
        model = json.loads(tokenizer.to_str())["model"]
        kept = [token for token in model["vocab"] if lacks not in token]
        merges = [pair for pair in model["merges"] if lacks not in "".join(pair)]
        tokenizer = edited(tokenizer, vocab={token: i for i, token in enumerate(kept)}, merges=merges)
    last = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=use_regex)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*cuts, last]) if cuts else last
    return tokenizer


def split(digits: str) -> Any:
    return pre_tokenizers.Split(Regex(PATTERN.replace("DIGITS", digits)), "isolated")


def smollm2() -> Tokenizer:
    tokenizer = byte_level(pre_tokenizers.Digits(individual_digits=True), lacks="\u0104")  # has no byte 4, like the real one
    tokenizer.add_special_tokens(["<|endoftext|>", "<|im_start|>", "<|im_end|>"])
    return tokenizer


def llama3() -> Tokenizer:
    tokenizer = byte_level(split(r"\p{N}{1,3}"), use_regex=False)
    vocabulary = tokenizer.get_vocab()
    vocabulary["\u0120both"] = len(vocabulary)  # a word of the messy texts, which no merge gives
    tokenizer = edited(tokenizer, vocab=vocabulary, ignore_merges=True)
    tokenizer.add_special_tokens(["<|begin_of_text|>", "<|eot_id|>"])
    start = template(tokenizer, "<|begin_of_text|> $A", "<|begin_of_text|> $A <|begin_of_text|> $B")
    tokenizer.post_processor = processors.Sequence([processors.ByteLevel(), start])
    return tokenizer


def qwen() -> Tokenizer:
    tokenizer = byte_level(split(r"\p{N}"), use_regex=False)
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.post_processor = processors.ByteLevel()
    tokenizer.add_special_tokens(["<|endoftext|>", "<|im_start|>", "<|im_end|>"])
    tokenizer.add_tokens([AddedToken(name, normalized=False) for name in UNMARKED])
    return tokenizer


def modernbert() -> Tokenizer:
    tokenizer = byte_level()
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.add_tokens([" " * n for n in range(4, 1, -1)] + ["[unused0]"])
    tokenizer.add_special_tokens(["[UNK]", "[CLS]", "[SEP]", "[PAD]", AddedToken("[MASK]", lstrip=True)])
    tokenizer.post_processor = template(tokenizer, "[CLS] $A [SEP]", "[CLS] $A [SEP] $B [SEP]")
    return tokenizer


def bart() -> Tokenizer:
    tokenizer = tiny("roberta")
    tokenizer.add_special_tokens([AddedToken(name, normalized=True) for name in ["<s>", "</s>"]])
    return tokenizer


def electra() -> Tokenizer:
    tokenizer = tiny("bert")
    tokenizer.post_processor = template(tokenizer, "[CLS] $A [SEP]", "[CLS] $A [SEP] $B [SEP]")
    return tokenizer


def llama2(metaspace: bool, normalized: bool = False) -> Tokenizer:
    """Return a BPE as Transformers converts it from SentencePiece: any two tokens that spell a third are a merge."""
    special = ["<unk>", "<s>", "</s>"]
    marks = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    first = special + [f"<0x{byte:02X}>" for byte in range(256)]
    learned = json.loads(trained(marks, [], first).to_str())["model"]["vocab"]
    tokens = [token for token in learned if not set(token) & set("\n\u96fb\U0001f52c")]  # these fall back on bytes
    tokens.sort(key=lambda token: (token not in first, -len(token) if set(token) == {"\u2581"} else 0))  # long runs rank first
    vocabulary = {token: i for i, token in enumerate(tokens)}
    merges = [(token[:i], token[i:]) for token in tokens for i in range(len(token)) if {token[:i], token[i:]} <= vocabulary.keys()]
    if normalized:  # else a frame's "</s>" that follows no space would be merged into that token, as in no real vocabulary
        merges = [pair for pair in merges if "".join(pair) not in special]
    tokenizer = Tokenizer(models.BPE(vocabulary, merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True))
    if metaspace:
        tokenizer.pre_tokenizer = marks
    else:
        tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("\u2581"), normalizers.Replace(" ", "\u2581")])
    tokenizer.add_special_tokens([AddedToken(name, normalized=normalized) for name in special])
    tokenizer.post_processor = template(tokenizer, "<s> $A", "<s> $A <s> $B")
    return tokenizer


def unigram(special: list[str], first: list[Any], split_first: bool) -> Tokenizer:
    """Return the tiny XLM-RoBERTa's pieces and table of characters, with other special tokens."""
    source = tiny("xlm-roberta")
    pieces = [(piece, score) for piece, score in json.loads(source.to_str())["model"]["vocab"] if piece not in [*special, "<s>", "<mask>"]]
    tokenizer = Tokenizer(models.Unigram([(name, 0.0) for name in special] + pieces, unk_id=special.index("<unk>")))
    tokenizer.normalizer = normalizers.Sequence([*first, source.normalizer, normalizers.Replace(Regex(" {2,}"), " ")])
    marks = pre_tokenizers.Metaspace()
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), marks]) if split_first else marks
    tokenizer.add_special_tokens(special)
    return tokenizer


def t5(split_first: bool) -> Tokenizer:
    tokenizer = unigram(["<pad>", "</s>", "<unk>", "<extra_id_0>"], [], split_first)
    tokenizer.post_processor = template(tokenizer, "$A </s>", "$A </s> $B </s>")
    return tokenizer


def xlnet() -> Tokenizer:
    first = [normalizers.Replace("``", '"'), normalizers.Replace("''", '"'), normalizers.NFKD(), normalizers.StripAccents()]
    tokenizer = unigram(["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>"], first, split_first=True)
    tokenizer.post_processor = template(tokenizer, "$A <sep> <cls>", "$A <sep> $B <sep> <cls>")
    return tokenizer


def without_special(tokenizer: Tokenizer, special: set[str]) -> Tokenizer:
    """Return a tokenizer in which a typed special token stays text. They are renamed, so that the other ids stay."""

    def hidden(name: str) -> str:
        return "\0" + name if name in special else name

    content = json.loads(tokenizer.to_str())
    for added in content["added_tokens"]:
        added["normalized"] &= added["content"] not in special
        added["content"] = hidden(added["content"])
    model = content["model"]
    if model["type"] == "Unigram":
        model["vocab"] = [[hidden(piece), score] for piece, score in model["vocab"]]
    else:
        model["vocab"] = {hidden(piece): i for piece, i in model["vocab"].items()}
        model["unk_token"] = hidden(model["unk_token"])
    if model["type"] == "BPE":
        model["merges"] = [pair for pair in model["merges"] if not special & {*pair, "".join(pair)}]
    return Tokenizer.from_str(json.dumps(content))


def expected(tokenizer: Tokenizer) -> dict[str, Any]:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    added = tokenizer.get_added_tokens_decoder()
    special = {i: token.content for i, token in sorted(added.items()) if token.special or token.content in UNMARKED}
    plain = without_special(tokenizer, set(special.values()))
    ordinary = [i for i, text in enumerate(texts()) if not any(name in text for name in special.values())]
    return {
        "special": [i for i, name in special.items() if name not in ("<unk>", "[UNK]")],
        "single": tokenizer.encode("a").ids,
        "pair": tokenizer.encode("a", "b").ids,
        "ids": [plain.encode(text, add_special_tokens=False).ids for text in texts()],
        "framed": {i: tokenizer.encode(texts()[i].join(FRAMES[i % len(FRAMES)]), add_special_tokens=False).ids for i in ordinary[::2]},
    }


def xml_texts(document: bytes) -> set[str]:
    return set(ElementTree.fromstring(document).itertext())


def zip_texts(path: Path) -> set[str]:
    with zipfile.ZipFile(path) as archive:
        return {text for name in archive.namelist() if name.endswith(".xml") for text in xml_texts(archive.read(name))}


def corpora(root: Path) -> dict[str, list[str]]:
    """Return every distinct text of each corpus's files, as it stands: questions, references, answers and feedback."""
    with (root / "mohler/mohler.csv").open(encoding="utf-8", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    found = {
        "semeval2013/semeval-3way.zip": zip_texts(root / "semeval2013/semeval-3way.zip"),
        "saf/SAF2_0.zip": zip_texts(root / "saf/SAF2_0.zip"),
        "mohler/mohler.csv": cells,
        "ar-asag/answers.xml": xml_texts((root / "ar-asag/answers.xml").read_bytes()),
        "ar-asag/questions.xml": xml_texts((root / "ar-asag/questions.xml").read_bytes()),
    }
    return {name: sorted(text for text in all_texts if text.strip(" \t\r\n")) for name, all_texts in found.items()}


def checksum(tokenizer: Tokenizer, corpus: list[str]) -> str:
    lines = "".join(f"{' '.join(map(str, each.ids))}\n" for each in tokenizer.encode_batch(corpus, add_special_tokens=False))
    return hashlib.sha256(lines.encode()).hexdigest()


def write_families(data: Path) -> None:
    families = {
        "t5": t5(split_first=True),
        "flan-t5": t5(split_first=False),
        "smollm2": smollm2(),
        "llama3": llama3(),
        "llama2-prepend": llama2(metaspace=False),
        "llama2-normalized": llama2(metaspace=False, normalized=True),
        "llama2-metaspace": llama2(metaspace=True),
        "qwen": qwen(),
        "modernbert": modernbert(),
        "bart": bart(),
        "electra": electra(),
        "xlnet": xlnet(),
    }
    folder = OUT / "families"
    folder.mkdir(exist_ok=True)
    for name, tokenizer in families.items():
        tokenizer.save(str(folder / f"{name}.json"), pretty=False)
    real = {name: Tokenizer.from_file(hf_hub_download(name, "tokenizer.json")) for name in ON_THE_HUB}
    corpus_texts = corpora(data)
    content = {
        "texts": texts(),
        "frames": FRAMES,
        "corpora": {file: len(corpus) for file, corpus in corpus_texts.items()},
        "local": {name: expected(tokenizer) for name, tokenizer in families.items()},
        "hub": {
            name: expected(tokenizer) | {"sha256": {file: checksum(tokenizer, corpus) for file, corpus in corpus_texts.items()}}
            for name, tokenizer in real.items()
        },
    }
    write_json(folder / "expected.json", content)


def write_chats() -> None:
    message = 'Is "a < b" {{ true }}?\nSay why.'
    tokens = {"bos_token": "<s>", "eos_token": "</s>"}
    local = transformers.PreTrainedTokenizerFast(tokenizer_object=tiny("roberta"), **tokens)

    def chat(tokenizer: Any, source: str | None = None) -> str:
        return tokenizer.apply_chat_template(
            [{"role": "user", "content": message}],
            chat_template=source,
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )

    content = {
        "message": message,
        "tokens": tokens,
        "local": {path.name: chat(local, path.read_text()) for path in sorted((OUT / "chat").glob("*.jinja"))},
        "hub": {CHAT_MODEL: hashlib.sha256(chat(transformers.AutoTokenizer.from_pretrained(CHAT_MODEL)).encode()).hexdigest()},
    }
    write_json(OUT / "chat/expected.json", content)


if __name__ == "__main__":
    write_families(Path(sys.argv[1]))
    with mock.patch("transformers.utils.chat_template_utils.datetime", now=lambda: datetime(2024, 7, 26)):
        write_chats()
