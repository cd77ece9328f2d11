"""Graphs and patterns as the nodes and arcs that `static/tree.js` draws."""

from collections.abc import Collection
from typing import Any

from whyflag.rules.english import describe_node, describe_relation
from whyflag.rules.matcher import RuleMatches
from whyflag.rules.parser import WORD_CLASSES
from whyflag.rules.pattern import Condition, Label, Pattern, Reach, operands
from whyflag.rules.selection import matched_arcs
from whyflag.syntax.graph import Edge, Graph
from whyflag.workbench.corpus import is_abstract

Drawing = dict[str, Any]
# Of a longer post, this many words from just before the match.
WORDS_DRAWN = 300
_ALTERNATIVES_DRAWN = 3


def draw_graph(graph: Graph, *, around: int = 1) -> Drawing:
    """An arc is known by its place among the graph's edges."""
    start = max(1, min(around - WORDS_DRAWN // 4, len(graph.nodes) + 1 - WORDS_DRAWN))
    tokens = range(start, min(len(graph.nodes) + 1, start + WORDS_DRAWN))
    nodes = []
    for token in tokens:
        label, pos, form, _ = graph.node(token)
        nodes.append(
            {
                "id": token,
                "text": form or label,
                "lemma": label,
                "kind": WORD_CLASSES.get(pos, pos),
                "note": label if form and label.lower() != form.lower() else "",
            }
        )
    arcs = [
        {
            "id": place,
            "head": head,
            "dependent": dependent,
            "relation": relation,
            "text": relation if is_abstract(graph) else describe_relation(Label.of(relation)),
        }
        for place, (head, dependent, relation) in enumerate(graph.edges)
        # Arcs to punctuation span whole sentences, and say nothing.
        if head in tokens and dependent in tokens and relation != "punct"
    ]
    return {"nodes": nodes, "arcs": arcs, "hidden": len(graph.nodes) - len(tokens)}


def marks_of(graph: Graph, matches: Collection[RuleMatches]) -> dict[str, list[int]]:
    """The words and arcs that rules matched, in an index of this one graph."""
    tokens = {token for found in matches for token in found.words("all").get(0, ())}
    edges: set[Edge] = set().union(*(matched_arcs(found, 0, graph) for found in matches))
    arcs = [place for place, edge in enumerate(graph.edges) if edge in edges]
    return {"nodes": sorted(tokens), "arcs": arcs}


def draw_pattern(condition: Condition) -> Drawing:
    nodes: list[dict[str, Any]] = []
    links: list[tuple[int, int, str]] = []
    anchors = []
    for side in operands(condition):
        at = len(nodes)
        anchors.append(at + side.anchor)
        nodes += [
            {"id": at + n, "text": _name(node), "note": ""} for n, node in enumerate(side.nodes)
        ]
        links += [(at + a, at + b, describe_relation(relation)) for a, b, relation in side.links]
    if isinstance(condition, Reach):
        steps = "anywhere" if condition.distance is None else f"up to {condition.distance}"
        links.append(
            (anchors[0], anchors[1], f"{steps} below" if condition.directed else "connected")
        )
    arcs = [
        {"id": place, "head": head, "dependent": dependent, "text": text}
        for place, (head, dependent, text) in enumerate(links)
    ]
    return {"nodes": nodes, "arcs": arcs}


def _name(node: Pattern) -> str:
    label = node.label
    if label.is_wildcard:
        return describe_node(node).removeprefix("any word written as ")
    names = [*label.words, *(f"${named.name}" for named in label.lists), *label.regexes]
    more = len(names) - _ALTERNATIVES_DRAWN
    return " | ".join(names[:_ALTERNATIVES_DRAWN]) + (f" +{more}" if more > 0 else "")
