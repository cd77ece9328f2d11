"""How many workers this process may use, where a container sets its limits."""

import math
import os
from contextlib import suppress
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")
_BYTES_PER_WORKER = 250_000_000


def default_workers(cgroup: Path = _CGROUP) -> int:
    """Every core that the process may run on, as far as its CPU quota and its memory go."""
    # `models.runtime` knows the first too, but the workers should start before it is imported.
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()]
    # Where there is no limit, the file is missing or says "max".
    with suppress(OSError, ValueError):
        quota, period = map(int, (cgroup / "cpu.max").read_text().split())
        limits.append(math.ceil(quota / period))
    with suppress(OSError, ValueError):
        limits.append(int((cgroup / "memory.max").read_text()) // _BYTES_PER_WORKER)
    with suppress(AttributeError, OSError, ValueError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // _BYTES_PER_WORKER)
    return max(1, min(limit or 1 for limit in limits))
