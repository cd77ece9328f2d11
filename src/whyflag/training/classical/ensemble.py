"""Writes the folder of an ensemble: a copy of a model, its rule files and how they are joined."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from whyflag.corpora.examples import Example, classes_to_learn
from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.models.ensemble import BASE, Ensemble, Method, Voters
from whyflag.models.folder import MEMBERS, RULES
from whyflag.models.loading import copy_model
from whyflag.rules.finder import RuleFinder
from whyflag.text.post import Post
from whyflag.training.classical.fitting import Labelled, finish, softmax_form


def write_ensemble(
    base: str | Path,
    rules: Sequence[str | Path],
    examples: Sequence[Example],
    folder: Path,
    *,
    method: Method = "union",
    name: str | None = None,
) -> None:
    """Fill the empty `folder`. A vote is fitted on the `val` split of `examples`.

    Neither `base` nor the rules should have learned from those posts, or the vote will trust
    them too much. A union keeps the base's threshold, and needs no examples.
    """
    if method not in get_args(Method):
        raise InputError(f"there is no ensemble {method!r}; choose union or vote")
    # Opened here first, so that an error names the user's file and not its copy.
    if not RuleFinder.load(rules).labels:
        raise InputError("an ensemble needs a rule that flags posts; give a rule file with --rules")
    held_out = Labelled.of(examples, "val")
    labels = classes_to_learn(held_out.labels, "validation") if method == "vote" else ()
    copy_model(base, folder / MEMBERS / BASE)
    (folder / RULES).mkdir()
    files = [f"{at}-{Path(file).name}" for at, file in enumerate(rules, start=1)]
    for file, copy in zip(rules, files, strict=True):
        shutil.copyfile(file, folder / RULES / copy)
    voters = Voters(folder, files)

    fields = {"name": name or folder.resolve().name, "method": method, "rules": files}
    summary = f"The model `{Path(base).name}` and the rules in `{RULES}/`, "
    if method == "union":
        harmful = dict.fromkeys([*voters.base.labels[:-1], *voters.rules.labels])
        fields["labels"] = [*harmful, NORMAL]
        summary += "of which either may flag a post."
    else:
        fields |= _fit_vote(voters, held_out, labels)
        summary += "weighed by a logistic regression that was fitted on the validation posts."
    threshold = voters.base.threshold if method == "union" else None
    finish(folder, Ensemble.kind, fields, held_out, summary=summary, threshold=threshold)


def _fit_vote(voters: Voters, held_out: Labelled, labels: Sequence[str]) -> dict[str, Any]:
    from sklearn.linear_model import LogisticRegression  # a union needs no training extra

    found = voters.find(list(map(Post, held_out.texts)))
    ballots = voters.ballots(voters.base.predict_proba(held_out.texts), found)
    # Unweighted, a rare class would be outvoted whenever no threshold can be chosen.
    regression = LogisticRegression(class_weight="balanced", max_iter=1000)
    weights, bias = softmax_form(regression.fit(ballots, list(map(labels.index, held_out.labels))))
    return {"labels": labels, "weights": weights.tolist(), "bias": bias.tolist()}
