"""Rude sentences with their polite versions, as the words that a rewriter sees."""

import hashlib
import json
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from mannerly.rewriting.rudeness import SWEARING
from mannerly.rewriting.sentence import ENDING, KEPT, LONGEST, changes, plain_words
from mannerly.training.corpora import load

Words = list[str]
Pairs = list[tuple[Words, Words]]
"""Rude sentences and their polite versions. An empty one says that nothing is worth keeping."""
Corrections = Mapping[str, Sequence[tuple[int, int, str]] | None]
"""By `fingerprint`, the stretches of a sentence's words to replace; or None, to leave the sentence out."""


def written_pairs(folder: Path, split: str) -> Pairs:
    """Every twentieth line of a file is `dev`."""
    files = [path.read_text("utf-8").splitlines()[1:] for path in sorted(folder.glob("*.txt"))]
    lines = [line for file in files for index, line in enumerate(file) if (index % 20 == 0) == (split == "dev")]
    pairs = (line.split(" => ") for line in lines)
    return [(plain_words(rude), [] if polite == "-" else plain_words(polite)) for rude, polite in pairs]


def read_corrections(path: Path) -> Corrections:
    lines = (line.split(" ", 1) for line in path.read_text("utf-8").splitlines()[1:])
    return {key: json.loads(edits) for key, edits in lines}


def fingerprint(words: Words) -> str:
    return hashlib.blake2b(" ".join(words).encode(), digest_size=5).hexdigest()


def crowd_pairs(data: Path, corrections: Corrections) -> Pairs:
    """ParaDetox: for each sentence its correction, or else the workers' version that keeps most of it."""
    pairs = []
    rows = load(data, "rewriting/paradetox", "train").group_by("toxic", maintain_order=True).agg("neutral")
    for rude, versions in rows.iter_rows():
        source = _words(rude)
        if (key := fingerprint(source)) not in corrections:
            target = _closest(source, versions)
        elif edits := corrections[key]:
            target = list(source)
            for first, last, new in reversed(edits):
                target[first:last] = new.split()
        else:
            continue
        if target and len(source) <= LONGEST:
            pairs.append((source, target))
    return pairs


def _closest(source: Words, versions: Sequence[str]) -> Words:
    targets = [_essential(source, _words(polite)) for polite in versions if not SWEARING.search(polite)]
    changed = [target for target in targets if target != source]
    return max(changed, key=lambda target: SequenceMatcher(None, source, target).ratio(), default=[])


def _words(text: str) -> Words:
    return [word if word.isascii() else KEPT for word in plain_words(text.replace("\u2019", "'"))]


def _essential(source: Words, target: Words) -> Words:
    """Undoes the workers' corrections of spelling and punctuation, as an author's own style stays."""
    ending = source[-1:] if ENDING.fullmatch(source[-1]) else []
    source, target = (words[:-1] if words and ENDING.fullmatch(words[-1]) else words for words in (source, target))
    words = list(source)
    for first, last, new in reversed(changes(source, target)):
        old_letters, new_letters = (re.sub(r"\W", "", "".join(part)) for part in (source[first:last], new))
        respelt = SequenceMatcher(None, old_letters, new_letters).ratio() > 0.82
        if not respelt or SWEARING.search(" ".join(source[first:last])):
            words[first:last] = new
    return words + ending


def one_pass(pairs: Pairs, rng: random.Random) -> Pairs:
    varied = [variant for pair in pairs for variant in _varied(*pair, rng)]
    return rng.sample(varied, len(varied))


def _varied(source: Words, target: Words, rng: random.Random) -> Iterator[tuple[Words, Words]]:
    luck = rng.random()
    if target and luck < 0.03:
        yield [KEPT, *source], [KEPT, *target]
    elif target and luck < 0.06:
        yield [*source, KEPT], [*target, KEPT]
    elif target and luck < 0.3 and ENDING.fullmatch(source[-1]) and source[-1] == target[-1]:
        yield source[:-1], target[:-1]
    else:
        yield source, target
    if target and luck > 0.97:  # The engine sometimes suspects a polite sentence.
        yield target, target
