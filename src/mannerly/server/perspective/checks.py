"""Refuses what Perspective refuses, in its words, because clients match on them."""

import re
from collections.abc import Iterable

from mannerly.server.metrics import SKIPPED
from mannerly.server.perspective.attributes import ATTRIBUTES, NOT_JUDGED
from mannerly.server.perspective.messages import AnalyzeCommentRequest, CommentRequest, SuggestCommentScoreRequest
from mannerly.server.replies import Refusal
from mannerly.server.service import Service

MAX_BYTES = 20_480
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_].*)?", re.DOTALL)


def judged_attributes(body: AnalyzeCommentRequest, service: Service) -> list[str]:
    """The attributes to answer with. What goes unjudged is counted, since clients then skip moderation silently."""
    if _size(body) > MAX_BYTES:
        _count_skip(service, "length", f"over {MAX_BYTES:,} bytes")
    _require_comment(body)
    if not body.requested_attributes:
        raise _refusal("Missing requested_attributes", "NO_REQUESTED_ATTRIBUTES")
    _require_known(body.requested_attributes)
    for name, parameters in body.requested_attributes.items():
        if parameters.score_type not in ("PROBABILITY", "SCORE_TYPE_UNSPECIFIED"):
            raise _refusal(f"Requested score type {parameters.score_type[:50]} is not supported by attribute {name}")
    foreign = _foreign(body)
    unjudged = [name for name in body.requested_attributes if foreign or name in NOT_JUDGED]
    if unjudged:
        _count_skip(service, *(("language", _language(foreign[0])) if foreign else ("attribute", unjudged[0])))
        if not body.drop_unsupported_attributes:
            raise _unsupported(unjudged[0], foreign or body.languages or ["en"])
    return [name for name in body.requested_attributes if name not in unjudged]


def suggested_scores(body: SuggestCommentScoreRequest) -> dict[str, float]:
    """The highest score suggested under each name. Any name passes, as some clients send names of their own."""
    _require_comment(body)
    if not body.attribute_scores:
        raise _refusal("Missing attribute_scores")
    if foreign := _foreign(body):
        raise _unsupported(next(iter(body.attribute_scores))[:50], foreign)
    suggested = {}
    for name, scores in body.attribute_scores.items():
        if any((span.begin is None) != (span.end is None) for span in scores.span_scores):
            raise _refusal("A span needs both begin and end")
        values = [score.value for score in (scores.summary_score, *(s.score for s in scores.span_scores)) if score]
        if not values or not 0 <= min(values) <= max(values) <= 1:
            raise _refusal(f"Attribute {name[:50]} needs a score from 0 to 1")
        suggested[name[:50]] = max(values)
    return suggested


def _require_comment(body: CommentRequest) -> None:
    if not body.comment.text:
        raise _refusal("Comment must be non-empty.", "COMMENT_EMPTY")
    if (size := _size(body)) > MAX_BYTES:
        message = f"Comment text was too many bytes. Value ({size}) exceeded limit ({MAX_BYTES})."
        raise _refusal(message, "COMMENT_TOO_LONG")
    if body.comment.type == "HTML":
        raise _refusal("Currently, only 'PLAIN_TEXT' comments are supported")
    if body.comment.type not in ("PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"):
        raise _refusal("Unknown text type")
    if body.context and body.context.entries and body.context.article_and_parent_comment:
        raise _refusal("Context can have either entries or article_and_parent_comment, but both fields were populated.")


def _require_known(names: Iterable[str]) -> None:
    for name in names:
        if name not in ATTRIBUTES and name not in NOT_JUDGED:
            raise _refusal(f"Unknown requested attribute: {name[:50]}")


def _size(body: CommentRequest) -> int:
    return len(body.comment.text.encode(errors="surrogatepass"))


def _foreign(body: CommentRequest) -> list[str]:
    return [tag[:50] for tag in body.languages if _language(tag) != "en"]


def _language(tag: str) -> str:
    return match[1] if (match := _LANGUAGE.fullmatch(tag.lower())) else "other"


def _count_skip(service: Service, kind: str, which: str) -> None:
    SKIPPED.labels(kind).inc()
    service.skips[f"{kind}: {which}"] += 1


def _unsupported(attribute: str, languages: list[str]) -> Refusal:
    message = f"Attribute {attribute} does not support request languages: {', '.join(languages)}"
    about = {"requestedLanguages": languages, "detectedLanguages": languages, "attribute": attribute}
    return _refusal(message, "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE", languageNotSupportedByAttributeError=about)


def _refusal(message: str, kind: str = "INVALID_REQUEST", **more: object) -> Refusal:
    detail = {"@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error", "errorType": kind, **more}
    return Refusal(400, message, details=[detail])
