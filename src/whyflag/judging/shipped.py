"""Cites whyflag's own rule sets, a file for each group, where they agree with the model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from whyflag.decision import Decision
from whyflag.text.post import Post

if TYPE_CHECKING:
    from whyflag.judging.citing import GroupRules

SHIPPED = Path(__file__).parents[1] / "assets" / "rules"
_LABEL = "hate"
# Characters. In a longer post a rule may fire far from the evidence, and the parse is costly.
LONGEST_CITED_POST = 5000


class ShippedRules:
    """The files are opened when a post first attacks one of their groups."""

    def __init__(self, folder: Path, *, threads: int | None = None) -> None:
        self._files = {file.stem: file for file in folder.glob("*.toml")}
        self._threads = threads
        self._rules: GroupRules | None = None
        self._loading = Lock()

    def cite(self, posts: Sequence[Post], decisions: Sequence[Decision]) -> list[Decision]:
        """The decisions, changed only in `rules`: those that fire, of the groups in `targets`."""
        attacked = {
            at: groups
            for at, decision in enumerate(decisions)
            if decision.label == _LABEL
            and len(posts[at].text) <= LONGEST_CITED_POST
            and (groups := self._files.keys() & decision.targets)
        }
        cited = list(decisions)
        if attacked:
            firing = self._opened().firing([posts[at] for at in attacked], [*attacked.values()])
            for at, names in zip(attacked, firing, strict=True):
                if names:
                    cited[at] = replace(cited[at], rules=cited[at].rules + names)
        return cited

    def _opened(self) -> "GroupRules":
        # A harmless post should not wait for the rule language to load.
        from whyflag.judging.citing import GroupRules

        with self._loading:
            self._rules = self._rules or GroupRules(self._files, threads=self._threads)
            return self._rules
