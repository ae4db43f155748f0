"""Write what PyTorch and the tokenizers library compute with real checkpoints.

The corpus stays out of the repository: only a checksum of its token ids is kept.

Usage: python tools/hub_fixtures.py semeval-3way.zip
"""

import hashlib
import sys
import zipfile
from typing import Any
from xml.etree import ElementTree

import transformers

from encoder_fixtures import mean_states
from graders import load, read_tokenizer
from model_fixtures import ROOT, course, messy_ids, predictions, write_json

CHECKPOINTS = {
    "small": "cross-encoder/nli-MiniLM2-L6-H768",
    "bert": "google-bert/bert-base-uncased",
    "xlm-roberta": "FacebookAI/xlm-roberta-base",
    "deberta": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "distilbert": "distilbert/distilbert-base-uncased",
    "albert": "albert/albert-base-v2",
    "modernbert": "answerdotai/ModernBERT-base",
    "modernbert-embed": "nomic-ai/modernbert-embed-base",
}

# Of these, only a few examples' tokens and logits are kept.
GRADERS = {
    "flan-t5": "google/flan-t5-small",
    "t5": "google-t5/t5-small",
    "smollm2": "HuggingFaceTB/SmolLM2-135M",
    "smollm2-instruct": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "bart": "facebook/bart-large-mnli",
}


def corpus_pairs(path: str) -> dict[str, tuple[str, str]]:
    """Return each answer's premise and hypothesis, with its question's first reference."""
    pairs = {}
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if "/3way/" in name and name.endswith(".xml"):
                root = ElementTree.fromstring(archive.read(name))
                question = root.findtext("questionText", "").strip()
                reference = root.findtext("referenceAnswers/referenceAnswer", "").strip()
                for answer in root.iter("studentAnswer"):
                    pairs[answer.attrib["id"]] = (f"{question} {(answer.text or '').strip()}", reference)
    return pairs


def main() -> None:
    pairs = corpus_pairs(sys.argv[1])
    for short, name in CHECKPOINTS.items():
        tokenizer = read_tokenizer(name)
        lines = "".join(f"{key} {' '.join(map(str, tokenizer.encode(*pairs[key]).ids))}\n" for key in sorted(pairs))
        expected: dict[str, Any] = {"texts": messy_ids(tokenizer)}
        if short in ("small", "deberta"):  # the others have no head
            model = transformers.AutoModelForSequenceClassification.from_pretrained(name, dtype="float32").eval()
            examples = course()[:12]
            if short == "deberta":  # distances past 128 tokens share their embeddings
                examples = [*examples[:4], examples[0] | {"answer": " ".join(e["answer"] for e in course()[:18])}]
            expected = predictions(model, tokenizer, examples)
        if short in ("distilbert", "albert"):
            expected["states"] = mean_states(name)
        if short.startswith("modernbert"):  # its local layers see 64 tokens to each side
            expected["states"] = mean_states(name, " ".join(e["answer"] for e in course()[:36]))
        expected |= {"name": name, "pairs": len(pairs), "sha256": hashlib.sha256(lines.encode()).hexdigest()}
        write_json(ROOT / "testdata" / f"hub-{short}.json", expected)
    for short, name in GRADERS.items():
        write_json(ROOT / "testdata" / f"hub-{short}.json", {"name": name} | load(name, course()[:4]).expected())


if __name__ == "__main__":
    main()
