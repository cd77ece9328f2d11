"""Trying one text: the decision, the rules that fired, the tree, and the explainers."""

from typing import NamedTuple

import numpy as np
from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from whyflag.errors import WhyflagError
from whyflag.explain import Explanation, MaskingEngine, explainer
from whyflag.rules import match_rules
from whyflag.rules.scoreboard import Outcome
from whyflag.text.post import Span
from whyflag.workbench.cards import ON_ITS_OWN, cards, concepts, stretches
from whyflag.workbench.drawings import draw_graph, marks_of
from whyflag.workbench.rendering import Space, page
from whyflag.workbench.subjects import Subject, traces_of

router = APIRouter()

METHODS = {
    "model": ("The model's own scores", "What the model says it went by."),
    "attention": ("Attention", "Where the model looks."),
    "occlusion": ("Occlusion", "How the score falls without the word."),
    "lime": ("LIME", "A simple model fitted near this post."),
    "shapley": ("Shapley values", "The word's fair share of the score."),
}
# A few seconds of the embedded model, for each method.
_CHARACTERS_READ = 500_000
_LONGEST_EXPLAINED = 2000
_LEVELS = 3
# Only a word with a score of this share of the strongest is shown as speaking against.
_AGAINST = -0.5
_WORDS_LISTED = 3


class Shade(NamedTuple):
    """A stretch of text. `level` runs from -1 (against the class) to 3 (most for it)."""

    text: str
    level: int = 0
    score: float = 0


class Panel(NamedTuple):
    title: str
    note: str
    shades: list[Shade]
    error: str = ""

    @property
    def strongest(self) -> list[Shade]:
        ranked = sorted((s for s in self.shades if s.level > 0), key=lambda shade: -shade.score)
        return ranked[:_WORDS_LISTED]


@router.get("/try")
def trying(space: Space, post: str = "") -> HTMLResponse:
    text = space.posts[space.place(post)].post.text if post else ""
    return page("try.html", space, space.state(), post=post, text=text)


@router.post("/try/result")
def result(subject: Subject, space: Space) -> HTMLResponse:
    state, graph = space.state(), subject.graph(space)
    outcome = Outcome(state.rules, match_rules(state.rules, [graph]))
    tokens = np.flatnonzero(outcome.shown).tolist()
    decision = space.models.with_rules().check(graph.text) if graph.text.strip() else None
    values = {
        "subject": subject,
        "graph": graph,
        "card": cards(space, state, [space.place(subject.post)])[0] if subject.post else None,
        "label": outcome.label(0),
        "stretches": stretches(graph.text, graph.spans(tokens), length=ON_ITS_OWN),
        "concepts": concepts(graph, tokens),
        "traces": traces_of(state.rules, outcome.matches),
        "drawing": draw_graph(graph, around=min(tokens, default=1)),
        "marks": marks_of(graph, [found for found in outcome.matches.by_rule if found.fired[0]]),
        "decision": decision,
        "evidence": decision
        and stretches(graph.text, [Span(each.start, each.end) for each in decision.evidence]),
    }
    return page("try_result.html", space, state, **values)


@router.post("/try/explainers")
def explainers(subject: Subject, space: Space) -> HTMLResponse:
    state, graph, detector = space.state(), subject.graph(space), space.models.alone
    text, engine = graph.text[:_LONGEST_EXPLAINED], MaskingEngine(detector)
    chances = engine.predict_proba([text])[0, :-1]
    label = detector.labels[int(chances.argmax())]
    shown = Outcome(state.rules, match_rules(state.rules, [graph])).shown
    spans = graph.spans(np.flatnonzero(shown).tolist())
    ruled = [Shade(each.text, _LEVELS * each.by_rule, 1) for each in stretches(text, spans)]
    panels = [Panel("Your rules", "The words that they matched.", ruled)]
    for method, (title, note) in METHODS.items():
        if method in ("model", "attention") and method not in detector.model.own_methods:
            continue
        try:
            explain = explainer(method, engine, budget=_CHARACTERS_READ).explain
            panels.append(Panel(title, note, _shades(explain([text], labels=[label])[0])))
        except WhyflagError as error:
            panels.append(Panel(title, note, [], str(error)))
    values = {"label": label, "chance": float(chances.max()), "is_cut": text != graph.text}
    return page("try_explainers.html", space, state, panels=panels, **values)


def _shades(explanation: Explanation) -> list[Shade]:
    text, scores = explanation.text, explanation.scores
    shares = scores / (np.abs(scores).max(initial=0) or 1)
    levels = np.where(shares < _AGAINST, -1, np.round(_LEVELS * shares).clip(min=0))
    shades, done = [], 0
    for (start, end), level, score in zip(explanation.words, levels, scores, strict=True):
        shades += [Shade(text[done:start]), Shade(text[start:end], int(level), float(score))]
        done = end
    return [*shades, Shade(text[done:])]
