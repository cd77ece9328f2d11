"""One classifier for each harmful class, as in HASOC's fine-grained task."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from whyflag.decision import NORMAL
from whyflag.models.classifier import Floats, Model, OwnMethod, WordScores
from whyflag.models.folder import MANIFEST, MEMBERS, StoredModel, reading
from whyflag.models.loading import load_model
from whyflag.models.scripts import scripts_of

GATE = "gate"


class PerClass(StoredModel):
    """A post is as harmful as the gate says, or without one, as its surest member says.

    The members share that probability out, so a flagged post takes the most probable class.
    """

    kind = "per-class"

    def __init__(self, folder: Path, *, threads: int | None = None) -> None:
        super().__init__(folder)
        with reading(folder / MANIFEST):
            gated = self._manifest["gate"]
        self.members: dict[str, Model] = {
            label: load_model(folder / MEMBERS / str(at), threads=threads)
            for at, label in enumerate(self.labels[:-1])
        }
        self.gate = load_model(folder / MEMBERS / GATE, threads=threads) if gated else None
        self.scripts = scripts_of(self.gate or self.members[self.labels[0]])
        first, *others = (member.own_methods for member in self.members.values())
        self.own_methods: tuple[OwnMethod, ...] = tuple(
            method for method in first if all(method in methods for methods in others)
        )

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        votes = self._votes(texts)
        harm = 1 - self.gate.predict_proba(texts)[:, -1] if self.gate else votes.max(axis=1)
        votes += 1e-12  # members that all rule a post out share it evenly
        return np.column_stack([votes * (harm / votes.sum(axis=1))[:, None], 1 - harm])

    def own_scores(
        self, texts: Sequence[str], labels: Sequence[str], method: OwnMethod
    ) -> list[WordScores]:
        """Those of the class's member; for `normal`, of the member that is nearest to flagging."""
        found = []
        for text, label in zip(texts, labels, strict=True):
            if label == NORMAL:
                member = self.members[self.labels[self._votes([text]).argmax()]]
                found += member.own_scores([text], [NORMAL], method)
            else:
                member = self.members[label]
                found += member.own_scores([text], member.labels[:1], method)
        return found

    def _votes(self, texts: Sequence[str]) -> Floats:
        return np.column_stack([1 - m.predict_proba(texts)[:, -1] for m in self.members.values()])
