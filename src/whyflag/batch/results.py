"""What a scan gives for each row, and the running count of it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from whyflag.corpora.rows import BadRow
from whyflag.decision import NORMAL, UNREADABLE_SCRIPT, Decision

_ERRORS_KEPT = 5


@dataclass(frozen=True, slots=True)
class Result:
    """One row of one file: the post and its decision, or no text and why."""

    file: str
    text: str
    outcome: Decision | BadRow


@dataclass(slots=True)
class Tally:
    labels: Counter[str] = field(default_factory=Counter)
    unreadable: int = 0
    bad_rows: int = 0
    first_errors: list[str] = field(default_factory=list)

    @property
    def scored(self) -> int:
        return self.labels.total()

    @property
    def flagged(self) -> int:
        return self.scored - self.labels[NORMAL]

    @property
    def rows(self) -> int:
        return self.scored + self.bad_rows

    def merge(self, later: "Tally") -> None:
        self.labels += later.labels
        self.unreadable += later.unreadable
        self.bad_rows += later.bad_rows
        self.first_errors = [*self.first_errors, *later.first_errors][:_ERRORS_KEPT]

    def add(self, results: Iterable[Result]) -> None:
        for result in results:
            if isinstance(result.outcome, Decision):
                self.labels[result.outcome.label] += 1
                self.unreadable += UNREADABLE_SCRIPT in result.outcome.warnings
            else:
                self.bad_rows += 1
                if len(self.first_errors) < _ERRORS_KEPT:
                    self.first_errors.append(result.outcome.error)
