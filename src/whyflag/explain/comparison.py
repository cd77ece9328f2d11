"""Posts explained by one or several methods, as the command line and the page show them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from whyflag.corpora.rows import BadRow, Row
from whyflag.decision import SCORE_DIGITS
from whyflag.errors import InputError, each_or_error
from whyflag.explain.explanation import Explainer, Explanation, scored_span
from whyflag.explain.hierarchy import Hierarchy, hierarchies
from whyflag.explain.masking import JOBS_TOGETHER
from whyflag.explain.soc import Soc
from whyflag.text.post import Post, Span
from whyflag.text.terms import Terms


@dataclass(frozen=True, slots=True)
class Explained:
    """One post's explanations, all of the same label and the same words."""

    post: Post
    model: str
    scores: Mapping[str, float]
    explanations: Sequence[Explanation]
    hierarchy: Hierarchy | None = None
    phrases: Mapping[Span, float] | None = None

    @property
    def label(self) -> str:
        return self.explanations[0].label

    def to_dict(self) -> dict[str, Any]:
        """One method's keys stand at the top; those of several stand in `explanations`."""
        records = []
        for explanation in self.explanations:
            record = explanation.to_dict()
            if explanation.method == Soc.method and self.hierarchy:
                record = self.hierarchy.to_dict()
            if explanation.method == Soc.method and self.phrases is not None:
                record["phrases"] = [scored_span(self.post.text, *p) for p in self.phrases.items()]
            records.append(record)
        scores = {label: round(score, SCORE_DIGITS) for label, score in self.scores.items()}
        head = {"id": self.post.id, "label": self.label, "scores": scores, "model": self.model}
        return head | (records[0] if len(records) == 1 else {"explanations": records})


class Comparison:
    """Runs explainers of one classifier side by side. `hierarchy` and `phrases` need SOC."""

    def __init__(
        self,
        explainers: Sequence[Explainer],
        *,
        label: str | None = None,
        hierarchy: bool = False,
        phrases: Sequence[str] = (),
    ) -> None:
        self._explainers, self._engine = explainers, explainers[0].engine
        self._label = None if label is None else self._class_named(label)
        self._hierarchy = hierarchy
        # Each alone, so that a phrase and a part of it both get a score.
        self._phrases = [Terms([phrase]) for phrase in phrases]
        if (hierarchy or phrases) and not any(isinstance(each, Soc) for each in explainers):
            raise InputError("only soc scores phrases; add it to the methods")

    def of_posts(self, posts: Sequence[Post]) -> list[Explained]:
        texts = [post.text for post in posts]
        # Refuse before any method has run.
        for explainer in self._explainers:
            explainer.questions(texts, labels=[self._engine.harmless] * len(texts))
        labels = [self._label] * len(texts) if self._label else self._engine.predicted_labels(texts)
        words = [self._explainers[0].words_of(text) for text in texts]
        trees: Sequence[Hierarchy | None] = [None] * len(texts)
        phrases: Sequence[Mapping[Span, float] | None] = [None] * len(texts)
        for soc in (each for each in self._explainers if isinstance(each, Soc)):
            if self._hierarchy:
                trees = hierarchies(soc, texts, labels=labels, words=words)
            if self._phrases:
                phrases = self._scored_phrases(soc, texts, labels)
        by_method = [each.explain(texts, labels=labels, words=words) for each in self._explainers]
        name = getattr(self._engine.classifier, "name", "")
        scores = [
            dict(zip(self._engine.labels, row, strict=True))
            for row in self._engine.predict_proba(texts).tolist()
        ]
        return [
            Explained(post, name, scores[at], [e[at] for e in by_method], trees[at], phrases[at])
            for at, post in enumerate(posts)
        ]

    def of_rows(self, rows: Iterable[Row | BadRow]) -> Iterator[Explained | BadRow]:
        """Lazily and in order. A row that cannot be explained gives its error, and no stop."""
        remaining, size = iter(rows), 1
        while chunk := list(islice(remaining, size)):
            posts = [row.post for row in chunk if isinstance(row, Row)]
            found = iter(each_or_error(self.of_posts, posts))
            for row in chunk:
                if not isinstance(row, Row):
                    yield row
                elif isinstance(result := next(found), InputError):
                    yield BadRow(row.post.id or "", row.place, str(result))
                else:
                    yield result
            size = min(2 * size, JOBS_TOGETHER)

    def _class_named(self, label: str) -> str:
        """In any case, as a person types it."""
        labels = self._engine.labels
        spellings = {each.casefold(): each for each in labels}
        meant = label if label in labels else spellings.get(label.strip().casefold(), label)
        return labels[self._engine.column(meant)]

    def _scored_phrases(
        self, soc: Soc, texts: Sequence[str], labels: Sequence[str]
    ) -> list[dict[Span, float]]:
        spans = [
            sorted({span for phrase in self._phrases for _, span in phrase.in_text(text)})
            for text in texts
        ]
        scores = soc.score_phrases(texts, spans, labels=labels)
        return [dict(zip(a, b.tolist(), strict=True)) for a, b in zip(spans, scores, strict=True)]
