"""The first view: how the set does, its rules with their examples, and its word lists."""

from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from whyflag.errors import InputError
from whyflag.rules import editing
from whyflag.rules.errors import RuleError
from whyflag.rules.examples import ExampleResult, run_examples
from whyflag.rules.lexer import NAME
from whyflag.rules.lint import misfits
from whyflag.rules.pattern import WordList
from whyflag.rules.rule import Rule, RuleSet
from whyflag.text.post import MAX_POST_BYTES
from whyflag.workbench.corpus import as_example
from whyflag.workbench.documents import ConflictError, fingerprint
from whyflag.workbench.drafts import unchanged
from whyflag.workbench.figures import Row, harmful_rows, rule_rows, set_rows
from whyflag.workbench.rendering import Done, Space, done, page
from whyflag.workbench.workspace import Workspace

router = APIRouter()


class Checks(NamedTuple):
    examples: list[ExampleResult]
    warnings: list[str]


class Listed(NamedTuple):
    rule: Rule
    rows: list[Row]
    fired: int
    checks: Checks


class SeenRule(BaseModel):
    name: str
    seen: str


class Swap(BaseModel):
    first: str
    second: str


class NewExample(BaseModel):
    name: str
    post: str
    expect: Literal["match", "no match"]


class OldExample(SeenRule):
    text: str


class ListForm(BaseModel):
    name: str = Field(max_length=200)
    words: str = Field(default="", max_length=MAX_POST_BYTES)
    seen: str = ""  # empty for a new list


@router.get("/")
def overview(space: Space) -> HTMLResponse:
    state = space.state()
    outcome = state.outcome
    classes = {
        label: (
            set_rows(space, state, outcome, label),
            state.truth.sort(label, outcome.gives(label)),
        )
        for label in state.classes
        if state.truth.has(label).any()
    }
    listed = [
        Listed(
            found.rule,
            rule_rows(space, state, found),
            int(found.fired.sum()),
            check_rule(space, state.rules, found.rule),
        )
        for found in outcome.matches.by_rule
    ]
    lists = [(named, fingerprint(named.words)) for named in state.rules.lists]
    overall = harmful_rows(space, state) if len(classes) > 1 else []
    values = {"classes": classes, "overall": overall, "listed": listed, "lists": lists}
    return page("rules.html", space, state, **values)


@router.post("/api/rules/remove")
def remove_rule(form: SeenRule, space: Space) -> Done:
    with space.editing() as state:
        unchanged(state.rules, form.name, form.seen)
        text = editing.remove_rule(space.files.rules.text, form.name)
        return done(space.save_rules(f"Removed the rule {form.name}", text))


@router.post("/api/rules/swap")
def swap_rules(form: Swap, space: Space) -> Done:
    with space.editing() as state:
        if state.rules.place(form.first) + 1 != state.rules.place(form.second):
            raise ConflictError("The rules were reordered elsewhere. Nothing was overwritten.")
        text = editing.swap_rules(space.files.rules.text, form.first, form.second)
        return done(space.save_rules(f"Moved {form.second} above {form.first}", text))


@router.post("/api/examples/add")
def add_example(form: NewExample, space: Space) -> Done:
    with space.editing() as state:
        rule = state.rules.rules[state.rules.place(form.name)]
        example = as_example(space.index.graphs[space.place(form.post)])
        rule = with_example(rule, example, should_match=form.expect == "match")
        text = editing.replace_rule(space.files.rules.text, rule.name, rule)
        kind = "should match" if form.expect == "match" else "should not match"
        return done(space.save_rules(f"Kept a post that {rule.name} {kind}", text))


@router.post("/api/examples/remove")
def remove_example(form: OldExample, space: Space) -> Done:
    with space.editing() as state:
        rule = _without_example(unchanged(state.rules, form.name, form.seen), form.text)
        text = editing.replace_rule(space.files.rules.text, rule.name, rule)
        return done(space.save_rules(f"Removed an example of {rule.name}", text))


@router.post("/api/lists/save")
def save_list(form: ListForm, space: Space) -> Done:
    words = tuple(dict.fromkeys(w for each in form.words.split() for w in each.split(",") if w))
    with space.editing() as state:
        named = new_list(state.rules, form.name, words, seen=form.seen)
        text = editing.set_list(space.files.rules.text, named)
        return done(space.save_rules(f"Saved the list {named.name}", text))


@router.post("/api/lists/remove")
def remove_list(form: ListForm, space: Space) -> Done:
    with space.editing() as state:
        _check_seen(state.rules, form.name, form.seen or "missing")
        for rule in state.rules.rules:
            labels = [label for p in rule.patterns for node in p.nodes for _, label in node.tests]
            if any(named.name == form.name for label in labels for named in label.lists):
                raise RuleError(f"The rule {rule.name} uses this list; change that rule first.")
        text = editing.remove_list(space.files.rules.text, form.name)
        return done(space.save_rules(f"Removed the list {form.name}", text))


def check_rule(space: Workspace, rules: RuleSet, rule: Rule) -> Checks:
    """How its examples fare, and what in it the parser will never match."""
    warnings = misfits(rule) if space.has_own_parses and not rules.learned else []
    try:
        examples = run_examples(replace(rules, rules=(rule,)), partial(map, space.parse))
    except InputError as error:
        return Checks([], [f"an example cannot be run: {error}", *warnings])
    return Checks(examples, warnings)


def with_example(rule: Rule, text: str, *, should_match: bool) -> Rule:
    if text in (rule.should_match if should_match else rule.should_not_match):
        return rule
    rule = _without_example(rule, text)
    if should_match:
        return replace(rule, should_match=(*rule.should_match, text))
    return replace(rule, should_not_match=(*rule.should_not_match, text))


def new_list(rules: RuleSet, name: str, words: tuple[str, ...], *, seen: str = "") -> WordList:
    """A list that may be saved: a new one, or one in place of that which a page has `seen`."""
    name = "-".join(name.strip().removeprefix("$").split())
    if not NAME.fullmatch(name):
        raise RuleError("Give the list a name of letters, digits and -, such as pests.")
    if not words:
        raise RuleError("Give the list at least one word.")
    _check_seen(rules, name, seen)
    return WordList(name, words)


def _check_seen(rules: RuleSet, name: str, seen: str) -> None:
    now = next((fingerprint(named.words) for named in rules.lists if named.name == name), "")
    if now and not seen:
        raise RuleError(f"There is a list named {name} already; choose another name.")
    if now != seen:
        raise ConflictError(
            f"The list {name} was changed in another tab or an editor. Nothing was overwritten."
        )


def _without_example(rule: Rule, text: str) -> Rule:
    return replace(
        rule,
        should_match=tuple(each for each in rule.should_match if each != text),
        should_not_match=tuple(each for each in rule.should_not_match if each != text),
    )
