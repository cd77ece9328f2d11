"""One group's head of a multitask model, as a model of two classes."""

from collections.abc import Sequence

import numpy as np

from whyflag.decision import NORMAL
from whyflag.errors import ModelError
from whyflag.models.classifier import Floats, OwnMethod, WordScores
from whyflag.models.encoder import EncoderClassifier, Prediction
from whyflag.text.reading import Kind


class GroupClassifier:
    """Its classes are `target`, spelled as given, and `normal`."""

    def __init__(self, network: EncoderClassifier, target: str, threshold: float = 0.5) -> None:
        groups = [group.casefold() for group in network.manifest.groups]
        if target.casefold() not in groups:
            raise ModelError(
                f"{network.name} has no head for the group {target!r}; its groups are: "
                f"{', '.join(network.manifest.groups) or 'none'}"
            )
        self.network = network
        self.labels = (target, NORMAL)
        self.name = f"{network.name}, {target}"
        self.threshold = threshold
        self.own_methods = network.own_methods
        self.scripts = network.manifest.scripts
        self.head = groups.index(target.casefold())

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        attacked = np.array(
            [
                # A post without words has no windows, and so no group scores.
                found.group_scores()[self.head] if _has_words(found) else 0.0
                for found in self.network.predict(texts)
            ]
        )
        return np.column_stack([attacked, 1 - attacked])

    def own_scores(
        self, texts: Sequence[str], labels: Sequence[str], method: OwnMethod
    ) -> list[WordScores]:
        """The network has one score a word, whichever group is attacked."""
        harmful = self.network.labels[0]
        return self.network.own_scores(
            texts, [NORMAL if label == NORMAL else harmful for label in labels], method
        )


def _has_words(prediction: Prediction) -> bool:
    return any(word.kind is not Kind.MARK for word in prediction.words)
