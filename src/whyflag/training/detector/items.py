"""Training items: posts as the model reads them, with open labels narrowed by the word lists."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

from whyflag.corpora.examples import (
    ANYTHING,
    HARMLESS,
    HATE,
    NOT_HATE,
    OFFENSIVE,
    TOXIC,
    Example,
    Vote,
    Votes,
    harmful_share,
)
from whyflag.text.reading import Reader
from whyflag.training.detector.wordlists import WordLists

WRITTEN = "sentences"  # the source of what a grammar wrote

# Crowd workers often flag this friendly use, which would teach a bias against a dialect.
_RECLAIMED = frozenset({"nigga", "niggas", "niggaz"})


@dataclass(frozen=True)
class Item:
    words: tuple[str, ...]
    votes: Votes
    targets: dict[str, float] | None = None
    marks: tuple[float, ...] | None = None  # the share of annotators who marked each word
    source: str = ""
    weight: float = 1.0
    text: str = ""  # as written, whatever has become of the words

    @cached_property
    def harm(self) -> float:
        return harmful_share(self.votes)

    @property
    def majority(self) -> Vote:
        return max(self.votes, key=self.votes.__getitem__)

    def keeping(self, kept: Sequence[bool]) -> Self:
        """The item with only the words that are `kept`."""
        marks = self.marks and tuple(compress(self.marks, kept))
        return replace(self, words=tuple(compress(self.words, kept)), marks=marks)

    @property
    def parts(self) -> list[str]:
        """The words, with contractions and hashtags split."""
        return " ".join(self.words).split()


def read_item(example: Example, reader: Reader, source: str) -> Item:
    words = reader.read(example.text)
    marks = None
    if example.rationale:
        by_place = {at: share for span, share in example.rationale.items() for at in range(*span)}
        marks = tuple(max(by_place.get(w.start, 0), by_place.get(w.end - 1, 0)) for w in words)
    targets = None if example.targets is None else dict(example.targets)
    plain = tuple(word.plain for word in words)
    marks = marks if any(marks or ()) else None
    return Item(plain, example.votes, targets, marks, source, text=example.text)


def doubted(votes: Votes, agreement: float) -> Votes:
    """`votes` if only that share of annotators had cast them, and the rest had said normal."""
    kept = {vote: share * agreement for vote, share in votes.items()}
    return kept | {HARMLESS: kept.get(HARMLESS, 0) + 1 - agreement} if agreement < 1 else votes


def narrow(item: Item, lists: WordLists, *, broad_hate: bool = False) -> Item | None:
    """Fill in what a corpus left open, as far as the words show it. None if they show nothing."""
    if not lists.groups:
        # With nothing to go by, a post that the corpus does not condemn is normal.
        open_vote = NOT_HATE in item.votes or ANYTHING in item.votes
        return replace(item, votes={HARMLESS: 1}) if open_vote else item

    words = set(item.parts)
    named, slurs = lists.groups_named(words), words & lists.slurs
    if item.targets is not None:
        if item.source != "hatexplain":  # its annotators were asked about every group
            item = replace(
                item, targets=dict.fromkeys(lists.groups_named(slurs), 1.0) | item.targets
            )
        return item

    (vote,) = item.votes
    votes: Votes = item.votes
    if vote == ANYTHING and (slurs or named - {"women", "men"}):
        return None
    if vote in (NOT_HATE, ANYTHING):
        if words & lists.profane:
            votes = {OFFENSIVE: 0.7, HARMLESS: 0.1, NOT_HATE: 0.2}
        elif slurs or words & lists.insults:
            votes = {HARMLESS: 0.2, NOT_HATE: 0.8}
        else:
            votes = {HARMLESS: 0.85, NOT_HATE: 0.15}
    elif vote == TOXIC and not (named or slurs):
        votes = {OFFENSIVE: 0.9, TOXIC: 0.1}
    elif vote == HATE and broad_hate:
        if slurs and slurs <= _RECLAIMED:
            return None
        votes = {HATE: 0.6, TOXIC: 0.4} if named or slurs else {OFFENSIVE: 0.3, TOXIC: 0.7}

    targets: dict[str, float] | None = None
    if vote == HATE and named:
        # "Black men" and "Muslim women" name one group, not two; "white" is often the speaker's.
        main = named - {"men", "women", "caucasian"} or named - {"men"} or named
        targets = dict.fromkeys(main, 1.0 if len(main) == 1 else 0.7)
    elif votes.get(OFFENSIVE, 0) > 0.5:
        targets = {}
    return replace(item, votes=votes, targets=targets)
