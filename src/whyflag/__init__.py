"""Finds hate speech and says why: which words, against which group, by which rule."""

from typing import TYPE_CHECKING

from whyflag.decision import Decision, Evidence
from whyflag.errors import WhyflagError

if TYPE_CHECKING:
    from whyflag.detector import Detector

__version__ = "0.2.0"
__all__ = ["Decision", "Detector", "Evidence", "WhyflagError"]


def __getattr__(name: str) -> object:
    # The detector brings in numpy and onnxruntime, which `whyflag --help` should not wait for.
    if name == "Detector":
        from whyflag.detector import Detector

        return Detector
    raise AttributeError(f"module 'whyflag' has no attribute {name!r}")
