"""Where the public corpora are looked for."""

import os
from pathlib import Path

from whyflag.errors import InputError
from whyflag.user_cache import cache_folder


def corpus_folder(corpus: str) -> Path:
    """Under `WHYFLAG_DATA` if that is set, else in the user's cache."""
    return Path(os.environ.get("WHYFLAG_DATA") or cache_folder() / "data") / corpus


def corpus_file(corpus: str, name: str) -> Path:
    path = corpus_folder(corpus) / name
    if not path.is_file():
        raise _missing(corpus, path)
    return path


def require_corpus(corpus: str) -> None:
    if not corpus_folder(corpus).is_dir():
        raise _missing(corpus, corpus_folder(corpus))


def _missing(corpus: str, path: Path) -> InputError:
    return InputError(
        f"the corpus {corpus!r} needs {path}, which is missing; run "
        f"`whyflag data fetch {corpus}`, or set WHYFLAG_DATA to the folder that holds {corpus}/"
    )
