"""Opens whatever MODEL names: the embedded model, a model folder or a Hugging Face classifier."""

import re
import shutil
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path

from whyflag.errors import ModelError
from whyflag.models.classical import BagOfWords, RandomForest
from whyflag.models.classifier import Model
from whyflag.models.encoder import EncoderClassifier
from whyflag.models.folder import (
    DEFAULT,
    HUB_CONFIG,
    MANIFEST,
    PARTS,
    find_model,
    is_model,
    read_manifest,
)
from whyflag.models.hub_files import FILES, find_files

HUB_PREFIX = "hf:"
_HUB_NAME = re.compile(r"[A-Za-z0-9][\w.-]*/\w[\w.-]*", re.ASCII)
_FILE_ENDINGS = (".toml", ".json", ".tsv", ".csv", ".txt", ".onnx", ".safetensors", ".bin", ".zip")


# These two open their members with `load_model`, and an ensemble needs the rule language too.
def _ensemble(folder: Path, threads: int | None) -> Model:
    from whyflag.models.ensemble import Ensemble

    return Ensemble(folder, threads=threads)


def _per_class(folder: Path, threads: int | None) -> Model:
    from whyflag.models.per_class import PerClass

    return PerClass(folder, threads=threads)


# A manifest only chooses from this table, so a folder can never name code to run.
LOADERS: dict[str, Callable[[Path, int | None], Model]] = {
    "encoder": lambda folder, threads: EncoderClassifier(folder, threads=threads),
    "bag-of-words": lambda folder, _: BagOfWords(folder),
    "random-forest": lambda folder, _: RandomForest(folder),
    "ensemble": _ensemble,
    "per-class": _per_class,
}


def load_model(model: str | Path = DEFAULT, *, threads: int | None = None) -> Model:
    """`threads` bounds the cores that one call of the model uses."""
    folder = model_folder(model)
    if is_model(folder):
        return LOADERS[read_manifest(folder, LOADERS)["kind"]](folder, threads)
    # Importing torch takes seconds, so whatever can be refused without it has been by now.
    from whyflag.models.hub import HubClassifier

    name = folder.resolve().name if folder == Path(model) else str(model).removeprefix(HUB_PREFIX)
    return HubClassifier(folder, name, threads=threads)


def model_folder(model: str | Path) -> Path:
    """Where a model's files are. Those of a hub model are fetched if the cache lacks them."""
    try:
        if is_model(model):
            return find_model(model)
        source = Path(model) if (Path(model) / HUB_CONFIG).is_file() else _hub_name(model)
    except OSError as error:
        raise ModelError(f"{str(model)!r} is no model: {error.strerror}") from error
    return find_files(source)


def copy_model(model: str | Path, destination: Path) -> None:
    """Copy a model's own files into a new folder, which needs neither the hub nor the original."""
    folder = model_folder(model)
    if is_model(folder):
        files = [path for path in folder.iterdir() if path.name in PARTS]
    else:
        files = [path for pattern in FILES for path in folder.glob(pattern)]
    destination.mkdir(parents=True)
    for path in files:
        (shutil.copytree if path.is_dir() else shutil.copyfile)(path, destination / path.name)


def _hub_name(model: str | Path) -> str:
    """The name to ask the hub for. What may well be a mistyped path never leaves the machine."""
    if isinstance(model, str) and model.startswith(HUB_PREFIX):
        return model.removeprefix(HUB_PREFIX)
    path, given = Path(model), str(model)
    meant = _near_miss(path)
    named = isinstance(model, str) and _HUB_NAME.fullmatch(given)
    if named and not (meant or path.parent.exists() or given.endswith(_FILE_ENDINGS)):
        return given
    found = f"it is a folder with no {MANIFEST}" if path.is_dir() else "there is no such folder"
    raise ModelError(
        f"{given!r} is no model: {'it is a file' if path.is_file() else found}. "
        + (f"Did you mean {meant!r}? " if meant else "")
        + f"Give {DEFAULT!r}, a folder that `whyflag train` wrote, or a Hugging Face classifier "
        + (f"as {HUB_PREFIX}{given}." if named else "as OWNER/NAME.")
    )


def _near_miss(path: Path) -> str | None:
    """A model that is spelled nearly as `path` is."""
    parents = [path.parent]
    if len(path.parts) == 2 and not path.parent.exists():
        here = [entry.name for entry in Path().glob("*/")]
        parents = list(map(Path, get_close_matches(path.parts[0], here, cutoff=0.75)))
    models = {
        str(file.parent): file.parent.name
        for parent in parents
        for file in parent.glob(f"*/{MANIFEST}")
    }
    models[DEFAULT] = DEFAULT
    close = get_close_matches(path.name, models.values(), n=1, cutoff=0.75)
    return next((place for place, name in models.items() if [name] == close), None)
