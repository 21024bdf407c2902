"""Writes a report as one HTML file, which loads nothing and runs nothing."""

import math
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from mannerly.atomic import replacing
from mannerly.errors import FileError
from mannerly.models.model import bundled_model
from mannerly.moderator import Moderator
from mannerly.rewriting.rudeness import SWEARING
from mannerly.text.groups import GROUP_WORDS

_WORD = re.compile(r"[^\W\d_]{3,}")
_QUOTED = 300
_SLURS = frozenset("chink coon dago gook hoe jap nicca nig redskin spic wog wop yid".split())  # noqa: SIM905
"""Too short or rare for the model to be sure of them alone."""


class Mask:
    """Hides all but the first letter of slurs, swearing and insults."""

    def __init__(self, *, show_slurs: bool) -> None:
        self._shows, self._moderator = show_slurs, Moderator()
        self._offends = cache(self._is_offensive)

    def __call__(self, text: str) -> str:
        text = text if len(text) <= _QUOTED else text[:_QUOTED] + "…"
        return text if self._shows else _WORD.sub(self._masked, text)

    def _masked(self, word: re.Match[str]) -> str:
        return word[0][0].ljust(len(word[0]), "*") if self._offends(word[0].lower()) else word[0]

    def _is_offensive(self, word: str) -> bool:
        if word in GROUP_WORDS:
            return False
        if word.removesuffix("s") in _SLURS or SWEARING.search(word):
            return True
        scores = self._moderator.check(word).scores
        least = 0.2 if word in bundled_model().lexicon.sensitive else 0.5
        return scores["toxic"] >= max(least, scores["threat"])  # A chart of threats needs "kill" and "die".


def check_output(source: Path, output: Path) -> None:
    if output.suffix.lower() not in (".html", ".htm") or output.resolve() == source.resolve():
        raise FileError("The report's name must end in .html.")
    if not output.parent.is_dir():
        raise FileError(f"The folder {output.parent} does not exist.")


def write_report(template: str, output: Path, **values: Any) -> None:
    pages = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    pages.filters |= {"percent": percent, "decimal": decimal, "whole": "{:,.0f}".format}
    with replacing(output) as partial:
        partial.write_text(pages.get_template(template).render(values), "utf-8", "replace")


def percent(share: float | None) -> str:
    return "–" if share is None or math.isnan(share) else f"{share:.2%}" if 0 < share < 0.01 else f"{share:.1%}"


def decimal(value: float | None, places: int = 4) -> str:
    return "–" if value is None or math.isnan(value) else f"{value:.{places}f}"


def distinct(places: Iterable[int], texts: list[str], most: int) -> list[int]:
    """The first few places, with no text twice."""
    firsts: dict[str, int] = {}
    for place in places:
        firsts.setdefault(texts[place], place)
        if len(firsts) == most:
            break
    return list(firsts.values())
