"""Reads the graph in a row of one of POTATO's dataset files."""

import json

from whyflag.errors import InputError
from whyflag.syntax.graph import Graph, numbered_graph
from whyflag.syntax.penman_graphs import parse_penman


def parse_graph_cell(cell: str) -> Graph:
    """A `graph` cell, which holds PENMAN or networkx's adjacency JSON."""
    if not cell.strip():
        raise InputError("the graph is empty; fill it in, or drop the column to have posts parsed")
    if not cell.lstrip().startswith("{"):
        return parse_penman(cell)
    try:
        data = json.loads(cell)
        labels = {node["id"]: _text(node.get("name")) for node in data["nodes"]}
        edges = [
            (node["id"], edge["id"], _text(edge["color"]))
            for node, leaving in zip(data["nodes"], data["adjacency"], strict=True)
            for edge in leaving
        ]
        if all(isinstance(key, int) for key in labels):
            labels = dict(sorted(labels.items()))
        return numbered_graph(labels, edges)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(
            "the graph is not adjacency JSON; give `nodes` with an id and a name, "
            "and for each an `adjacency` list of edges with an id and a color"
        ) from None


def _text(value: object) -> str:
    return "" if value is None else str(value)
