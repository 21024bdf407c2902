"""Misspells words on purpose, as people do to slip past a filter."""

import random
import re
from collections.abc import Callable, Container

from mannerly.text.reading import Edit

_WORD = re.compile(r"[A-Za-z]{3,}")
_SOUNDS = {
    "ck": "k", "c": "k", "u": "oo", "oo": "u", "s": "z", "er": "a", "ph": "f", "f": "ph", "i": "y", "y": "ie",
    "ing": "in", "o": "u", "e": "i", "a": "e", "t": "d", "l": "I", "ee": "ea", "ss": "zz", "k": "q",
}  # fmt: skip
_SYMBOLS = {"a": "@4", "e": "3", "i": "1!l", "o": "0", "s": "$5", "t": "7", "l": "1", "u": "v", "g": "9q", "b": "8"}


def _sounded(word: str, _at: int, rng: random.Random) -> str:
    options = [sound for sound in _SOUNDS if sound in word]
    if not options:
        return word
    sound = rng.choice(options)
    return word.replace(sound, _SOUNDS[sound], 1)


_CHANGES: list[Callable[[str, int, random.Random], str]] = [
    lambda word, at, _: word[:at] + word[at + 1 :],
    lambda word, at, _: word[:at] + word[at + 1 :],
    lambda word, at, rng: word[:at] + word[at] * rng.randint(1, 3) + word[at:],
    lambda word, at, _: word[: at - 1] + word[at] + word[at - 1] + word[at + 1 :],
    lambda word, at, rng: word[:at] + rng.choice(" .-_") + word[at:],
    lambda word, at, rng: word[:at] + rng.choice("*#-_") + word[at + 1 :],
    lambda word, at, rng: word[:at] + rng.choice("aeiouhxy") + word[at + rng.randint(0, 1) :],
    lambda word, at, rng: word[:at] + rng.choice(_SYMBOLS.get(word[at], "*")) + word[at + 1 :],
    lambda word, _, __: word[0] + re.sub("[aeiou]", "", word[1:]),
    _sounded,
    _sounded,
]


def misspellings(text: str, sensitive: Container[str], rng: random.Random) -> list[Edit]:
    """Edits to a word or two, most often the sensitive ones."""
    words = list(_WORD.finditer(text))
    if not words:
        return []
    weights = [12 if word[0].lower() in sensitive else 1 for word in words]
    chosen = sorted(set(rng.choices(words, weights, k=rng.randint(1, 2))), key=re.Match.start)
    return [
        (*word.span(), rng.choice(_CHANGES)(word[0].lower(), rng.randrange(1, len(word[0])), rng)) for word in chosen
    ]
