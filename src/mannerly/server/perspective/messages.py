"""Perspective's requests and answers. The discovery document is made from these."""

from typing import Annotated, Any, TypeVar

from pydantic import ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from mannerly.server.limits import MAX_KEYS, Body

_Item = TypeVar("_Item")
Items = Annotated[list[_Item], Field(fail_fast=True)]


class Message(Body):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _as_protobuf_reads(cls, fields: Any) -> Any:
        """A null is the same as a missing field."""
        if not isinstance(fields, dict):
            return {} if fields is None else fields
        return {name: value for name, value in fields.items() if value is not None}


class TextEntry(Message):
    text: str = ""
    type: str = "PLAIN_TEXT"


class AttributeParameters(Message):
    score_type: str = "PROBABILITY"
    score_threshold: float = 0


class Score(Message):
    value: float = 0
    type: str = "PROBABILITY"


class SpanScore(Message):
    """Offsets count UTF-16 units."""

    begin: int | None = None
    end: int | None = None
    score: Score | None = None


class AttributeScores(Message):
    summary_score: Score | None = None
    span_scores: Items[SpanScore] = Field(default_factory=list, max_length=200)


class Context(Message):
    """Accepted, and not used."""

    entries: list[Any] = Field(default_factory=list)
    article_and_parent_comment: dict[str, Any] = Field(default_factory=dict)


def _example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [{"comment": {"text": "Nobody asked. You moron."}, **fields}]})


class CommentRequest(Message):
    comment: TextEntry = Field(default_factory=TextEntry)
    context: Context | None = None
    languages: Items[str] = Field(default_factory=list, max_length=MAX_KEYS)
    client_token: str = ""
    community_id: str = ""
    session_id: str = ""


class AnalyzeCommentRequest(CommentRequest):
    model_config = _example(requestedAttributes={"TOXICITY": {}}, spanAnnotations=True)

    requested_attributes: dict[str, AttributeParameters] = Field(default_factory=dict)
    span_annotations: bool = False
    drop_unsupported_attributes: bool = False
    do_not_store: bool = Field(False, description="An analysed text is never stored, whatever this says.")


class AnalyzeCommentResponse(Message):
    attribute_scores: dict[str, AttributeScores]
    languages: list[str]
    detected_languages: list[str] = Field(default_factory=list)
    client_token: str = ""


class SuggestCommentScoreRequest(CommentRequest):
    model_config = _example(attributeScores={"TOXICITY": {"summaryScore": {"value": 1}}})

    attribute_scores: dict[str, AttributeScores] = Field(default_factory=dict)


class SuggestCommentScoreResponse(Message):
    requested_languages: list[str] = Field(default_factory=list)
    detected_languages: list[str] = Field(default_factory=list)
    client_token: str = ""
