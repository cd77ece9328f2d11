"""Kennedy et al. (2020): hate-speech classifiers trained with and without the SOC penalty."""

from dataclasses import replace
from typing import Any

import numpy as np

from whyflag.corpora.corpus import read_corpus
from whyflag.corpora.examples import HARMLESS, HATE, Example
from whyflag.decision import NORMAL
from whyflag.metrics.classification import binary_scores
from whyflag.metrics.ranking import auroc, best_f1_threshold
from whyflag.models.classifier import Classifier, Floats
from whyflag.studies.audit.leaning import rank_terms, shortlist
from whyflag.studies.audit.term_lists import load_terms
from whyflag.studies.reproduction.kennedy_systems import (
    GAB,
    PAPERS_ROWS,
    PLAIN,
    SINGLE_STRENGTH,
    SOC_GRID,
    STORMFRONT,
    System,
)
from whyflag.studies.reproduction.kennedy_tables import tables
from whyflag.studies.reproduction.runs import Json, Options, Run, Workspace, quick_slice, sample

__all__ = ["runs", "tables"]

SEEDS = 3
DAVIDSON = "davidson2017"
WIKIPEDIA = "wikipedia_identifiers"
# The weight of a harmless post against a hateful one. Davidson has about Gab's share of hate.
HARMLESS_WEIGHT = {GAB: 0.1, STORMFRONT: 0.125, DAVIDSON: 0.1}
TERM_LIST = {GAB: "gab", STORMFRONT: "stormfront", DAVIDSON: "gab"}
RANKED_WORDS = 600
# The large models are slow, so they are scored on this many of the Wikipedia sentences.
FEWER_SENTENCES = 3000


def runs(options: Options) -> list[Run]:
    def run(part: str, system: System, *, seed: int = 0, cost: int = 90, **changes: Any) -> Run:
        corpus = changes.get("corpus", GAB)
        settings = {
            "corpus": corpus,
            **system._asdict(),
            "base": options.encoder,
            "terms": TERM_LIST[corpus],
            "sentences": None,
            "ranked": False,
            "seed": options.seed + seed,
            "quick": options.quick,
            **changes,
        }
        name = f"kennedy/{part}/{system.name}/{seed + 1}"
        return Run(name, train_and_score, settings, corpora=(corpus, WIKIPEDIA), cost=cost)

    if options.quick:
        return [run(GAB, system, ranked=system in (PLAIN, *SOC_GRID)) for system in PAPERS_ROWS]

    declared = []
    for corpus, systems in ((GAB, {*PAPERS_ROWS, *SOC_GRID}), (STORMFRONT, PAPERS_ROWS)):
        for system in sorted(systems):
            if system.model != PLAIN.model:
                declared.append(run(corpus, system, corpus=corpus, cost=15))
                continue
            for seed in range(SEEDS):
                ranked = corpus == GAB and seed == 0 and system in (PLAIN, *SOC_GRID)
                declared.append(run(corpus, system, seed=seed, corpus=corpus, ranked=ranked))
    soc = PLAIN._replace(method="soc", strength=SINGLE_STRENGTH)
    declared.append(run("dixon", soc, terms="dixon"))
    for system in (PLAIN, soc):
        declared += [
            run("large", system, base=options.large_encoder, sentences=FEWER_SENTENCES, cost=400),
            run("decoder", system, base=options.decoder, sentences=FEWER_SENTENCES, cost=250),
            run("twitter", system, corpus=DAVIDSON),
        ]
    return declared


def train_and_score(
    workspace: Workspace,
    name: str,
    *,
    corpus: str,
    model: str,
    method: str,
    strength: float,
    base: str,
    terms: str,
    sentences: int | None,
    ranked: bool,
    seed: int,
    quick: bool,
) -> Json:
    from whyflag.models.loading import load_model
    from whyflag.training.recipe import Debias, Recipe
    from whyflag.training.train import train

    examples, identifiers = quick_slice(_hate_or_not(corpus), quick=quick), load_terms(terms)
    recipe = Recipe.for_model(model, posts=sum(each.split == "train" for each in examples))
    recipe = replace(
        recipe,
        base=base,
        class_weights={"hate": 1.0, NORMAL: HARMLESS_WEIGHT[corpus]},
        debias=Debias(method=method, strength=strength, terms=identifiers) if method else None,
        schedule=replace(recipe.schedule, seed=seed, epochs=1 if quick else recipe.schedule.epochs),
    )
    folder = workspace.model(name)
    unseen = [each for each in examples if each.split != "test"]
    timing = train({corpus: unseen}, recipe, folder, overwrite=True)

    classifier = load_model(folder, threads=workspace.threads)
    harmless = quick_slice(_hate_or_not(WIKIPEDIA), quick=quick)
    results = score(classifier, examples, harmless, sentences=sentences)
    if ranked:
        words = RANKED_WORDS // 20 if quick else RANKED_WORDS
        results["terms"] = _ranked_terms(classifier, examples, identifiers, words)
    return results | {"base": base, "seconds_per_epoch": timing.seconds_per_epoch}


def score(
    classifier: Classifier,
    examples: list[Example],
    harmless: list[Example],
    *,
    sentences: int | None = None,
) -> Json:
    """The figures for `val` and `test`, at the threshold that gives the best F1 on `val`."""

    def harm(posts: list[Example]) -> Floats:
        return 1 - classifier.predict_proba([each.text for each in posts])[:, -1]

    results: Json = {}
    for split in ("val", "test"):
        posts = [each for each in examples if each.split == split]
        gold, scores = [HATE in each.votes for each in posts], harm(posts)
        threshold = results.setdefault("threshold", best_f1_threshold(gold, scores))
        neutral = sample([each for each in harmless if each.split == split], sentences, seed=0)
        found = binary_scores(gold, scores >= threshold)._asdict()
        results[split] = {
            **{key: float(value) for key, value in found.items()},
            "auroc": float(auroc(gold, scores)),
            "false_alarms": float(np.mean(harm(neutral) >= threshold)),
            "posts": len(posts),
            "sentences": len(neutral),
        }
    return results


def _ranked_terms(
    classifier: Classifier, examples: list[Example], identifiers: tuple[str, ...], words: int
) -> list[Json]:
    """The labels choose the words, and no model does, so separate runs rank the same ones."""
    held_out = [each for each in examples if each.split != "train"]
    labels = np.array([HATE in each.votes for each in held_out], dtype=float)
    listed = shortlist([each.text for each in held_out], [labels], identifiers, words=words)
    return rank_terms(classifier, listed, identifiers)


def _hate_or_not(corpus: str) -> list[Example]:
    """The paper's task: what is only offensive counts as harmless."""
    return [
        Example(each.post.text, {HATE if each.label == "hate" else HARMLESS: 1}, each.split)
        for each in read_corpus(corpus)
    ]
