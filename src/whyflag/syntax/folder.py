"""The files of a parser's folder."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from whyflag.errors import ModelError

EMBEDDED = Path(__file__).parent.parent / "assets" / "parser"
MANIFEST = "manifest.json"
NETWORK = "model.onnx"
TOKENIZER = "tokenizer.json"
LEMMAS = "lemmas.json"
CARD = "README.md"

_HEADER = {"kind": "parser", "format": 1}


@dataclass(frozen=True, kw_only=True)
class Manifest:
    name: str
    version: str
    window: int
    tags: list[str]
    relations: list[str]

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        fields = read_json(folder / MANIFEST)
        found = {key: fields.pop(key, None) for key in _HEADER}
        if found != _HEADER:
            raise ModelError(
                f"{folder / MANIFEST} says {found}, and this whyflag reads {_HEADER}; "
                "give a parser's folder, or upgrade whyflag"
            )
        try:
            return cls(**fields)
        except TypeError as error:
            raise ModelError(f"{folder / MANIFEST}: {error}; copy the parser again") from None

    def write(self, folder: Path) -> None:
        text = json.dumps(_HEADER | asdict(self), indent=2)
        (folder / MANIFEST).write_text(f"{text}\n", encoding="utf-8")


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise ModelError(
            f"cannot read {path}: {error.strerror}; give a folder written by `whyflag train-parser`"
        ) from None
    except ValueError:
        content = None
    if not isinstance(content, dict):
        raise ModelError(f"{path} is not a JSON object; copy the parser again")
    return content
