"""What one community's moderators have decided, applied to later messages."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rapidfuzz import fuzz, process

from mannerly.detectors.links import BLOCKED
from mannerly.labels import HARMS
from mannerly.links.parsing import find_links
from mannerly.picture_hashes import same_picture
from mannerly.store.cases import Case, Status
from mannerly.store.likeness import NEAR, gist
from mannerly.verdict import Action, Finding, Verdict

_TELLING = 20
"""A shorter text may have been abuse only where it stood."""
_WORSE = 0.1


class Memory:
    def __init__(self, decided: Iterable[Case] = ()) -> None:
        """`decided` has the latest decision first, and that one wins."""
        self._texts: dict[str, Case] = {}
        self._pictures: dict[str, Case] = {}
        for case in decided:
            # An innocent caption, or an innocent picture, is not confirmed along with the rest.
            if (case.is_about_text or case.status is Status.NOT_ABUSE) and (words := gist(case.text or "")):
                self._texts.setdefault(words, case)
            if not case.is_about_text or not all(finding.end for finding in case.verdict.findings):
                for picture in case.pictures:
                    self._pictures.setdefault(picture, case)
        self._gists = list(self._texts)

    def revise(self, text: str, verdict: Verdict) -> Verdict:
        """The verdict on a text, given the decision on the most similar one."""
        if not self._texts or not (words := gist(text)):
            return verdict
        nearest = process.extractOne(words, self._gists, scorer=fuzz.ratio, score_cutoff=NEAR)
        if not nearest:
            return verdict
        case = self._texts[nearest[0]]
        if case.status is Status.NOT_ABUSE:
            return _cleared(verdict) if verdict.flagged and _adds_nothing(text, verdict, case) else verdict
        # One letter can turn a meaning, so likeness alone only asks for a review.
        if verdict.flagged or (words == nearest[0] and len(words) >= _TELLING):
            return _confirmed(verdict, case, Action.REMOVE, len(text))
        if words == nearest[0] or len(words) >= _TELLING:
            return _confirmed(verdict, case, Action.REVIEW, len(text))
        return verdict

    def revise_picture(self, picture: str, verdict: Verdict) -> Verdict:
        """The verdict on a picture with this hash."""
        case = next((case for known, case in self._pictures.items() if same_picture(picture, known)), None)
        if case is None:
            return verdict
        if case.status is Status.CONFIRMED:
            return _confirmed(verdict, case, Action.REMOVE, 0)
        # A new address in a screenshot hardly changes its hash.
        return verdict if _worse(verdict, case) else _cleared(verdict)


def _adds_nothing(text: str, verdict: Verdict, cleared: Case) -> bool:
    """A cleared text must not become a wrapper for a new link or a new insult."""
    earlier = cleared.text or ""
    words = set(gist(earlier).split())
    marked = (text[finding.start : finding.end] for finding in verdict.findings if finding.label != "scam")
    return (
        _addresses(text) <= _addresses(earlier)
        and all(words.issuperset(gist(span).split()) for span in marked)
        and (gist(text) == gist(earlier) or not _worse(verdict, cleared))
        and (_denied(cleared.verdict.findings) or not _denied(verdict.findings))
    )


def _addresses(text: str) -> set[str]:
    return {link.address for link in find_links(text)}


def _denied(findings: Sequence[Finding]) -> bool:
    """A word or a site that was listed after the decision overrules it."""
    return any(finding.label == "deny_word" or BLOCKED in finding.reason for finding in findings)


def _worse(verdict: Verdict, case: Case) -> bool:
    """Whether some harm has become both likely and clearly likelier than in the case."""
    before = case.verdict.scores
    return any(verdict.scores.get(label, 0) > max(before.get(label, 0) + _WORSE, 0.5) for label in HARMS)


def _cleared(verdict: Verdict) -> Verdict:
    return Verdict(Action.ALLOW, verdict.scores, notes=(*verdict.notes, "moderators decided that this is not abuse"))


def _confirmed(verdict: Verdict, case: Case, action: Action, end: int) -> Verdict:
    label = "abuse" if case.label == "other" else case.label
    finding = Finding(label, 1.0, 0, end, "is like a case that moderators confirmed")
    return replace(verdict, action=action, findings=(*verdict.findings, finding))
