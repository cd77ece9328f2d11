"""Cites whyflag's own rule sets, a file for each group, where they agree with the model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from whyflag.decision import Decision
from whyflag.errors import InputError
from whyflag.text.post import Post

if TYPE_CHECKING:
    from whyflag.rules.finder import RuleFinder

SHIPPED = Path(__file__).parents[1] / "assets" / "rules"
_LABEL = "hate"
# Characters. In a longer post a rule may fire far from the evidence, and the parse is costly.
LONGEST_CITED_POST = 5000


class ShippedRules:
    """A group's file is opened when a post first attacks that group."""

    def __init__(self, folder: Path, *, threads: int | None = None) -> None:
        self._files = {file.stem: file for file in folder.glob("*.toml")}
        self._threads = threads
        self._finders: dict[str, RuleFinder] = {}
        self._loading = Lock()

    def cite(self, posts: Sequence[Post], decisions: Sequence[Decision]) -> list[Decision]:
        """The decisions, changed only in `rules`: those that fire, of the groups in `targets`."""
        attacked = defaultdict(list)
        for at, decision in enumerate(decisions):
            if decision.label == _LABEL and len(posts[at].text) <= LONGEST_CITED_POST:
                for group in self._files.keys() & decision.targets:
                    attacked[group].append(at)
        cited = list(decisions)
        for group, places in sorted(attacked.items()):
            some = [posts[at] for at in places]
            found = self._finder(group).find(some, contested=[False] * len(some))
            for at, findings in zip(places, found, strict=True):
                # The verdict is the model's, so the matcher's limit costs only the citation.
                if not isinstance(findings, InputError) and findings.flags:
                    names = [hit.rule.name for hit in findings.flags]
                    cited[at] = replace(cited[at], rules=cited[at].rules + names)
        return cited

    def _finder(self, group: str) -> "RuleFinder":
        from whyflag.rules.finder import RuleFinder

        with self._loading:
            if group not in self._finders:
                self._finders[group] = RuleFinder.load(
                    [self._files[group]], unmask=False, threads=self._threads
                )
            return self._finders[group]
