"""The graphs and true labels that rules are learned from and scored on."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from whyflag.corpora.corpus import LabelledPost
from whyflag.corpora.examples import LABELS
from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.rules.index import GraphIndex
from whyflag.rules.rule import RuleSet
from whyflag.syntax.graph import Graph
from whyflag.syntax.inputs import GraphParser, parse_posts
from whyflag.syntax.potato_dataset import parse_graph_cell

logger = logging.getLogger(__name__)

_POSTS_PER_REPORT = 5000


@dataclass(frozen=True)
class Gold:
    """Labelled posts, and their graphs in the same order."""

    posts: list[LabelledPost]
    index: GraphIndex

    @property
    def labels(self) -> list[str]:
        return [post.label for post in self.posts]


def index_posts(posts: Sequence[LabelledPost], *, parser: GraphParser | None = None) -> Gold:
    """Supplied graphs are used as they are, and other posts are parsed.

    A post whose graph cannot be read is left out, with a warning.
    """
    texts = [each.post for each in posts if each.graph is None]
    parses: list[Graph] = []
    for start in range(0, len(texts), _POSTS_PER_REPORT):
        if start:
            logger.info(f"Parsed {start:,} of {len(texts):,} posts")
        parses += parse_posts(texts[start : start + _POSTS_PER_REPORT], parser=parser)
    parsed = iter(parses)
    kept, graphs = [], []
    for each in posts:
        if each.graph is None:
            graph = next(parsed)
        else:
            try:
                graph = parse_graph_cell(each.graph.cell)
            except InputError as error:
                logger.warning(f"left out: {each.graph.place}: {error}")
                continue
        kept.append(each)
        graphs.append(graph._replace(text=each.post.text, id=each.post.id))
    return Gold(kept, GraphIndex(graphs))


def labels_for(rules: RuleSet, labels: Sequence[str]) -> list[str]:
    """True labels as the rules name them. One harmful class on each side, such as `1` and `hate`,
    is the same class, unless both are whyflag's own.
    """
    true = {label.lower() for label in labels} - {NORMAL}
    given = {rule.label.lower(): rule.label for rule in rules.rules if rule.action == "flag"}
    unknown = sorted(given.keys() - true - {NORMAL})
    if unknown and len(true) == len(given) == 1 and not {*true, *given} <= set(LABELS):
        logger.info(f"Taking the posts' label {min(true)!r} for the rules' {unknown[0]!r}")
        return [NORMAL if label == NORMAL else given[unknown[0]] for label in labels]
    for label in unknown:
        logger.warning(f"No post has the rules' label {label!r}; they have {sorted(set(labels))}")
    return list(labels)
