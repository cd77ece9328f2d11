"""A corpus, a rule file and its notebook, kept in step with the disk."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock, RLock

import numpy as np

from whyflag.corpora.examples import LABELS
from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.rules.editing import format_toml
from whyflag.rules.errors import MatchLimitError
from whyflag.rules.files import write_rule_text
from whyflag.rules.gold import Gold, renamed_class
from whyflag.rules.index import Mask
from whyflag.rules.learning import Subgraphs
from whyflag.rules.rule import RuleSet
from whyflag.rules.scoreboard import Outcome, Scoreboard, Truth
from whyflag.rules.toml_file import parse_toml
from whyflag.syntax.graph import Graph
from whyflag.syntax.inputs import NamedParser, graphs_of_texts
from whyflag.workbench.corpus import Corpus, is_abstract, key_of
from whyflag.workbench.documents import ConflictError, Document, History, fingerprint
from whyflag.workbench.models import Models
from whyflag.workbench.notebook import (
    BY_CORPUS,
    Given,
    Notebook,
    format_notebook,
    notebook_path,
    parse_notebook,
)
from whyflag.workbench.plausibility import Plausibility

# In a small corpus two posts are enough for a pattern to be worth a look.
_SMALL_CORPUS = 2000


class Files:
    """The rule file, created if there is none, and its notebook."""

    def __init__(self, path: Path, *, first_text: str = format_toml(RuleSet())) -> None:
        if path.suffix.lower() != ".toml":
            raise InputError(
                f"{path}: the workbench edits rule files whose name ends in .toml; "
                "for one of POTATO's, run `whyflag rules convert FILE -o rules.toml` first"
            )
        if not path.exists() or (path.is_file() and not path.stat().st_size):
            write_rule_text(first_text, path)
        self.rules = Document(path, parse_toml, blank=first_text)
        blank = format_notebook(Notebook())
        self.notebook = Document(notebook_path(path), parse_notebook, blank=blank, optional=True)


@dataclass(frozen=True)
class State:
    """Everything that an edit can change. A request works on one, which stays as it is."""

    outcome: Outcome
    notebook: Notebook
    given: list[Given | None]  # each post's label, a rule's included
    truth: Truth
    classes: tuple[str, ...]  # the harmful ones
    renamed: tuple[str, str] | None  # the corpus's name and the rules' for one class
    revision: str

    @property
    def rules(self) -> RuleSet:
        return self.outcome.rules

    @cached_property
    def unlabelled(self) -> Mask:
        return np.array([given is None for given in self.given], np.bool_)

    def choose(self, label: str) -> str:
        """The class of this name, or else the first that has posts."""
        return max(
            self.classes, key=lambda c: (c.lower() == label.lower(), self.truth.has(c).any())
        )


class Workspace:
    """Safe to share between threads."""

    def __init__(
        self, corpus: Corpus, gold: Gold, files: Files, *, parser: str, model: str, annotator: str
    ) -> None:
        self.corpus, self.files, self.annotator = corpus, files, annotator
        self.models = Models(model, files.rules)
        self.posts, self.index = gold.posts, gold.index
        self.keys = [key_of(post) for post in self.posts]
        self._places = {key: place for place, key in reversed(list(enumerate(self.keys)))}
        self.training = np.array([post.split == "train" for post in self.posts], np.bool_)
        self.is_abstract = any(map(is_abstract, self.index.graphs))
        supplied = corpus.graphs is not None or any(post.graph for post in self.posts)
        self.has_own_parses = parser == "default" and not supplied
        self.has_targets = any(post.targets for post in self.posts)
        self.plausibility = Plausibility(gold)
        self.is_small = len(self.posts) < _SMALL_CORPUS
        self.board, self.history = Scoreboard(self.index), History()
        # What a person types is not kept in the parse cache.
        self.parser = NamedParser(parser)
        self.parse = lru_cache(1024)(self._parse)
        self._own = [Given(post.label, BY_CORPUS) if post.label else None for post in self.posts]
        self._own_classes = sorted({post.label for post in self.posts} - {""})
        self._lock, self._mining = RLock(), Lock()
        self._subgraphs: Subgraphs | None = None
        self._state = self._build()
        self._earlier = self._state.outcome

    @property
    def parts(self) -> dict[str, Mask]:
        """The groups of posts that figures are given for."""
        if self.training.all():
            return {"Training": self.training}
        parts = {"Training": self.training, "Validation": ~self.training}
        return parts | ({"All posts": np.ones_like(self.training)} if self.corpus.held_out else {})

    @property
    def problem(self) -> str:
        return self.files.rules.problem or self.files.notebook.problem

    def state(self, *, force: bool = False) -> State:
        """As the files are now. While one cannot be used, as they last could."""
        with self._lock:
            for document in (self.files.rules, self.files.notebook):
                if document.refresh(force=force):
                    self.history.forget(document)
            if self._state.rules is not self.files.rules.value or (
                self._state.notebook is not self.files.notebook.value
            ):
                try:
                    before, self._state = self._state.outcome, self._build()
                    if before.rules is not self._state.rules:
                        self._earlier = before
                except MatchLimitError as error:
                    self.files.rules.problem = f"{self.files.rules.path}: {error}"
            return self._state

    @contextmanager
    def editing(self) -> Iterator[State]:
        """The state for one edit, which no other overlaps."""
        with self._lock:
            state = self.state(force=True)
            if self.problem:
                raise ConflictError(f"Nothing was saved. Mend this first: {self.problem}")
            yield state

    def save_rules(self, description: str, text: str) -> str:
        # A rule that goes over a limit is refused before it reaches the file.
        self.board.outcome(parse_toml(text))
        self.history.apply(description, self.files.rules, text)
        return description

    def save_notebook(self, description: str, notebook: Notebook) -> str:
        self.history.apply(description, self.files.notebook, format_notebook(notebook))
        return description

    def last_change(self, state: State) -> dict[str, Mask]:
        """The posts that the latest change to the rule file gained and lost, whoever made it."""
        gained, lost = state.outcome.changes_from(self._earlier)
        return {"gained": gained, "lost": lost}

    def place(self, key: str) -> int:
        if key not in self._places:
            raise InputError("That post is no longer in the corpus; choose another.")
        return self._places[key]

    def with_keys(self, keys: Collection[str]) -> Mask:
        return np.array([key in keys for key in self.keys], np.bool_)

    def strays(self, state: State) -> int:
        """How many stored labels belong to no post here."""
        return len(state.notebook.labels.keys() - self._places.keys())

    def subgraphs(self) -> Subgraphs:
        with self._mining:
            if self._subgraphs is None:
                self._subgraphs = Subgraphs(self.index, support=2 if self.is_small else 3)
            return self._subgraphs

    def _parse(self, text: str) -> Graph:
        return graphs_of_texts([text], parser=self.parser)[0]

    def _build(self) -> State:
        rules, notebook = self.files.rules.value, self.files.notebook.value
        given = self._own
        if stored := notebook.labels:
            given = [stored.get(key, own) for key, own in zip(self.keys, given, strict=True)]
        labels = [*self._own_classes, *sorted({each.label for each in stored.values()})]
        has_classes = any(label != NORMAL for label in self._own_classes)
        if renamed := renamed_class(rules, labels) if has_classes else None:
            old, new = renamed
            given = [g._replace(label=new) if g and g.label == old else g for g in given]
            labels = [new]
        ruled = (rule.label for rule in rules.rules if rule.action == "flag")
        # With no labels to go by, whyflag's own classes are on offer until a person names theirs.
        offered = notebook.classes or (() if has_classes else LABELS)
        spellings: dict[str, str] = {}
        for name in (*offered, *labels, *ruled):
            spellings.setdefault(name.lower(), name)
        spellings.pop(NORMAL, None)
        return State(
            self.board.outcome(rules),
            notebook,
            given,
            Truth([None if each is None or each.is_proposed else each.label for each in given]),
            tuple(spellings.values()),
            renamed,
            fingerprint(self.files.rules.text, self.files.notebook.text),
        )
