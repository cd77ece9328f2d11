"""Fits logistic regression or a random forest on a bag of words, and stores it as plain arrays."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from tokenizers import Tokenizer

from whyflag.corpora.examples import Example, classes_to_learn
from whyflag.errors import InputError
from whyflag.models.classical import LEAF, BagOfWords, RandomForest
from whyflag.models.features import Features
from whyflag.models.folder import ARRAYS, DEFAULT, TOKENIZER, find_model
from whyflag.models.scripts import main_scripts
from whyflag.training.classical.fitting import Labelled, finish, softmax_form

logger = logging.getLogger(__name__)

KINDS = {BagOfWords.kind: "Logistic regression", RandomForest.kind: "A random forest"}
TREES = 100
LEAST_SHARE_OF_A_SCRIPT = 0.05


def train_classical(
    examples: Sequence[Example],
    folder: Path,
    *,
    kind: str = BagOfWords.kind,
    class_weights: Mapping[str, float] | None = None,
    removed_terms: Sequence[str] = (),
    seed: int = 0,
    name: str | None = None,
) -> None:
    """Fit on the `train` split, choose the threshold on `val`, and fill the empty `folder`.

    Without `class_weights` every class weighs the same in all; with them, a class left out has 1.
    `removed_terms` are deleted from every post, in training and whenever the model runs.
    """
    training = Labelled.of(examples, "train")
    labels = classes_to_learn(training.labels, "training")
    estimator = new_estimator(kind, _weights_by_place(class_weights, labels), seed)
    # The embedded model's word pieces are BERT's, which Kennedy et al. used.
    tokenizer = Tokenizer.from_file(str(find_model(DEFAULT) / TOKENIZER))
    features = Features.collect(training.texts, tokenizer, removed_terms)
    if not features.vocabulary:
        raise InputError("the training posts hold no words to learn from; check the text column")
    logger.info(f"fitting {len(training.texts):,} posts and {len(features.vocabulary):,} features")
    estimator.fit(as_matrix(features, training.texts), list(map(labels.index, training.labels)))

    features.save(folder)
    arrays = _linear_arrays(estimator) if kind == BagOfWords.kind else _forest_arrays(estimator)
    np.savez_compressed(folder / ARRAYS, allow_pickle=False, **arrays)
    fields = {
        "name": name or folder.resolve().name,
        "labels": labels,
        "scripts": main_scripts(training.texts, least_share=LEAST_SHARE_OF_A_SCRIPT),
        "removed_terms": list(removed_terms),
    }
    summary = (
        f"{KINDS[kind]} on the presence of {len(features.vocabulary):,} word pieces, trained by "
        f"whyflag on {len(training.texts):,} posts (class weights: "
        f"{dict(class_weights) if class_weights else 'balanced'}, seed: {seed})."
    )
    if removed_terms:
        summary += f" The {len(removed_terms)} terms in its manifest are deleted from every post."
    finish(folder, kind, fields, Labelled.of(examples, "val"), summary=summary)


def new_estimator(kind: str, class_weight: Mapping[int, float] | str, seed: int) -> Any:
    if kind == BagOfWords.kind:
        return LogisticRegression(C=1.0, class_weight=class_weight, max_iter=1000)
    if kind == RandomForest.kind:
        return RandomForestClassifier(
            TREES, class_weight=class_weight, random_state=seed % 2**32, n_jobs=-1
        )
    raise InputError(f"there is no classical model {kind!r}; choose {' or '.join(KINDS)}")


def as_matrix(features: Features, texts: Sequence[str]) -> csr_matrix:
    rows = [features.present(text) for text in texts]
    columns = [column for row in rows for column in row]
    starts = np.cumsum([0, *map(len, rows)])
    return csr_matrix(
        (np.ones(len(columns)), columns, starts), shape=(len(texts), len(features.vocabulary))
    )


def _weights_by_place(
    weights: Mapping[str, float] | None, labels: Sequence[str]
) -> dict[int, float] | str:
    if weights is None:
        return "balanced"
    for label, weight in weights.items():
        if label not in labels or not 0 < weight < np.inf:
            raise InputError(
                f"the class weight {label}={weight} cannot be used; give a number above 0 "
                f"for any of: {', '.join(labels)}"
            )
    return {at: weights.get(label, 1.0) for at, label in enumerate(labels)}


def _linear_arrays(regression: LogisticRegression) -> dict[str, Any]:
    weights, bias = softmax_form(regression)
    return {"weights": weights, "bias": bias}


def _forest_arrays(forest: RandomForestClassifier) -> dict[str, Any]:
    """scikit-learn numbers nodes depth first, so the child for "absent" follows its parent."""
    trees = [estimator.tree_ for estimator in forest.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    if_present = (tree.children_right + root for tree, root in zip(trees, roots, strict=True))
    return {
        "roots": roots,
        "features": np.concatenate([tree.feature.clip(min=LEAF) for tree in trees], dtype=np.int32),
        "if_present": np.concatenate(list(if_present), dtype=np.int32),
        "shares": np.concatenate([tree.value[:, 0] for tree in trees]),
    }
