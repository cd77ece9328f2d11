"""Settings that suit a process which does nothing but scan."""

import gc
import sys


def tune_for_scanning() -> None:
    # The threads that feed the workers should not wait long behind the one that scores.
    sys.setswitchinterval(0.001)
    # A chunk makes many small objects and no cycles. At the usual 700, the collector would walk
    # them and the word caches again and again, for an eighth of the time spent in Python.
    gc.set_threshold(100_000)
