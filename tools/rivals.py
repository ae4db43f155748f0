"""The other side of tools/bench: PyTorch with Transformers, and ONNX Runtime.

It reads a job as a line of JSON, warms up and replies; then it times a pass for each further line.
With the arguments `random FOLDER`, it writes random weights for the config in that folder. With
`random FOLDER FROM JSON HUB_ID`, it takes the config from another folder, changes some keys, and adds a model's tokenizer.
"""

import json
import os
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download

from graders import auto_class

WINDOW = 32
Example = dict[str, Any]
Pass = Callable[[], dict[str, Any]]


class WordClassifier(torch.nn.Module):
    """A model that writes text, which computes only some words' logits, at one position, and keeps no cache."""

    def __init__(self, name: str, words: list[int]) -> None:
        super().__init__()
        self.config = transformers.AutoConfig.from_pretrained(name)
        whole = auto_class(self.config.architectures[0]).from_pretrained(name, dtype=torch.float32)
        scale = self.config.d_model**-0.5 if getattr(self.config, "scale_decoder_outputs", False) else 1
        self.head = torch.nn.Parameter(whole.lm_head.weight.detach()[words] * scale)
        self.stacks = torch.nn.ModuleList([whole.encoder, whole.decoder] if self.config.is_encoder_decoder else [whole.model])
        self.eval()

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor, labels: torch.Tensor | None = None) -> Any:
        if self.config.is_encoder_decoder:
            memory = self.stacks[0](input_ids=input_ids, attention_mask=attention_mask)[0]
            start = torch.full_like(input_ids[:, :1], self.config.decoder_start_token_id)
            last = self.stacks[1](start, encoder_hidden_states=memory, encoder_attention_mask=attention_mask, use_cache=False)[0][:, 0]
        else:  # no token sees the padding after it, so the fastest kernel, which takes no mask, will do
            last = self.stacks[0](input_ids=input_ids, use_cache=False)[0][torch.arange(len(input_ids)), attention_mask.sum(1) - 1]
        logits = (last @ self.head.T).float()
        return SimpleNamespace(logits=logits, loss=None if labels is None else torch.nn.functional.cross_entropy(logits, labels))


def load(job: dict[str, Any]) -> Any:
    if "Words" in job:
        return WordClassifier(job["Model"], job["Words"])
    return transformers.AutoModelForSequenceClassification.from_pretrained(job["Model"], dtype=torch.float32, num_labels=3)


class Rival:
    def __init__(self, job: dict[str, Any]) -> None:
        torch.set_num_threads(job["Threads"])
        self.job, self.examples, self.device = job, job["Examples"], job["Device"]
        self.model = load(job).to(self.device)
        self.remark = ""

    def batches(self, examples: list[Example], size: int, by_length: bool) -> list[dict[str, torch.Tensor]]:
        """Pad each batch to its own longest example. This is done before the clock starts."""
        if by_length:
            examples = sorted(examples, key=lambda e: len(e["Tokens"]))
        batches = []
        for i in range(0, len(examples), size):
            rows = [torch.tensor(e["Tokens"]) for e in examples[i : i + size]]
            batch = {
                "input_ids": torch.nn.utils.rnn.pad_sequence(rows, True, self.model.config.pad_token_id or 0),
                "attention_mask": torch.nn.utils.rnn.pad_sequence([torch.ones_like(r) for r in rows], True),
                "labels": torch.tensor([int(e["Target"]) for e in examples[i : i + size]]),
            }
            batches.append({name: t.to(self.device) for name, t in batch.items()})
        return batches

    def autocast(self) -> Any:
        return torch.autocast(self.device, torch.bfloat16, self.job["Precision"] == "bf16")

    def optimizer(self) -> Any:
        """Fused AdamW is the Trainer's default too."""
        return torch.optim.AdamW(self.model.parameters(), lr=1e-5, weight_decay=0, fused=True)

    def training(self, model: Any, optimizer: Any, by_length: bool, size: int) -> Pass:
        windows = [self.batches(self.examples[i : i + WINDOW], size, by_length) for i in range(0, len(self.examples), WINDOW)]

        def run() -> dict[str, Any]:
            total = torch.zeros((), device=self.device)
            for window in windows:
                for batch in window:
                    with self.autocast():
                        loss = model(**batch).loss * len(batch["labels"]) / sum(len(b["labels"]) for b in window)
                    loss.backward()
                    total += loss.detach()
                torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
                optimizer.step()
                optimizer.zero_grad()
            return {"Losses": [total.item() / len(windows)]}

        return run

    def prediction(self, forward: Callable[..., torch.Tensor], by_length: bool, size: int) -> Pass:
        batches = self.batches(self.examples, size, by_length)
        places = torch.tensor([len(e["Tokens"]) if by_length else 0 for e in self.examples]).argsort(stable=True).argsort()

        def run() -> dict[str, Any]:
            with torch.inference_mode(), self.autocast():
                return {"Logits": torch.cat([forward(b["input_ids"], b["attention_mask"]) for b in batches]).cpu()[places].tolist()}

        return run

    def logits(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=ids, attention_mask=mask).logits

    def fastest(self, make: Callable[[int], Pass], sizes: tuple[int, ...] = ()) -> Pass:
        """Warm up, and find the batch size that suits the rival best."""
        seconds = {}
        for size in sizes or ((4, 8) if self.device == "cpu" else (16, 32)):
            run = make(size)
            if self.device != "cpu":
                run()
            seconds[size] = timed(run)["Seconds"]
        best = min(seconds, key=seconds.__getitem__)
        self.remark = f"batches of {best}"
        return make(best)

    def thesis(self) -> Pass:
        return self.fastest(partial(self.training, self.model.train(), self.optimizer(), False), (4,))

    def best(self) -> Pass:
        model = self.model.train()
        if self.device != "cpu":  # the layers share one compiled graph
            for layer in model.modules():
                if isinstance(layer, transformers.GradientCheckpointingLayer):
                    layer.compile(dynamic=True)
        return self.fastest(partial(self.training, model, self.optimizer(), True))

    def sorted(self) -> Pass:
        return self.fastest(partial(self.prediction, self.logits, True))

    def onnx(self, in_int8: bool = False) -> Pass:
        import onnxruntime

        batch, names = self.batches(self.examples, 4, False)[0], ["input_ids", "attention_mask"]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.job["Threads"]
        if in_int8:  # the optimizer knows this form of attention
            self.model.set_attn_implementation("eager")
        with tempfile.TemporaryDirectory() as folder:
            axes = {name: {0: "batch", 1: "tokens"} for name in names}
            path = os.path.join(folder, "model.onnx")
            torch.onnx.export(self.model, tuple(batch[n] for n in names), path, input_names=names, dynamic_axes=axes, dynamo=False)
            fused = self.fuse_and_round(path) if in_int8 else ""
            session = onnxruntime.InferenceSession(path, options)

        def forward(*inputs: torch.Tensor) -> torch.Tensor:
            return torch.from_numpy(session.run(None, {name: t.numpy() for name, t in zip(names, inputs, strict=True)})[0])

        run = self.fastest(partial(self.prediction, forward, True), (1, 4))
        self.remark += fused
        return run

    def int8(self) -> Pass:
        return self.onnx(in_int8=True)

    def fuse_and_round(self, path: str) -> str:
        """Rewrite an ONNX file as ONNX Runtime's guide to transformers has it. Return what was fused."""
        from onnx import TensorProto
        from onnxruntime.quantization import quantize_dynamic
        from onnxruntime.transformers.optimizer import optimize_model

        model = optimize_model(path, "bert", self.model.config.num_attention_heads, self.model.config.hidden_size)
        model.save_model_to_file(path + ".fused")
        quantize_dynamic(path + ".fused", path, per_channel=True, reduce_range=True, extra_options={"DefaultTensorType": TensorProto.FLOAT})
        return ", fused: " + str({name: n for name, n in model.get_fused_operator_statistics().items() if n})

    def reference(self) -> Pass:
        """Give the logits, and the losses of three epochs with dropout off."""
        result = self.prediction(self.logits, False, 4)()
        epoch = self.training(self.model, self.optimizer(), False, 4)
        result["Losses"] = [epoch()["Losses"][0] for _ in range(3)]
        return lambda: result


def timed(run: Pass) -> dict[str, Any]:
    start = time.perf_counter()
    result = run()  # which reads from the device, and so waits for it
    return result | {"Seconds": time.perf_counter() - start}


def serve() -> None:
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # libraries print
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    rival = Rival(json.loads(sys.stdin.readline()))
    run = getattr(rival, rival.job["Setup"])()
    versions = f"PyTorch {torch.__version__}, Transformers {transformers.__version__}."
    if rival.job["Setup"] in ("onnx", "int8"):
        versions = f"ONNX Runtime {sys.modules['onnxruntime'].__version__}, whose memory includes the export."
    print("{}", file=replies)
    for _ in sys.stdin:
        result = timed(run)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 if rival.device == "cpu" else torch.cuda.max_memory_allocated()
        print(json.dumps(result | {"Bytes": peak, "Remark": rival.remark, "Versions": versions}), file=replies)


def write_random(folder: str, source: str = "", changes: str = "{}", tokenizer: str = "") -> None:
    if source:
        os.makedirs(folder, exist_ok=True)
        shutil.copy(hf_hub_download(tokenizer, "tokenizer.json"), folder)
        config = json.loads(Path(source, "config.json").read_text()) | json.loads(changes)
        Path(folder, "config.json").write_text(json.dumps(config))
    torch.manual_seed(0)
    transformers.AutoModelForSequenceClassification.from_config(transformers.AutoConfig.from_pretrained(folder)).save_pretrained(folder)


if __name__ == "__main__":
    if sys.argv[1:2] == ["random"]:
        write_random(*sys.argv[2:])
    else:
        serve()
