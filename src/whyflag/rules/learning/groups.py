"""Learns a precise rule set for each of HateXplain's target groups, from a recipe."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from whyflag.corpora.corpus import in_split, label_hatexplain, read_corpus
from whyflag.corpora.public.hatexplain import read_hatexplain
from whyflag.corpora.public.hatexplain_groups import GroupTask
from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.rules.gold import index_posts
from whyflag.rules.learning.learner import learn_rules
from whyflag.rules.learning.settings import Settings
from whyflag.rules.learning.subgraphs import Subgraphs
from whyflag.rules.rule import RuleSet
from whyflag.syntax.inputs import GraphParser
from whyflag.syntax.lemmas import possible_lemmas


@dataclass(frozen=True, kw_only=True)
class GroupRecipe:
    groups: list[str]
    label: str
    voting: str
    # Public corpora whose harmless training posts are added, each with the weight of a post.
    harmless: dict[str, float]
    settings: Settings

    def __post_init__(self) -> None:
        if not self.groups:
            raise InputError("it names no group")

    @classmethod
    def load(cls, path: Path) -> "GroupRecipe":
        try:
            fields = tomllib.loads(path.read_text(encoding="utf-8"))
            words = {key: _lemmas(text) for key, text in fields.pop("words").items()}
            return cls(settings=Settings(**fields.pop("settings") | words), **fields)
        except (OSError, ValueError, TypeError, KeyError, AttributeError, InputError) as error:
            raise InputError(
                f"{path} is no recipe for rule sets ({error}); start from recipes/rules.toml"
            ) from error

    def task(self, group: str) -> GroupTask:
        """Strict, or harmless posts that name the group would teach its bare name as a rule."""
        return GroupTask(target=group, voting=self.voting, strict=True)


def learn_group_rules(
    recipe: GroupRecipe, *, parser: GraphParser | None = None
) -> Iterator[tuple[str, RuleSet]]:
    """Each group with its rules, learned from training posts only."""
    harmless = [
        (post, weight)
        for name, weight in recipe.harmless.items()
        for post in in_split(read_corpus(name), "train")
        if post.label == NORMAL
    ]
    others = [post for post, _ in harmless]
    source = [post for post in read_hatexplain() if post.split == "train"]
    weights = [1.0] * len(source) + [weight for _, weight in harmless]
    # Labelled first, so that a mistyped group costs no parse.
    labelled = [[*label_hatexplain(source, recipe.task(each)), *others] for each in recipe.groups]
    subgraphs = Subgraphs(index_posts(labelled[0], parser=parser).index)
    for group, posts in zip(recipe.groups, labelled, strict=True):
        learned = learn_rules(
            subgraphs,
            [NORMAL if post.label == NORMAL else recipe.label for post in posts],
            recipe.settings,
            rationales=[post.rationale for post in posts],
            weights=weights,
            name=group,
        )
        rules = tuple(replace(rule, targets=(group,)) for rule in learned.rules)
        description = f"{learned.description} The rules hold slurs."
        yield group, replace(learned, rules=rules, description=description)


def _lemmas(words: str) -> frozenset[str]:
    """Rules hold lemmas, so a recipe's `Jews` must also stand for `jew`."""
    return frozenset(lemma for word in words.split() for lemma in possible_lemmas(word) | {word})
