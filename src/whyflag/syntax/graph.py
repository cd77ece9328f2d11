"""The labelled graph that rules run on: a dependency parse, AMR, 4lang or any other."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from whyflag.syntax.tree import ROOT, ParsedPost
from whyflag.text.post import Span

ROOT_LABEL = "root"
Key = TypeVar("Key", bound=Hashable)


class Node(NamedTuple):
    """A word or a concept. In a dependency graph its label is the lemma."""

    label: str
    pos: str = ""
    form: str = ""
    span: Span | None = None


class Edge(NamedTuple):
    """Nodes are counted from one. A head of `ROOT` marks the main word of a sentence."""

    head: int
    dependent: int
    relation: str


class Graph(NamedTuple):
    """One post. Cycles, shared nodes, parallel edges and separate parts are all allowed.

    A node's number, its *token*, runs on through the sentences of the post.
    """

    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...] = ()
    text: str = ""
    id: str | None = None

    def node(self, token: int) -> Node:
        return self.nodes[token - 1]

    def spans(self, tokens: Iterable[int]) -> tuple[Span, ...]:
        """Where these nodes stand in the text. A node that is tied to no text adds nothing."""
        return tuple(span for token in tokens if (span := self.node(token).span))

    def words(self, tokens: Iterable[int]) -> list[str]:
        """These nodes as a reader knows them: as written, or else by their labels."""
        return [node.form or node.label for node in map(self.node, tokens)]


def to_graph(post: ParsedPost | Graph) -> Graph:
    """A parsed post as one graph. A graph is returned as it is."""
    if isinstance(post, Graph):
        return post
    nodes: list[Node] = []
    edges = []
    make = tuple.__new__  # twice as fast as `Node(...)`, and a corpus has millions of words
    for sentence in post.sentences:
        before = len(nodes)
        for form, lemma, upos, head, relation, start, end in sentence.words:
            nodes.append(make(Node, (lemma, upos, form, make(Span, (start, end)))))
            edges.append(
                make(Edge, (ROOT if head == ROOT else before + head, len(nodes), relation))
            )
    return Graph(tuple(nodes), tuple(edges), post.text, post.id)


def numbered_graph(labels: Mapping[Key, str], edges: Iterable[tuple[Key, Key, str]]) -> Graph:
    """A graph from nodes under any keys, numbered in the order of `labels`.

    POTATO's dependency graphs start with a node `root` that has only `root` edges. It is no word.
    """
    edges = list(edges)
    first = next(iter(labels), None)
    at_first = {relation.lower() for head, _, relation in edges if head == first}
    rooted = first is not None and labels[first] == ROOT_LABEL and at_first == {ROOT_LABEL}
    tokens = {key: token for token, key in enumerate(labels, ROOT if rooted else 1)}
    return Graph(
        tuple(Node(label) for key, label in labels.items() if tokens[key] != ROOT),
        tuple(Edge(tokens[head], tokens[to], relation) for head, to, relation in edges),
    )
