"""Where whyflag keeps what it can fetch or compute again."""

import os
from pathlib import Path


def cache_folder() -> Path:
    # The XDG specification says to ignore a relative path.
    base = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".cache") / "whyflag"
