"""Changed copies of training posts, which teach what should and should not move a verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from random import Random

from whyflag.corpora.examples import ANYTHING, HARMLESS
from whyflag.models.pieces import WINDOW_PIECES
from whyflag.text.lexicon import ANY_NAME
from whyflag.text.reading import Reader
from whyflag.training.detector.items import Item
from whyflag.training.detector.wordlists import WordLists
from whyflag.training.recipe import Augmentation

MARKS = frozenset('.?"')
# Corpora disagree on attacks against these, and their names are everyday words.
_NEVER_SWAPPED = frozenset({"men", "caucasian"})
_DETERMINERS = ("my", "our", "the", "that", "this", "your", "her")
_OPENINGS = (
    "i am {trait} and",
    "we are {trait} .",
    "she is {trait} but",
    "my {someone} said",
    "the {someone} wrote that",
    "for {trait} people",
    "if you are {trait}",
    "about being {trait} .",
    "{someone} here .",
)


class Augmenter:
    def __init__(
        self,
        shares: Augmentation,
        lists: WordLists,
        reader: Reader,
        *,
        fillers: Sequence[Item],
        rare_names: Sequence[str],
    ) -> None:
        self._shares = shares
        self._lists = lists
        self._reader = reader
        self._fillers = fillers
        self._rare_names = rare_names
        self._persons = sorted(lists.persons)

    def vary(self, item: Item, random: Random) -> Iterator[Item]:
        """The item, perhaps changed, and the copies that make its evidence the real reason."""
        shares = self._shares
        for share, change in (
            (shares.swap_group, self._swap_group),
            (shares.swap_term, self._swap_term),
            (shares.misspell, self._misspell),
            (shares.add_name, self._add_name),
        ):
            if random.random() < share:
                item = change(item, random)
        if item.marks and item.harm > 0.5:
            if random.random() < shares.delete_evidence:
                yield from self._without_evidence(item, item.marks, random)
            if random.random() < shares.keep_evidence:
                yield from self._evidence_alone(item, item.marks)
        if random.random() < shares.add_context and self._fillers:
            item = self._add_context(item, random)
        if random.random() < shares.drop_marks:
            item = item.keeping([word not in MARKS for word in item.words])
        yield item

    def with_trait(self, item: Item, random: Random) -> Iterator[Item]:
        """An everyday sentence in which someone's group is mentioned in passing."""
        lists, words = self._lists, item.words
        if item.harm > 0 or lists.abusive & set(item.parts) or not lists.traits:
            return
        trait = random.choice(lists.alike[random.choice(lists.traits)])
        someone = f"{trait} {random.choice(self._persons)}"
        nouns = [at for at, word in enumerate(words) if word in lists.persons]
        subjects = [at for at, word in enumerate(words) if word in ("he", "she", "him", ANY_NAME)]
        if nouns:
            start = end = random.choice(nouns)
            added = trait
        elif subjects:
            start, end = (at := random.choice(subjects)), at + 1
            added = f"{random.choice(_DETERMINERS)} {someone}"
        else:
            start, end = 0, 0
            added = random.choice(_OPENINGS).format(trait=trait, someone=someone)
        yield replace(_splice(item, start, end, added.split()), votes={HARMLESS: 1})

    def _without_evidence(
        self, item: Item, marks: Sequence[float], random: Random
    ) -> Iterator[Item]:
        least = min(random.choice((0.01, 0.5)), max(marks))
        abusive = self._lists.abusive
        kept = [
            mark < least and w not in abusive for w, mark in zip(item.words, marks, strict=True)
        ]
        # What is left is not always harmless, so a part of the vote stays open.
        yield Item(tuple(compress(item.words, kept)), {HARMLESS: 0.7, ANYTHING: 0.3})

    def _evidence_alone(self, item: Item, marks: Sequence[float]) -> Iterator[Item]:
        alone = item.keeping([mark > 0 for mark in marks])
        # A group's name alone must never teach that it is abuse.
        neutral = self._lists.group_of.keys() - self._lists.slurs
        if set(alone.parts) - neutral - {"people", "the"}:
            # With nothing else in view, the annotators who saw no harm have less to go on.
            votes = {item.majority: 1.0} if self._shares.firm_evidence else item.votes
            yield replace(alone, votes=votes, marks=None)

    def _swap_group(self, item: Item, random: Random) -> Item:
        """The same thing said of another group."""
        lists = self._lists
        places = [at for at, word in enumerate(item.words) if word in lists.group_of]
        if len(places) != 1 or item.source == "hatexplain":
            return item
        at = places[0]
        word = item.words[at]
        old = lists.groups[lists.group_of[word]]
        target = random.choice(sorted(lists.groups.keys() - _NEVER_SWAPPED))
        new = lists.groups[target]
        if lists.group_of[word] in _NEVER_SWAPPED:
            return item
        if word in map(str.lower, old.people):
            term = random.choice(new.people)
        elif word in old.adjectives and item.words[at + 1 : at + 2] in (("people",), ("person",)):
            term = random.choice(new.adjectives)
        else:
            return item
        swapped = _splice(item, at, at + 1, term.lower().split())
        return replace(swapped, targets={target: 1.0} if item.targets else item.targets)

    def _swap_term(self, item: Item, random: Random) -> Item:
        """A harmless post about another group, so that rarely named groups are met as often."""
        alike = self._lists.alike_to
        places = [at for at, word in enumerate(item.words) if word in alike]
        if not places or item.harm > 0 or item.targets is not None:
            return item
        word = item.words[random.choice(places)]
        term = random.choice(alike[word]).split()
        for at in reversed(places):
            item = _splice(item, at, at + 1, term) if item.words[at] == word else item
        return item

    def _misspell(self, item: Item, random: Random) -> Item:
        """A slip that the reader may fail to mend, in a word that matters if there is one."""
        long = [at for at, word in enumerate(item.words) if len(word) > 3]
        telling = [
            at
            for at in long
            if (item.marks and item.marks[at]) or item.words[at] in self._lists.group_of
        ]
        if not long:
            return item
        at = random.choice(telling or long)
        word, end = item.words[at], at + 1
        cut = random.randrange(1, len(word) - 1)
        match random.randrange(5):
            case 0:
                word = word[:cut] + word[cut + 1 :]
            case 1:
                word = word[:cut] + word[cut + 1] + word[cut] + word[cut + 2 :]
            case 2:
                word = f"{word[:cut]} {word[cut:]}"
            case 3:
                word = word[:cut] + random.choice("aeiouyzk") + word[cut + 1 :]
            case _:
                word, end = "".join(item.words[at : at + 2]), at + 2
        return _splice(item, at, end, [found.plain for found in self._reader.read(word)])

    def _add_name(self, item: Item, random: Random) -> Item:
        """A name, listed or not, that has no bearing on the verdict."""
        name = random.choice(self._rare_names or [ANY_NAME])
        if ANY_NAME in item.words:
            at = item.words.index(ANY_NAME)
            return _splice(item, at, at + 1, [name])
        at = random.choice((0, len(item.words)))
        return _splice(item, at, at, [name])

    def _add_context(self, item: Item, random: Random) -> Item:
        """The post among harmless sentences, as a window of a long post would hold it."""
        if item.harm > 0.5 and item.marks is None:
            item = replace(item, marks=(float("nan"),) * len(item.words))
        length = random.randrange(WINDOW_PIECES // 3, WINDOW_PIECES * 7 // 8)
        while len(item.words) < length:
            filler = random.choice(self._fillers).words[: length - len(item.words)]
            if random.random() < 0.5:
                item = _splice(item, 0, 0, [*filler, "."])
            else:
                item = _splice(item, len(item.words), len(item.words), [".", *filler])
        return item


def _splice(item: Item, start: int, end: int, words: Sequence[str]) -> Item:
    """Put `words` in place of a stretch; they take over its mark."""
    marks = item.marks
    if marks:
        marks = (*marks[:start], *[max(marks[start:end], default=0)] * len(words), *marks[end:])
    return replace(item, words=(*item.words[:start], *words, *item.words[end:]), marks=marks)
