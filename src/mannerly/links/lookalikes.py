"""How near a host's name comes to a brand's."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from mannerly.links.hosts import Host
from mannerly.links.known import BRAND_SITES, BRANDS
from mannerly.text.characters import plain_character
from mannerly.text.lexicon import LOOK_ALIKES

_ALIKE = str.maketrans("l1j0345", "iiioeas", "-_.")


class Likeness(NamedTuple):
    site: str
    """The official site that comes nearest."""
    edits: int
    """Between the two names, once letters that look alike count as the same."""
    contains: float
    """How well some part of the host matches the official name, from 0 to 100."""
    imitates: bool


def skeleton(name: str) -> str:
    if name.startswith("xn--"):
        with suppress(UnicodeError):
            name = "".join(map(plain_character, name[4:].encode().decode("punycode"))).translate(LOOK_ALIKES)
    return name.replace("rn", "m").replace("vv", "w").translate(_ALIKE)


_NAMES = {skeleton(site.partition(".")[0]): site for sites in BRANDS.values() for site in reversed(sites)}
_NAMES = {name: site for name, site in _NAMES.items() if len(name) > 5}
_NAMES |= {skeleton(brand): sites[0] for brand, sites in BRANDS.items()}
_SPELLINGS = list(_NAMES)
_BORROWED = re.compile(rf"(?:^|\.)({'|'.join(re.escape(site) for site in sorted(BRAND_SITES) if len(site) > 8)})[.-]")


def likeness(host: Host) -> Likeness:
    name = skeleton(host.name)
    nearest, _, _ = process.extractOne(name, _SPELLINGS, scorer=OSA.normalized_distance)
    edits = OSA.distance(name, nearest)
    if edits <= len(nearest) // 5:
        return Likeness(_NAMES[nearest], edits, 100, imitates=True)
    whole = skeleton(host.subdomain) + name
    part, contains, _ = process.extractOne(whole, _fitting(len(whole)), scorer=fuzz.partial_ratio) or (nearest, 0, 0)
    return Likeness(_NAMES[part], edits, contains, imitates=contains >= 85 and len(part) > 4)


@lru_cache
def _fitting(length: int) -> list[str]:
    return [spelling for spelling in _SPELLINGS if len(spelling) <= length]


def forged_site(host: Host) -> str | None:
    """The official site that a host passes itself off as, by a trick that no honest site uses."""
    if borrowed := _BORROWED.search(f"{host.subdomain}."):
        return borrowed[1]
    return _NAMES.get(skeleton(host.name)) if host.name.startswith("xn--") else None
