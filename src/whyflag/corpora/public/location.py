"""Where the public corpora are looked for."""

import os
from pathlib import Path

from whyflag.errors import InputError
from whyflag.user_cache import cache_folder


def corpus_file(corpus: str, name: str) -> Path:
    """A file of a public corpus: under `WHYFLAG_DATA` if that is set, else in the user's cache."""
    path = Path(os.environ.get("WHYFLAG_DATA") or cache_folder() / "data") / corpus / name
    if not path.is_file():
        raise InputError(
            f"the corpus {corpus!r} needs {path}, which is missing; put it there, "
            f"or set WHYFLAG_DATA to the folder that holds {corpus}/"
        )
    return path
