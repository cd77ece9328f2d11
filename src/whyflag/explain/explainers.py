"""Makes an explainer from a method's name, for any classifier."""

from pathlib import Path
from typing import Any, cast

from whyflag.detector import Detector
from whyflag.errors import InputError
from whyflag.explain.explanation import DEFAULT_BUDGET, Explainer
from whyflag.explain.lime import HateXplainLime, Lime
from whyflag.explain.masked import Occlusion
from whyflag.explain.masking import BATCH_SIZE, MaskingEngine
from whyflag.explain.methods import METHODS, method_named
from whyflag.explain.own import OwnScores
from whyflag.explain.sampled import EFFORT
from whyflag.explain.sampler import Sampler
from whyflag.explain.shapley import Shapley
from whyflag.explain.soc import WINDOW, Soc
from whyflag.models.classifier import Classifier, Model, OwnMethod

__all__ = ["METHODS", "default_method", "explainer"]

_SAMPLED = {kind.method: kind for kind in (Lime, HateXplainLime, Shapley)}


def explainer(
    method: str | None,
    detector: Classifier,
    *,
    seed: int = 0,
    samples: int | None = None,
    effort: float = EFFORT,
    budget: int = DEFAULT_BUDGET,
    batch_size: int = BATCH_SIZE,
    sampler: Sampler | str | Path = "default",
    window: int = WINDOW,
    rule_words: str = "rule",
    **options: Any,
) -> Explainer:
    """An explainer for a `Detector` or any `Classifier`. None takes `default_method`.

    `samples` are those of LIME, Shapley and SOC, and the steps of integrated gradients.
    `effort=1` makes LIME and Shapley score all their samples, and not stop sooner.
    `budget` is the most characters that the model may read for one post.
    A method ignores the named options that it has no use for; `options` go to its class.
    Give several explainers one `MaskingEngine` as their `detector`, and they share its scores.
    """
    if isinstance(detector, MaskingEngine):
        engine, detector = detector, detector.classifier
    else:
        engine = MaskingEngine(detector, batch_size=batch_size)
    method = default_method(detector) if method is None else method_named(method)
    options["budget"] = budget
    if method == "occlusion":
        return Occlusion(engine, **options)
    if method in _SAMPLED:
        return _SAMPLED[method](engine, seed=seed, samples=samples, effort=effort, **options)
    if method == "soc":
        loaded = sampler if isinstance(sampler, Sampler) else Sampler.load(sampler)
        return Soc(engine, seed=seed, samples=samples, sampler=loaded, window=window, **options)
    if method == "rules":
        from whyflag.explain.rule_matches import RuleMatches

        return RuleMatches(engine, rule_words=rule_words, **options)
    model = _model_of(detector)
    if method == "gradients":
        from whyflag.explain.gradients import IntegratedGradients

        return IntegratedGradients(engine, model, steps=samples, **options)
    own: tuple[OwnMethod, ...] = getattr(model, "own_methods", ())
    if method not in own:
        raise InputError(
            f"{getattr(detector, 'name', 'this classifier')} has no "
            f"{'attention' if method == 'attention' else 'word scores of its own'}; "
            f"use {', '.join([*own, 'occlusion', 'lime', 'shapley', 'soc'])}"
        )
    return OwnScores(engine, cast(Model, model), method, **options)


def default_method(detector: Classifier) -> str:
    """The best cheap method. Attention is never it, since it is the same for every class."""
    if isinstance(detector, Detector) and detector.rules:
        # A model's own scores know nothing of the rules that may have overruled it.
        return "occlusion" if detector.has_model else "rules"
    return "model" if "model" in getattr(_model_of(detector), "own_methods", ()) else "occlusion"


def _model_of(detector: Classifier) -> Classifier:
    return detector.model if isinstance(detector, Detector) and detector.has_model else detector
