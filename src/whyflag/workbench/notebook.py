"""What the workbench keeps beside a rule file: labels, classes and rejected suggestions.

It holds no post, only the hash of each labelled one.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from whyflag.errors import InputError
from whyflag.rules.rule import Rule
from whyflag.rules.toml_file import rule_from_table, rule_to_table

VERSION = 1
BY_CORPUS, BY_PERSON, BY_RULE = "corpus", "person:", "rule:"


class Given(NamedTuple):
    """A label and its source: `corpus`, `person:NAME` or `rule:NAME`."""

    label: str
    by: str

    @property
    def is_proposed(self) -> bool:
        """A rule's own label cannot test that rule, so no figure counts it."""
        return self.by.startswith(BY_RULE)


@dataclass(frozen=True)
class Notebook:
    labels: Mapping[str, Given] = field(default_factory=dict)  # by the post's key
    classes: tuple[str, ...] = ()
    rejected: tuple[Rule, ...] = ()


def notebook_path(rules: Path) -> Path:
    return rules.with_suffix(".workbench.json")


def format_notebook(notebook: Notebook) -> str:
    """JSON with a line for each entry, so that it makes a clean diff."""
    rejected = ",".join(f"\n    {json.dumps(rule_to_table(rule))}" for rule in notebook.rejected)
    labels = ",".join(
        f'\n    "{key}": {json.dumps(given)}' for key, given in notebook.labels.items()
    )
    return (
        f'{{\n  "version": {VERSION},\n  "classes": {json.dumps(notebook.classes)},\n'
        f'  "rejected": [{rejected}\n  ],\n  "labels": {{{labels}\n  }}\n}}\n'
    )


def parse_notebook(text: str, *, source: str) -> Notebook:
    try:
        stored = json.loads(text)
        if stored["version"] != VERSION:
            raise InputError(
                f"{source} has version {stored['version']!r}, and this whyflag reads {VERSION}; "
                "upgrade whyflag"
            )
        notebook = Notebook(
            {key: Given(*entry) for key, entry in stored["labels"].items()},
            tuple(stored["classes"]),
            tuple(map(rule_from_table, stored["rejected"])),
        )
        texts = (*notebook.classes, *(part for given in notebook.labels.values() for part in given))
        if not all(isinstance(part, str) for part in texts) or not all(
            map(str.isalnum, stored["labels"])
        ):
            raise ValueError("an entry is not text")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{source} is damaged ({error}); restore it, or move it away to start without it"
        ) from None
    return notebook
