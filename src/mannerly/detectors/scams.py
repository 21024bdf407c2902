"""One scam score from a message's wording, its manner and its worst link."""

import math
import re
from collections.abc import Mapping, Sequence

from mannerly.detectors.links import LinkJudge, Risk
from mannerly.labels import LABELS
from mannerly.links.known import INVITES
from mannerly.links.parsing import Link
from mannerly.models.wording import WordingModel
from mannerly.verdict import Finding

FAINT = 0.02
"""Wording under this score, with no link, is not worth weighing further."""

_BARE_NUMBER = re.compile(r"(?<![$£€])(?<!\d[,.])\b\d{3,}\b(?![$£€%]|[,.]\d)")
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


def sober_wording(text: str, score: float, model: WordingModel) -> float:
    """The lower of a text's scores with and without its bare numbers.

    SMS spam is full of numbers to call, so the model suspects any room, order or phone number.
    """
    if score < FAINT or not _BARE_NUMBER.search(text):
        return score
    return min(score, float(model.score([_BARE_NUMBER.sub("", text)]).scores[0, LABELS.index("scam")]))


def scam_features(text: str, wording: float, links: Sequence[Link], worst_link: float) -> dict[str, float]:
    return {
        "bias": 1.0,
        "wording": _logit(wording),
        "link": float(bool(links)),
        "link risk": _logit(worst_link) - _logit(0),
        "invitation": float(any(link.address.startswith(INVITES) for link in links)),
        "pings everyone": float(bool(_PING.search(text))),
        "capitals": sum(map(str.isupper, text)) / (len(text) + 20),
        "punctuation": sum(map(text.count, "!$*|")) / (len(text) + 20),
    }


def judge_scam(
    text: str, wording: float, links: Sequence[Link], judge: LinkJudge, weights: Mapping[str, float], report_from: float
) -> tuple[float, list[Finding]]:
    """The worst link alone sets a floor, so neither honest wording nor an official link can hide it."""
    risks = [(link, judge.risk(link)) for link in links]
    worst = max((risk for _, risk in risks), default=Risk(0.0, "")).score
    features = scam_features(text, wording, links, worst)
    together = 1 / (1 + math.exp(-sum(weights[name] * value for name, value in features.items())))
    # A message that is only links has no wording to weigh.
    unlinked = len("".join(text.split())) - sum(
        end - start for start, end in {(link.start, link.end) for link in links}
    )
    score = round(max(together if unlinked > 2 else 0, worst), 6)
    if score < report_from:
        return score, []
    findings = [
        Finding("scam", round(risk.score, 6), link.start, link.end, risk.reason)
        for link, risk in risks
        if risk.score >= 0.1
    ]
    if worst < report_from or wording >= report_from:
        span = len(text) - len(text.lstrip()), len(text.rstrip())
        findings.append(Finding("scam", score, *span, f"reads like {_script(text)}"))
    return score, findings


def _script(text: str) -> str:
    """Names the script for the moderator. It has no part in the score."""
    counts = {name: len(words.findall(text)) for name, words in _SCRIPT_WORDS.items()}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else "a scam"


def _logit(probability: float) -> float:
    probability = min(max(probability, 0.002), 0.998)
    return math.log(probability / (1 - probability))
