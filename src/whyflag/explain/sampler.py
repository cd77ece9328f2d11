"""The language model that redraws a phrase's context: word trigrams, read in both directions.

Each direction is an interpolated Kneser-Ney model. Both come from one table of trigram counts.
"""

import io
import json
import unicodedata
import zipfile
import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from whyflag.errors import InputError, ModelError

Ints = NDArray[np.int64]

EMBEDDED = Path(__file__).parents[1] / "assets" / "sampler" / "sampler.npz"
FORMAT = 1
DISCOUNT = 0.75
# Two ids come before the words, and are never drawn. A trigram is three ids in one number.
BOUNDARY, UNKNOWN, FIRST_WORD = 0, 1, 2
ID_BITS = 16
MOST_WORDS = 2**ID_BITS - FIRST_WORD
LONGEST_WORD = 40
MOST_UNPACKED_BYTES = 2_000_000_000
_ID = 2**ID_BITS - 1


class Randomness(Protocol):
    """A `random.Random` or a numpy `Generator`."""

    def random(self) -> float: ...


class _Order:
    """The n-grams of one length, sorted so that those of one context lie together."""

    def __init__(self, grams: Ints, counts: Ints) -> None:
        # Plain memory, because bisecting it is several times faster than a call into numpy.
        self._grams = grams.data
        self._before = np.concatenate([[0], counts.cumsum()]).data

    def draw(self, context: int, random: Randomness, discount: float = DISCOUNT) -> int | None:
        """The next id, or None when the draw falls on what is left to the shorter context."""
        first = bisect_left(self._grams, context << ID_BITS)
        last = bisect_left(self._grams, (context + 1) << ID_BITS, first)
        if first == last:
            return None
        before = self._before
        point = before[first] + random.random() * (before[last] - before[first])
        at = bisect_right(before, point, first, last) - 1
        return self._grams[at] & _ID if point - before[at] >= discount else None


class _Direction:
    def __init__(self, trigrams: Ints, counts: Ints) -> None:
        drawable = np.flatnonzero((trigrams & _ID) >= FIRST_WORD)
        drawable = drawable[np.argsort(trigrams[drawable])]
        # Kneser-Ney: a shorter n-gram counts once for each word that it has followed.
        bigrams = np.unique(trigrams[drawable] & (2 ** (2 * ID_BITS) - 1), return_counts=True)
        self._trigrams = _Order(trigrams[drawable], counts[drawable])
        self._bigrams = _Order(*bigrams)
        self._unigrams = _Order(*np.unique(bigrams[0] & _ID, return_counts=True))

    def continued(self, far: int | None, near: int, length: int, random: Randomness) -> list[int]:
        """Ancestral sampling: each id is drawn given the two before it."""
        drawn = []
        for _ in range(length):
            word = None if far is None else self._trigrams.draw(far << ID_BITS | near, random)
            word = word or self._bigrams.draw(near, random) or self._unigrams.draw(0, random, 0)
            assert word is not None
            drawn.append(word)
            far, near = near, word
        return drawn


class Sampler:
    """Safe to share between threads. It reads any case, and draws lower-case words."""

    def __init__(self, words: Sequence[str], trigrams: Ints, counts: Ints) -> None:
        self.words = tuple(words)
        self._ids = {word: at for at, word in enumerate(words, FIRST_WORD)}
        self._trigrams, self._counts = trigrams, counts
        self._forward = _Direction(trigrams, counts)
        self._backward = _Direction(_joined(_split(trigrams)[::-1]), counts)

    @classmethod
    def train(
        cls,
        sentences: Iterable[Sequence[str]],
        *,
        least_count: int = 1,
        never: Collection[str] = (),
    ) -> Self:
        """Words that are in `never`, or seen fewer than `least_count` times, are not drawn."""
        seen = {"": 0}
        stream = array("i", [0, 0])
        for sentence in sentences:
            if isinstance(sentence, str):
                raise InputError("a sampler trains on lists of words; split each text first")
            if sentence:
                stream.extend([*(seen.setdefault(_key(w), len(seen)) for w in sentence), 0, 0])
        counts = np.bincount(stream).tolist()
        usable = (
            word
            for word, at in seen.items()
            if counts[at] >= least_count and 0 < len(word) <= LONGEST_WORD and word not in never
        )
        words = sorted(usable, key=lambda word: (-counts[seen[word]], word))[:MOST_WORDS]
        if not words:
            raise InputError("there are no words to train a sampler on; give more text")
        id_of = np.full(len(seen), UNKNOWN)
        id_of[[0, *(seen[word] for word in words)]] = [BOUNDARY, *range(2, len(words) + 2)]
        ids = id_of[np.asarray(stream)]
        return cls(words, *np.unique(_joined([ids[:-2], ids[1:-1], ids[2:]]), return_counts=True))

    def redraw(
        self, words: Sequence[str], start: int, end: int, *, window: int, random: Randomness
    ) -> list[str]:
        """`words` with up to `window` words on each side of `words[start:end]` drawn afresh.

        Each side grows outwards from the phrase, and sees neither the other nor what it replaces.
        """
        if not 0 <= start < end <= len(words) or window < 0:
            raise InputError(
                f"cannot redraw {window} words around [{start}:{end}] of {len(words)} words; "
                "give a phrase inside the text, and a window of 0 or more"
            )
        seen: list[int | None] = [BOUNDARY if start == 0 else None]
        phrase = [self._ids.get(_key(word), UNKNOWN) for word in words[start:end]]
        seen += [*phrase, BOUNDARY if end == len(words) else None]
        left = self._backward.continued(seen[2], phrase[0], min(window, start), random)
        right = self._forward.continued(seen[-3], phrase[-1], min(window, len(words) - end), random)
        redrawn = list(words)
        redrawn[start - len(left) : start] = [self.words[at - FIRST_WORD] for at in left[::-1]]
        redrawn[end : end + len(right)] = [self.words[at - FIRST_WORD] for at in right]
        return redrawn

    def to_bytes(self) -> bytes:
        """A numpy archive of plain numbers, with a header in JSON."""
        header = json.dumps({"format": FORMAT, "words": self.words}).encode()
        # Steps between sorted numbers, with like bytes side by side, pack into half the room.
        steps = np.diff(np.array(_split(self._trigrams)), prepend=0).astype("<u2")
        steps[2] = self._trigrams & _ID
        planes = np.array([steps & 255, steps >> 8], dtype=np.uint8)
        counts = self._counts.astype(np.min_scalar_type(self._counts.max()))
        archive = io.BytesIO()
        np.savez_compressed(
            archive, header=np.frombuffer(header, np.uint8), trigrams=planes, counts=counts
        )
        return archive.getvalue()

    def save(self, path: str | Path) -> None:
        from whyflag.report.destination import open_destination

        with open_destination(Path(path)) as out:
            out.write(self.to_bytes())

    @classmethod
    def load(cls, path: str | Path = "default") -> "Sampler":
        """The embedded sampler, or one that `save` wrote."""
        return _embedded() if path == "default" else _read(Path(path))


@cache
def _embedded() -> Sampler:
    return _read(EMBEDDED)


def _read(path: Path) -> Sampler:
    advice = "make one with `whyflag train-sampler`"
    try:
        with zipfile.ZipFile(path) as packed:
            if sum(entry.file_size for entry in packed.infolist()) > MOST_UNPACKED_BYTES:
                raise ValueError("it is too large")
        with np.load(path, allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            if header["format"] != FORMAT:
                raise ModelError(
                    f"{path} is a sampler of format {header['format']!r}, and this whyflag reads "
                    f"format {FORMAT}; upgrade whyflag, or {advice}"
                )
            low, high = archive["trigrams"].astype(np.int64)
            counts = archive["counts"].astype(np.int64)
        ids = low | high << 8
        ids[:2] = ids[:2].cumsum(axis=1) & _ID
        words = [str(word) for word in header["words"]]
        if (
            ids.shape != (3, *counts.shape)
            or counts.min() < 1
            or min(ids[0].max(), ids[2].max()) < FIRST_WORD
            or ids.max() >= len(words) + FIRST_WORD
        ):
            raise ValueError("its tables do not fit together")
        return Sampler(words, _joined(list(ids)), counts)
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror or error}; {advice}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path} is not a sampler, or is damaged; {advice}") from error


def _key(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower()


def _joined(ids: Sequence[Ints]) -> Ints:
    return (ids[0] << ID_BITS | ids[1]) << ID_BITS | ids[2]


def _split(trigrams: Ints) -> list[Ints]:
    return [trigrams >> 2 * ID_BITS, trigrams >> ID_BITS & _ID, trigrams & _ID]
