"""Opens whatever MODEL names: the embedded model, a model folder or a Hugging Face classifier."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path

from whyflag.errors import ModelError
from whyflag.models.classifier import Model
from whyflag.models.encoder import EncoderClassifier
from whyflag.models.folder import DEFAULT, MANIFEST, find_model, is_model, read_manifest

HUB_PREFIX = "hf:"
HUB_CONFIG = "config.json"
_HUB_NAME = re.compile(r"[A-Za-z0-9][\w.-]*/\w[\w.-]*", re.ASCII)
_FILE_ENDINGS = (".toml", ".json", ".tsv", ".csv", ".txt", ".onnx", ".safetensors", ".bin", ".zip")

# A manifest only chooses from this table, so a folder can never name code to run.
LOADERS: dict[str, Callable[[Path, int | None], Model]] = {
    "encoder": lambda folder, threads: EncoderClassifier(folder, threads=threads),
}


def load_model(model: str | Path = DEFAULT, *, threads: int | None = None) -> Model:
    """`threads` bounds the cores that one call of the model uses."""
    if is_model(model):
        folder = find_model(model)
        return LOADERS[read_manifest(folder, LOADERS)["kind"]](folder, threads)
    source = Path(model) if (Path(model) / HUB_CONFIG).is_file() else _hub_name(model)
    from whyflag.models.hub import HubClassifier

    return HubClassifier(source, threads=threads)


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
