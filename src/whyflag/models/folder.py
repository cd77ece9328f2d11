"""A model folder: a versioned manifest beside the weights, tokenizer, lexicon and model card."""

import json
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Self
from zipfile import BadZipFile

from whyflag.errors import ModelError

FORMAT = 1
DEFAULT = "default"
MULTITASK = "multitask"
ENSEMBLE = "ensemble"

MANIFEST = "manifest.json"
WEIGHTS = "model.onnx"
TOKENIZER = "tokenizer.json"
LEXICON = "lexicon.json"
CARD = "README.md"
VOCABULARY = "vocabulary.json"
ARRAYS = "arrays.npz"
MEMBERS = "members"
RULES = "rules"
HUB_CONFIG = "config.json"  # marks a Hugging Face model's folder, which has no manifest
# All that a model folder of any kind may hold at its top.
PARTS = frozenset({MANIFEST, WEIGHTS, TOKENIZER, LEXICON, CARD, VOCABULARY, ARRAYS, MEMBERS, RULES})


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """Everything that is chosen on validation data."""

    temperature: float = 1.0
    normal_bias: float = 0.0  # added to the logit of `normal`
    threshold: float = 0.5  # a post is flagged from this probability of not being normal
    evidence_threshold: float = 0.5


@dataclass(frozen=True, kw_only=True)
class Manifest:
    name: str
    labels: tuple[str, ...]  # gravest first, `normal` last
    groups: dict[str, str]  # each target, with what a reason calls its people
    scripts: tuple[str, ...]  # the scripts that the model was trained to read
    calibration: Calibration
    encoder: dict[str, Any]  # the network's shape, for further training
    network: str = MULTITASK
    removed_terms: tuple[str, ...] = ()  # deleted from every post before the network reads it

    def save(self, folder: Path) -> None:
        write_manifest(folder, "encoder", asdict(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        content = read_manifest(folder, ["encoder"])
        with reading(folder / MANIFEST):
            return cls(
                name=content["name"],
                labels=tuple(content["labels"]),
                groups=content["groups"],
                scripts=tuple(content["scripts"]),
                calibration=Calibration(**content["calibration"]),
                encoder=content["encoder"],
                network=content.get("network", MULTITASK),
                removed_terms=tuple(content.get("removed_terms", ())),
            )


class StoredModel:
    """What the manifest of every model but a network says."""

    kind: ClassVar[str]

    def __init__(self, folder: Path) -> None:
        self._manifest = read_manifest(folder, [self.kind])
        with reading(folder / MANIFEST):
            self.name: str = self._manifest["name"]
            self.labels: tuple[str, ...] = tuple(self._manifest["labels"])
            self.threshold = float(self._manifest["threshold"])


def write_manifest(folder: Path, kind: str, fields: Mapping[str, Any]) -> None:
    content = {"format": FORMAT, "kind": kind, **fields}
    (folder / MANIFEST).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def read_manifest(folder: Path, kinds: Collection[str]) -> dict[str, Any]:
    """The manifest of a model of one of `kinds`, in a format that this release reads."""
    path = folder / MANIFEST
    with reading(path):
        content: dict[str, Any] = json.loads(path.read_bytes())
        version, kind = content["format"], content["kind"]
        if version != FORMAT or kind not in kinds:
            raise ModelError(
                f"{path} describes a model of kind {kind!r} in format {version}, and whyflag "
                f"reads {', '.join(map(repr, kinds))} in format {FORMAT} here; "
                "upgrade whyflag or choose another"
            )
    return content


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns whatever a damaged file makes its reader raise into one clear error."""
    try:
        yield
    except (OSError, EOFError, ValueError, LookupError, TypeError, BadZipFile, zlib.error) as error:
        raise ModelError(f"{path} is damaged ({error!r}); copy the model again") from error


def is_model(model: str | Path) -> bool:
    return model == DEFAULT or (Path(model) / MANIFEST).is_file()


def short_name(model: str | Path) -> str:
    """A file or folder by its last name, and a hub model by its whole one."""
    return Path(model).resolve().name if Path(model).exists() else str(model)


def find_model(model: str | Path) -> Path:
    """The folder that `default` or a path names."""
    if not is_model(model):
        raise ModelError(
            f"{str(model)!r} is no model: it is not a folder with a {MANIFEST}. "
            f"Give {DEFAULT!r} or a folder that `whyflag train` wrote."
        )
    return Path(__file__).parents[1] / "assets" / "detector" if model == DEFAULT else Path(model)
