"""Rude sentences with their polite versions, as the words that a rewriter sees."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from mannerly.moderator import Moderator
from mannerly.rewriting.rudeness import SWEARING, is_rude
from mannerly.rewriting.sentence import ENDING, KEPT, LONGEST, changes, plain_words
from mannerly.training.corpora import load

Words = list[str]
Pairs = dict[tuple[str, ...], list[Words]]
"""For each rude sentence, its polite versions. An empty one says that nothing is worth keeping."""


def written_pairs(folder: Path, split: str) -> list[tuple[str, str]]:
    """Every twentieth line is `dev`."""
    lines = [line for path in sorted(folder.glob("*.txt")) for line in path.read_text("utf-8").splitlines()[1:]]
    pairs = [line.split(" => ") for index, line in enumerate(lines) if (index % 20 == 0) == (split == "dev")]
    return [(rude, "" if polite == "-" else polite) for rude, polite in pairs]


def crowd_pairs(data: Path) -> Pairs:
    """ParaDetox, without the versions that are still rude."""
    pairs, rows = defaultdict(list), load(data, "rewriting/paradetox", "train")
    verdicts = Moderator().check_many(rows["neutral"])
    for rude, polite, verdict in zip(rows["toxic"], rows["neutral"], verdicts, strict=True):
        source = _words(rude)
        target = _essential(source, _words(polite))
        if len(source) <= LONGEST and target != source and not (SWEARING.search(polite) or is_rude(verdict)):
            pairs[tuple(source)].append(target)
    return pairs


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


def one_pass(crowd: Pairs, written: list[tuple[str, str]], rng: random.Random) -> list[tuple[Words, Words]]:
    """Each sentence once. Of its versions, those that keep most of it are the likeliest."""
    pairs = [(plain_words(rude), plain_words(polite)) for rude, polite in written]
    for source, targets in crowd.items():
        closeness = [SequenceMatcher(None, source, target).ratio() for target in targets]
        if max(closeness) > rng.uniform(0.35, 0.6):
            pairs.append((list(source), rng.choices(targets, [near**10 for near in closeness])[0]))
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
