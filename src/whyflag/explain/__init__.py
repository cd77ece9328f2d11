"""Explains any classifier: an attribution for each word, for a named class."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from whyflag.explain.explainers import default_method, explainer
    from whyflag.explain.explanation import Cost, Explainer, Explanation
    from whyflag.explain.hierarchy import Hierarchy, hierarchies
    from whyflag.explain.masking import MaskingEngine
    from whyflag.explain.methods import METHODS
    from whyflag.explain.sampler import Sampler
    from whyflag.explain.soc import soc_scores
    from whyflag.explain.words import spaced_spans, word_spans

__all__ = [
    "METHODS",
    "Cost",
    "Explainer",
    "Explanation",
    "Hierarchy",
    "MaskingEngine",
    "Sampler",
    "default_method",
    "explainer",
    "hierarchies",
    "soc_scores",
    "spaced_spans",
    "word_spans",
]
_HOMES = ("methods", "words", "masking", "explanation", "sampler", "soc", "hierarchy", "explainers")


def __getattr__(name: str) -> Any:
    # Loaded on first use: the detector imports the engine, and `explainer` imports the detector.
    if name in __all__:
        for home in _HOMES:
            if hasattr(module := import_module(f"{__name__}.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
