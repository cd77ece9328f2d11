"""A whole training run of any kind of model, from labelled posts to a model folder."""

import shutil
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Literal, NamedTuple

from whyflag.corpora.examples import Example, labels_of
from whyflag.errors import InputError
from whyflag.models import folder
from whyflag.text.terms import Terms
from whyflag.training.recipe import CLASSICAL, Recipe

Corpora = Mapping[str, Sequence[Example]]


class Timing(NamedTuple):
    seconds_per_epoch: float


def train(
    corpora: Corpora,
    recipe: Recipe,
    output: Path,
    *,
    forbidden: Iterable[str] = (),
    overwrite: bool = False,
) -> Timing:
    """Train on `corpora` and write the model folder `output`, which appears whole or not at all.

    An interrupted run goes on from its checkpoint when it is repeated.
    """
    corpora = _with_validation(corpora)
    _check_terms(recipe, corpora)
    with _drafted(output, overwrite=overwrite) as draft:
        return _train_into(draft, corpora, recipe, list(forbidden), output.resolve().name)


def train_ensemble(
    corpora: Corpora,
    base: str,
    rules: Sequence[Path],
    output: Path,
    *,
    method: Literal["union", "vote"],
    overwrite: bool = False,
) -> None:
    """Join the trained model `base` and `rules` in one folder, by `union` or by `vote`."""
    from whyflag.training.classical.ensemble import write_ensemble

    examples = _pooled(_with_validation(corpora))
    with _drafted(output, overwrite=overwrite) as draft:
        write_ensemble(base, rules, examples, draft, method=method, name=output.resolve().name)


def _train_into(
    draft: Path, corpora: Corpora, recipe: Recipe, forbidden: Sequence[str], name: str
) -> Timing:
    # Imported by kind, so that bag-of-words does not wait for torch.
    if recipe.per_class:
        return _train_per_class(draft, corpora, recipe, forbidden, name)
    if recipe.model not in CLASSICAL:
        from whyflag.training.detector.train import train_network

        return Timing(train_network(corpora, recipe, draft, name=name, forbidden=forbidden))

    from whyflag.training.classical.train import train_classical

    began = monotonic()
    train_classical(
        _pooled(corpora),
        draft,
        kind=recipe.model,
        class_weights=recipe.class_weights,
        removed_terms=recipe.debias.terms if recipe.debias else (),
        seed=recipe.schedule.seed,
        name=recipe.name or name,
    )
    return Timing(monotonic() - began)


def _train_per_class(
    draft: Path, corpora: Corpora, recipe: Recipe, forbidden: Sequence[str], name: str
) -> Timing:
    from whyflag.training.classical.per_class import one_against_rest, write_per_class

    examples, members, seconds = _pooled(corpora), {}, 0.0
    for at, label in enumerate(labels_of(e for e in examples if e.split == "train")[:-1]):
        # Each member keeps its last checkpoint, so a repeated run passes over it quickly.
        members[label] = _emptied(draft.with_name(f"member-{at}"))
        binary = {source: one_against_rest(posts, label) for source, posts in corpora.items()}
        single = replace(recipe, per_class=False)
        seconds += _train_into(members[label], binary, single, forbidden, name).seconds_per_epoch
    write_per_class(members, examples, draft, name=recipe.name or name)
    return Timing(seconds)


@contextmanager
def _drafted(output: Path, *, overwrite: bool) -> Iterator[Path]:
    """An empty folder that becomes `output` once it is filled. Checkpoints may lie beside it."""
    output = output.resolve()
    _refuse_to_destroy(output, overwrite=overwrite)
    workshop = output.with_name(f"{output.name}.unfinished")
    draft = _emptied(workshop / "model")  # an unwritable place should fail before training
    try:
        yield draft
    except BaseException:
        if not any(workshop.glob("*.safetensors")):
            shutil.rmtree(workshop)
        raise
    if output.exists():
        output.rename(workshop / "replaced")
    draft.rename(output)
    shutil.rmtree(workshop)


def _emptied(path: Path) -> Path:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    return path


def _refuse_to_destroy(output: Path, *, overwrite: bool) -> None:
    if not output.exists() or (output.is_dir() and not any(output.iterdir())):
        return
    if not folder.is_model(output) or {path.name for path in output.iterdir()} - folder.PARTS:
        raise InputError(f"{output} holds more than a model; give a new folder")
    if not overwrite:
        raise InputError(f"{output} already holds a model; give a new folder, or --overwrite")


def _check_terms(recipe: Recipe, corpora: Corpora) -> None:
    """A list that matches nothing would give a plain model that passes for a debiased one."""
    if recipe.debias:
        terms = Terms(recipe.debias.terms)
        if not any(any(terms.in_text(e.text)) for e in _pooled(corpora) if e.split == "train"):
            raise InputError(
                "no term of the list occurs in the training posts; give another with --terms. "
                "`whyflag terms --propose CORPUS` suggests some"
            )


def _with_validation(corpora: Corpora) -> Corpora:
    """Where no corpus has validation posts, a tenth of the training posts become them."""
    if any(example.split == "val" for example in _pooled(corpora)):
        return corpora
    return {
        name: [
            replace(e, split="val")
            if e.split == "train" and zlib.crc32(e.text.encode()) % 10 == 0
            else e
            for e in corpus
        ]
        for name, corpus in corpora.items()
    }


def _pooled(corpora: Corpora) -> list[Example]:
    return [example for corpus in corpora.values() for example in corpus]
