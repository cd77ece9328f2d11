"""Kennedy et al.'s penalty on how much the name of a group, alone, moves a network's verdict.

For one occurrence, φ is the log odds of harm with the term, less those with the term masked,
averaged over the post itself and over copies whose neighbouring words are redrawn. The penalty is
α · Σ φ², and gradients flow through both passes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Self

import torch

from whyflag.explain.sampler import Sampler
from whyflag.models.pieces import Pieces
from whyflag.text.terms import Terms
from whyflag.training.networks.base import send
from whyflag.training.recipe import Debias

# The paper adds up the penalty over a batch of this many posts, and averages its other loss.
PAPERS_BATCH = 32


@dataclass
class Passes:
    """The sequences that the penalty adds to a batch. They go through the network after its own."""

    sequences: list[list[int]] = field(default_factory=list)
    hidden: dict[int, slice] = field(default_factory=dict)
    # For each occurrence and each of its contexts, the rows with the term and without it.
    rows: list[list[tuple[int, int]]] = field(default_factory=list)
    weight: float = 0.0

    def penalty(self, margins: torch.Tensor) -> torch.Tensor:
        """To be added to the sum of the posts' losses. `margins` has every row's log odds."""
        if not self.rows:
            return margins.new_zeros(())
        pairs = margins[send(self.rows, margins.device)]
        return self.weight * (pairs[..., 0] - pairs[..., 1]).mean(dim=1).square().sum()


class Penalty:
    def __init__(
        self,
        settings: Debias,
        terms: Terms,
        pieces: Pieces,
        posts: Sequence[Sequence[str]],
        sampler: Sampler | None,
    ) -> None:
        """Without a `sampler` this is plain occlusion. `posts` are the training posts' words."""
        self._settings, self._terms, self._pieces, self._sampler = settings, terms, pieces, sampler
        self._samples = settings.samples if sampler else 0
        # The post itself is in the batch already, so it costs one more pass, and a sample two.
        passes = 1 + 2 * self._samples
        cost = passes * sum(len(words) * len(list(terms.in_words(words))) for words in posts)
        # A random share of the occurrences, weighted up, has the same expected gradient as all.
        self.share = min(1.0, settings.extra_work * sum(map(len, posts)) / max(cost, 1))

    @classmethod
    def of(
        cls,
        settings: Debias | None,
        terms: Sequence[str],
        pieces: Pieces,
        posts: Sequence[Sequence[str]],
    ) -> Self | None:
        """The penalty that `settings` ask for, if any. As in the paper, SOC's language model
        learns from the classifier's own training posts."""
        if settings is None or settings.method == "remove":
            return None
        sampler = Sampler.train(posts) if settings.method == "soc" else None
        return cls(settings, Terms(terms), pieces, posts, sampler)

    def passes(self, posts: Sequence[Sequence[str]], random: Random) -> Passes:
        passes = Passes(weight=PAPERS_BATCH * self._settings.strength / self.share)

        def add(sequence: list[int], hidden: slice | None = None) -> int:
            row = len(posts) + len(passes.sequences)
            passes.sequences.append(sequence)
            if hidden:
                passes.hidden[row] = hidden
            return row

        # A longer copy would have the whole batch padded to its length.
        longest = max(sum(map(len, self._pieces.of(words))) for words in posts)
        for row, words in enumerate(posts):
            for term in self._terms.in_words(words):
                if random.random() >= self.share:
                    continue
                pairs = [(row, add(*self._encoded(words, term)))]
                for _ in range(self._samples):
                    sequence, hidden = self._encoded(*self._redrawn(words, term, longest, random))
                    pairs.append((add(sequence), add(sequence, hidden)))
                passes.rows.append(pairs)
        return passes

    def _redrawn(
        self, words: Sequence[str], term: slice, longest: int, random: Random
    ) -> tuple[Sequence[str], slice]:
        """New neighbours for the term, less any far words that do not fit in `longest` pieces."""
        assert self._sampler is not None
        start, stop = term.start, term.stop
        words = self._sampler.redraw(
            words, start, stop, window=self._settings.window, random=random
        )
        while sum(map(len, self._pieces.of(words))) > longest:
            if start > len(words) - stop:
                words, start, stop = words[1:], start - 1, stop - 1
            else:
                words = words[:-1]
        return words, slice(start, stop)

    def _encoded(self, words: Sequence[str], term: slice) -> tuple[list[int], slice]:
        """The network's input, and the term's pieces in it."""
        by_word = self._pieces.of(words)
        start = len(self._pieces.opening) + sum(map(len, by_word[: term.start]))
        return self._pieces.sequence(by_word), slice(start, start + sum(map(len, by_word[term])))
