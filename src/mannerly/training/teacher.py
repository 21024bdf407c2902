"""Soft labels from Detoxify's model, kept in a file so that a run can resume."""

import json
from collections.abc import Iterable
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

TEACHER = "unitary/toxic-bert"
MAX_TOKENS = 128
CHUNK = 1000
BATCH = 24


def stored_logits(cache: Path) -> dict[str, list[float]]:
    """The teacher's six logits for each text that it has read."""
    if not cache.exists():
        return {}
    with cache.open(encoding="utf-8") as lines:
        return dict(json.loads(line) for line in lines if line.endswith("\n"))


def teach(texts: Iterable[str], cache: Path) -> None:
    """Add to the cache the texts that it lacks."""
    known = stored_logits(cache)
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    if not missing:
        return
    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    model = torch.ao.quantization.quantize_dynamic(  # type: ignore[no-untyped-call]
        AutoModelForSequenceClassification.from_pretrained(TEACHER).eval(),
        {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig},
    )
    for start in range(0, len(missing), CHUNK):
        chunk = sorted(missing[start : start + CHUNK], key=lambda text: len(tokenizer.tokenize(text[:2000])))
        lines = []
        for first in range(0, len(chunk), BATCH):
            batch = chunk[first : first + BATCH]
            inputs = tokenizer(batch, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
            with torch.inference_mode():
                logits = model(**inputs).logits.double().round(decimals=3).tolist()
            lines += [json.dumps(pair) + "\n" for pair in zip(batch, logits, strict=True)]
        with cache.open("a", encoding="utf-8") as file:
            file.writelines(lines)
