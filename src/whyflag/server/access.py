"""Who may call: the API key, and the web pages that a server without one must not answer."""

import hmac
import ipaddress
import os
import re
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

from whyflag.corpora.decoding import decode
from whyflag.errors import InputError
from whyflag.server.refusal import Refusal

KEY_VARIABLE = "WHYFLAG_API_KEY"
_KEY_IN_QUERY = re.compile(r"(?:^|&)key=([^&]*)")
_LOCAL_ORIGIN = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")


def find_key(given: str | None = None, file: Path | None = None) -> str | None:
    """The key from an option, a file or the environment. An empty one never means "no key"."""
    if given is not None and file is not None:
        raise InputError("both --api-key and --api-key-file are given; leave one out")
    source, key = KEY_VARIABLE, os.environ.get(KEY_VARIABLE)
    if given is not None:
        source, key = "--api-key", given
    elif file is not None:
        try:
            with file.open("rb") as stream:
                source, key = str(file), "".join(decode(stream))
        except OSError as error:
            raise InputError(f"cannot read the key file {file}: {error.strerror}") from None
    if key is None:
        return None
    if not re.fullmatch("[!-~]+", key := key.strip()):
        found = "has spaces, several lines or letters outside ASCII" if key else "is empty"
        raise InputError(f"the API key in {source} {found}; give one word, such as 32 hex digits")
    return key


def require_key_off_loopback(address: str, key: str | None) -> None:
    """`address` is the numeric one that a socket is about to take."""
    if key is None and not ipaddress.ip_address(address).is_loopback:
        raise InputError(
            f"other machines can reach {address}, so the server needs an API key; "
            f"set {KEY_VARIABLE}, or give --api-key-file"
        )


def offered_keys(query: str, headers: Mapping[str, str]) -> list[str]:
    """The keys that a request carries. A `+` in a query stays one, since no key holds a space."""
    scheme, _, token = headers.get("authorization", "").partition(" ")
    in_query = _KEY_IN_QUERY.search(query)
    offers = (
        unquote(in_query[1]) if in_query else "",
        token.strip() if scheme.lower() == "bearer" else "",
        headers.get("x-api-key", ""),
        headers.get("x-goog-api-key", ""),
    )
    return [offer for offer in offers if offer]


class Access:
    def __init__(self, key: str | None) -> None:
        self.needs_key = key is not None
        self._digest = _digest(key or "")

    def admits(self, offers: list[str]) -> bool:
        # Digests are of one length, so the time taken says nothing of the key, or of its length.
        return not self.needs_key or any(
            hmac.compare_digest(_digest(offer), self._digest) for offer in offers
        )

    def refuse_web_page(self, headers: Mapping[str, str]) -> None:
        """Any page that is open in a browser can post to loopback, directly or by DNS rebinding.

        The browser then names the page in `Origin`. `Host` would not tell such a request from one
        that a reverse proxy passes on.
        """
        origin = None if self.needs_key else headers.get("origin")
        if origin is not None and not _LOCAL_ORIGIN.fullmatch(origin):
            raise Refusal(
                403,
                "a server without an API key does not answer web pages of other sites; "
                f"call it from your own server, or start it with {KEY_VARIABLE} set",
            )


def _digest(key: str) -> bytes:
    return sha256(key.encode(errors="replace")).digest()
