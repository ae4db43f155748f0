"""Write what PyTorch, PEFT, scikit-learn and SciPy compute for the ways of tuning the tiny checkpoints.

Run model_fixtures.py and family_fixtures.py first.

Usage: python tools/tuning_fixtures.py
"""

import re
from typing import Any

import numpy as np
import peft
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.utils.class_weight import compute_sample_weight

from graders import load
from model_fixtures import ROOT, course, updates, write_json

# In the names of train.Settings.
TUNINGS: list[dict[str, Any]] = [
    {"frozen_layers": 1},
    {"frozen_layers": 2},
    {"lora_rank": 3},
    {"lora_rank": 4, "lora_alpha": 12, "frozen_layers": 1},
    {"balanced": True},
    {"average": 0.75},
]

# ALBERT's layers can be frozen only in whole groups.
OTHER_TUNINGS: list[tuple[str, dict[str, Any]]] = [
    ("tiny-distilbert", {"frozen_layers": 1}),
    ("tiny-distilbert", {"lora_rank": 3}),
    ("tiny-albert", {"frozen_layers": 3}),
    ("tiny-albert", {"lora_rank": 3}),
    ("tiny-albert-groups", {"frozen_layers": 4}),
    ("tiny-albert-groups", {"lora_rank": 4, "lora_alpha": 12, "frozen_layers": 4}),
]
GROUP_DEPTH = 4  # the layers that a group of tiny-albert-groups stands for

# The checkpoints of family_fixtures.py. The encoders of tiny-t5 and tiny-bart have 2 layers, and their decoders 3.
FAMILIES = ["modernbert", "modernbert-cls", "bart", "electra", "xlnet", "t5", "t5-relu", "llama", "qwen2", "qwen3"]
FAMILY_TUNINGS: list[tuple[str, dict[str, Any]]] = [
    *((f"tiny-{name}", tuning) for name in FAMILIES for tuning in ({"lora_rank": 3}, {"frozen_layers": 1})),
    ("tiny-t5", {"lora_rank": 4, "lora_alpha": 12, "frozen_layers": 1}),
    ("tiny-bart", {"lora_rank": 4, "lora_alpha": 12, "frozen_layers": 3}),
    ("tiny-llama", {"lora_rank": 4, "lora_alpha": 12, "frozen_layers": 2}),
    *((folder, {"frozen_layers": layers}) for folder in ("tiny-t5", "tiny-bart") for layers in (2, 3)),
    ("tiny-t5-relu", {"frozen_layers": 3}),
    ("tiny-t5-relu", {"frozen_layers": 4}),
]
HEAD = 99  # the layer of the head, which is past all the others


def layer_of(name: str, config: Any) -> int:
    """Count from 1, through the encoder and on through the decoder. The embeddings are 0, and the head is last.

    A group of layers counts as its first. The norm after a stack of layers belongs to the last of them.
    """
    if "relative_attention_bias" in name:  # stored in T5's first layer, and read by all
        return 0
    if found := re.search(r"layer_groups\.(\d+)", name):
        return int(found[1]) * GROUP_DEPTH + 1
    if found := re.search(r"(?:block|layers?)\.(\d+)", name):
        return int(found[1]) + 1 + (config.num_hidden_layers if "decoder." in name else 0)
    if name.startswith(("encoder.final_layer_norm.", "model.norm.", "model.final_norm.")):
        return config.num_hidden_layers
    if name.startswith("decoder.final_layer_norm."):
        return config.num_hidden_layers + config.num_decoder_layers
    return HEAD if re.search(r"classifier|pooler|head\.|sequence_summary|logits_proj", name) else 0


def add_adapters(model: Any, tuning: dict[str, Any]) -> None:
    """Give each A the values that the Go test does."""
    rank, frozen = tuning["lora_rank"], tuning.get("frozen_layers", 0)
    linears = [name for name, m in model.named_modules() if isinstance(m, torch.nn.Linear)]
    targets = [name for name in linears if frozen < layer_of(name + ".weight", model.config) < HEAD]
    config = peft.LoraConfig(r=rank, lora_alpha=tuning.get("lora_alpha", 2 * rank), target_modules=targets)
    peft.inject_adapter_in_model(config, model).eval()
    for name in targets:
        a = model.get_submodule(name).lora_A["default"].weight
        a.data = (torch.sin(torch.arange(a.numel(), dtype=torch.float64) ** 2 + len(name + ".weight")) / 5).float().view_as(a)


def tuned(folder: str, tuning: dict[str, Any], attention: str | None = None) -> dict[str, Any]:
    grader = load(str(ROOT / "testdata" / folder), course()[:10], attention)
    grader.untie_head()
    model = grader.model
    if "lora_rank" in tuning:
        add_adapters(model, tuning)
    for name, p in model.named_parameters():
        if "lora_rank" in tuning:
            p.requires_grad = "lora_" in name or layer_of(name, model.config) == HEAD
        else:
            p.requires_grad = layer_of(name, model.config) > tuning.get("frozen_layers", -1)
    weights = torch.tensor(compute_sample_weight("balanced" if "balanced" in tuning else None, grader.labels.numpy()))

    def loss_of(_: int) -> torch.Tensor:
        return (weights * torch.nn.functional.cross_entropy(grader.logits(), grader.labels, reduction="none")).mean()

    losses, mean = [], torch.optim.swa_utils.AveragedModel(model)
    for loss in updates(model, loss_of):
        losses.append(loss)
        if len(losses) > 20 - max(1, 20 * tuning.get("average", 0)):
            mean.update_parameters(model)
    grader.model = mean.module
    return {"model": folder, "settings": tuning, "losses": losses, "logits": grader.logits().tolist()}


def calibrated(examples: int, outputs: int, balanced: bool) -> dict[str, Any]:
    random = np.random.default_rng(examples)
    targets = random.integers(min(outputs, examples), size=examples) if outputs > 1 else random.integers(9, size=examples) / 8
    logits = np.round(3 * random.normal(size=(examples, outputs)) + 2 * (np.arange(outputs) == targets[:, None]), 3)
    weights = compute_sample_weight("balanced" if balanced else None, targets.astype(int))

    def objective(x: Any) -> Any:
        z = logits / np.exp(x[-1]) + x[:-1]
        losses = 8 * (z[:, 0] - targets) ** 2 if outputs == 1 else -log_softmax(z, axis=1)[np.arange(examples), targets]
        return weights @ losses + x @ x / 2

    x = minimize(objective, np.zeros(outputs + 1), method="Nelder-Mead", options={"xatol": 1e-9, "fatol": 1e-13, "maxiter": 10**5}).x
    want = {"temperature": np.exp(x[-1]), "biases": x[:-1].tolist()}
    return {"logits": logits.tolist(), "targets": targets.tolist(), "balanced": balanced, "want": want}


def main() -> None:
    tunings = [tuned(folder, tuning) for folder in ("tiny-roberta", "tiny-deberta") for tuning in TUNINGS]
    tunings += [tuned(folder, tuning) for folder, tuning in OTHER_TUNINGS]
    tunings += [tuned(folder, tuning, "eager") for folder, tuning in FAMILY_TUNINGS]
    calibrations = [calibrated(*case) for case in [(1, 3, False), (30, 3, False), (30, 3, True), (40, 2, True), (20, 1, False)]]
    write_json(ROOT / "testdata/tuning.json", {"tunings": tunings, "calibrations": calibrations})


if __name__ == "__main__":
    main()
