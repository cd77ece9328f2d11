"""Suggested rules, to accept, edit or reject."""

from dataclasses import replace
from functools import cache
from typing import Literal, NamedTuple

from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from whyflag.decision import NORMAL
from whyflag.rules.learning import Settings, Suggestion, suggest_rules
from whyflag.rules.rule import RuleSet
from whyflag.rules.stats import Score
from whyflag.studies.audit.term_lists import SHIPPED, load_terms
from whyflag.workbench.cards import Card, cards, first
from whyflag.workbench.drafts import Draft, seal
from whyflag.workbench.figures import words_of
from whyflag.workbench.rendering import Done, Space, done, page
from whyflag.workbench.workspace import State, Workspace

router = APIRouter()

# The least precision on the posts that a suggestion adds. Without one, the aim is the best F1.
# By default the second is tried only if the first finds nothing: the best F1 favours broad words.
AIMS = {"": (0.75, None), "f1": (None,), "75": (0.75,), "90": (0.9,)}
_POSTS_SHOWN = 2
_MORE_GROUPS = "arab disabled foreigner girl hindu immigrant man migrant people refugee".split()
# With fewer posts of a class, a pattern that catches two or three is worth a person's look.
_FEW_POSTS = 200
_EAGER = Settings(support=2, node_cost=0.1, caution=0.25)


class Offer(NamedTuple):
    suggestion: Suggestion
    draft: Draft
    validation: Score  # of the validation posts that it adds
    cards: list[Card]


class Rejecting(BaseModel):
    draft: Draft


class Restoring(BaseModel):
    seen: str


@router.get("/suggestions")
def suggestions(
    space: Space, label: str = "", aim: Literal["", "f1", "75", "90"] = "", groups: bool = False
) -> HTMLResponse:
    state = space.state()
    label = state.choose(label)
    before = state.truth.score(label, state.outcome.gives(label), space.training)
    rejected = [rule for rule in state.notebook.rejected if rule.label.lower() == label.lower()]
    can_learn = 0 < before.positives < (state.truth.known & space.training).sum()
    found: list[Suggestion] = []
    settings = _EAGER if before.positives < _FEW_POSTS else Settings()
    settings = replace(settings, neutral=frozenset() if groups else _names_of_groups())
    labels = state.truth.within(space.training)
    for precision in AIMS[aim] if can_learn else ():
        settings = replace(settings, precision=precision)
        found = suggest_rules(
            space.subgraphs(), labels, label, state.rules, settings, rejected=rejected
        )
        if found:
            break
    offers = [_offer(space, state, each) for each in found]
    values = {
        "label": label,
        "aim": aim,
        "groups": groups,
        "before": before,
        "can_learn": can_learn,
        "is_fallback": bool(found) and not aim and not settings.precision,
    }
    return page("suggestions.html", space, state, offers=offers, rejected=rejected, **values)


@router.post("/api/suggestions/reject")
def reject(form: Rejecting, space: Space) -> Done:
    with space.editing() as state:
        rule = replace(form.draft.rule(RuleSet()), name="rejected", description="")
        rejected = tuple(dict.fromkeys((*state.notebook.rejected, rule)))
        notebook = replace(state.notebook, rejected=rejected)
        return done(space.save_notebook("Rejected a suggestion", notebook))


@router.post("/api/suggestions/restore")
def restore(form: Restoring, space: Space) -> Done:
    with space.editing() as state:
        rejected = tuple(rule for rule in state.notebook.rejected if seal(rule) != form.seen)
        notebook = replace(state.notebook, rejected=rejected)
        return done(space.save_notebook("Restored a suggestion", notebook))


@cache
def _names_of_groups() -> frozenset[str]:
    """A rule on one of these alone would flag people for saying who they are."""
    return frozenset(_MORE_GROUPS).union(*map(load_terms, SHIPPED))


def _offer(space: Workspace, state: State, suggestion: Suggestion) -> Offer:
    rule, truth = suggestion.rule, state.truth
    found = space.board.match(rule, case_sensitive=state.rules.case_sensitive)
    added = found.fired & state.outcome.gives(NORMAL)
    kinds = truth.sort(rule.label, added)
    places = first(kinds["right"] & space.training, _POSTS_SHOWN)
    places += first(kinds["wrong"] & space.training, 1)
    return Offer(
        suggestion,
        Draft.of(rule),
        truth.score(rule.label, added, ~space.training),
        cards(space, state, places, shown=words_of(space, found), length=240),
    )
