"""Cuts an encoder's vocabulary down, since its embeddings are half of the parser's size."""

from collections.abc import Iterable, Mapping

from tokenizers import Tokenizer
from tokenizers.models import WordPiece
from tokenizers.pre_tokenizers import BertPreTokenizer

from whyflag.syntax.pieces import spell

_SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")


def choose_pieces(vocabulary: Mapping[str, int], forms: Iterable[str], size: int) -> list[str]:
    """At most `size` pieces: first those that the treebank needs, then the commonest others."""
    whole = build_tokenizer(sorted(vocabulary, key=vocabulary.__getitem__))
    needed = {piece for form in set(forms) for piece in whole.encode(spell(form)[0]).tokens}

    def rank(piece: str) -> tuple[bool, int]:
        # Single letters and endings let any dropped word be spelt. BERT's ids go by frequency.
        essential = piece in needed or piece.startswith("##") or len(piece) == 1
        return not essential, vocabulary[piece]

    usable = [
        piece
        for piece in vocabulary
        if piece.isascii() and not (len(piece) > 1 and piece.startswith("["))
    ]
    return [*_SPECIAL, *sorted(usable, key=rank)][:size]


def build_tokenizer(pieces: list[str]) -> Tokenizer:
    """A tokenizer for words that `spell` has already made lower-case ASCII."""
    tokenizer = Tokenizer(
        WordPiece({piece: n for n, piece in enumerate(pieces)}, unk_token="[UNK]")
    )
    tokenizer.pre_tokenizer = BertPreTokenizer()
    return tokenizer
