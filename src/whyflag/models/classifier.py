"""What every model offers, whatever its kind."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Classifier(Protocol):
    @property
    def labels(self) -> tuple[str, ...]:
        """The class names, gravest first. The last is `normal`."""

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        """A row of class probabilities for each text."""
