"""The editor: a rule made by clicking or typing, with its effect as it changes."""

from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from whyflag.errors import InputError
from whyflag.rules import GraphIndex, Label, Rule, editing, format_pattern, match_rule
from whyflag.rules.english import describe_node
from whyflag.rules.errors import MatchLimitError
from whyflag.rules.learning.exceptions import ProposedException, propose_exceptions
from whyflag.rules.learning.wildcards import fill_wildcard, refine_wildcard, wildcards
from whyflag.rules.pattern import operands
from whyflag.rules.selection import Reading, patterns_of
from whyflag.rules.trace import trace_rule
from whyflag.workbench.cards import ON_ITS_OWN, cards
from whyflag.workbench.corpus import as_example
from whyflag.workbench.drafts import Caret, Draft, FieldError, unchanged
from whyflag.workbench.drawings import draw_graph, marks_of
from whyflag.workbench.effects import effect_of
from whyflag.workbench.rendering import Done, Space, done, page
from whyflag.workbench.subjects import Subject
from whyflag.workbench.views.rules import check_rule, new_list, with_example
from whyflag.workbench.workspace import State, Workspace

router = APIRouter()

_FILLERS_SHOWN = 60
_LONGEST_WORD = 10_000
# The words of a wildcard that are ticked to begin with are right at least this often.
_FILLER_PRECISION = 0.75


class Editing(Subject):
    draft: Draft
    shown: int = Field(default=3, ge=0, le=200)
    keep: bool = False  # whether the post becomes an example of the rule


class Choosing(Subject):
    """Without a post or a text, the next miss of `label` after the post `after`."""

    label: str = ""
    after: str = ""


class Clicks(Subject):
    words: dict[int, str]  # a `Reading`, with `$name` for a list
    arcs: list[int]
    taken: tuple[str, ...] = ()


class Refining(BaseModel):
    draft: Draft
    variable: str
    name: str = ""
    words: tuple[Annotated[str, Field(max_length=_LONGEST_WORD)], ...] = ()


@router.get("/rule")
def editor(
    space: Space,
    name: str = "",
    post: str = "",
    label: str = "",
    part: Literal["match", "unless"] = "match",
) -> HTMLResponse:
    state = space.state()
    given = state.given[space.place(post)] if post else None
    draft = Draft(label=state.choose(label or (given.label if given else "")))
    if name:
        found = state.outcome.found(name)
        draft = Draft.of(found.rule, saved=True)
        post = post or (space.keys[found.fired.argmax()] if found.fired.any() else "")
    return page("editor.html", space, state, draft=draft, post=post, part=part)


@router.post("/rule/post")
def subject(form: Choosing, space: Space) -> HTMLResponse:
    state = space.state()
    if not form.post and not form.text.strip():
        form.post = _next_miss(space, state, form)
    graph, card, around = form.graph(space), None, 1
    if form.post:
        place = space.place(form.post)
        [card] = cards(space, state, [place], length=ON_ITS_OWN // 10)
        around += int(state.outcome.shown[space.index.starts[place] :][1:].argmax())
        around = around if around <= len(graph.nodes) else 1
    drawing = draw_graph(graph, around=around)
    return page("editor_post.html", space, state, subject=form, card=card, drawing=drawing)


@router.post("/rule/patterns")
def patterns(form: Clicks, space: Space) -> list[str]:
    graph = form.graph(space)
    readings: dict[str, Reading] = {"lemma": "lemma", "form": "form", "pos": "pos", "any": "any"}
    readings |= {f"${named.name}": Label(lists=(named,)) for named in space.state().rules.lists}
    if not {*form.words.values()} <= {*readings} or not {*form.arcs} <= {*range(len(graph.edges))}:
        raise InputError("That choice is no longer on offer; reload the page.")
    words = {token: readings[name] for token, name in form.words.items()}
    arcs = [graph.edges[place] for place in sorted(form.arcs)]
    return list(map(format_pattern, patterns_of(graph, words, arcs, taken=form.taken)))


@router.post("/rule/preview")
def preview(form: Editing, space: Space) -> HTMLResponse:
    state = space.state()
    try:
        values = _preview(space, state, form)
    except MatchLimitError as error:
        values = {"rule": None, "error": FieldError("match", error), "caret": None}
    except FieldError as error:
        values = {"rule": None, "error": error, "caret": Caret.of(error.cause)}
    return page("editor_preview.html", space, state, form=form, **values)


@router.post("/rule/fillers")
def fillers(form: Refining, space: Space) -> HTMLResponse:
    state = space.state()
    labels = state.truth.within(space.training)
    refinement = refine_wildcard(
        form.draft.rule(state.rules),
        form.variable,
        space.index,
        labels,
        precision=_FILLER_PRECISION,
        support=1 if space.is_small else 2,
        case_sensitive=state.rules.case_sensitive,
    )
    ranked = sorted(refinement.words.items(), key=lambda pair: pair[0] not in refinement.kept)
    words = ranked[: len(refinement.kept) + _FILLERS_SHOWN]
    values = {"words": words, "kept": refinement.kept, "variable": form.variable}
    return page("editor_fillers.html", space, state, **values)


@router.post("/api/rules/refine")
def refine(form: Refining, space: Space) -> Done:
    """Save the list, and answer with the draft's patterns that use it."""
    with space.editing() as state:
        named = new_list(state.rules, form.name, form.words)
        rule = fill_wildcard(form.draft.rule(state.rules), form.variable, Label(lists=(named,)))
        text = editing.set_list(space.files.rules.text, named)
        saved = done(space.save_rules(f"Saved the list {named.name}", text))
        return saved | {"match": Draft.of(rule).match}


@router.post("/api/rules/save")
def save(form: Editing, space: Space) -> Done:
    draft = form.draft
    with space.editing() as state:
        if draft.original:
            unchanged(state.rules, draft.original, draft.seen)
        rule, text = draft.rule(state.rules), space.files.rules.text
        if form.keep and (graph := form.graph(space)).nodes:
            fires = trace_rule(rule, graph, case_sensitive=state.rules.case_sensitive).fires
            rule = with_example(rule, as_example(graph), should_match=fires)
        if draft.original:
            text, verb = editing.replace_rule(text, draft.original, rule), "Changed"
        else:
            text, verb = editing.add_rule(text, rule), "Added"
        return done(space.save_rules(f"{verb} the rule {rule.name}", text))


def _preview(space: Workspace, state: State, form: Editing) -> dict[str, Any]:
    rules, graph = state.rules, form.graph(space)
    rule, saved = form.draft.rule(rules), form.draft.saved(rules)
    index, cased = GraphIndex([graph]), rules.case_sensitive
    nodes = [node for each in rule.match for side in operands(each) for node in side.nodes]
    # With its exceptions left off, so that the tree still shows what they override.
    matched = match_rule(replace(rule, unless=()), index, case_sensitive=cased)
    checks = check_rule(space, replace(rules, learned=False), rule)
    return {
        "rule": rule,
        "error": None,
        "warnings": checks.warnings,
        "effect": effect_of(
            space, state, rule, replacing=saved.name if saved else None, shown=form.shown
        ),
        "trace": trace_rule(rule, index, case_sensitive=cased),
        "marks": marks_of(graph, [matched]),
        "examples": checks.examples,
        "exceptions": _exceptions(space, state, rule, form.post),
        "wildcards": {
            variable: next(describe_node(node) for node in nodes if node.variable == variable)
            for variable in wildcards(rule)
        },
    }


def _exceptions(space: Workspace, state: State, rule: Rule, key: str) -> list[ProposedException]:
    """For a post that the rule gets wrong."""
    if not key:
        return []
    post, cased = space.place(key), state.rules.case_sensitive
    found = space.board.match(rule, case_sensitive=cased)
    kinds = state.truth.sort(rule.label, found.fired)
    if not kinds["wrong"][post]:
        return []
    right, wrong = kinds["right"] & space.training, kinds["wrong"] & space.training
    return propose_exceptions(found, post, space.index, right, wrong, case_sensitive=cased)


def _next_miss(space: Workspace, state: State, form: Choosing) -> str:
    label = state.choose(form.label)
    missed = state.truth.sort(label, state.outcome.gives(label))["missed"] & space.training
    places: list[int] = np.flatnonzero(missed | ~missed.any()).tolist()
    start = space.place(form.after) if form.after else -1
    # A repeated post is known by its first place, which would lead back to an earlier one.
    later = (space.keys[at] for at in places if space.place(space.keys[at]) > start)
    return next(later, space.keys[places[0]])
