"""Rewrites a treebank's sentences the way posts are written, keeping their trees true."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from whyflag.syntax.tree import ROOT, Sentence


class GoldWord(NamedTuple):
    form: str
    joined: bool
    upos: str
    head: int
    relation: str


Tree = list[GoldWord]

ADDED_TAGS = {"INTJ", "PROPN", "SYM", "X"}
ADDED_RELATIONS = {"discourse", "parataxis", "vocative"}

_SHORT_FORMS = {
    "you": ("u", "ya"),
    "your": ("ur",),
    "are": ("r",),
    "because": ("cuz", "bc", "cause"),
    "people": ("ppl",),
    "please": ("pls", "plz"),
    "about": ("bout", "abt"),
    "though": ("tho",),
    "them": ("em",),
    "and": ("n", "&"),
}
_INTERJECTIONS = ("lol", "lmao", "smh", "haha", "omg", "tbh", "ugh", "wtf")


def to_tree(sentence: Sentence) -> Tree:
    ends = [-1, *(word.end for word in sentence.words)]
    return [
        GoldWord(word.form, word.start == end, word.upos, word.head, word.relation)
        for word, end in zip(sentence.words, ends, strict=False)
    ]


def lower_cased(tree: Tree) -> Tree:
    return [word._replace(form=word.form.lower()) for word in tree]


def upper_cased(tree: Tree) -> Tree:
    return [word._replace(form=word.form.upper()) for word in tree]


def spaced(tree: Tree) -> Tree:
    """As in corpora that come split into words."""
    return [word._replace(joined=False) for word in tree]


def unpunctuated(tree: Tree) -> Tree:
    """Without its punctuation, except marks that are heads. May be left with no words."""
    heads = {word.head for word in tree}
    kept = [n for n, word in enumerate(tree, 1) if word.upos != "PUNCT" or n in heads]
    renumbered = {ROOT: ROOT} | {old: new for new, old in enumerate(kept, 1)}
    return [
        word._replace(head=renumbered[word.head], joined=word.joined and n - 1 in renumbered)
        for n, word in enumerate(tree, 1)
        if n in renumbered
    ]


def informal(tree: Tree, random: Random) -> Tree:
    """With `dont` for `don't`, and now and then `u` for `you` or `goin` for `going`."""

    def respell(word: GoldWord) -> str:
        form = word.form
        if word.joined and word.upos != "PUNCT":
            return form.replace("'", "").replace("’", "") or form
        if form.lower() in _SHORT_FORMS and random.random() < 0.25:
            return random.choice(_SHORT_FORMS[form.lower()])
        if word.upos == "VERB" and form.endswith("ing") and len(form) > 5:
            return form[:-1] if random.random() < 0.2 else form
        return form

    return [word._replace(form=respell(word)) for word in tree]


def social(tree: Tree, random: Random, nouns: Sequence[str]) -> Tree:
    """With mentions, hashtags, links and emoji, inside the sentence and around it."""
    tree = [_tagged(word, random) for word in tree]
    root = next(n for n, word in enumerate(tree, 1) if word.head == ROOT)
    endings = [
        GoldWord("🙂", random.random() < 0.3, "SYM", root, "discourse"),
        GoldWord(random.choice(_INTERJECTIONS), False, "INTJ", root, "discourse"),
        GoldWord(f"#{random.choice(nouns)}", False, "X", root, "parataxis"),
        GoldWord("https://example.org", False, "PROPN", root, "parataxis"),
    ]
    for ending in endings:
        if random.random() < 0.25:
            tree += [ending] * random.choice((1, 1, 1, 2))
    addressed = random.choice((0, 0, 1, 1, 1, 2))
    mention = GoldWord("@sam", False, "PROPN", root, "vocative")
    return [
        word._replace(head=word.head and word.head + addressed)
        for word in [mention] * addressed + tree
    ]


def _tagged(word: GoldWord, random: Random) -> GoldWord:
    if word.upos == "PROPN" and word.relation != "flat" and random.random() < 0.25:
        return word._replace(form="@sam")
    if word.upos in ("NOUN", "PROPN", "ADJ") and word.form.isalpha() and random.random() < 0.08:
        return word._replace(form=f"#{word.form}")
    return word
