"""Verdicts on the pictures that come with a message."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from mannerly.errors import PictureError
from mannerly.policy.policy import Policy
from mannerly.verdict import Action, Finding, Verdict

MAX_PICTURES = 10
PictureSource = bytes | str | os.PathLike[str]


def picture_hash(image: PictureSource) -> str:
    """A hash that survives rescaling and recompression, for `Policy.scam_pictures`."""
    from mannerly.detectors.pictures import Picture  # noqa: PLC0415 - an extra

    return Picture(image).hash


def picture_verdicts(
    images: Sequence[PictureSource], policy: Policy, check: Callable[[str], Verdict]
) -> Iterator[Verdict]:
    for number, source in enumerate(images, 1):
        try:
            if number > MAX_PICTURES:
                raise PictureError(f"a message may have {MAX_PICTURES} pictures at most")
            part, verdict = _verdict(source, policy, check)
        except PictureError as error:
            yield Verdict(Action.ALLOW, {}, notes=(f"skipped picture {number}: {error}",))
            continue
        findings = (
            replace(finding, start=0, end=0, reason=f"{finding.reason} (picture {number}{part})")
            for finding in verdict.findings
        )
        yield replace(verdict, findings=tuple(dict.fromkeys(findings)), notes=())


def _verdict(source: PictureSource, policy: Policy, check: Callable[[str], Verdict]) -> tuple[str, Verdict]:
    from mannerly.detectors.pictures import Picture  # noqa: PLC0415 - an extra

    picture = Picture(source)
    if picture.is_among(policy.scam_pictures):
        scores = dict.fromkeys(policy.labels, 0.0) | {"scam": 1.0}
        return "", Verdict(policy.action(scores), scores, (Finding("scam", 1.0, 0, 0, "matches a confirmed scam"),))
    # A QR code is the link of the text around it, so the two are judged together.
    codes = picture.codes()
    return ", with a QR code" if codes else "", check("\n".join([*codes, picture.text()]))
