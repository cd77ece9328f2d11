"""`comments:analyze`: checks a call as Perspective did, and answers it."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from whyflag.decision import UNREADABLE_SCRIPT, Decision
from whyflag.server.bodies import parse
from whyflag.server.perspective.attributes import attribute_scores, attributes_of, decide, gravest
from whyflag.server.perspective.messages import AnalyzeCommentRequest, invalid, too_long
from whyflag.server.refusal import Refusal
from whyflag.server.service import Service, size_of
from whyflag.text.post import MAX_POST_BYTES, Post

_ENGLISH = re.compile(r"en([-_]\w+)*", re.IGNORECASE)
# Only what has the shape of a name reaches the log. Anything else could be a post.
_ATTRIBUTE = re.compile(r"[A-Z][A-Z_]{0,39}(@\d{1,3})?")
_LANGUAGE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z]{2,4})?")
_LONGEST_ECHO = 200


class Call(NamedTuple):
    text: str
    thresholds: dict[str, float]  # by attribute, for those that will be scored
    languages: list[str]
    spans: bool
    token: str | None


class Analyzer:
    def __init__(self, service: Service) -> None:
        self._service = service

    def read(self, body: bytes) -> Call:
        try:
            asked = parse(body, AnalyzeCommentRequest, bare_keys=True)
        except Refusal as refusal:
            raise invalid(f"Invalid JSON payload received: {refusal}") from None
        # Unlike Perspective we score "", which is a post; a missing text is a client's fault.
        if asked.comment is None or (text := asked.comment.text) is None:
            raise invalid("Comment must be non-empty.", "COMMENT_EMPTY")
        if (size := size_of(text)) > MAX_POST_BYTES:
            raise too_long(size)
        if not (attributes := asked.requested_attributes):
            raise invalid("Missing requested_attributes", "NO_REQUESTED_ATTRIBUTES")
        languages = [language for language in asked.languages or () if language] or ["en"]
        names = self._modelled(list(attributes), languages, bool(asked.drop_unsupported_attributes))
        thresholds = {name: attributes[name].score_threshold or 0 for name in names}
        return Call(text, thresholds, languages, bool(asked.span_annotations), asked.client_token)

    async def judge(self, calls: Sequence[Call]) -> list[list[Decision]]:
        return await self._service.judge(self._decide, [Post(call.text) for call in calls])

    def _decide(self, posts: list[Post]) -> list[list[Decision]]:
        found = decide(self._service.live.detector, posts)
        for decisions in filter(None, found):
            self._service.count(gravest(decisions))
        return found

    def _modelled(self, names: list[str], languages: list[str], drop: bool) -> list[str]:
        known = attributes_of(self._service.live.detector)
        if unknown := [name for name in names if name not in known]:
            offer = f"this model gives {', '.join(known)}"
            self._warn("attribute", [name for name in unknown if _ATTRIBUTE.fullmatch(name)], offer)
            if not drop:
                raise invalid(f"Unknown requested attribute: {unknown[0][:_LONGEST_ECHO]}")
        if foreign := [language for language in languages if not _ENGLISH.fullmatch(language)]:
            offer = "whyflag reads English (en)"
            self._warn("language", [code for code in foreign if _LANGUAGE.fullmatch(code)], offer)
            if not drop:
                listed = ",".join(foreign)[:_LONGEST_ECHO]
                raise invalid(
                    f"Attribute {names[0]} does not support request languages: {listed}",
                    "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
                )
            return []
        return [name for name in names if name in known]

    def _warn(self, kind: str, names: list[str], offer: str) -> None:
        self._service.metrics.unsupported.labels(kind).inc()
        asked = ", ".join(names[:10]) or "(name not shown)"
        self._service.log.warn(f"No score was given for the unsupported {kind} {asked}; {offer}")


def answer(call: Call, decisions: Sequence[Decision]) -> dict[str, Any]:
    if not decisions:
        raise invalid("The server's rules fit this comment in too many ways to be checked.")
    scores = {
        name: attribute_scores(name, call.text, decisions, least=least, spans=call.spans)
        for name, least in call.thresholds.items()
    }
    unreadable = all(UNREADABLE_SCRIPT in decision.warnings for decision in decisions)
    reply = {
        "attributeScores": {name: score for name, score in scores.items() if score},
        "languages": call.languages,
        "detectedLanguages": ["und" if unreadable else "en"],
    }
    return reply if call.token is None else {**reply, "clientToken": call.token}
