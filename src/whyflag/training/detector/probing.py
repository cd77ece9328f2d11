"""Finds the words that the network really relies on, so that its word scores can learn them."""

from collections.abc import Sequence
from itertools import compress

import torch

from whyflag.models.pieces import Pieces
from whyflag.training.detector.network import DetectorNetwork

MOST_DECIDING_WORDS = 8


@torch.no_grad()
def deciding_words(
    network: DetectorNetwork, pieces: Pieces, words: Sequence[str], *, classes: int
) -> list[bool] | None:
    """Few words whose deletion clears the post and which, if possible, alone keep it flagged.

    Words are tried in the order of what deleting each alone costs the verdict. None if the network
    does not flag the post, or no few words clear it.
    """
    by_word = pieces.of(words)

    def harm(selections: list[list[bool]]) -> torch.Tensor:
        """The log odds of being flagged, for each selection of the words."""
        logits, _ = network.run([pieces.sequence(compress(by_word, kept)) for kept in selections])
        return logits[:, : classes - 1].logsumexp(dim=1) - logits[:, classes - 1]

    places = range(len(words))
    *without_each, whole = harm([[at != out for at in places] for out in (*places, None)]).tolist()
    if whole < 0:
        return None
    order = sorted(places, key=without_each.__getitem__)[:MOST_DECIDING_WORDS]
    chosen = [[at in order[:count] for at in places] for count in range(1, len(order) + 1)]
    clears = harm([[not word for word in selection] for selection in chosen]) < 0
    suffices = harm(chosen) > 0
    for fits in (clears & suffices, clears):
        if fits.any():
            return chosen[int(fits.int().argmax())]
    return None
