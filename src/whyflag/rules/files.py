"""Loads and saves rule files, choosing the format by the file's name."""

import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from whyflag.corpora.decoding import decode
from whyflag.report.destination import open_destination
from whyflag.rules.editing import format_toml
from whyflag.rules.errors import RuleError
from whyflag.rules.potato import parse_potato_json, parse_potato_tsv
from whyflag.rules.potato_export import format_potato_json, format_potato_tsv
from whyflag.rules.rule import RuleSet
from whyflag.rules.toml_file import parse_toml

logger = logging.getLogger(__name__)


class _Format(NamedTuple):
    parse: Callable[..., RuleSet]
    write: Callable[[RuleSet], str]


FORMATS = {
    ".toml": _Format(parse_toml, format_toml),
    ".json": _Format(parse_potato_json, format_potato_json),
    ".tsv": _Format(parse_potato_tsv, format_potato_tsv),
}


def load_rules(path: Path | str) -> RuleSet:
    """A TOML rule file, or one of POTATO's in JSON or TSV."""
    rules = _format(path).parse(read_rule_text(path), source=str(path))
    if not rules.rules:
        logger.warning("%s holds no rules", path)
    return rules


def save_rules(rules: RuleSet, path: Path | str, *, inputs: Iterable[Path | str] = ()) -> None:
    """Write a whole file afresh, unless it is one of `inputs`. To keep comments, see `editing`."""
    text = _format(path).write(rules)
    with open_destination(Path(path), inputs) as stream:
        stream.write(text.encode())


def read_rule_text(path: Path | str) -> str:
    try:
        with Path(path).open("rb") as stream:
            text = "".join(decode(stream))
        text.encode()
    except OSError as error:
        raise RuleError(f"cannot read {path}: {error.strerror}; check the path") from None
    except UnicodeEncodeError as error:
        line = text.count("\n", 0, error.start) + 1
        raise RuleError(f"{path}, line {line}: a broken character; save it as UTF-8") from None
    return text


def write_rule_text(text: str, path: Path | str, *, replacing: str | None = None) -> None:
    """Write, then rename. With `replacing`, refuse unless the file still holds that text."""
    with open_destination(Path(path)) as stream:
        stream.write(text.encode())
        stream.flush()
        os.fsync(stream.fileno())
        # Only now, so that no wait for the disk lies between the check and the rename.
        if replacing is not None and read_rule_text(path) != replacing:
            raise RuleError(f"{path} was changed elsewhere; load it again and repeat the edit")


def _format(path: Path | str) -> _Format:
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise RuleError(f"{path}: a rule file's name ends in .toml, or .json or .tsv for POTATO's")
    return FORMATS[suffix]
