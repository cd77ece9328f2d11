"""The runs that the studies have in common: training a model, and scoring one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from whyflag.corpora.corpus import LabelledPost, read_corpus, read_examples
from whyflag.corpora.examples import Example
from whyflag.corpora.public.hatexplain_groups import GroupTask
from whyflag.models.folder import MULTITASK
from whyflag.studies.evaluation import Settings, System, evaluate
from whyflag.studies.evaluation.settings import TOP_WORDS
from whyflag.studies.reproduction.runs import Json, Options, Run, Workspace, quick_slice
from whyflag.syntax.cache import CachedParser
from whyflag.syntax.parser import UDParser
from whyflag.training.recipe import ON_WORD_VECTORS, SUPERVISED_ATTENTION, Augmentation, Recipe
from whyflag.training.schedule import Schedule

# LIME reads each post a hundred times, which takes the large encoder ten minutes on all of them.
LARGE_LIME_POSTS = 250
QUICK_EXPLAINED = 20
# A recipe's defaults depend on the corpus's size, and these corpora have about this many posts.
_POSTS = 15_000
# The multitask model's settings, chosen on HateXplain's validation posts.
_SMALL_SCHEDULE = Schedule(epochs=3, learning_rate=2e-4)
_LARGE_SCHEDULE = Schedule(epochs=2, learning_rate=4e-5)
_AUGMENTATION = Augmentation(delete_evidence=0.4, keep_evidence=0.3, firm_evidence=True)


def make_recipe(
    kind: str, options: Options, *, large: bool = False, supervised: bool = False
) -> Recipe:
    """Mostly the defaults of `whyflag train`, but never from a base that has seen abuse."""
    recipe = Recipe.for_model(kind, posts=_POSTS)
    if kind == MULTITASK:
        schedule = _LARGE_SCHEDULE if large else _SMALL_SCHEDULE
        # Nearly every harmful post has a rationale, so none need be probed.
        recipe = replace(recipe, schedule=schedule, augmentation=_AUGMENTATION, probes_per_batch=0)
    schedule = replace(recipe.schedule, seed=options.seed)
    return replace(
        recipe,
        base=options.large_encoder if large else options.encoder,
        vectors=Path(options.vectors) if options.vectors and kind in ON_WORD_VECTORS else None,
        attention_weight=SUPERVISED_ATTENTION[kind] if supervised else 0,
        schedule=replace(schedule, epochs=1) if options.quick else schedule,
    )


def training_run(
    name: str, task: GroupTask, recipe: Recipe, options: Options, *, large: bool = False
) -> Run:
    """Trains on HateXplain."""
    settings = {"task": task, "recipe": recipe, "seed": options.seed, "quick": options.quick}
    return Run(name, _train, settings, corpora=("hatexplain",), cost=200 if large else 80)


def _train(
    workspace: Workspace, name: str, *, task: GroupTask, recipe: Recipe, seed: int, quick: bool
) -> Json:
    examples = quick_slice(read_examples("hatexplain", task=task), quick=quick)
    return train_model({"hatexplain": examples}, recipe, workspace.model(name))


def train_model(corpora: Mapping[str, Sequence[Example]], recipe: Recipe, folder: Path) -> Json:
    from whyflag.training.train import train  # Only the runs that train wait for torch.

    folder.parent.mkdir(parents=True, exist_ok=True)
    timing = train(corpora, recipe, folder, overwrite=True)
    posts = sum(example.split == "train" for each in corpora.values() for example in each)
    return {"posts": posts, "seconds_per_epoch": timing.seconds_per_epoch}


def corpus_parser(workspace: Workspace) -> CachedParser:
    return CachedParser(UDParser(threads=workspace.threads))


def scoring_run(
    name: str,
    trained: Run,
    task: GroupTask,
    options: Options,
    *,
    method: str | None,
    split: str = "test",
    large: bool = False,
) -> Run:
    """Scores a model on HateXplain, and the explanations of `method` if one is given."""
    most = LARGE_LIME_POSTS if large and method == "lime" else None
    settings = {
        "model": trained.name,
        "task": task,
        "method": method,
        "split": split,
        "most_explained": QUICK_EXPLAINED if options.quick else most,
        "seed": options.seed,
        "quick": options.quick,
    }
    cost = (80 if method == "lime" else 10) * (2 if large else 1)
    return Run(name, _score, settings, (trained.name,), ("hatexplain",), cost)


def _score(
    workspace: Workspace,
    name: str,
    *,
    model: str,
    task: GroupTask,
    method: str | None,
    split: str,
    most_explained: int | None,
    seed: int,
    quick: bool,
) -> Json:
    posts = quick_slice(read_corpus("hatexplain", task=task), quick=quick)
    five = System(workspace.model(model), method=method, words=TOP_WORDS)
    if method == "lime":
        # The paper's placeholder for a masked word is several pieces long, so deleting the word
        # is several times faster.
        five = replace(five, method="lime-hatexplain", options={"mask": ""})
    systems = {"five": five}
    if method == "model":
        systems["own"] = replace(five, words="own")
    settings = Settings(
        seed=seed,
        aopc=False,
        false_alarms=False,
        explain=method is not None,
        most_explained=most_explained or len(posts),
        threads=workspace.threads,
    )
    return under_both_conventions(systems, posts, settings, split=split)


def under_both_conventions(
    systems: Mapping[str, System],
    posts: Sequence[LabelledPost],
    settings: Settings,
    *,
    split: str = "test",
) -> Json:
    """`{convention: {system: result}}`, from one set of explanations."""
    named = [replace(system, name=name) for name, system in systems.items()]
    equal = evaluate(named, posts, split=split, settings=settings)
    return {
        "equal": dict(zip(systems, equal.results, strict=True)),
        "published": dict(zip(systems, equal.under("published").results, strict=True)),
    }
