"""Runs a whyflag command and says what it cost. Memory is read in Linux's unit."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

WHYFLAG = Path(sys.executable).with_name("whyflag")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def run(*arguments):
    began = time.perf_counter()
    process = subprocess.Popen(
        [WHYFLAG, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"whyflag {arguments} failed")
    seconds = time.perf_counter() - began
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def write_posts(path, texts):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"text": text}) + "\n" for text in texts)
    return path
