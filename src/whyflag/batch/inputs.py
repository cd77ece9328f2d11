"""The files that a scan was given, found and checked before any work starts."""

import hashlib
import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple, Self

from whyflag.batch import folders
from whyflag.batch.storage import Place, Remote, identity, is_url, locate, matches, shown
from whyflag.corpora.columns import ColumnError
from whyflag.corpora.posts import STDIN, open_local, read_posts, source_name
from whyflag.corpora.rows import BadRow
from whyflag.errors import InputError
from whyflag.text.post import Post

logger = logging.getLogger(__name__)

_NAMES_LISTED = 5


class Layout(NamedTuple):
    """How to read the files, where that is not obvious."""

    text_column: str | None = None
    id_column: str | None = None
    input_format: str | None = None


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    place: Place | None  # None is standard input

    @property
    def is_stream(self) -> bool:
        """Whether it can be read only once."""
        if isinstance(self.place, Path):
            return self.place.is_fifo() or self.place.is_char_device()
        return self.place is None

    def read(self, layout: Layout) -> Iterator[Post | BadRow]:
        name = STDIN if self.place is None else self.name
        return read_posts(name, **layout._asdict(), opener=lambda _: self._open())

    def digest(self) -> str:
        with _readable(self.name), self._open() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def _open(self) -> BufferedReader:
        if isinstance(self.place, Remote):
            raw: Any = self.place.open("rb")
            return BufferedReader(raw, 1 << 20)
        return open_local(self.place.absolute() if self.place else STDIN)


@dataclass(frozen=True, slots=True)
class Inputs:
    sources: Sequence[Source]
    layout: Layout
    several: bool  # whether there are, or another day could be, several files

    @classmethod
    def find(
        cls, paths: Sequence[str | Path], layout: Layout, *, besides: Collection[Place] = ()
    ) -> Self:
        """Nothing in `besides` is taken from a folder, nor any file that is given already."""
        if list(map(str, paths)).count(STDIN) > 1:
            raise InputError("standard input can be read only once; give a single -")
        given = [source for path in paths for source in _named_by(path)]
        taken = {identity(source.place) for source in given if source.place}
        sources: list[Source] = []
        for source in given:
            with _readable(source.name):
                if source.place and source.place.is_dir():
                    found = _in_folder(source.place, layout, besides)
                    sources += [each for key, each in found.items() if key not in taken]
                    taken |= found.keys()
                    continue
            # A wrong name or column in the last file should not come to light an hour into the job.
            if sources and not source.is_stream:
                next(source.read(layout), None)
            sources.append(source)
        return cls(sources, layout, len(sources) > 1 or sources != given or _is_pattern(*paths))

    @property
    def can_be_read_again(self) -> bool:
        return not any(source.is_stream for source in self.sources)

    def rows(self) -> Iterator[tuple[str, Post | BadRow]]:
        return ((source.name, row) for source in self.sources for row in source.read(self.layout))

    def local_bytes(self) -> int:
        files = (source.place for source in self.sources if isinstance(source.place, Path))
        return sum(file.stat().st_size for file in files if file.is_file())

    def fingerprint(self) -> dict[str, str]:
        """What settles the rows. A name counts only where rows carry it, or as a file's format."""
        content, names = hashlib.sha256(), hashlib.sha256()
        for source in self.sources:
            suffix = Path(source.name.lower().removesuffix(".gz")).suffix
            content.update(f"{source.digest()}{suffix}\0".encode())
            names.update(f"{source.name}\0".encode() if self.several else b"")
        options = {f"--{key.replace('_', '-')}": v for key, v in self.layout._asdict().items()}
        return {
            "the input": content.hexdigest(),
            "the files' names": names.hexdigest(),
            **{option: value or "not given" for option, value in options.items()},
        }


def _is_pattern(*paths: str | Path) -> bool:
    """A shell leaves one as it is when it is quoted, and on Windows."""
    return any("*" in shown(path) and (is_url(path) or not Path(path).exists()) for path in paths)


def _named_by(path: str | Path) -> list[Source]:
    if path == "":  # as from an unset shell variable, which must not mean the working folder
        raise InputError("a file's name is empty; give a file, or . for this folder")
    if not _is_pattern(path):
        return [Source(source_name(shown(path)), None if str(path) == STDIN else locate(path))]
    if not (places := matches(str(path))):
        raise InputError(f"{shown(path)}: no file fits this pattern; check it")
    return [Source(source_name(str(place)), place) for place in places]


def _in_folder(folder: Place, layout: Layout, besides: Collection[Place]) -> dict[object, Source]:
    """Its files of posts, by identity. Every other visible file is named in the log."""
    found: dict[object, Source] = {}
    unrelated, decisions = [], []
    for file in folders.walk(folder, besides):
        source = Source(source_name(str(file)), file)
        named = folders.is_named_like_posts(file, any_suffix=bool(layout.input_format))
        if not named or source.is_stream:
            unrelated.append(source.name)
            continue
        with _readable(source.name):
            head = folders.head_of(file)
        if folders.holds_decisions(head):
            decisions.append(source.name)
        elif head and _has_posts(source, layout):
            found.setdefault(identity(file), source)
    _log_left_out(unrelated, "not named like a file of posts")
    _log_left_out(decisions, "written by an earlier scan")
    if not found:
        raise InputError(
            f"{source_name(str(folder))}: this folder has no file of posts; name the files "
            "themselves, or say how to read them with --text-column or --input-format"
        )
    return found


def _has_posts(source: Source, layout: Layout) -> bool:
    try:
        next(source.read(layout), None)
    except InputError as error:
        # A table of something else is no reason to stop. A damaged file is.
        if not isinstance(error.__cause__, ColumnError):
            raise
        logger.warning("Left out %s", error)
        return False
    return True


def _log_left_out(names: Sequence[str], why: str) -> None:
    if names:
        more = f" and {len(names) - _NAMES_LISTED:,} more" if names[_NAMES_LISTED:] else ""
        logger.warning("Left out %s%s: %s", ", ".join(names[:_NAMES_LISTED]), more, why)


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}; give a readable file") from error
