"""Markdown tables of our figures beside the published ones."""

import math
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from whyflag.studies.reproduction.runs import Json

# Each finished run's results, by the run's name.
Results = Mapping[str, Json]

MISSING = "–"


@cache
def published(study: str) -> Json:
    """The figures in `published/STUDY.toml`."""
    source = files("whyflag.studies.reproduction") / "published" / f"{study}.toml"
    return tomllib.loads(source.read_text(encoding="utf-8"))


def dig(value: Any, *keys: str | int) -> Any:
    """`value[key][key]...`, or None where a run or a figure is missing."""
    for key in keys:
        try:
            value = value[key]
        except (KeyError, IndexError, TypeError):
            return None
    return value


def figure(value: float | None, interval: Sequence[float] | None = None, *, places: int = 3) -> str:
    """`.687`, or with an interval `.687 (.665 to .708)`."""
    if value is None or math.isnan(value):
        return MISSING
    shown = f"{value:z.{places}f}"
    if abs(float(shown)) < 1 and places:
        shown = shown.replace("0.", ".", 1)
    if not interval:
        return shown
    low, high = (figure(bound, places=places) for bound in interval)
    return f"{shown} ({low} to {high})"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], note: str = "") -> str:
    lines = [header, ["---"] * len(header), *rows]
    body = "\n".join("| " + " | ".join(line) + " |" for line in lines)
    return "\n\n".join(filter(None, [f"## {title}", note, body]))
