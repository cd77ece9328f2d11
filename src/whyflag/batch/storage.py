"""Where inputs and outputs lie: on this machine, or at a URL that fsspec knows."""

import glob
import os
import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from whyflag.errors import InputError
from whyflag.report.destination import cannot_write, draft_name

_URL = re.compile(r"(?:\w+::)*[A-Za-z][\w+.-]+://")
# A password or a signed query must reach neither a message nor the output's `file` column.
_SECRETS = re.compile(r"(?<=://)[^/@:]*:[^/@]*@|\?.*=.*")


@dataclass(frozen=True, slots=True)
class Remote:
    """A file or folder behind fsspec, with as much of `Path` as a scan needs."""

    system: Any
    path: str
    url: str

    def __str__(self) -> str:
        return self.url

    def __truediv__(self, name: str) -> "Remote":
        return Remote(self.system, *(f"{at.rstrip('/')}/{name}" for at in (self.path, self.url)))

    @property
    def name(self) -> str:
        return self.path.rstrip("/").rpartition("/")[2]

    def with_name(self, name: str) -> "Remote":
        beside = (at[: at.rfind("/") + 1] + name for at in (self.path, self.url))
        return Remote(self.system, *beside)

    def is_dir(self) -> bool:
        return bool(self._call("isdir"))

    def is_file(self) -> bool:
        return bool(self._call("isfile"))

    def is_symlink(self) -> bool:
        return False

    def iterdir(self) -> list["Remote"]:
        paths = (path.rstrip("/") for path in self._call("ls", detail=False))
        return [self / path.rpartition("/")[2] for path in paths if path != self.path.rstrip("/")]

    def open(self, mode: str) -> BinaryIO:
        stream: BinaryIO = self._call("open", mode)
        return stream

    def read_bytes(self) -> bytes:
        return bytes(self._call("cat_file"))

    def write_bytes(self, content: bytes) -> None:
        self._call("pipe_file", content)

    def replace(self, target: "Remote") -> None:
        self._call("mv", target.path)

    def unlink(self) -> None:
        self._call("rm_file")

    def mkdir(self, mode: int, exist_ok: bool) -> None:
        """Who may read it is for the store to say, as for the output beside it."""
        self._call("makedirs", exist_ok=exist_ok)

    def rmdir(self) -> None:
        self._call("rmdir")

    def _call(self, method: str, *arguments: object, **options: object) -> Any:
        try:
            return getattr(self.system, method)(self.path, *arguments, **options)
        except FileNotFoundError as error:
            raise FileNotFoundError(error.errno, "No such file or folder") from error
        except OSError:
            raise
        except Exception as error:  # each store's library has errors of its own
            raise OSError(_SECRETS.sub("", f"{type(error).__name__}: {error}")) from error


Place: TypeAlias = Path | Remote


def is_url(given: str | Path) -> bool:
    return isinstance(given, str) and bool(_URL.match(given))


def shown(given: str | Path) -> str:
    return _SECRETS.sub("", str(given)) if is_url(given) else str(given)


def identity(place: Place) -> Hashable:
    """Equal for two names of one place."""
    return os.path.realpath(place) if isinstance(place, Path) else (place.system, place.path)


def locate(given: str | Path) -> Place:
    if not is_url(given):
        return Path(given)
    with _reaching(given):
        return _place(*_resolve(given), shown(given))


def matches(pattern: str) -> list[Place]:
    """What a path or a URL with a `*` stands for."""
    if not is_url(pattern):
        return [Path(name) for name in sorted(glob.glob(pattern, recursive=True))]  # noqa: PTH207
    with _reaching(pattern):
        system, path = _resolve(pattern)
        return [_place(system, at, system.unstrip_protocol(at)) for at in sorted(system.glob(path))]


@contextmanager
def open_remote_destination(output: Remote, draft: Remote | None) -> Iterator[BinaryIO]:
    """As `open_destination`: the output appears whole or not at all."""
    draft = draft or output.with_name(draft_name())
    try:
        if output.is_dir():
            raise IsADirectoryError("it is a folder")
        with draft.open("wb") as stream:
            yield stream
        draft.replace(output)
    except OSError as error:
        raise cannot_write(output, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _resolve(url: str | Path) -> tuple[Any, str]:
    try:
        from fsspec.core import url_to_fs
    except ImportError:
        raise ImportError("a URL needs the dask extra: pip install 'whyflag[dask]'") from None
    system, path = url_to_fs(url)
    return system, path


def _place(system: Any, path: str, url: str) -> Place:
    # As a `Path`, a local file gets locks, permissions and the check that it is not an input.
    return Path(path) if system.protocol[0] == "file" else Remote(system, path, url)


@contextmanager
def _reaching(url: str | Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each store's library has errors of its own
        problem = _SECRETS.sub("", str(error))
        raise InputError(f"{shown(url)}: cannot open this URL; {problem}") from error
