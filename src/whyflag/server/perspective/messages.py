"""Perspective's requests, replies and errors. The discovery document is made from these."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator
from pydantic.alias_generators import to_camel

from whyflag.server.refusal import Refusal
from whyflag.text.post import MAX_POST_BYTES

_ERROR = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"


class _Message(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, populate_by_name=True, coerce_numbers_to_str=True
    )


class TextEntry(_Message):
    text: str | None = Field(None, description="The post, of up to 1 MB.")
    type: Literal["PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"] | None = None


class AttributeParameters(_Message):
    score_type: Literal["PROBABILITY", "SCORE_TYPE_UNSPECIFIED"] | None = None
    score_threshold: float | None = Field(None, description="Lower scores are left out.")


class AnalyzeCommentRequest(_Message):
    """`comment` and `requestedAttributes` are required. Names may also be in snake_case."""

    comment: TextEntry | None = None
    requested_attributes: dict[str, AttributeParameters] | None = Field(
        None, description="TOXICITY, SEVERE_TOXICITY or IDENTITY_ATTACK, each usually with {}."
    )
    languages: list[str] | None = Field(None, description="Only English is modelled.")
    span_annotations: bool | None = Field(None, description="Give the evidence as spanScores.")
    drop_unsupported_attributes: bool | None = Field(
        None, description="Leave out what is not modelled, in place of an error."
    )
    client_token: str | None = Field(None, description="Comes back in the reply.")
    do_not_store: Any = Field(None, description="Ignored: nothing is ever stored.")
    session_id: Any = Field(None, description="Ignored.")
    community_id: Any = Field(None, description="Ignored.")
    context: Any = Field(None, description="Ignored.")

    @field_validator("requested_attributes", mode="before")
    @classmethod
    def _empty_parameters(cls, given: Any) -> Any:
        """PHP writes an empty object as []."""
        if not isinstance(given, dict):
            return given or None
        return {name: parameters or {} for name, parameters in given.items()}

    @field_validator("languages", mode="before")
    @classmethod
    def _lone_language(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given


class Score(_Message):
    value: float
    type: Literal["PROBABILITY"]


class SpanScore(_Message):
    """Offsets count UTF-16 units, and `end` is exclusive."""

    begin: int
    end: int
    score: Score


class AttributeScores(_Message):
    summary_score: Score
    span_scores: list[SpanScore] = Field([], description="Only with spanAnnotations.")


class AnalyzeCommentResponse(_Message):
    attribute_scores: dict[str, AttributeScores]
    languages: list[str]
    detected_languages: list[str] = Field(
        description="en, or und for a post in a script that the model cannot read."
    )
    client_token: str = Field("", description="Only if the request had one.")


def invalid(message: str, kind: str = "INVALID_REQUEST") -> Refusal:
    """Clients match on Perspective's messages, so they keep its wording."""
    return Refusal(400, message, detail={"@type": _ERROR, "errorType": kind})


def too_long(size: int) -> Refusal:
    message = f"Comment text was too many bytes. Value ({size}) exceeded limit ({MAX_POST_BYTES})."
    return invalid(message, "COMMENT_TOO_LONG")


def key_refusal(offers: list[str]) -> Refusal:
    if not offers:
        return Refusal(403, "The request is missing a valid API key. Add ?key= to the URL.")
    detail = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}
    return Refusal(400, "API key not valid. Please pass a valid API key.", detail=detail)
