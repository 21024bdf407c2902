"""One scam score from a message's wording, its manner and its worst link."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from mannerly.detectors.links import NOTABLE, LinkJudge
from mannerly.links.known import INVITES
from mannerly.links.parsing import Link
from mannerly.models.hashed import Features, hashed
from mannerly.models.model import Model
from mannerly.models.network import probability
from mannerly.text.reading import stripped_span
from mannerly.verdict import Finding

FAINT = 0.02
"""Wording under this score, with no link, is not worth weighing further."""

# Numbers are left out, or SMS spam would teach that every phone or order number is a scam.
_WORD = re.compile(r"[^\W\d]+|[$€£%@]")
_PING = re.compile(r"@(?:everyone|here)\b")
_SCRIPTS = {
    "adult bait": r"nudes?|nsfw|18\+|leaks?|onlyfans|sugar \w+|cams?|porn|e-?girls?",
    'the "I reported you" scam': r"report(?:ed)?|banned|suspen\w+|appeal",
    "a fake support desk": r"support|help ?desk|(?:a|your) ticket|verif\w+|validat\w+",
    "gift bait": r"nitro|gifts?|robux|skins?|v-?bucks",
    "a crypto or investment scam": r"crypto|airdrop|mint|wallet|btc|bitcoin|eth|usdt|nfts?|invest\w*|trading|profit",
    'the "try my game" scam': r"my (?:\w+ )?game|beta|playtest\w*|download",
    "a fake giveaway or sale": r"giveaway|giv\w+ (?:away|out)|macbook|tickets?|winners?|won|prize",
    "a fake job offer": r"jobs?|hiring|remote|earn\w*|salary",
    "selling of accounts or followers": r"accounts?|boosts?|followers|viewers|badges?",
}
_SCRIPT_WORDS = {name: re.compile(rf"\b(?:{words})(?!\w)", re.IGNORECASE) for name, words in _SCRIPTS.items()}


def message_features(typed: str, read: str, links: Sequence[Link]) -> Features:
    """What the word model sees: words, pairs of words, and the message's manner."""
    words = _WORD.findall(read.lower())
    manner = {
        "link": bool(links),
        "invitation": any(link.address.startswith(INVITES) for link in links),
        "pings everyone": bool(_PING.search(typed)),
        "capitals": sum(map(str.isupper, typed)) / (len(typed) + 20),
        "punctuation": 3 * sum(map(typed.count, "!$*|")) / (len(typed) + 20),
    }
    grams = [*dict.fromkeys([*words, *map(" ".join, pairwise(words))])]
    return hashed([(grams, 1.0), *(([f"<{name}>"], value / 2) for name, value in manner.items())])


def evidence(wording: float, words_logit: float, worst_link: float) -> dict[str, float]:
    return {"bias": 1.0, "wording": _logit(wording), "words": words_logit, "link": _logit(worst_link) - _logit(0)}


def judge_scam(
    text: str, read: str, wording: float, links: Sequence[Link], judge: LinkJudge, model: Model, report_from: float
) -> tuple[float, list[Finding]]:
    """The worst link alone sets a floor, so neither honest wording nor an official link can hide it."""
    risks = judge.findings(links)
    worst = max((risk.score for risk in risks), default=0.0)
    clues = evidence(wording, model.scam_words.logit(message_features(text, read, links)), worst)
    together = probability(sum(model.scam_weights[name] * value for name, value in clues.items()))
    # A message that is only links has no wording to weigh.
    unlinked = len("".join(text.split())) - sum(
        end - start for start, end in {(link.start, link.end) for link in links}
    )
    score = round(max(together if unlinked > 2 else 0, worst), 6)
    if score < report_from:
        return score, []
    findings = [risk for risk in risks if risk.score >= NOTABLE]
    if worst < report_from or wording >= report_from:
        span = stripped_span(text)
        findings.append(Finding("scam", score, *span, f"reads like {_script(text)}"))
    return score, findings


def _script(text: str) -> str:
    """Names the script for the moderator. It has no part in the score."""
    counts = {name: len(words.findall(text)) for name, words in _SCRIPT_WORDS.items()}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else "a scam"


def _logit(score: float) -> float:
    score = min(max(score, 0.002), 0.998)
    return math.log(score / (1 - score))
