"""The one post that a view is about: from the corpus, or typed."""

from dataclasses import replace
from typing import NamedTuple

from pydantic import BaseModel, Field

from whyflag.rules.index import GraphIndex
from whyflag.rules.matcher import Matches
from whyflag.rules.rule import RuleSet
from whyflag.rules.trace import Trace, trace_rule
from whyflag.syntax.graph import Graph
from whyflag.text.post import MAX_POST_BYTES
from whyflag.workbench.workspace import Workspace


class Subject(BaseModel):
    """A post's key, or else a text."""

    post: str = ""
    text: str = Field(default="", max_length=MAX_POST_BYTES)

    def graph(self, space: Workspace) -> Graph:
        if self.post:
            return space.index.graphs[space.place(self.post)]
        return space.parse(self.text) if self.text.strip() else Graph(())


class Traces(NamedTuple):
    """Why each rule fires on a post or does not."""

    firing: list[Trace]
    near: list[Trace]  # those that found some of their words
    far: list[Trace]


def traces_of(rules: RuleSet, matches: Matches) -> Traces:
    """`matches` are those of the rules in an index of one post."""
    index: GraphIndex = matches.index
    lifted, traces = matches.lifted(0), Traces([], [], [])
    for place, rule in enumerate(rules.rules):
        trace = trace_rule(rule, index, case_sensitive=rules.case_sensitive)
        is_near = any(each.tokens for each in trace.findings if not each.is_exception)
        group = traces.firing if trace.fires else traces.near if is_near else traces.far
        group.append(replace(trace, cleared_by=lifted.get(place, ())))
    return traces
