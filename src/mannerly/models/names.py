"""What the name model sees of a host."""

import re

from mannerly.links.hosts import Host
from mannerly.links.known import LURES
from mannerly.links.lookalikes import Likeness, skeleton
from mannerly.models.hashed import Features, hashed
from mannerly.text.lexicon import Lexicon

_GRAMS = (2, 3, 4, 5)
_LETTERS, _DIGITS = re.compile("[a-z]+"), re.compile(r"\d+")
_THEMES = {theme: re.compile("|".join(words)) for theme, words in LURES.items()}


def name_features(host: Host, near: Likeness, lexicon: Lexicon) -> Features:
    name, suffix = host.name, host.suffix
    words = [word for part in _LETTERS.findall(name) for word in lexicon.words_in(part) or [part]]
    shape = _DIGITS.sub("0", _LETTERS.sub("a", name))[:6]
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
        (_grams(skeleton(name), "alike "), 1.0),
        (_grams(f"<{subdomain[-40:]}>", "sub ") if subdomain else [], 0.6),
        ([f"word {word}" for word in words], 0.6),
    ]
    return hashed([*groups, *(([lure], 0.4) for lure in _lures(host, str(kind)))])


def _lures(host: Host, kind: str) -> list[str]:
    chosen = f"{host.subdomain}.{host.name}"
    found = {theme: len(words.findall(chosen)) for theme, words in _THEMES.items()}
    themes, count = [theme for theme in found if found[theme]], min(sum(found.values()), 3)
    lures = [*themes, *(f"{theme} {kind}" for theme in themes), f"all {themes}"]
    return [f"lures {lure}" for lure in (*lures, count, f"{count} {kind}", f"{count} dashed {'-' in host.name}")]


def _grams(text: str, prefix: str = "") -> list[str]:
    return [prefix + text[start : start + size] for size in _GRAMS for start in range(len(text) - size + 1)]
