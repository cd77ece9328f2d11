"""Finds the words that the network really relies on, so that its word scores can learn them."""

from collections.abc import Sequence
from itertools import compress, islice

import torch

from whyflag.models.pieces import Pieces
from whyflag.training.networks.base import Network, harm_margin

MOST_DECIDING_WORDS = 8

Selection = list[bool]


@torch.no_grad()
def deciding_words(
    network: Network, pieces: Pieces, posts: Sequence[Sequence[str]], *, classes: int
) -> list[Selection | None]:
    """For each post, few words whose deletion clears it and which, if possible, alone flag it.

    Words are tried in the order of what deleting each alone costs the verdict. None if the network
    does not flag the post, or no few words clear it.
    """

    def harm(selections: list[list[Selection]]) -> list[list[float]]:
        """The log odds of being flagged, for each selection of each post's words."""
        sequences = [
            pieces.sequence(compress(pieces.of(words), kept))
            for words, of_post in zip(posts, selections, strict=True)
            for kept in of_post
        ]
        odds = harm_margin(network.run(sequences)[0][:, :classes]).tolist() if sequences else []
        stream = iter(odds)
        return [list(islice(stream, len(of_post))) for of_post in selections]

    every = [range(len(words)) for words in posts]
    occluded = harm([[[at != out for at in p] for out in (*p, None)] for p in every])
    tried = []
    for places, (*without_each, whole) in zip(every, occluded, strict=True):
        order = sorted(places, key=without_each.__getitem__)[: MOST_DECIDING_WORDS * (whole >= 0)]
        tried.append([[at in order[: n + 1] for at in places] for n in range(len(order))])
    both = harm([[*chosen, *([not word for word in s] for s in chosen)] for chosen in tried])
    return [
        _first_fit(chosen, alone=odds[: len(chosen)], rest=odds[len(chosen) :])
        for chosen, odds in zip(tried, both, strict=True)
    ]


def _first_fit(
    chosen: list[Selection], *, alone: list[float], rest: list[float]
) -> Selection | None:
    clearing = [at for at, odds in enumerate(rest) if odds < 0]
    fits = [at for at in clearing if alone[at] > 0] or clearing
    return chosen[fits[0]] if fits else None
