"""The rows that benchmarks print. `everything.py` puts a feature and an interface before each."""

import time

_heading = ""


def heading(feature, interface):
    """Holds for the rows that follow."""
    global _heading
    _heading = f"{feature:<10} {interface:<10} "


def show(measure, result):
    print(f"{_heading}{measure:<52} {result}", flush=True)


def seconds_of(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began
