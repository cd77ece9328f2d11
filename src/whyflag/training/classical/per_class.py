"""Writes the folder of a model that has one binary classifier for each harmful class."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from whyflag.corpora.examples import HARMLESS, Example, Vote
from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.models.folder import MEMBERS
from whyflag.models.loading import copy_model, load_model
from whyflag.models.per_class import GATE, PerClass
from whyflag.training.classical.fitting import Labelled, finish


def one_against_rest(examples: Iterable[Example], label: str) -> list[Example]:
    """The posts that a class's member learns from, in which every other class is `normal`."""
    own = Vote({label})
    binary = []
    for example in examples:
        votes: dict[Vote, float] = {}
        for vote, share in example.votes.items():
            side = HARMLESS if label not in vote else own if vote == own else own | HARMLESS
            votes[side] = votes.get(side, 0) + share
        # The words that were marked for another class are no reason for this one.
        rationale = None if votes.keys() == {HARMLESS} else example.rationale
        binary.append(replace(example, votes=votes, rationale=rationale))
    return binary


def write_per_class(
    members: Mapping[str, str | Path],
    examples: Sequence[Example],
    folder: Path,
    *,
    gate: str | Path | None = None,
    name: str | None = None,
) -> None:
    """Fill the empty `folder` with copies of `members`, a trained model for each harmful class.

    `gate` says whether a post is harmful at all, by its own threshold. Without one the surest
    member says so, by a threshold that is chosen on the `val` split of `examples`.
    """
    if not members or NORMAL in members:
        raise InputError(f"give a model for each harmful class, and none for {NORMAL}")
    for at, member in enumerate(members.values()):
        copy_model(member, folder / MEMBERS / str(at))
    threshold = None
    if gate is not None:
        copy_model(gate, folder / MEMBERS / GATE)
        threshold = load_model(folder / MEMBERS / GATE).threshold
    fields = {
        "name": name or folder.resolve().name,
        "labels": [*members, NORMAL],
        "gate": gate is not None,
    }
    summary = (
        f"One classifier for each harmful class, in `{MEMBERS}/`. A post that "
        f"{'any of them' if gate is None else 'a further classifier, the gate,'} finds harmful "
        "takes the most probable class."
    )
    validation = Labelled.of(examples, "val")
    finish(folder, PerClass.kind, fields, validation, summary=summary, threshold=threshold)
