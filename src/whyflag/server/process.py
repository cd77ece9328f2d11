"""Settings that suit a process which does nothing but serve, for weeks."""

import ctypes
import gc
import platform
import sys
import time
from contextlib import suppress
from threading import Thread

# Python's default of 5 ms is what a short post would wait, at every step, beside a long one.
SWITCH_SECONDS = 0.0005
TRIM_SECONDS = 2
_M_MMAP_THRESHOLD = -3
_OWN_MAPPING_BYTES = 512 * 1024


def tune_for_serving() -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()  # what is loaded by now stays, and a collection need not walk it
    _allow_many_connections()
    if platform.libc_ver()[0] == "glibc":
        _give_back_freed_memory()


def _allow_many_connections() -> None:
    """Each takes a file descriptor, and the usual soft limit is 1,024."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


def _give_back_freed_memory() -> None:
    """glibc would keep, for every thread, as much as the largest post that it ever read took."""
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, _OWN_MAPPING_BYTES)

    def trim() -> None:
        while True:
            time.sleep(TRIM_SECONDS)
            libc.malloc_trim(0)

    Thread(target=trim, name="whyflag-trim", daemon=True).start()
