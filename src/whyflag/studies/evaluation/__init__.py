"""Scores systems on a corpus: their labels, and their explanations."""

from whyflag.studies.evaluation.settings import Settings, System
from whyflag.studies.evaluation.study import Evaluation, evaluate

__all__ = ["Evaluation", "Settings", "System", "evaluate"]
