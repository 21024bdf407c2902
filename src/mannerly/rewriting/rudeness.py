"""What a polite text may not hold."""

import re

from mannerly.verdict import Verdict

SWEARING = re.compile(
    r"""fuck | bitch | \bcunt | \b(?:bull|horse|dog|bat|ape|chicken|dip|jack|dumb)shit
      | \bshit(?:e|ty|ti\w+|t?ed|ter|head|hole|show|load|post\w*|storm|bag|face\w*|less|stain|ton)?s?\b
      | (?<!\bs)nigg(?:er|a(?!rd)) | faggot | \bgod\s?dam[mn] | \bwank(?!el) | \bbollock | \bdouche\s?bag
      | \b(?:dumb|jack|smart|bad|fat|lard|kick|half)?(?:ass|arse)(?:e[sd]|[ds]|(?:hat|hole|wipe|clown)s?)?\b
      | \b(?:dick|cock|knob)(?:head|wad|sucker)s?\b | \b(?:bastard|twat|whore|slut)s?\b
      | \b(?:bull)?crap(?:py|ped|load)?\b | \bdam[mn](?:ed|n?\s?it)?\b | \bpiss(?:e[sd]|ing|y)?\b
      | \b(?:wtf|stfu|gtfo|ffs|fck(?:ing?)?|fkn|fking?|fuk(?:in|ing)?|effing)\b
      | \b(?:(?:what|who|why|how|where|get|shut)\sthe|as|bloody)\shell\b | \bthe\shell\sout\b""",
    re.VERBOSE | re.IGNORECASE,
)
"""Swearing whatever the context. The engine judges the words that may also be innocent."""

_RUDE_FROM = {"toxic": 0.5, "obscene": 0.4, "insult": 0.35, "abuse": 0.4}
_SUSPECT_FROM = 0.35
_GRAVE = ("threat", "identity_hate")


def is_suspect(verdict: Verdict) -> bool:
    """Rude, or nearly so with a word that the engine can point to."""
    return is_rude(verdict) or (verdict.scores["toxic"] >= _SUSPECT_FROM and bool(verdict.findings))


def is_rude(verdict: Verdict) -> bool:
    return verdict.flagged or any(verdict.scores[label] >= least for label, least in _RUDE_FROM.items())


def gravity(verdict: Verdict) -> float:
    """How likely the text is to threaten or to hate, which no change of tone repairs."""
    return max(verdict.scores[label] for label in _GRAVE)
