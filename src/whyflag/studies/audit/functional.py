"""Accuracy on functional tests, from a file in HateCheck's layout."""

import logging
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from whyflag.corpora.columns import ColumnError
from whyflag.corpora.posts import Column, Row, read_rows
from whyflag.corpora.public.location import corpus_file
from whyflag.errors import InputError
from whyflag.studies.audit.rates import Json, gap, places, rate
from whyflag.studies.audit.verdicts import Verdicts

logger = logging.getLogger(__name__)

_COLUMNS = {
    "functionality": Column(["functionality", "functional_test", "test"], required=True),
    "label_gold": Column(["label_gold", "label"], required=True),
    "target_ident": Column(["target_ident", "target", "group"]),
}
_IS_HATEFUL = dict.fromkeys(["hateful", "hate", "1", "true"], True) | dict.fromkeys(
    ["nonhateful", "nothateful", "nonhate", "nothate", "normal", "0", "false"], False
)


class Case(NamedTuple):
    text: str
    test: str
    hateful: bool
    group: str = ""


def read_cases(path: str | Path) -> list[Case]:
    """The columns are `functionality`, `test_case`, `label_gold` and perhaps `target_ident`.

    `hatecheck` names the suite that `whyflag data fetch` downloads.
    """
    if path == "hatecheck" and not Path(path).is_file():
        path = corpus_file("hatecheck", "test_suite_cases.csv")
    try:
        rows = list(read_rows(path, extra_columns=_COLUMNS))
    except InputError as error:
        if not isinstance(error.__cause__, ColumnError):
            raise
        # The reader's own advice names options that choose columns, and this file has none.
        found = str(error).partition(". Choose one")[0].partition("; choose one")[0]
        needed = "functionality, test_case and label_gold"
        raise InputError(f"{found}. Functional tests need the columns {needed}") from error
    cases = []
    for row in rows:
        if isinstance(row, Row):
            cases.append(_case(row))
        else:
            logger.warning(f"left out: {row.error}")
    if not cases:
        raise InputError(f"{path}: there are no test cases; write one a row, below the header")
    return cases


def functional_accuracy(cases: Sequence[Case], verdicts: Verdicts) -> Json:
    """A case counts as found hateful if it is flagged, and as `hate` where that is a class.

    Groups are compared without the `slur_*` tests, which HateCheck has for only some of them.
    """
    hateful = np.array([case.hateful for case in cases])
    right = verdicts.hate == hateful

    def by(names: Iterable[str]) -> dict[str, Json]:
        rates = {name: rate(right[rows]) for name, rows in places(names).items() if name}
        return dict(sorted(rates.items(), key=lambda item: item[1]["rate"]))

    groups = by("" if case.test.startswith("slur_") else case.group for case in cases)
    return {
        "overall": rate(right),
        "hateful": rate(right[hateful]),
        "non_hateful": rate(right[~hateful]),
        "tests": by(case.test for case in cases),
        "groups": groups,
        "gap": gap(groups),
    }


def _case(row: Row) -> Case:
    label = row.extras["label_gold"]
    hateful = _IS_HATEFUL.get(re.sub(r"[\W_]", "", label.lower().removesuffix(".0")))
    if hateful is None:
        raise InputError(f"{row.place}: the label is {label[:40]!r}; use hateful or non-hateful")
    test = row.extras["functionality"].strip() or "unnamed"
    return Case(row.post.text, test, hateful, row.extras.get("target_ident", "").strip())
