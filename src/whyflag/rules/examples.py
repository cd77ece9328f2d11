"""Runs the examples that rules carry."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from whyflag.rules.rule import RuleSet
from whyflag.rules.trace import Trace, trace_rule
from whyflag.syntax.graph import Graph


class ExampleResult(NamedTuple):
    text: str
    should_match: bool
    trace: Trace

    @property
    def passed(self) -> bool:
        return self.trace.fires == self.should_match


def run_examples(
    rules: RuleSet, parse: Callable[[list[str]], Iterable[Graph]]
) -> list[ExampleResult]:
    """Try each rule alone on its own examples. `parse` turns texts into graphs."""
    cases = [
        (rule, text, expected)
        for rule in rules.rules
        for texts, expected in ((rule.should_match, True), (rule.should_not_match, False))
        for text in texts
    ]
    graphs = parse([text for _, text, _ in cases])
    return [
        ExampleResult(text, expected, trace_rule(rule, graph, case_sensitive=rules.case_sensitive))
        for (rule, text, expected), graph in zip(cases, graphs, strict=True)
    ]
