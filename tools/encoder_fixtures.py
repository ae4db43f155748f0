"""Write where Transformers applies dropout in the tiny DistilBERT and ALBERTs, and their states as sentence encoders.

Run model_fixtures.py first.

Usage: python tools/encoder_fixtures.py
"""

from pathlib import Path
from typing import Any
from unittest import mock

import torch
import transformers

from graders import read_tokenizer
from model_fixtures import ROOT, course, write_json

FOLDERS = ["tiny-distilbert", "tiny-albert", "tiny-albert-groups"]
# Quotes, accents and marks of each kind, which ALBERT's normalizers change.
MARKED = "``Na\u00efve'' \u0130\u00c5 \ufb01x a\u0903b\u20ddc \u2460"


def mean_states(name: str, *more_texts: str) -> dict[str, list[float]]:
    """Return the start of the mean of the last layer's states, for a few texts."""
    tokenizer = read_tokenizer(name)
    model = transformers.AutoModel.from_pretrained(name, dtype="float32").eval()
    states = {}
    for text in [course()[0]["answer"], course()[1]["question"], MARKED, *more_texts]:
        with torch.no_grad():
            states[text] = model(torch.tensor([tokenizer.encode(text).ids])).last_hidden_state[0].mean(0)[:24].tolist()
    return states


def dropouts(folder: Path) -> list[dict[str, Any]]:
    """Return the dropout layers of a forward pass in order, each with its rate and the kind of layer before it."""
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder, attn_implementation="eager").train()
    found: list[dict[str, Any]] = []
    linears: list[torch.nn.Module] = []
    for module in model.modules():
        if isinstance(module, torch.nn.Linear):
            module.register_forward_hook(lambda layer, *_: linears.append(layer))

    def record(x: torch.Tensor, p: float, *_: Any, **__: Any) -> torch.Tensor:
        if x.dim() == 4:
            after = "attention"
        elif linears:
            after = f"{linears[-1].in_features} to {linears[-1].out_features}"
        else:
            after = "embeddings"
        found.append({"after": after, "rate": p})
        return x

    with mock.patch("torch.nn.functional.dropout", record):
        model(torch.tensor([[2, 9, 3]]))
    return found


def main() -> None:
    folders = {name: ROOT / "testdata" / name for name in FOLDERS}
    expected = {name: {"dropouts": dropouts(folder), "states": mean_states(str(folder))} for name, folder in folders.items()}
    write_json(ROOT / "testdata/encoders.json", expected)


if __name__ == "__main__":
    main()
