"""Check that Transformers loads folders that runexp exported, and computes the same logits with them.

Each folder has an expected.json. Only a model that writes text has word_tokens, and segments are optional:

    {"examples": [{"tokens": [...], "segments": [...], "logits": [...]}], "word_tokens": [...]}

Usage: python tools/check_export.py FOLDER...
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch
import transformers

from graders import auto_class

TOLERANCE = 1e-4


def load_export(folder: Path) -> Any:
    architectures = json.loads((folder / "config.json").read_text()).get("architectures")
    if not architectures:
        raise ValueError("config.json names no architecture")
    transformers.AutoTokenizer.from_pretrained(folder)
    model, report = auto_class(architectures[0]).from_pretrained(folder, dtype="float32", output_loading_info=True)
    if report["missing_keys"]:
        raise ValueError(f"missing weights: {', '.join(sorted(report['missing_keys']))}")
    return model.eval()


def logits_of(model: Any, example: dict[str, Any], word_tokens: list[int] | None) -> torch.Tensor:
    inputs = {"input_ids": torch.tensor([example["tokens"]])}
    inputs["attention_mask"] = torch.ones_like(inputs["input_ids"])
    if example.get("segments"):
        inputs["token_type_ids"] = torch.tensor([example["segments"]])
    if word_tokens and model.config.is_encoder_decoder:
        inputs["decoder_input_ids"] = torch.tensor([[model.config.decoder_start_token_id]])
    with torch.no_grad():
        logits = model(**inputs).logits[0]
    return logits[-1, word_tokens] if word_tokens else logits


def check(folder: Path) -> float:
    """Return the largest difference in a logit, or raise an error if the folder fails."""
    expected = json.loads((folder / "expected.json").read_text())
    if not expected.get("examples"):
        raise ValueError("expected.json has no examples")
    model = load_export(folder)
    word_tokens = expected.get("word_tokens")
    if bool(word_tokens) == type(model).__name__.endswith("ForSequenceClassification"):
        raise ValueError("expected.json needs word_tokens for a model that writes text, and none for a classifier")
    largest = 0.0
    for number, example in enumerate(expected["examples"], 1):
        got, want = logits_of(model, example, word_tokens), torch.tensor(example["logits"], dtype=torch.float32)
        if got.shape != want.shape or not torch.allclose(got, want, rtol=0, atol=TOLERANCE):
            raise ValueError(f"example {number} has the logits {got.tolist()} in Transformers, and {example['logits']} in expected.json")
        largest = max(largest, (got - want).abs().max().item())
    return largest


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    failed = False
    for folder in map(Path, sys.argv[1:]):
        try:
            print(f"{folder}: the logits agree within {check(folder):.1e}")
        except (OSError, RuntimeError, ValueError) as error:
            print(f"{folder}: {error}", file=sys.stderr)
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
