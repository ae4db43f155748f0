"""Tiny tokenizers with the pipelines of ModernBERT, T5, XLNet, SmolLM2 and Qwen, for family_fixtures.py."""

import json

import transformers
from tokenizers import AddedToken, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

from model_fixtures import unigram_tokenizer

CHAT_TOKENS = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]


def train_bytes(tokenizer: Tokenizer, texts: list[str], special: list[str]) -> Tokenizer:
    """Learn a byte-level BPE vocabulary that starts with the special tokens."""
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(vocab_size=560, special_tokens=special, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def modernbert_tokenizer(texts: list[str]) -> Tokenizer:
    """Runs of spaces are added tokens that are not special. The special ones come after the vocabulary."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    train_bytes(tokenizer, texts, [])
    tokenizer.add_tokens([AddedToken(" " * n, normalized=True) for n in (4, 3, 2)])
    tokenizer.add_special_tokens(["[UNK]", "[CLS]", "[SEP]", "[PAD]", AddedToken("[MASK]", lstrip=True, special=True)])
    ids = [(token, tokenizer.token_to_id(token)) for token in ("[CLS]", "[SEP]")]
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", "[CLS] $A [SEP] $B [SEP]", ids)
    return tokenizer


def smollm_tokenizer(texts: list[str]) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE())
    digits = pre_tokenizers.Digits(individual_digits=True)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([digits, pre_tokenizers.ByteLevel(add_prefix_space=False)])
    return train_bytes(tokenizer, texts, CHAT_TOKENS)


def qwen_tokenizer(texts: list[str], added: list[str]) -> Tokenizer:
    """The special tokens come after the vocabulary, and then the added ones that are not special."""
    pipeline = transformers.Qwen2Tokenizer().backend_tokenizer
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = pipeline.normalizer
    tokenizer.pre_tokenizer = pipeline.pre_tokenizer
    tokenizer.post_processor = processors.ByteLevel(add_prefix_space=False, trim_offsets=False, use_regex=False)
    train_bytes(tokenizer, texts, [])
    tokenizer.add_special_tokens(CHAT_TOKENS)
    tokenizer.add_tokens([AddedToken(token, normalized=False) for token in added])
    return tokenizer


def unigram_pieces(texts: list[str], special: list[str]) -> list[tuple[str, float]]:
    return [(piece, score) for piece, score in json.loads(unigram_tokenizer(texts, special).to_str())["model"]["vocab"]]


def t5_tokenizer(texts: list[str]) -> Tokenizer:
    """NFKC takes the place of SentencePiece's table, which is large."""
    pieces = unigram_pieces(texts, ["<pad>", "</s>", "<unk>"]) + [("<extra_id_1>", 0.0), ("<extra_id_0>", 0.0)]
    tokenizer = transformers.T5Tokenizer(vocab=pieces, extra_ids=2).backend_tokenizer
    tokenizer.normalizer = normalizers.NFKC()
    return tokenizer


def xlnet_tokenizer(texts: list[str]) -> Tokenizer:
    special = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", "<eod>", "<eop>"]
    return transformers.XLNetTokenizer(vocab=unigram_pieces(texts, special)).backend_tokenizer
