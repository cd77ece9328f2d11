"""The posts that the benchmarks are timed on, and how many."""

import json
from functools import cache
from random import Random

from whyflag.corpora.public.catalogue import CORPORA

# `everything.py --scale` lowers this before it imports the other benchmarks.
SCALE = 1.0


def scaled(size):
    return max(2, round(size * SCALE))


@cache
def gab():
    """The Gab Hate Corpus's posts, in a seeded order."""
    texts = [example.text for example in CORPORA["ghc"]()]
    Random(0).shuffle(texts)
    return texts


def long_post(characters):
    """Of other posts than the first 10,000, whose words the caches may hold."""
    return " ".join(gab()[10_000:])[:characters]


def write_posts(path, texts):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"text": text}) + "\n" for text in texts)
    return path
