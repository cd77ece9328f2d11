"""A vocabulary of whole words with a vector for each, from a GloVe file or from an encoder."""

import logging
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from whyflag.errors import InputError

logger = logging.getLogger(__name__)

_SPECIAL = ("[UNK]", "[START]", "[END]")
# About that of GloVe, for which the papers' learning rates were chosen.
_SPREAD = 0.4

Vectors = dict[str, torch.Tensor]


def read_glove(path: Path, words: Collection[str]) -> Vectors:
    """The vectors of `words`. A line is a word and its numbers; word2vec's header is skipped."""
    exact: Vectors = {}
    other_case: Vectors = {}
    width = 0
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if not width:
                fields = line.split()
                if not fields or (len(fields) == 2 and all(map(str.isdigit, fields))):
                    continue
                width = len(fields) - 1
            if line.isspace() or line.split(maxsplit=1)[0].lower() not in words:
                continue
            # A few of GloVe's words hold spaces, so the numbers are counted from the right.
            word, *numbers = line.rsplit(maxsplit=width)
            try:
                vector = np.array(numbers, dtype=np.float32).reshape(max(width, 1))
            except ValueError:
                vector = np.array([np.nan])
            if not np.isfinite(vector).all():
                raise InputError(
                    f"{path}, line {number}: expected a word and {width or 'some'} numbers, parted "
                    "by spaces; give a text file in GloVe's format, unpacked"
                )
            if word.lower() in words:
                (exact if word in words else other_case).setdefault(
                    word.lower(), torch.from_numpy(vector)
                )
    if not (vectors := other_case | exact):
        raise InputError(
            f"{path} has a vector for no word of the posts; give a text file in GloVe's format, "
            "in UTF-8 and unpacked"
        )
    logger.info(f"{path} has vectors for {len(vectors):,} of the {len(words):,} training words")
    return vectors


def from_embeddings(table: torch.Tensor, tokenizer: Tokenizer, words: Iterable[str]) -> Vectors:
    """Each word as the sum of its pieces' embeddings, scaled to the length of one."""
    table = table.detach() - table.detach().mean(dim=0)
    by_word = {w: tokenizer.encode(f" {w}", add_special_tokens=False).ids for w in words}
    return {w: table[ids].sum(dim=0) / len(ids) ** 0.5 for w, ids in by_word.items() if ids}


def vocabulary(vectors: Vectors, words: Iterable[str]) -> tuple[Tokenizer, torch.Tensor]:
    """A tokenizer for `words`, and a row for each of its ids. A word with no vector gets noise."""
    ids = {word: at for at, word in enumerate((*_SPECIAL, *sorted(words)))}
    tokenizer = Tokenizer(models.WordLevel(ids, unk_token=_SPECIAL[0]))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[START] $A [END]", special_tokens=[(word, ids[word]) for word in _SPECIAL[1:]]
    )
    known = torch.stack(list(vectors.values()))
    table = torch.randn(len(ids), known.shape[1]) * _SPREAD
    table[[ids[word] for word in vectors]] = known * _SPREAD / known.square().mean().sqrt()
    table[0] = 0
    return tokenizer, table
