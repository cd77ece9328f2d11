"""The decision: the same object in Python and in JSON."""

from dataclasses import dataclass, field
from typing import Any

NORMAL = "normal"
UNREADABLE_SCRIPT = "unreadable_script"
SCORE_DIGITS = 4


@dataclass(frozen=True, slots=True)
class Evidence:
    """Whole words that a decision rests on. `text` equals `post[start:end]`."""

    start: int
    end: int
    text: str
    score: float
    source: str = "model"

    def to_dict(self) -> dict[str, Any]:
        return {
            "start": self.start,
            "end": self.end,
            "text": self.text,
            "score": self.score,
            "source": self.source,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    """What whyflag found in one post, and why."""

    id: str | None = None
    label: str
    scores: dict[str, float]
    targets: list[str] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    reason: str
    model: str
    model_scores: dict[str, float] | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def flagged(self) -> bool:
        return self.label != NORMAL

    def to_dict(self) -> dict[str, Any]:
        """The JSON form. `model_scores` and `warnings` appear only when they say something."""
        record = {
            "id": self.id,
            "label": self.label,
            "flagged": self.flagged,
            "scores": self.scores,
            "targets": self.targets,
            "evidence": [span.to_dict() for span in self.evidence],
            "rules": self.rules,
            "reason": self.reason,
            "model": self.model,
        }
        if self.model_scores is not None:
            record["model_scores"] = self.model_scores
        if self.warnings:
            record["warnings"] = self.warnings
        return record
