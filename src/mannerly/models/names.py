"""The name model: how much a host's name looks like a phishing site's."""

import re
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from mannerly.links.hosts import Host
from mannerly.links.lookalikes import Likeness, skeleton
from mannerly.text.lexicon import Lexicon

BUCKETS = 1 << 20
_GRAMS = (2, 3, 4, 5)


def name_features(host: Host, near: Likeness, lexicon: Lexicon) -> dict[int, float]:
    """Hashed features and their values."""
    name, suffix = host.name, host.suffix
    words = [word for part in re.findall("[a-z]+", name) for word in lexicon.words_in(part) or [part]]
    shape = re.sub(r"\d+", "0", re.sub("[a-z]+", "a", name))[:6]
    subdomain = host.subdomain.removeprefix("www").lstrip(".")
    kind = suffix if suffix in ("com", "org", "net", "ru", "io") else "shared" if host.shared else len(suffix) > 2
    facts = [
        f"site {host.site}",
        f"suffix {suffix}",
        f"ending {suffix.rpartition('.')[2]}",
        f"shape {shape}",
        f"shape {shape} {kind}",
        f"length {len(name) // 2}",
        f"length {len(name) // 4} {kind}",
        f"depth {subdomain and min(subdomain.count('.'), 2)}",
        f"edits {min(near.edits, 5)} {near.imitates}",
        f"contains {near.contains // 5}",
        f"near {near.site} {near.contains // 10}",
        f"near {near.contains // 10} {kind}",
        f"imitates {near.imitates} {shape}",
    ]
    groups = [
        (facts, 1.0),
        (_grams(f"<{name}>"), 1.4),
        ([f"alike {gram}" for gram in _grams(skeleton(name))], 1.0),
        ([f"sub {gram}" for gram in _grams(f"<{subdomain[-40:]}>")] if subdomain else [], 0.6),
        ([f"word {word}" for word in words], 0.6),
    ]
    return {
        crc32(feature.encode()) % BUCKETS: weight / len(group) ** 0.5 for group, weight in groups for feature in group
    }


def _grams(text: str) -> list[str]:
    return [text[start : start + size] for size in _GRAMS for start in range(len(text) - size + 1)]


class NameModel:
    def __init__(self, weights: NDArray[np.int8], lexicon: Lexicon, scale: float, bias: float) -> None:
        self._weights, self._lexicon, self._scale, self._bias = weights, lexicon, scale, bias

    def logit(self, host: Host, near: Likeness) -> float:
        features = name_features(host, near, self._lexicon)
        return float(self._weights[list(features)] @ list(features.values()) * self._scale + self._bias)
