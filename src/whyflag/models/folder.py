"""A model folder: a versioned manifest beside the weights, tokenizer, lexicon and model card."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from whyflag.errors import ModelError

FORMAT = 1
DEFAULT = "default"
MULTITASK = "multitask"

MANIFEST = "manifest.json"
WEIGHTS = "model.onnx"
TOKENIZER = "tokenizer.json"
LEXICON = "lexicon.json"
CARD = "README.md"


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
        content = {"format": FORMAT, "kind": "encoder", **asdict(self)}
        (folder / MANIFEST).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        try:
            content = json.loads(path.read_bytes())
            version, kind = content["format"], content["kind"]
            if (version, kind) != (FORMAT, "encoder"):
                raise ModelError(
                    f"{path} describes a model of kind {kind!r} in format {version}, and this "
                    f"release reads 'encoder' in format {FORMAT}; upgrade whyflag or choose another"
                )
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
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{path} is damaged ({error!r}); copy the model again") from error


def is_model(model: str | Path) -> bool:
    return model == DEFAULT or (Path(model) / MANIFEST).is_file()


def find_model(model: str | Path) -> Path:
    """The folder that `default` or a path names."""
    if not is_model(model):
        raise ModelError(
            f"{str(model)!r} is no model: it is not a folder with a {MANIFEST}. "
            f"Give {DEFAULT!r} or a folder that `whyflag train` wrote."
        )
    return Path(__file__).parents[1] / "assets" / "detector" if model == DEFAULT else Path(model)
