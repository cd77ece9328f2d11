"""The words that a model knows, which tell a disguise from an unusual word."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

# Every listed name is read as this one, so no verdict can depend on where a name comes from.
ANY_NAME = "alex"


class Lexicon:
    def __init__(
        self,
        words: Iterable[str] = (),
        *,
        abusive: Iterable[str] = (),
        names: Iterable[str] = (),
        readings: Mapping[str, str] | None = None,
    ) -> None:
        """`words` come commonest first. `readings` spell out contractions and emoji names."""
        self.abusive = frozenset(abusive)
        self.names = frozenset(names)
        self.readings = dict(readings or {})
        known = dict.fromkeys([*words, *sorted({*self.abusive, *self.names, *self.readings})])
        self.ranks = {word: rank for rank, word in enumerate(known, start=1)}

    def __contains__(self, word: str) -> bool:
        return word in self.ranks

    def is_among(self, word: str, commonest: int) -> bool:
        return self.ranks.get(word, commonest + 1) <= commonest

    def likeliest(self, candidates: Iterable[str]) -> str | None:
        """The known word that a disguise most likely hides: an abusive one, else the commonest."""
        known = (word for word in candidates if word in self.ranks)
        return min(known, key=lambda w: (w not in self.abusive, self.ranks[w]), default=None)

    def reading(self, word: str) -> str:
        """What the model is given for a plainly spelled word."""
        return ANY_NAME if word in self.names else self.readings.get(word, word)

    def extended(self, other: Self) -> Self:
        """This lexicon with the other's words after its own."""
        return type(self)(
            [*self.ranks, *other.ranks],
            abusive=self.abusive | other.abusive,
            names=self.names | other.names,
            readings=self.readings | other.readings,
        )

    def save(self, path: Path) -> None:
        content = {
            "words": list(self.ranks),
            "abusive": sorted(self.abusive),
            "names": sorted(self.names),
            "readings": self.readings,
        }
        path.write_text(json.dumps(content, separators=(",", ":")), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_text(encoding="utf-8")))
