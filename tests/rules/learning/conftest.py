import pytest

from whyflag.rules import GraphIndex
from whyflag.rules.learning import Subgraphs
from whyflag.syntax.penman_graphs import parse_penman


@pytest.fixture(scope="session")
def corpus():
    """Builds subgraphs and labels from rows of a count, a label and a graph in PENMAN."""

    def build(*rows):
        graphs = [parse_penman(text) for count, _, text in rows for _ in range(count)]
        labels = [label for count, label, _ in rows for _ in range(count)]
        return Subgraphs(GraphIndex(graphs)), labels

    return build
