"""Makes each epoch's batches: runs of neighbouring sentences, restyled afresh."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from whyflag.syntax.pieces import SHAPE_STRIDE, PieceEncoder
from whyflag.syntax.tree import ROOT, ParsedPost
from whyflag.training.parser import restyle
from whyflag.training.parser.recipe import Recipe
from whyflag.training.parser.restyle import Tree

IGNORED = -100
_SINGLE_SENTENCES = 0.35


class Passage(NamedTuple):
    """One input and its answers, by piece. A word's answers stand at its first piece."""

    ids: list[int]
    tags: list[int]
    starts: list[int]
    heads: list[int]
    relations: list[int]


def padded_length(passage: Passage) -> int:
    """On a CPU each new shape of batch costs a quarter of a step, so lengths are rounded up."""
    length = len(passage.ids)
    return length + -length % (4 if length <= 64 else 8 if length <= 128 else 32)


class Passages:
    def __init__(self, treebank: Sequence[ParsedPost], pieces: PieceEncoder, recipe: Recipe):
        self._pieces = pieces
        self._recipe = recipe
        self._paragraphs = [[restyle.to_tree(s) for s in post.sentences] for post in treebank]
        words = [word for trees in self._paragraphs for tree in trees for word in tree]
        self._nouns = [w.form for w in words if w.upos == "NOUN" and w.form.isalpha()] or ["news"]
        self.tags = sorted({word.upos for word in words} | restyle.ADDED_TAGS)
        relations = {word.relation for word in words if word.head != ROOT}
        self.relations = sorted((relations | restyle.ADDED_RELATIONS) - {"root"})
        self._tag_ids = {tag: n for n, tag in enumerate(self.tags)}
        self._relation_ids = {relation: n for n, relation in enumerate(self.relations)}

    def batches(self, epoch: int) -> list[list[Passage]]:
        """Every sentence once, in batches of like length so that almost nothing is padding."""
        random = Random(f"{self._recipe.schedule.seed} {epoch}")
        passages = [
            self._encode(trees, random)
            for paragraph in self._paragraphs
            for run in self._runs(paragraph, random)
            if (trees := self._restyle(run, random))
        ]
        random.shuffle(passages)
        by_length = defaultdict(list)
        for passage in passages:
            if len(passage.ids) <= 2 * self._recipe.window:
                by_length[padded_length(passage)].append(passage)
        batches = []
        for length, alike in by_length.items():
            size = max(1, round(self._recipe.pieces_per_batch / length))
            batches += [alike[at : at + size] for at in range(0, len(alike), size)]
        random.shuffle(batches)
        return batches

    def _runs(self, paragraph: list[Tree], random: Random) -> Iterator[list[Tree]]:
        """Cut a paragraph at random, so that the parser sees sentences alone and in company."""
        run: list[Tree] = []
        room = 0
        for tree in paragraph:
            length = sum(len(self._pieces.encode_word(word.form, joined=False)) for word in tree)
            if length > room:
                yield run
                run = []
                alone = random.random() < _SINGLE_SENTENCES
                room = 0 if alone else random.randint(self._recipe.window // 4, self._recipe.window)
            run.append(tree)
            room -= length
        yield run

    def _restyle(self, trees: list[Tree], random: Random) -> list[Tree]:
        styles = self._recipe.styles
        shares = {
            (restyle.lower_cased,): styles.lower_cased,
            (restyle.upper_cased,): styles.upper_cased,
            (restyle.unpunctuated,): styles.unpunctuated,
            (restyle.lower_cased, restyle.unpunctuated): styles.lower_cased_and_unpunctuated,
        }
        [changes] = random.choices([*shares, ()], [*shares.values(), 1 - sum(shares.values())])
        if random.random() < styles.informal:
            trees = [restyle.informal(tree, random) for tree in trees]
        if random.random() < styles.social:
            trees = [restyle.social(tree, random, self._nouns) for tree in trees]
        if restyle.lower_cased in changes and random.random() < 0.3:
            trees = [restyle.spaced(tree) for tree in trees]
        for change in changes:
            trees = [change(tree) for tree in trees]
        return [tree for tree in trees if tree]

    def _encode(self, trees: list[Tree], random: Random) -> Passage:
        words = [word for tree in trees for word in tree]
        ids, firsts = self._pieces.frame(
            self._pieces.encode_word(word.form, joined=word.joined) for word in words
        )
        passage = Passage(ids, *([IGNORED] * len(ids) for _ in range(4)))
        before = 0
        for tree in trees:
            places = firsts[before : before + len(tree)]
            for place, word in zip(places, tree, strict=True):
                passage.tags[place] = self._tag_ids[word.upos]
                passage.starts[place] = int(place == places[0])
                # A root is its own head, so one passage can hold several.
                passage.heads[place] = place if word.head == ROOT else places[word.head - 1]
                passage.relations[place] = self._relation_ids.get(word.relation, IGNORED)
                # Masking teaches the parser to read unknown words from their neighbours.
                if random.random() < self._recipe.masked_words:
                    ids[place] += self._pieces.mask - ids[place] % SHAPE_STRIDE
            before += len(tree)
        return passage
