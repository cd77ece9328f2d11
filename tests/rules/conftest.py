import os
from pathlib import Path

import pytest

from whyflag.rules import Rule, parse_pattern
from whyflag.syntax.graph import Edge, Graph, Node
from whyflag.text.post import Span


def _folder(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def oracle():
    return _folder("WHYFLAG_ORACLE")


@pytest.fixture(scope="session")
def data():
    return _folder("WHYFLAG_DATA")


@pytest.fixture(scope="session")
def tree():
    """Builds a graph from words written as `form/lemma/class/head/relation`."""

    def build(words):
        nodes, edges, text = [], [], ""
        for word in words.split():
            form, lemma, pos, head, relation = word.split("/")
            nodes.append(Node(lemma, pos, form, Span(len(text), len(text) + len(form))))
            edges.append(Edge(int(head), len(nodes), relation))
            text += form + " "
        return Graph(tuple(nodes), tuple(edges), text.strip())

    return build


@pytest.fixture(scope="session")
def post(tree):
    """My dogs chase big cats !"""
    return tree(
        "My/my/PRON/2/nmod:poss dogs/dog/NOUN/3/nsubj chase/chase/VERB/0/root "
        "big/big/ADJ/5/amod cats/cat/NOUN/3/obj !/!/PUNCT/3/punct"
    )


@pytest.fixture(scope="session")
def rule():
    def build(*match, unless=(), name="r", label="hate", **fields):
        match, unless = (tuple(map(parse_pattern, part)) for part in (match, unless))
        return Rule(name=name, label=label, match=match, unless=unless, **fields)

    return build
