"""Settings that suit a process which does nothing but whyflag's work."""

import gc
import sys


def tune_for_scanning() -> None:
    # The threads that feed the workers should not wait long behind the one that scores.
    sys.setswitchinterval(0.001)
    collect_seldom()


def collect_seldom() -> None:
    # Posts and parses are many small objects with no cycles. At the usual 700, the collector would
    # walk them and the word caches again and again.
    gc.set_threshold(100_000)
