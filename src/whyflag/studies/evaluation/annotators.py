"""How well each of HateXplain's annotators agrees with their union: what people reach."""

import numpy as np

from whyflag.corpora.corpus import in_split, label_hatexplain
from whyflag.corpora.public.hatexplain import read_hatexplain
from whyflag.corpora.public.hatexplain_groups import GroupTask
from whyflag.decision import NORMAL
from whyflag.metrics.plausibility import merged_spans
from whyflag.studies.evaluation.figures import Json, measured
from whyflag.studies.evaluation.settings import EQUAL, Settings
from whyflag.studies.evaluation.words import overlap_figures

ANNOTATORS = 3


def annotator_agreement(
    task: GroupTask, split: str = "all", settings: Settings | None = None
) -> dict[str, Json]:
    """The first, second and third mask of the task's harmful posts, each scored as a system.

    Many posts have only two masks. The published convention takes the third as empty there; on an
    equal footing those posts do not count for it.
    """
    settings = settings or Settings()
    equal, posts = settings.convention == EQUAL, list(read_hatexplain())
    labelled = in_split(list(label_hatexplain(posts, task)), split)
    harmful = {each.post.id for each in labelled if each.label != NORMAL}
    masks = [
        np.array(post.masks, dtype=bool) for post in posts if post.id in harmful and post.masks
    ]
    found = {}
    for place in range(ANNOTATORS):
        kept = [each for each in masks if place < len(each) or not equal]
        marked = [merged_spans(each[place]) if place < len(each) else [] for each in kept]
        figures = overlap_figures(marked, [each.max(axis=0) for each in kept], equal=equal)
        found[f"annotator{place + 1}"] = measured(figures, len(kept), settings)
    return found
