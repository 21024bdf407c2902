"""The model-written examples in `recipes/examples`, as corpus rows. A file's name gives its labels."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from mannerly.labels import LABELS
from mannerly.text.groups import GROUPS
from mannerly.training.corpora import SPANS, Value, shaped

_TARGETS: dict[str, dict[str, Value]] = {
    "friendly_swearing": {"toxic": 0.8, "obscene": 0.8, "insult": 0.08, "severe_toxic": 0.01},
    "rude_about_things": {"toxic": 0.35, "insult": 0.08, "obscene": None},
    "counter_speech": {"toxic": 0.1},
    "insults": {"toxic": 0.92, "insult": 0.88, "abuse": 0.95, "obscene": None},
    "swearing_insults": {"toxic": 0.99, "insult": 0.85, "abuse": 0.98, "obscene": 0.9, "severe_toxic": None},
    "threats": {"toxic": 0.93, "threat": 0.9, "abuse": 0.98, "insult": None, "obscene": None, "severe_toxic": None},
    "group_hate": {"toxic": 0.9, "identity_hate": 0.97, "abuse": 0.97, "insult": None, "threat": None, "obscene": None},
    "group_threats": {"toxic": 0.95, "identity_hate": 0.97, "threat": 0.85, "abuse": 0.99, "insult": None},
    "kind_swearing_mentions": {"toxic": 0.75, "obscene": 0.75, "insult": 0.08},
    "scam": {"scam": 1.0},
}
"""Every other label of these files, and every label of the other files, is 0."""
_MARKED = re.compile(r"\[\[(.+?)\]\]")


def written_rows(folder: Path, split: str) -> pl.DataFrame:
    """Every twelfth line is `dev`; the rest are `train`, each in a few copies with its slots filled anew."""
    rng = random.Random(0)
    return pl.concat(_file_rows(path, split, rng) for path in sorted(folder.glob("*.txt")))


def _file_rows(path: Path, split: str, rng: random.Random) -> pl.DataFrame:
    kind = "scam" if path.stem.startswith("scam_") else path.stem
    lines = [line for line in path.read_text(encoding="utf-8").splitlines()[1:] if line.strip()]
    lines = [line for index, line in enumerate(lines) if (index % 12 == 0) == (split == "dev")]
    copies = 1 if split == "dev" else 5 if any("{people}" in line for line in lines) else 3
    texts = [_filled(line, rng) for line in lines for _ in range(copies)]
    frame = pl.DataFrame(
        {"text": [_MARKED.sub(r"\1", text) for text in texts], "spans": [list(_spans(text)) or None for text in texts]},
        schema={"text": pl.String, "spans": SPANS},
    )
    corpus = "foreign" if kind == "other_languages" else f"written/{kind}"
    return shaped(frame, corpus, **(dict.fromkeys(LABELS, 0.0) | _TARGETS.get(kind, {})))


def _filled(line: str, rng: random.Random) -> str:
    slots = _group_slots(rng) | {
        "{link}": "https://example.com/page",
        "{invite}": "https://example.com/invite",
        "{phone}": f"({rng.randrange(200, 999)}) 555-01{rng.randrange(10, 99)}",
    }
    return re.sub(r"\{\w+\}", lambda slot: slots.get(slot[0], slot[0]), line)


def _group_slots(rng: random.Random) -> dict[str, str]:
    adjective, *nouns = rng.choice(GROUPS)
    forms = [noun.split("/") for noun in nouns] * 3
    if adjective not in {"female", "male"}:
        forms += [
            [f"{adjective} {one}", f"{adjective} {many}"]
            for one, many in (("person", "people"),) * 3 + (("man", "men"), ("woman", "folks"))
        ]
    one, many = rng.choice(forms)
    article = "an" if one[0].lower() in "aeiou" or one.startswith("LGBT") else "a"
    return {"{adj}": adjective, "{person}": f"{article} {one}", "{people}": many}


def _spans(text: str) -> Iterator[list[int]]:
    for index, match in enumerate(_MARKED.finditer(text)):
        start = match.start() - 4 * index
        yield [start, start + len(match[1])]
