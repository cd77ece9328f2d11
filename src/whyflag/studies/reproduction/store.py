"""Keeps each finished run as one JSON file: its settings, what it was made from, its results."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

from whyflag import __version__
from whyflag.corpora.public.location import corpus_folder
from whyflag.errors import InputError
from whyflag.report.destination import open_destination
from whyflag.studies.reproduction.runs import Json, Run

FORMAT = 1
_DATA_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl"}


def describe(run: Run, runs: Mapping[str, Run]) -> Json:
    """All that the run's results depend on, as it reads back from JSON."""
    origin = {
        "settings": run.settings,
        "data": {corpus: _digest_files(corpus_folder(corpus)) for corpus in run.corpora},
        "needs": {name: _digest(describe(runs[name], runs)) for name in run.needs},
    }
    return dict(json.loads(json.dumps(origin, default=_plain)))


def differences(record: Json, origin: Json) -> list[str]:
    """The names of the settings, corpora and needed runs in which a kept run differs."""
    kept = record["origin"]
    return [
        name
        for part in origin
        for name in sorted({*origin[part], *kept[part]})
        if origin[part].get(name) != kept[part].get(name)
    ]


def save_record(folder: Path, name: str, origin: Json, results: Json, *, seconds: float) -> None:
    record = {
        "format": FORMAT,
        "whyflag": __version__,
        "seconds": round(seconds, 1),
        "origin": origin,
        "results": results,
    }
    path = record_path(folder, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_destination(path) as stream:
        stream.write(json.dumps(record, default=_plain).encode() + b"\n")


def record_path(folder: Path, name: str) -> Path:
    return folder / "runs" / f"{name}.json"


def load_records(folder: Path) -> dict[str, Json]:
    """Every finished run by name, except those made from a model that has since been replaced."""
    root = folder / "runs"
    paths = sorted(root.rglob("[!.]*.json"))
    records = {path.relative_to(root).as_posix()[:-5]: _load(path) for path in paths}
    return {
        name: record
        for name, record in records.items()
        if all(
            need not in records or _digest(records[need]["origin"]) == digest
            for need, digest in record["origin"]["needs"].items()
        )
    }


def _load(path: Path) -> Json:
    try:
        record: Json = json.loads(path.read_bytes())
        if record["format"] == FORMAT and record["origin"].keys() == {"settings", "data", "needs"}:
            return record | {"results": dict(record["results"])}
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise InputError(
        f"{path} is damaged, or is no run that this version of whyflag wrote; "
        "delete it, and the run is done again"
    )


def _digest(origin: Json) -> str:
    return hashlib.sha256(json.dumps(origin, sort_keys=True).encode()).hexdigest()[:16]


@cache
def _digest_files(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.glob("*")):
        if path.suffix in _DATA_SUFFIXES:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return vars(value)
    return str(value) if isinstance(value, Path) else value.tolist()  # NumPy's values.
