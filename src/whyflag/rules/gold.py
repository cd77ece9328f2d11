"""Reads the graphs and true labels that rules are scored on."""

import logging
from pathlib import Path

from whyflag.corpora.posts import BadRow, Column
from whyflag.errors import InputError
from whyflag.rules.rule import RuleSet
from whyflag.syntax.graph import Graph
from whyflag.syntax.inputs import GraphParser, read_graphs

logger = logging.getLogger(__name__)

_LABEL = "label"
_LABELS_SHOWN = 10


def read_gold(
    path: Path | str,
    rules: RuleSet,
    *,
    parser: GraphParser | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    label_column: str | None = None,
) -> tuple[list[Graph], list[str]]:
    """Rows that cannot be read or have no label are left out, with a warning."""
    columns = {
        _LABEL: Column(
            [_LABEL, "labels", "class", "category"], required=True, override=label_column
        )
    }
    graphs, gold, blank = [], [], 0
    for row in read_graphs(
        path, parser=parser, text_column=text_column, id_column=id_column, extra_columns=columns
    ):
        if isinstance(row, BadRow):
            logger.warning("Left out: %s", row.error)
        elif label := row.extras.get(_LABEL, "").strip():
            graphs.append(row.graph)
            gold.append(label)
        else:
            blank += 1
    if not gold:
        raise InputError(f"{path} has no labelled post; fill in its label column")
    if blank:
        logger.warning("%s: rows left out for having no label: %d", path, blank)
    known = {label.lower() for label in gold}
    for label in sorted({rule.label for rule in rules.rules if rule.label.lower() not in known}):
        found = ", ".join(map(repr, sorted(known)[:_LABELS_SHOWN]))
        logger.warning("%s: no post has the rules' label %r; its labels are %s", path, label, found)
    return graphs, gold
