"""Browsing: true positives, false positives and misses, with search and filters."""

from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from whyflag.rules import match_rules
from whyflag.rules.index import Mask
from whyflag.workbench.cards import cards, first
from whyflag.workbench.figures import words_of
from whyflag.workbench.rendering import Space, page
from whyflag.workbench.subjects import Subject, traces_of
from whyflag.workbench.workspace import Workspace

router = APIRouter()

POSTS_PER_PAGE = 25


class Filters(BaseModel):
    kind: Literal["", "right", "wrong", "missed", "unchecked", "gained", "lost", "all"] = ""
    label: str = ""
    rule: str = ""
    split: Literal["", "train", "val"] = ""
    q: str = Field(default="", max_length=1000)
    page: int = Field(default=1, ge=1)


@router.get("/posts")
def browse(filters: Annotated[Filters, Query()], space: Space) -> HTMLResponse:
    state = space.state()
    if all(rule.name != filters.rule for rule in state.rules.rules):
        filters.rule = ""
    filters.label = state.choose(filters.label)
    label, fired, shown = filters.label, state.outcome.gives(filters.label), None
    if filters.rule:
        found = state.outcome.found(filters.rule)
        label, fired, shown = found.rule.label, found.fired, words_of(space, found)
        filters.label = state.choose(label)
    among = _among(space, filters)
    kinds: dict[str, Mask] = {"unchecked": fired & ~state.truth.known, "all": np.ones_like(among)}
    kinds.update(state.truth.sort(label, fired).items())
    kinds |= space.last_change(state)
    counts = {kind: int(np.count_nonzero(posts & among)) for kind, posts in kinds.items()}
    filters.kind = filters.kind or _most_urgent(counts)
    pages = max(1, -(-counts[filters.kind] // POSTS_PER_PAGE))
    filters.page = min(filters.page, pages)
    places = first(
        kinds[filters.kind] & among, POSTS_PER_PAGE, skip=(filters.page - 1) * POSTS_PER_PAGE
    )
    values = {"filters": filters, "counts": counts, "pages": pages}
    return page(
        "posts.html", space, state, cards=cards(space, state, places, shown=shown), **values
    )


@router.post("/posts/why")
def why(subject: Subject, space: Space) -> HTMLResponse:
    state = space.state()
    traces = traces_of(state.rules, match_rules(state.rules, [subject.graph(space)]))
    return page("why.html", space, state, traces=traces, post=subject.post)


def _most_urgent(counts: dict[str, int]) -> Literal["wrong", "missed", "unchecked", "all"]:
    if counts["wrong"]:
        return "wrong"
    return "missed" if counts["missed"] else "unchecked" if counts["unchecked"] else "all"


def _among(space: Workspace, filters: Filters) -> Mask:
    """The posts of the split that hold every word of the search, or whose id it is."""
    among = {"": np.ones_like(space.training), "train": space.training, "val": ~space.training}
    words, sought = filters.q.casefold().split(), filters.q.strip()
    if not words:
        return among[filters.split]
    texts = ((each.post.text.casefold(), each.post.id) for each in space.posts)
    found = [post_id == sought or all(map(text.__contains__, words)) for text, post_id in texts]
    return among[filters.split] & np.array(found, np.bool_)
