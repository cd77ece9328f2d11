"""Downloads a public corpus from its origin, and keeps a file only if its checksum is right."""

import hashlib
import logging
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.request import urlopen

from whyflag.corpora.public.location import corpus_folder
from whyflag.corpora.public.origins import BY_HAND, LICENCES, ORIGINS
from whyflag.errors import InputError
from whyflag.report.destination import open_destination

logger = logging.getLogger(__name__)

GITHUB = "https://raw.githubusercontent.com"
# Several times the largest file.
MOST_BYTES = 64_000_000
_TIMEOUT_SECONDS = 60


def fetch_corpus(name: str, *, mirror: str = GITHUB, overwrite: bool = False) -> Path:
    """Fetch the files that are not there yet, and return their folder.

    A mirror serves `OWNER/REPOSITORY/COMMIT/PATH`, as GitHub does.
    """
    name = "hasoc" if name in ("hasoc2019", "hasoc2020", "hasoc2021") else name
    if name in BY_HAND:
        raise InputError(
            f"{name} has no published file that could be checked. Make the folder "
            f"{corpus_folder(name)}, then {BY_HAND[name]}"
        )
    if name not in ORIGINS:
        raise InputError(f"{name!r} is no corpus to fetch; choose from: {', '.join(ORIGINS)}")
    if not mirror.startswith(("https://", "http://")):
        raise InputError(f"the mirror {mirror!r} is no web address; begin it with https://")
    folder = corpus_folder(name)
    for origin in ORIGINS[name]:
        for source, checksum in origin.files.items():
            url = f"{mirror.rstrip('/')}/{origin.repository}/{origin.commit}/{source}"
            _fetch_file(url, checksum, folder / PurePosixPath(source).name, overwrite)
    logger.info(f"{name} is complete. Its licence: {LICENCES[name]}.")
    return folder


def _fetch_file(url: str, checksum: str, path: Path, overwrite: bool) -> None:
    if path.exists():
        if hashlib.sha256(path.read_bytes()).hexdigest() == checksum:
            return
        if not overwrite:
            raise InputError(
                f"{path} differs from the published file; move it away, or add --overwrite"
            )
    logger.info(f"Fetching {url}")
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            content = response.read(MOST_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(
            f"cannot fetch {url} ({error}); check the connection and repeat the command, "
            f"or download it yourself to {path}"
        ) from error
    if hashlib.sha256(content).hexdigest() != checksum:
        raise InputError(
            f"{url} gave {len(content):,} bytes with the wrong checksum, so they are not kept; "
            "the download was cut short or altered. Repeat the command, or try another --mirror"
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_destination(path) as stream:
        stream.write(content)
