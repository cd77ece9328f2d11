"""The rows of the Kennedy study: which classifier, debiased how and how strongly."""

from typing import NamedTuple

GAB, STORMFRONT = "ghc", "stormfront"
# The values of α that are tried on Gab. The paper has the last two.
STRENGTHS = (0.001, 0.01, 0.03, 0.1, 1.0)
# The α of the single runs, which do not wait for the grid. The tables say if it is not the best.
SINGLE_STRENGTH = 0.01

_METHODS = {"remove": "words removed", "occlusion": "occlusion", "soc": "SOC"}


class System(NamedTuple):
    model: str
    method: str = ""
    strength: float = 0.0

    @property
    def name(self) -> str:
        model = "" if self.model == "encoder" else self.model
        strength = f"{self.strength:g}" if self.strength else ""
        return "-".join(filter(None, [model, self.method, strength])) or "plain"

    @property
    def title(self) -> str:
        model = "Encoder" if self.model == "encoder" else "Bag of words"
        strength = f"α = {self.strength:g}" if self.strength else ""
        return ", ".join(filter(None, [model, _METHODS.get(self.method), strength]))


PLAIN = System("encoder")
SOC_GRID = tuple(System("encoder", "soc", strength) for strength in STRENGTHS)
PAPERS_ROWS = (
    System("bag-of-words"),
    PLAIN,
    System("bag-of-words", "remove"),
    System("encoder", "remove"),
    System("encoder", "occlusion", 0.1),
    System("encoder", "soc", 0.1),
    System("encoder", "soc", 1.0),
)
