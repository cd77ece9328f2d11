"""The tasks of the thesis's study, and the systems that are run on each."""

from itertools import product

from whyflag.corpora.public.hatexplain_groups import PURITY, VOTING, GroupTask
from whyflag.corpora.public.hatexplain_statistics import THESIS_TABLES
from whyflag.studies.reproduction.hatexplain import THESIS_TARGETS

# With the thesis's two, HateXplain's ten largest groups.
_LATER_TARGETS = ("african", "arab", "asian", "caucasian", "hispanic", "islam", "jewish", "refugee")
TARGETS = (*THESIS_TARGETS, *_LATER_TARGETS)

CHAPTER_4 = [GroupTask(target=t, voting=v) for t, v in product(THESIS_TARGETS, VOTING)]
OTHER_PURITIES = [
    GroupTask(target=target, voting=voting, purity=purity)
    for target, voting, purity in product(THESIS_TARGETS, VOTING, PURITY)
    if purity != "all"
]
OTHER_TARGETS = [GroupTask(target=t, voting=v) for t, v in product(_LATER_TARGETS, VOTING)]
GRID = [*CHAPTER_4, *OTHER_PURITIES, *OTHER_TARGETS]

# Tables 4.1 to 4.7 have the targets and purity filters of Tables 3.3 to 3.9.
ANNOTATOR_DATASETS = list(THESIS_TABLES.values())
RULE_WORDS = {"first": "its first match", "all": "all its matches", "named": "its named nodes"}


def networks(task: GroupTask) -> list[str]:
    """Keys of `hatexplain.NETWORKS`."""
    if task not in CHAPTER_4:
        return ["multitask-small"]
    large = ["bert-hatexplain-large"] if task == CHAPTER_4[0] else []
    ours = (
        ["multitask-small", "multitask-large"] if task.voting == "majority" else ["multitask-small"]
    )
    return [*large, "bert-hatexplain-small", "birnn-hatexplain", "cnn-gru", *ours]
