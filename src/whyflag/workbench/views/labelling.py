"""Labelling from the keyboard, the most useful posts first, and the labels that rules propose."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from fastapi import APIRouter, Depends, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from whyflag.corpora.labelled import MOST_CLASSES
from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.report.numbers import counted
from whyflag.rules.index import Mask
from whyflag.rules.learning.labelling import NextPost, Picker
from whyflag.rules.learning.occurrences import Floats
from whyflag.rules.rule import Rule
from whyflag.rules.stats import Score
from whyflag.workbench.cards import ON_ITS_OWN, Card, cards, first
from whyflag.workbench.documents import ConflictError
from whyflag.workbench.drafts import unchanged
from whyflag.workbench.notebook import BY_PERSON, BY_RULE, Given
from whyflag.workbench.rendering import Done, Space, done, page
from whyflag.workbench.workspace import State, Workspace

router = APIRouter()

# The model reads this many posts, up to this length each: about a second's work.
_POSTS_GUESSED = 600
_CHARACTERS_GUESSED = 400


class Queue:
    """The order in which unlabelled posts come up. A skipped one waits until the rest are done."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self.skipped: set[str] = set()

    def next(self, state: State) -> NextPost | None:
        if not state.unlabelled.any():
            return None
        among = state.unlabelled & ~self._space.with_keys(self.skipped)
        if not among.any():
            self.skipped.clear()
            among = state.unlabelled
        harmless = state.truth.has(NORMAL)
        return self._picker.pick(
            state.outcome.matches,
            state.truth.known & ~harmless,
            harmless,
            among=among,
            guesses=self._guesses,
            turn=len(state.notebook.labels) + len(self.skipped),
        )

    @cached_property
    def _picker(self) -> Picker:
        return Picker(self._space.subgraphs())

    @cached_property
    def _guesses(self) -> Floats:
        space = self._space
        keys, guesses = space.keys, np.zeros(len(space.posts))
        # Keys are hashes, so the lowest are a random sample, and the same one on every start.
        sample = sorted(
            (at for at, p in enumerate(space.posts) if not p.label), key=keys.__getitem__
        )
        sample = sample[:_POSTS_GUESSED]
        texts = [space.posts[at].post.text[:_CHARACTERS_GUESSED] for at in sample]
        guesses[sample] = 1 - space.models.alone.predict_proba(texts)[:, -1]
        return guesses


def _queue(request: Request, space: Space) -> Queue:
    if not hasattr(request.app.state, "queue"):
        request.app.state.queue = Queue(space)
    queue: Queue = request.app.state.queue
    return queue


TheQueue = Annotated[Queue, Depends(_queue)]


class Proposal(NamedTuple):
    rule: Rule
    size: int
    checked: Score
    cards: list[Card]


class Labelling(BaseModel):
    post: str
    label: str
    seen: str = ""  # the label that the page showed


class Skipping(BaseModel):
    post: str


class Accepting(BaseModel):
    name: str
    seen: str


class Naming(BaseModel):
    classes: str = Field(max_length=5000)


@router.get("/label")
def labelling(space: Space, queue: TheQueue) -> HTMLResponse:
    state = space.state()
    picked = queue.next(state)
    card = picked and cards(space, state, [picked.post], length=ON_ITS_OWN)[0]
    everywhere = np.ones(len(space.posts), np.bool_)
    proposals = [
        Proposal(
            found.rule,
            int(posts.sum()),
            state.truth.score(found.rule.label, found.fired, everywhere),
            cards(space, state, first(posts, 3), length=240),
        )
        for found in state.outcome.matches.by_rule
        if (posts := _proposed(state, found.rule)).any()
    ]
    given = Counter(filter(None, state.given))
    by_label: Counter[str] = Counter()
    by_source: Counter[str] = Counter()
    for (label, by), count in given.items():
        by_label[label.lower()] += count
        by_source[by.partition(":")[0]] += count
    values = {"proposals": proposals, "by_label": by_label, "by_source": by_source}
    return page("label.html", space, state, card=card, why=picked and picked.why, **values)


@router.post("/api/labels/set")
def set_label(form: Labelling, space: Space) -> Done:
    with space.editing() as state:
        now = state.given[space.place(form.post)]
        if (now.label if now else "") != form.seen:
            raise ConflictError("That post was labelled in another tab. Nothing was overwritten.")
        if form.label not in (*state.classes, NORMAL):
            raise InputError(f"There is no class {form.label!r}; add it under Label first.")
        given = Given(_stored_name(state, form.label), BY_PERSON + space.annotator)
        notebook = replace(state.notebook, labels={**state.notebook.labels, form.post: given})
        return done(space.save_notebook(f"Labelled a post {form.label}", notebook))


@router.post("/api/labels/skip")
def skip(form: Skipping, space: Space, queue: TheQueue) -> Done:
    space.place(form.post)
    queue.skipped.add(form.post)
    return done("")


@router.post("/api/labels/accept")
def accept(form: Accepting, space: Space) -> Done:
    with space.editing() as state:
        rule = unchanged(state.rules, form.name, form.seen)
        given = Given(_stored_name(state, rule.label), BY_RULE + rule.name)
        posts = _proposed(state, rule)
        # A label belongs to a text, and another copy of that text may have a true one.
        keys = {space.keys[at] for at in np.flatnonzero(posts).tolist()}
        keys -= {space.keys[at] for at in np.flatnonzero(~state.unlabelled).tolist()}
        labels = {**state.notebook.labels, **dict.fromkeys(sorted(keys), given)}
        accepted = counted(int((posts & space.with_keys(keys)).sum()), "label")
        notebook = replace(state.notebook, labels=labels)
        return done(space.save_notebook(f"Accepted {accepted} from {rule.name}", notebook))


@router.post("/api/labels/classes")
def name_classes(form: Naming, space: Space) -> Done:
    """A class that a post or a rule has stays on offer all the same."""
    names = [" ".join(each.split()) for each in form.classes.split(",")]
    classes = tuple(dict.fromkeys(name for name in names if name and name.lower() != NORMAL))
    if not 0 < len(classes) < MOST_CLASSES or not all(map(str.isprintable, classes)):
        raise InputError(f"Name 1 to {MOST_CLASSES - 1} harmful classes, such as: hate, spam")
    with space.editing() as state:
        notebook = replace(state.notebook, classes=classes)
        return done(space.save_notebook("Changed the classes", notebook))


def _proposed(state: State, rule: Rule) -> Mask:
    return np.asarray(state.unlabelled & (state.outcome.deciding == state.rules.place(rule.name)))


def _stored_name(state: State, label: str) -> str:
    """As the corpus names the class, which holds whatever becomes of the rules."""
    return state.renamed[0] if state.renamed and label == state.renamed[1] else label
