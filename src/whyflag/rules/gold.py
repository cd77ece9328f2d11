"""The graphs and true labels that rules are learned from and scored on."""

import logging
from collections.abc import Callable, Iterable, Sequence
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

_POSTS_PER_STEP = 500
_POSTS_PER_REPORT = 5000


@dataclass(frozen=True)
class Gold:
    """Labelled posts, and their graphs in the same order."""

    posts: list[LabelledPost]
    index: GraphIndex

    @property
    def labels(self) -> list[str]:
        return [post.label for post in self.posts]


def index_posts(
    posts: Sequence[LabelledPost],
    *,
    parser: GraphParser | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Gold:
    """Supplied graphs are used as they are, and other posts are parsed.

    A post whose graph cannot be read is left out, with a warning. `progress` is told how many
    posts are parsed, and of how many.
    """
    texts = [each.post for each in posts if each.graph is None]
    parses: list[Graph] = []
    for start in range(0, len(texts), _POSTS_PER_STEP):
        if progress:
            progress(start, len(texts))
        elif start and start % _POSTS_PER_REPORT == 0:
            logger.info(f"Parsed {start:,} of {len(texts):,} posts")
        parses += parse_posts(texts[start : start + _POSTS_PER_STEP], parser=parser)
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
    """True labels as the rules name them: see `renamed_class`."""
    if renamed := renamed_class(rules, labels):
        true, given = (name.lower() for name in renamed)
        logger.info(f"Taking the posts' label {true!r} for the rules' {given!r}")
        return [NORMAL if label == NORMAL else renamed[1] for label in labels]
    for label in sorted(_given(rules).keys() - {label.lower() for label in labels} - {NORMAL}):
        logger.warning(f"No post has the rules' label {label!r}; they have {sorted(set(labels))}")
    return list(labels)


def renamed_class(rules: RuleSet, labels: Iterable[str]) -> tuple[str, str] | None:
    """The posts' name and the rules' name for a class, if they differ.

    One harmful class on each side, such as `1` and `hate`, is the same class, unless both are
    whyflag's own.
    """
    true = {label.lower(): label for label in labels if label.lower() != NORMAL}
    given = _given(rules)
    unknown = given.keys() - true.keys() - {NORMAL}
    if unknown and len(true) == len(given) == 1 and not {*true, *given} <= set(LABELS):
        return min(true.values()), min(given.values())
    return None


def _given(rules: RuleSet) -> dict[str, str]:
    return {rule.label.lower(): rule.label for rule in rules.rules if rule.action == "flag"}
