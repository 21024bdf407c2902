"""comments:analyze and comments:suggestscore."""

import re
from collections.abc import Iterator
from typing import Any

from fastapi import Request

from mannerly.server.guards import CrossSiteRoute, guarded_router
from mannerly.server.perspective import messages
from mannerly.server.perspective.attributes import ATTRIBUTES, Scores
from mannerly.server.perspective.checks import judged_attributes, suggested_scores
from mannerly.server.replies import Reply
from mannerly.server.service import service_of
from mannerly.text.windows import SENTENCE

router = guarded_router(CrossSiteRoute, "Perspective")

_GAP = re.compile(r"""["')\]]?\s++(?!\Z)""")
_MOST_SPANS = 1_000


@router.post("/v1alpha1/comments:analyze", response_model=messages.AnalyzeCommentResponse, summary="Score a comment")
async def analyze(body: messages.AnalyzeCommentRequest, request: Request) -> Reply:
    service, text = service_of(request), body.comment.text
    names = judged_attributes(body, service)
    parts = _sentences(text) if body.span_annotations else [text]
    summary, *by_sentence = (await service.check(request.user, [text, *parts] if parts[1:] else parts)).scores()
    spans = list(_spans(parts, by_sentence or [summary]))
    attributes = {
        name: scores
        for name in names
        if (scores := _attribute(name, summary, spans, body.requested_attributes[name].score_threshold))
    }
    answer = {"attributeScores": attributes, "languages": body.languages or ["en"], "detectedLanguages": ["en"]}
    return Reply(answer | _echo(body))


@router.post(
    "/v1alpha1/comments:suggestscore", response_model=messages.SuggestCommentScoreResponse, summary="Correct a score"
)
async def suggest_score(body: messages.SuggestCommentScoreRequest, request: Request) -> Reply:
    """Stores the comment as a case. Nothing is learnt until a moderator decides it."""
    service, text = service_of(request), body.comment.text
    suggested = suggested_scores(body)
    [verdict], _ = await service.check(request.user, [text])
    details = {"reference": body.client_token[:2_000], "site": body.community_id[:2_000], "suggested": suggested}
    await service.open_cases(request.user, "perspective", [(text, verdict)], None, **details)
    return Reply({"requestedLanguages": body.languages, "detectedLanguages": ["en"]} | _echo(body))


def _sentences(text: str) -> list[str]:
    """They join up to the text, and part only at a gap, so links stay whole. Very many share spans."""
    ends = sorted({gap.end() for sentence in SENTENCE.finditer(text) if (gap := _GAP.match(text, sentence.end()))})
    step = len(ends) // _MOST_SPANS + 1
    ends = ends[step - 1 :: step]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]


def _spans(parts: list[str], scores: list[Scores]) -> Iterator[tuple[int, int, Scores]]:
    end = 0
    for part, part_scores in zip(parts, scores, strict=True):
        begin, end = end, end + len(part.encode("utf-16-le", "surrogatepass")) // 2
        yield begin, end, part_scores


def _attribute(name: str, summary: Scores, spans: list[tuple[int, int, Scores]], least: float) -> dict[str, Any]:
    """Scores under the caller's threshold are left out."""

    def score(scores: Scores) -> dict[str, Any] | None:
        value = round(ATTRIBUTES[name](scores), 6)
        return {"value": value, "type": "PROBABILITY"} if value >= least else None

    kept = [{"begin": begin, "end": end, "score": found} for begin, end, scores in spans if (found := score(scores))]
    return {key: value for key, value in (("spanScores", kept), ("summaryScore", score(summary))) if value}


def _echo(body: messages.CommentRequest) -> dict[str, Any]:
    return {"clientToken": body.client_token} if body.client_token else {}
