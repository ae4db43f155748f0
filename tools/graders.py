"""Load a checkpoint in Transformers, and give it examples in the way that runexp does."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from model_fixtures import batch_of

PROMPT = "Question: {question}\nReference: {reference}\nAnswer: {answer}\nRight? Say yes, no or maybe."
WORDS = {"correct": "yes", "contradictory": "no", "incorrect": "maybe"}


@dataclass
class Grader:
    """A model with a batch of examples. A model that writes text also has the first token of each word."""

    model: Any
    examples: list[dict[str, str]]
    inputs: dict[str, torch.Tensor]
    labels: torch.Tensor
    word_tokens: list[int] | None = None

    def logits(self) -> torch.Tensor:
        logits = self.model(**self.inputs).logits
        if self.word_tokens is None:
            return logits
        last = self.inputs["attention_mask"].sum(1) - 1
        return logits[torch.arange(len(logits)), 0 if self.model.config.is_encoder_decoder else last][:, self.word_tokens]

    def loss(self) -> torch.Tensor:
        return torch.nn.functional.cross_entropy(self.logits(), self.labels)

    def expected(self) -> dict[str, Any]:
        """Return the examples with their tokens and logits, and the prompt and words if the model writes text."""
        with torch.no_grad():
            logits = self.logits().tolist()
        ids = [row[mask == 1].tolist() for row, mask in zip(self.inputs["input_ids"], self.inputs["attention_mask"], strict=True)]
        examples = [e | {"tokens": t, "logits": z} for e, t, z in zip(self.examples, ids, logits, strict=True)]
        return {"examples": examples} | ({"prompt": PROMPT, "words": WORDS} if self.word_tokens else {})

    def untie_head(self) -> float:
        """Give a model that writes text its own copy of lm_head, which runexp trains. Return the scale folded into it."""
        if self.word_tokens is None:
            return 1
        config, scale = self.model.config, 1
        if getattr(config, "scale_decoder_outputs", False):
            scale = config.d_model**-0.5
            config.scale_decoder_outputs = False
        config.tie_word_embeddings = False
        self.model.lm_head.weight = torch.nn.Parameter(self.model.lm_head.weight.detach() * scale)
        return scale


def auto_class(architecture: str) -> Any:
    """Return the class that loads one of config.json's architectures."""
    if architecture.endswith("ForSequenceClassification"):
        return transformers.AutoModelForSequenceClassification
    if architecture.endswith("ForCausalLM"):
        return transformers.AutoModelForCausalLM
    if architecture == "T5ForConditionalGeneration":
        return transformers.AutoModelForSeq2SeqLM
    raise ValueError(f"{architecture} is not a classifier, a causal language model or T5")


def read_tokenizer(name: str) -> Tokenizer:
    """Return the tokenizer.json of a folder, or of a checkpoint on the Hub."""
    path = Path(name) / "tokenizer.json"
    tokenizer = Tokenizer.from_file(str(path) if path.exists() else hf_hub_download(name, "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def prompt_tokens(name: str, is_decoder: bool, examples: list[dict[str, str]]) -> tuple[list[list[int]], list[int]]:
    """Return the tokens of each example's prompt, and the first token of each word."""
    tokenizer = read_tokenizer(name)

    def bare(text: str) -> list[int]:
        return tokenizer.encode(text, add_special_tokens=False).ids

    prompts = [PROMPT.format(**e) for e in examples]
    rows = [tokenizer.encode(prompt).ids for prompt in prompts]
    words = [bare(word)[0] for word in WORDS.values()]
    if is_decoder:
        chat = transformers.AutoTokenizer.from_pretrained(name)
        if chat.chat_template:
            messages = [[{"role": "user", "content": prompt}] for prompt in prompts]
            rows = [bare(text) for text in chat.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)]
        else:
            words = [bare(f"Answer: {word}")[len(bare("Answer:"))] for word in WORDS.values()]
    if len(set(words)) < len(words):
        raise ValueError(f"{name}: two words share their first token")
    return rows, words


def load(name: str, examples: list[dict[str, str]], attention: str | None = "eager") -> Grader:
    """Load a folder, or a checkpoint on the Hub, in float32 and with dropout off."""
    auto = auto_class(transformers.AutoConfig.from_pretrained(name).architectures[0])
    model = auto.from_pretrained(name, dtype="float32", attn_implementation=attention).eval()
    if auto is transformers.AutoModelForSequenceClassification:
        inputs = batch_of(model, read_tokenizer(name), examples)
        labels = inputs.pop("labels")
        return Grader(model, examples, inputs, labels)
    rows, words = prompt_tokens(name, not model.config.is_encoder_decoder, examples)
    inputs = {
        "input_ids": torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], True),
        "attention_mask": torch.nn.utils.rnn.pad_sequence([torch.tensor([1] * len(row)) for row in rows], True),
    }
    if model.config.is_encoder_decoder:
        inputs["decoder_input_ids"] = torch.full((len(rows), 1), model.config.decoder_start_token_id)
    return Grader(model, examples, inputs, torch.tensor([list(WORDS).index(e["label"]) for e in examples]), words)
