"""A detector as a few plain values, from which any process can load the same one and prove it."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import whyflag

if TYPE_CHECKING:
    from whyflag.detector import Detector

_DEFAULT = "default"
_ASSETS = Path(whyflag.__file__).with_name("assets")
_SHA256_DIGITS = 64


@dataclass(frozen=True, slots=True)
class DetectorSpec:
    """The arguments of `Detector.load`."""

    model: str = _DEFAULT
    rules: Sequence[str] = ()
    shipped_rules: bool = True
    threshold: float | None = None

    def load(self) -> "Detector":
        from whyflag.detector import Detector

        return Detector.load(
            self.model,
            rules=self.rules,
            shipped_rules=self.shipped_rules,
            threshold=self.threshold,
            threads=1,
        )

    def fingerprint(self, detector: "Detector") -> dict[str, str]:
        """All that settles the decisions of `detector`, which `load` has just given."""
        cites = self.shipped_rules and self.model == _DEFAULT
        rules = [*map(Path, self.rules), *(_files(_ASSETS / "rules") if cites else ())]
        if self._model_is_rules():
            rules.insert(0, Path(self.model))
        return {
            "whyflag's version": whyflag.__version__,
            "the model": _text_digest(detector.name + self._model_digest()),
            "the parser": _digest(_files(_ASSETS / "parser")),
            "the rules": _digest(rules),
            "the threshold": str(detector.threshold),
        }

    def own_files(self) -> dict[str, bytes]:
        """What another machine lacks: the user's model and rules. See `unpacked`."""
        files = {_rule_name(number, rule): Path(rule) for number, rule in enumerate(self.rules)}
        if model := self._own_model():
            inside = Path("model", model.name)
            files |= {(inside / f.relative_to(model)).as_posix(): f for f in _files(model)}
        return {name: file.read_bytes() for name, file in files.items()}

    def moved(self) -> Self:
        """This detector, with the names that `own_files` gives its files."""
        model = self._own_model()
        rules = [_rule_name(number, rule) for number, rule in enumerate(self.rules)]
        return replace(self, model=f"model/{model.name}" if model else self.model, rules=rules)

    def unpacked(self, files: Mapping[str, bytes], folder: Path) -> Self:
        """Write `own_files` into `folder`, and point a `moved` spec at them."""
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        sent = any(name.startswith("model/") for name in files)
        model = str(folder / self.model) if sent else self.model
        return replace(self, model=model, rules=[str(folder / rule) for rule in self.rules])

    def _own_model(self) -> Path | None:
        path = Path(os.path.abspath(self.model))  # noqa: PTH100, as a link must keep its name
        return path if self.model != _DEFAULT and path.exists() else None

    def _model_is_rules(self) -> bool:
        return self.model != _DEFAULT and Path(self.model).is_file()

    def _model_digest(self) -> str:
        if self.model == _DEFAULT:
            return _digest(_files(_ASSETS / "detector"))
        if self._model_is_rules():
            return ""
        if model := self._own_model():
            return _digest(_files(model))
        from whyflag.models.loading import model_folder

        # A hub model's folder in the cache is named after its commit, which is a hash of it.
        return model_folder(self.model).name


def differences(ours: Mapping[str, str], theirs: Mapping[str, str]) -> str:
    """What two fingerprints disagree on, in words; empty if on nothing."""
    return ", ".join(
        what if len(value) == _SHA256_DIGITS else f"{what} ({theirs.get(what)}, not {value})"
        for what, value in ours.items()
        if theirs.get(what) != value
    )


def _rule_name(number: int, rule: str) -> str:
    return f"rules/{number}/{Path(rule).name}"


def _files(model: Path) -> list[Path]:
    """A folder's files, without its card and whatever else has been put beside the model."""
    from whyflag.models.folder import CARD, MANIFEST, PARTS

    if not model.is_dir():
        return [model]
    tops = [entry for entry in model.iterdir() if entry.name != CARD and entry.name[0] != "."]
    if (model / MANIFEST).exists() and model.parent != _ASSETS:
        below = [f for top in tops if top.name in PARTS for f in (top, *top.rglob("[!.]*"))]
    else:
        below = tops
    return sorted(file for file in below if file.is_file())


def _digest(files: Iterable[Path]) -> str:
    digests = []
    for file in files:
        with file.open("rb") as stream:
            digests.append([file.suffix, hashlib.file_digest(stream, "sha256").hexdigest()])
    return _text_digest(json.dumps(digests))


def _text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
