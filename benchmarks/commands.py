"""Runs a whyflag command and says what it cost. Memory needs Linux."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

WHYFLAG = Path(sys.executable).with_name("whyflag")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float  # the sum of each process's own peak, so shared pages count in each


def run(*arguments):
    began = time.perf_counter()
    process = subprocess.Popen(
        [WHYFLAG, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    peaks, ended = {}, Event()
    watcher = Thread(target=watch_memory, args=[process.pid, peaks, ended], daemon=True)
    watcher.start()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    ended.set()
    watcher.join()
    if status:
        sys.exit(f"whyflag {' '.join(map(str, arguments))[:200]} failed")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, sum(peaks.values()) / 1024)


def watch_memory(pid, peaks, ended):
    """Note the peak, in kB, of a process and of each of its children."""
    while not ended.wait(0.1):
        for each in [str(pid), *children(pid)]:
            with suppress(OSError, IndexError):
                status = Path(f"/proc/{each}/status").read_text()
                peaks[each] = int(status.split("VmHWM:")[1].split()[0])


def children(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return []
