"""The studies by name. Each is a module with `runs(options)` and `tables(results)`."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from whyflag.errors import InputError
from whyflag.report.destination import open_destination
from whyflag.studies.reproduction.runs import Options, Run
from whyflag.studies.reproduction.store import load_records
from whyflag.studies.reproduction.tables import Results

STUDIES = ("hatexplain", "thesis", "hasoc", "kennedy")

_QUICK = "**Made with `--quick`, on a few posts: these figures say nothing about the methods.**"


class Study(Protocol):
    def runs(self, options: Options) -> list[Run]:
        """Its runs, with any of another study's that they need."""

    def tables(self, results: Results) -> str:
        """A Markdown page, from whichever runs are finished."""


def resolve(names: Sequence[str]) -> list[str]:
    for name in names:
        if name not in (*STUDIES, "all"):
            raise InputError(f"{name!r} is no study; choose from {', '.join(STUDIES)} or all")
    return [study for study in STUDIES if study in names or "all" in names]


def declare(studies: Sequence[str], options: Options) -> dict[str, Run]:
    """The runs by name. One that two studies share is done once."""
    return {run.name: run for study in studies for run in _study(study).runs(options)}


def write_tables(study: str, folder: Path) -> str:
    """Write `STUDY.md` from the results in the folder, which needs no model and no corpus."""
    records = load_records(folder)
    page = _study(study).tables({name: record["results"] for name, record in records.items()})
    own = (record for name, record in records.items() if name.startswith(f"{study}/"))
    if any(record["origin"]["settings"].get("quick") for record in own):
        title, _, rest = page.partition("\n")
        page = f"{title}\n\n{_QUICK}\n{rest}"
    page = page.rstrip() + "\n"
    with open_destination(folder / f"{study}.md") as stream:
        stream.write(page.encode())
    return page


def _study(name: str) -> Study:
    return cast(Study, import_module(f"{__package__}.{name}"))
