"""Chooses the judge that gets the most out of a model."""

from typing import TYPE_CHECKING, cast

from whyflag.judging.verdict import ModelJudge, MultitaskJudge
from whyflag.models.classifier import Model
from whyflag.models.encoder import EncoderClassifier
from whyflag.models.folder import ENSEMBLE, MULTITASK

if TYPE_CHECKING:
    from whyflag.models.ensemble import Ensemble

# A vote may flag what its base model alone would pass, and the base must then give its words.
ANY_HARM = 1e-12


def judge_for(model: Model, *, threshold: float | None = None) -> ModelJudge:
    if isinstance(model, EncoderClassifier) and model.manifest.network == MULTITASK:
        return MultitaskJudge(model, threshold=threshold)
    if getattr(model, "kind", None) == ENSEMBLE:
        # Other models should not wait for the rule language to load.
        from whyflag.judging.ensemble import EnsembleJudge

        ensemble = cast("Ensemble", model)
        return EnsembleJudge(ensemble, judge_for(ensemble.base, threshold=ANY_HARM), threshold)
    return ModelJudge(model, threshold=threshold)
