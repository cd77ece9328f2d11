"""Chooses the judge that gets the most out of a model."""

from whyflag.judging.verdict import ModelJudge, MultitaskJudge
from whyflag.models.classifier import Model
from whyflag.models.encoder import EncoderClassifier
from whyflag.models.folder import MULTITASK


def judge_for(model: Model, *, threshold: float | None = None) -> ModelJudge:
    if isinstance(model, EncoderClassifier) and model.manifest.network == MULTITASK:
        return MultitaskJudge(model, threshold=threshold)
    return ModelJudge(model, threshold=threshold)
